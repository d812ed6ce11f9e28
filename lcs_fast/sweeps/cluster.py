"""Runs on Dask: components are sent once, and a lost scheduler or a lack of workers ends the sweep."""

import contextlib
import logging
import math
import pickle
import threading
import time
import warnings
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, Future
from typing import Any

import cloudpickle

from lcs_fast._base.checks import needs_extra
from lcs_fast.sweeps.pools import Pool, PoolLostError
from lcs_fast.sweeps.runs import Result, Run
from lcs_fast.sweeps.threads import in_background, interruptibly
from lcs_fast.sweeps.workers import pack_order

SILENCE_SECONDS = 40.0
NO_WORKERS_SECONDS = 30.0
_CONNECT_SECONDS = 10
_PARTING_SECONDS = 2.0  # Dask would wait for a scheduler that no longer answers


def is_dask(executor: Executor) -> bool:
    """Tell Dask's executor without importing Dask."""
    return any(kind.__module__ == "distributed.cfexecutor" for kind in type(executor).__mro__)


@contextlib.contextmanager
def connect(address: str) -> Iterator[Executor]:
    """Give an executor on the Dask scheduler at `address`."""
    with needs_extra("cluster"):
        from distributed import Client
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed", "tornado", "asyncio")):  # tracebacks of what the sweep reports in a line
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        client = interruptibly(lambda: Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address} ({error})") from None
    try:
        yield client.get_executor(pure=False)
    finally:
        in_background(client.close, _PARTING_SECONDS)


class DaskPool(Pool):
    """Executes runs on Dask's workers, and watches their scheduler."""

    def __init__(self, executor: Any) -> None:
        self._executor = executor
        self._client = executor._client  # Dask offers no public way to its client
        self._address = self._client.scheduler.address if self._client.scheduler else "an unknown address"
        self.loss = f"lost the Dask scheduler at {self._address}"  # Dask then cancels all that is pending
        self._sent: dict[tuple[Any, ...], Future[bytes]] = {}
        self._answered = self._had_workers = time.monotonic()
        self._closed = threading.Event()
        in_background(self._listen)

    def submit(self, run: Run) -> Future[Result]:
        try:
            return self._executor.submit(pickle.loads, pack_order(run), buffers=[self._send(run.task.components)])
        except Exception as error:
            if self._client.status != "running":
                raise PoolLostError(self.loss) from None
            failed: Future[Result] = Future()  # as for a function that cannot be pickled
            failed.set_exception(error)
            return failed

    def _send(self, components: tuple[Any, ...]) -> Future[bytes]:
        if components not in self._sent:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                # A task and not scattered data, so that the scheduler can restore it when a worker is lost.
                self._sent[components] = self._client.submit(bytes, cloudpickle.dumps(components), pure=False)
        return self._sent[components]

    def check(self) -> None:
        if self._client.status != "running" or time.monotonic() > self._answered + SILENCE_SECONDS:
            raise PoolLostError(self.loss)
        if self._answered < self._had_workers + NO_WORKERS_SECONDS:
            return
        idle = f"the Dask scheduler at {self._address} has had no workers for {NO_WORKERS_SECONDS:.0f} s"
        if not any(getattr(self._client.cluster, name, None) for name in ("plan", "_adaptive")):
            raise PoolLostError(f'{idle}; start some with "dask worker {self._address}"')
        # A cluster object has asked for workers, perhaps from a batch queue.
        logging.getLogger("lcs_fast").warning("Still waiting: %s.", idle)
        self._had_workers = math.inf

    def close(self, unfinished: Collection[Future[Result]]) -> None:
        self._closed.set()
        sent = list(self._sent.values())
        self._sent.clear()
        if unfinished and self._client.status == "running":  # this cancels the runs that depend on them
            in_background(lambda: self._client.cancel(sent), _PARTING_SECONDS)

    def _listen(self) -> None:
        """Ask the scheduler in a thread of its own, since a frozen one never answers."""
        while not self._closed.is_set():
            with contextlib.suppress(Exception):  # silence is noticed by `check`
                if self._client.nthreads():
                    self._had_workers = time.monotonic()
                self._answered = time.monotonic()
            self._closed.wait(0.5)
