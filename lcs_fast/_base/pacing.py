"""Compiled loops run in short chunks, since Ctrl-C and callbacks get their turn only between two."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar

# A thread whose models nobody waits for may set it higher, and so needs the GIL less often.
CHUNK_SECONDS = ContextVar("chunk_seconds", default=0.05)


class Pace:
    """Sizes the chunks by the time that the last one took. `steps` is how many the next should have."""

    def __init__(self, steps: int, most: int = 2**62) -> None:
        self.steps = steps
        self._most = most
        self.seconds = 0.0  # of the last chunk

    def next_chunk(self, done: int, every: int | None) -> int:
        """Return the next chunk's steps. With `every`, the chunk ends no later than at its next multiple."""
        return min(self.steps, every - done % every) if every else self.steps

    @contextlib.contextmanager
    def timing(self, steps: int) -> Iterator[None]:
        """Time a chunk of so many steps, and size the next by it."""
        started = time.perf_counter()
        yield
        self.seconds = max(time.perf_counter() - started, 1e-6)
        self.steps = int(max(1, min(steps * CHUNK_SECONDS.get() / self.seconds, 16 * self.steps, self._most)))
