"""Keeps threads and callbacks from using a model while compiled code changes it.

Ctrl-C must never leave a model locked. Python raises KeyboardInterrupt as a function of Python begins, after a call of
a built-in one, and where a loop repeats. So whatever is held here is given back by a single call of a built-in.
"""

import functools
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])

_PAUSE = 2e-4  # seconds between two looks of a waiting thread

learning: dict[int, object] = {}  # by the model's id, since scikit-learn inspects and pickles attributes


def one_at_a_time(method: Method) -> Method:
    """Refuse a call while another method of the model with this decorator is under way."""

    @functools.wraps(method)
    def guarded(model: Any, /, *args: Any, **kwargs: Any) -> Any:
        key = id(model)
        claim = object()
        try:
            if learning.setdefault(key, claim) is not claim:
                raise RuntimeError(
                    f"this {type(model).__name__} is already learning, in another thread or in the call that runs "
                    "this callback. Wait for it, or use a model of your own"
                )
            return method(model, *args, **kwargs)
        finally:
            if key in learning and learning[key] is claim:  # not `get`, which is a call
                del learning[key]

    return guarded  # type: ignore[return-value]


class Turns:
    """Admits many readers or one writer, in the order of arrival. A thread that has a turn may take more."""

    def __init__(self) -> None:
        self.queue: list[_Turn] = []
        # Cheaper than a turn, for a call of a few microseconds. It must give way if `is_wanted`.
        self.brief = threading.RLock()

    def take(self, *, writing: bool = False) -> Any:
        """Return a context manager that waits for the turn."""
        return _Turn(self, writing)

    def _join(self, turn: "_Turn") -> list["_Turn"]:
        """Return the turns ahead that are not over."""
        with self.brief:
            ahead = [other for other in self.queue if other.open.locked()]
            self.queue = [*ahead, turn]
        return ahead

    def is_wanted(self) -> bool:
        """Return whether any turn is not over. The caller holds `brief`, and need not ask if `queue` is empty."""
        self.queue = [turn for turn in self.queue if turn.open.locked()]
        return bool(self.queue)


class _Turn:
    def __init__(self, turns: Turns, writing: bool) -> None:
        self._turns = turns
        self.writing = writing
        self.thread = threading.get_ident()
        self.open = threading.Lock()  # only a flag: a thread that waited on it would make the turn look open again

    def __enter__(self) -> None:
        try:
            self.open.acquire()
            ahead = self._turns._join(self)
            if self.thread in [other.thread for other in ahead]:
                return
            for other in ahead:
                while (self.writing or other.writing) and other.open.locked():
                    time.sleep(_PAUSE)
        except BaseException:
            self.open.release()
            raise

    @property
    def __exit__(self) -> Callable[..., None]:
        """The lock's built-in method, since Ctrl-C could stop one of ours before its first line."""
        return self.open.__exit__
