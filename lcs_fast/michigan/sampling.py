"""Samples of a function, as a stream whose t-th element depends only on the seed and on t."""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from lcs_fast._base.arrays import Array, matrix

# Fixed, so that a vectorised function always sees the same batches and rounds the same way.
BLOCK = 8192
_CONVENTION = "an @njit function gets one point, shape (n,), and any other gets many, shape (rows, n)"


def block_random(seed: int, block: int, stream: int = 1) -> np.random.Generator:
    """Stream 0 is the learner's own."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(stream, block))))


def sample_block(
    function: Callable[..., Any], seed: int, block: int, low: Array, high: Array, n_outputs: int
) -> tuple[Array, Array]:
    """Uniform points of the unit cube, and the function's values at their images in [low, high]."""
    points = block_random(seed, block).random((BLOCK, len(low)))
    scaled = points.copy() if (low == 0).all() and (high == 1).all() else low + points * (high - low)
    return points, evaluate(function, scaled, n_outputs)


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
