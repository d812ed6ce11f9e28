"""Nearest neighbours by a plain scan: from five dimensions on, a tree is slower."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry
from lcs_fast._compiler.simd.bits import ONE, trailing_zeros
from lcs_fast._compiler.simd.vectors import bits_below, element, loader, minus, plus, times

_load = loader(64)


def nearest_others(points: Array, rows: Array, count: int) -> Array:
    """(rows, count): for each of `rows`, the closest rows that hold another point, or the row itself if too few do."""
    padded = np.pad(points.astype(np.float32), ((0, -len(points) % 64), (0, 0)), constant_values=np.inf)
    blocks = np.ascontiguousarray(padded.reshape(-1, 64, points.shape[1]).transpose(0, 2, 1))
    found = np.repeat(rows[:, None], count, axis=1)
    _scan(blocks, np.ascontiguousarray(padded[rows]), found, np.full(found.shape, math.inf, np.float32))
    return found


@entry()
def _scan(blocks: Array, queries: Array, found: Array, squares: Array) -> None:
    last = found.shape[1] - 1
    for block in range(len(blocks)):
        for query in range(len(queries)):
            step = minus(_load(blocks, (block, 0, 0)), queries[query, 0])
            total = times(step, step)
            for axis in range(1, queries.shape[1]):
                step = minus(_load(blocks, (block, axis, 0)), queries[query, axis])
                total = plus(total, times(step, step))
            closer = bits_below(total, squares[query, last])
            while closer:
                lane = trailing_zeros(closer)
                place = last
                square = element(total, lane)
                closer = closer & (closer - ONE)
                if square > 0.0 and square < squares[query, last]:
                    while place > 0 and squares[query, place - 1] > square:
                        squares[query, place] = squares[query, place - 1]
                        found[query, place] = found[query, place - 1]
                        place -= 1
                    squares[query, place] = square
                    found[query, place] = 64 * block + lane
