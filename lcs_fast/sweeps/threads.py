"""Threads that Ctrl-C never waits for, since a user's function may not return."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

Value = TypeVar("Value")

POLL_SECONDS = 0.2  # waiting with a timeout lets Ctrl-C through on every system


class DaemonThreads:
    """Unlike those of `ThreadPoolExecutor`, they are not joined when Python exits."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads: list[threading.Thread] = []
        self._calls: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()

    def submit(self, call: Callable[[], Value]) -> Future[Value]:
        """Queue a call. Calls begin in their order."""
        future: Future[Value] = Future()
        self._calls.put((future, call))
        if len(self._threads) < self._count:
            thread = threading.Thread(target=self._work, name="lcs-fast", daemon=True)
            thread.start()
            self._threads.append(thread)
        return future

    def close(self, patience: float) -> None:
        """Wait for at most `patience` seconds, then leave the remaining calls behind."""
        deadline = time.monotonic() + patience
        for _ in range(len(self._threads) + 1):
            self._calls.put(None)
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _work(self) -> None:
        for future, call in iter(self._calls.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(error)


def in_background(call: Callable[[], Value], patience: float = 0.0) -> Future[Value]:
    """Make a call in a thread of its own, and wait for at most `patience` seconds."""
    threads = DaemonThreads(1)
    future = threads.submit(call)
    threads.close(patience)
    return future


def interruptibly(call: Callable[[], Value]) -> Value:
    """Make a call that Ctrl-C can abandon, even inside compiled code."""
    return _awaited(in_background(call))


def _awaited(future: Future[Value]) -> Value:
    """Wait for a result in a way that lets Ctrl-C through."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()
