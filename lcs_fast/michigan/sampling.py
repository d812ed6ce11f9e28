"""Samples of a function, as a stream whose t-th element depends only on the seed and on t."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from lcs_fast._base.arrays import Array, matrix
from lcs_fast._base.pacing import Pace
from lcs_fast.michigan.inputs import check_magnitudes, kernel_array

# Fixed, so that a vectorised function always sees the same batches and rounds the same way.
BLOCK = 8192
_MOST_NUMBERS = 2**19  # in the blocks that are drawn together
_CONVENTION = "an @njit function gets one point, shape (n,), and any other gets many, shape (rows, n)"


def block_random(seed: int, block: int, stream: int = 1) -> np.random.Generator:
    """Stream 0 is the learner's own."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(stream, block))))


class RowByRow(functools.partial[Array]):
    """A function of many rows, whose value for each depends on that row alone. So it may get several blocks at once.

    It must leave the rows unchanged, and return a new array.
    """


def drawing_pace(function: Callable[..., Any], columns: int) -> Pace:
    """Return the pace whose steps are the blocks to draw together.

    NumPy and Numba release the GIL while they work on rows, but each call holds it for a while, so calls must be few.
    """
    takes_many = is_jitted(function) or isinstance(function, RowByRow)
    return Pace(1, _MOST_NUMBERS // (BLOCK * columns) if takes_many else 1)


class Samples:
    """Uniform points of the unit cube, and a function's values at their images in [low, high]."""

    def __init__(self, function: Callable[..., Any], seed: int, low: Array, high: Array, n_outputs: int) -> None:
        self._function = function
        self._seed = seed
        self._low = low
        self._width = high - low
        self._n_outputs = n_outputs
        self._pace = drawing_pace(function, len(low) + n_outputs)
        self._held = range(0)  # the numbers of the samples that were drawn last

    def take(self, first: int, most: int, remaining: int) -> tuple[Array, Array]:
        """Return 1 to `most` points and their values, from sample `first` on. At most `remaining` are needed."""
        if first not in self._held:
            blocks = range(first // BLOCK, math.ceil((first + remaining) / BLOCK))[: self._pace.steps]
            with self._pace.timing(len(blocks)):
                self._draw(blocks)
        start = first - self._held.start
        rows = slice(start, start + most)
        return self._points[rows], self._values[rows]

    def _draw(self, blocks: range) -> None:
        points = np.empty((len(blocks) * BLOCK, len(self._low)))
        for block, rows in zip(blocks, points.reshape(len(blocks), -1), strict=True):
            block_random(self._seed, block).random(out=rows)
        is_unit = not self._low.any() and (self._width == 1).all()
        scaled = points if is_unit else self._low + points * self._width
        if isinstance(self._function, RowByRow):  # freeing large copies would hold the GIL
            values = evaluate(self._function, scaled, self._n_outputs)
        else:  # it may change its argument, or reuse its result when a callback calls it
            values = evaluate(self._function, scaled.copy(), self._n_outputs).copy()
        check_magnitudes("the function's result", values)
        self._points = points
        self._values = kernel_array(values)
        self._held = range(blocks.start * BLOCK, blocks.stop * BLOCK)


def evaluate(function: Callable[..., Any], points: Array, n_outputs: int, arguments: tuple[Any, ...] = ()) -> Array:
    """An `@njit` function takes one point; any other function takes all of them, one per row. `arguments` follow."""
    if is_jitted(function):
        try:
            first = function.py_func(points[0], *arguments)  # type: ignore[attr-defined]  # Python checks the indices
        except (IndexError, ValueError) as error:
            raise ValueError(f"the function failed on a point ({error}); {_CONVENTION}") from error
        if np.size(first) != n_outputs:
            raise ValueError(f"the function must return {n_outputs} value(s) for a point, not {first!r}")
        values = np.empty((len(points), n_outputs))
        _pointwise(function)(points, values, arguments)
    else:
        values = function(points, *arguments)
    values = matrix("the function's result", values, n_outputs)
    if len(values) != len(points):
        raise ValueError(f"the function must return one row per point: {len(points)}, not {len(values)}; {_CONVENTION}")
    return values


@functools.lru_cache(maxsize=32)
def _pointwise(function: Any) -> Any:
    @numba.njit(nogil=True)
    def fill(points: Array, values: Array, arguments: tuple[Any, ...]) -> None:
        for row in range(len(points)):
            values[row] = function(points[row], *arguments)

    return fill
