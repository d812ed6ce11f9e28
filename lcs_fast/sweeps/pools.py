"""Where runs execute: on this process's threads, or on the user's executor."""

import functools
import pickle
import threading
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

from lcs_fast.sweeps import remote
from lcs_fast.sweeps.runs import RefusedError, Result, Run, Shipment, execute
from lcs_fast.sweeps.threads import DaemonThreads

_STOPPING_SECONDS = 1.0  # engines stop within one chunk; only a function that hangs takes longer


class PoolLostError(BrokenExecutor, ConnectionError):
    """No run can finish any more."""


class Pool:
    capacity = 2048  # runs to submit: enough to keep a cluster busy, few enough to cancel at once

    def submit(self, run: Run) -> Future[Result]:
        raise NotImplementedError

    def check(self) -> None:
        """Raise `PoolLostError` if waiting is pointless."""

    def result(self, future: Future[Result]) -> Result:
        if future.cancelled():
            raise self._lost()
        error = future.exception()
        if isinstance(error, ModuleNotFoundError) and (error.name or "").startswith("lcs_fast"):
            raise RefusedError(f"it has no lcs_fast, or an older one. Install {remote.installation()}, and restart it")
        return future.result()

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        for future in unfinished:
            future.cancel()

    def _lost(self) -> PoolLostError:
        return PoolLostError("the executor cancelled a run")


class ThreadPool(Pool):
    def __init__(self, jobs: int, keep: Callable[[Any], object] = id) -> None:
        """`keep` is given each finished model."""
        self._threads, self._stopping, self._keep = DaemonThreads(jobs), threading.Event(), keep
        self.capacity = 4 * jobs

    def submit(self, run: Run) -> Future[Result]:
        return self._threads.submit(functools.partial(execute, run, self._stopping.is_set, self._keep))

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        super().close(unfinished)
        self._stopping.set()
        self._threads.close(_STOPPING_SECONDS)


class ExecutorPool(Pool):
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._pack: Callable[..., bytes] = functools.cache(remote.pack_materials)

    def submit(self, run: Run) -> Future[Result]:
        return self._executor.submit(_Job(run, self._pack))


class _Job:
    """Called as it is by an executor of threads. One that pickles it gets the checked, remote form."""

    def __init__(self, run: Run, pack: Callable[[Shipment], bytes]) -> None:
        self._run, self._pack = run, pack

    def __call__(self) -> Result:
        return execute(self._run)

    def __reduce__(self) -> tuple[Any, ...]:
        load = functools.partial(pickle.loads, buffers=[self._pack(self._run.task.materials)])
        return functools.partial, (load, remote.pack_order(self._run))
