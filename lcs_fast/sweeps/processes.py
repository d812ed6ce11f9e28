"""Worker processes on this machine, for a Python function that would keep the threads waiting for the GIL."""

import contextlib
import functools
import logging
import math
import multiprocessing.resource_tracker
import os
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, Future
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle

from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.text import printable
from lcs_fast.sweeps.pools import Job, PoolLostError, ThreadPool
from lcs_fast.sweeps.runs import Result, Run
from lcs_fast.sweeps.threads import in_background

WORTHWHILE_SECONDS = 4.0  # in the user's code over the whole sweep; the workers need about a second to start
_WORKER_BYTES = 200e6


def is_importing() -> bool:
    """Return whether this thread is importing a module. A worker would import it too, and so begin the sweep again."""
    return any(frame.f_globals.get("__name__") == "importlib._bootstrap" for frame, _ in traceback.walk_stack(None))


class ProcessPool(ThreadPool):
    """Its threads hand a run to a worker process where that pays, and execute all other runs themselves.

    The workers start when the first run needs them. `runs` is how many the sweep expects.
    """

    def __init__(self, jobs: int, runs: float) -> None:
        super().__init__(jobs, None)
        self._runs = runs
        self._n_workers = min(jobs, math.ceil(runs))
        self._pack = functools.cache(cloudpickle.dumps)
        self._workers: Any = None
        self._lock = threading.Lock()
        self._staying: set[tuple[Any, ...]] = set()  # the components that work only in this process

    def _execute(self, run: Run) -> Result:
        task = run.task
        if task.python_seconds * self._runs < WORTHWHILE_SECONDS or task.components in self._staying:
            return super()._execute(run)
        try:
            return self._hand_over(run).result()
        except BrokenExecutor as error:
            raise PoolLostError(
                f"a worker process died while running {task.subject.label}, as when a function crashes or memory runs "
                "out. With one job the function runs in the sweep's own process"
            ) from error
        except Exception as error:
            obstacle = str(error)
        # If the function itself is at fault, this raises its own exception, which might not survive pickling.
        result = super()._execute(run)
        with self._lock:
            if result and task.components not in self._staying:
                self._staying.add(task.components)
                message = f"{task.subject.label} runs on threads, since worker processes cannot run it: {obstacle}"
                logging.getLogger("lcs_fast").warning("%s", printable(message))
        return result

    def _hand_over(self, run: Run) -> Future[Result]:
        # A worker holds the components as they came, as the key of its cache, and unpickled.
        size = _WORKER_BYTES + 3 * len(self._pack(run.task.components))
        must_fit_in_memory(self._n_workers * size, "the workers", "ask for fewer jobs")
        with self._lock:
            if self._stopping.is_set():
                raise RuntimeError("the sweep has stopped")
            self._workers = self._workers or self._new_workers()
            return self._workers.submit(_attempt, Job(run, self._pack))

    def _new_workers(self) -> Any:
        """Unlike those of `concurrent.futures`, loky's workers neither fork nor run the user's script again."""
        import loky

        if os.name == "posix":  # they inherit this thread's mask, and so Ctrl-C cannot break into their imports
            multiprocessing.resource_tracker.ensure_running()  # starting it later would clear the mask
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        reader, self._writer = multiprocessing.Pipe(duplex=False)
        filters = [each for each in warnings.filters if each[2].__module__ == "builtins"]  # others need imports
        return loky.ProcessPoolExecutor(
            self._n_workers, initializer=_prepare_worker, initargs=(reader, filters), env={"PYTHONUNBUFFERED": "1"}
        )

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        self._stopping.set()
        with self._lock:
            if self._workers:
                self._workers.shutdown(kill_workers=True)
        super().close(unfinished)


def _prepare_worker(parent: Connection, filters: list[Any]) -> None:
    """Leave Ctrl-C to the parent, and end as soon as its end of the pipe closes, which happens even if it is killed."""

    def follow_parent() -> None:
        with contextlib.suppress(OSError):
            parent.poll(None)
        os._exit(1)

    warnings.filters = filters  # one may turn a warning into a failed run
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    in_background(follow_parent)


def _attempt(job: Callable[[], Result]) -> Result:
    """On a worker: execute a run. An exception that the parent could not unpickle would end the whole pool."""
    try:
        return job()
    except Exception as error:
        raise RuntimeError(str(error)) from None
