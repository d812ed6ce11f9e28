"""Keeps threads and callbacks from using a model while compiled code changes it."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

_learning: dict[int, object] = {}  # by the model's id, since scikit-learn inspects and pickles attributes


def one_at_a_time(method: Method) -> Method:
    """Refuses a call while another method of the model with this decorator is under way."""

    @functools.wraps(method)
    def guarded(model: Any, /, *args: Any, **kwargs: Any) -> Any:
        claim = object()
        try:
            if _learning.setdefault(id(model), claim) is not claim:
                raise RuntimeError(
                    f"cannot call {method.__name__}: this {type(model).__name__} is already learning, in another "
                    "thread or in the call that runs this callback. Wait for it, or use a model of your own"
                )
            return method(model, *args, **kwargs)
        finally:
            if _learning.get(id(model)) is claim:
                del _learning[id(model)]

    return guarded  # type: ignore[return-value]


class Turns:
    """Admits many readers or one writer, in the order of arrival. A thread that has a turn may take more."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: dict[int, bool] = {}  # whether each thread writes

    @contextlib.contextmanager
    def take(self, *, writing: bool = False) -> Iterator[None]:
        thread = threading.get_ident()
        if thread in self._queue:
            yield
            return
        try:
            with self._changed:
                self._queue[thread] = writing
                while len(self._queue) > 1 and self._must_wait(thread, writing):
                    self._changed.wait()
            yield
        finally:
            with self._changed:
                self._queue.pop(thread, None)
                self._changed.notify_all()

    def _must_wait(self, thread: int, writing: bool) -> bool:
        ahead = list(self._queue.values())[: list(self._queue).index(thread)]
        return bool(ahead) if writing else any(ahead)
