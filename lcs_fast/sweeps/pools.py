"""Where runs execute: on this process's threads, or on the user's executor."""

import functools
import pickle
import threading
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

import cloudpickle

from lcs_fast._base.pacing import CHUNK_SECONDS
from lcs_fast.sweeps.runs import RefusedError, Result, Run, execute
from lcs_fast.sweeps.threads import DaemonThreads
from lcs_fast.sweeps.workers import INSTALLATION, pack_order

_STOPPING_SECONDS = 1.0  # engines stop within one chunk; only a function that hangs takes longer


class PoolLostError(BrokenExecutor, ConnectionError):
    """No run can finish any more."""


class Pool:
    """Executes runs on any executor. Its subclasses know more about theirs."""

    capacity = 2048  # runs to submit: enough to keep a cluster busy, few enough to cancel at once
    loss = "the executor cancelled a run"

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._pack = functools.cache(cloudpickle.dumps)

    def submit(self, run: Run) -> Future[Result]:
        """Begin a run, or queue it."""
        return self._executor.submit(Job(run, self._pack))

    def check(self) -> None:
        """Raise `PoolLostError` if waiting is pointless."""

    def result(self, future: Future[Result]) -> Result:
        """Give a finished run's result, or raise its error."""
        if future.cancelled():
            raise PoolLostError(self.loss)
        error = future.exception()
        if isinstance(error, ModuleNotFoundError) and str(error.name).startswith("lcs_fast"):
            raise RefusedError(f"it has no lcs_fast, or an older one. Install {INSTALLATION}, and restart it")
        return future.result()

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        """Abandon the runs that are left."""
        for future in unfinished:
            future.cancel()


class Job:
    """An executor of threads calls it as it is. One that pickles it gets the form that a worker checks."""

    def __init__(self, run: Run, pack: Callable[[Any], bytes]) -> None:
        self._run = run
        self._pack = pack

    def __call__(self) -> Result:
        return execute(self._run)

    def __reduce__(self) -> tuple[Any, ...]:
        load = functools.partial(pickle.loads, buffers=[self._pack(self._run.task.components)])
        return functools.partial, (load, pack_order(self._run))


class ThreadPool(Pool):
    """Executes runs on threads of its own, which it can stop. `keep` is given each finished model."""

    def __init__(self, jobs: int, keep: Callable[[Any], object] | None) -> None:
        self.capacity = 4 * jobs
        self._threads = DaemonThreads(jobs)
        self._stopping = threading.Event()
        self._keep = keep

    def submit(self, run: Run) -> Future[Result]:
        return self._threads.submit(lambda: self._execute(run))

    def _execute(self, run: Run) -> Result:
        CHUNK_SECONDS.set(_STOPPING_SECONDS / 4)
        return execute(run, self._stopping.is_set, self._keep)

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        super().close(unfinished)
        self._stopping.set()
        self._threads.close(_STOPPING_SECONDS)
