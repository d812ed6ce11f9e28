"""Contingency tables from bit columns, for 16 attributes at a time.

A *cell* is a set of rows, with a bit for each row. The rows are sorted by class and then by weight, and each run of
one class and one weight starts a new word. So counting a class's rows in a cell takes only AND and popcount.
"""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd import lanes, vectors
from lcs_fast._compiler.simd.bits import popcount, signed

_load = vectors.loader(lanes.LANE_WORDS)


def _check_tables(
    block: Array, runs: Array, weights: Array, terms: Array, scratch: Array, out: Array, **_: Any
) -> None:
    require(all(array.flags.c_contiguous for array in (block, scratch, out)), "lanes must be in C order")
    lengths = np.diff(runs.astype(np.int64))[..., 0]
    in_block = (runs >= 0).all() and (runs <= block.shape[1]).all() and (lengths >= 0).all()
    require(len(block) and block.shape[1] and in_block, "runs must be ranges of the block's words")
    require((weights >= 0).all(), "weights must not be negative")
    require(64 * (lengths @ weights.astype(float)).sum() < terms.shape[1], "terms must cover 64 rows for each word")
    overlaps = np.bitwise_count(block).sum(axis=0) > np.bitwise_count(np.bitwise_or.reduce(block))
    require(not overlaps.any(), "a row must have only one level of each attribute")


@public(
    _check_tables,
    cells="uint64[K,W]",
    block="uint64[L,W,16]",
    runs="int[C,B,2]",
    weights="int[B]",
    terms="float64[2,T]",
    scratch="uint64[C,16]!",
    out="float64[2,16]!",
)
def cross_tabulate(
    cells: Array, block: Array, runs: Array, weights: Array, terms: Array, scratch: Array, out: Array
) -> None:
    """Split the `cells`, uint64 (K, W), by each of 16 attributes, and sum up the counts of the classes in the parts.

    `block[level, word, attribute]`, uint64 (L, W, 16), marks the rows of each level. The last level is not read: it
    gets the rows that are left. The words from `runs[c, b, 0]` up to `runs[c, b, 1]`, integer (C, B, 2), hold rows of
    class c that each count `weights[b]` times, integer (B,). `terms`, float64 (2, T), has two functions of a count.

    `out[0]`, float64 (2, 16), gets the sum over the parts of the first function of the part's size, less that of each
    class's count. For 2 x log x, this is the deviance, and its fall is the G statistic. `out[1]` gets the sum of the
    second function of the sizes, such as the degrees of freedom. `scratch` is uint64 (C, 16).

    Examples
    --------
    >>> from scipy.special import xlogy
    >>> cells, runs = np.array([[0b11, 0b11]], np.uint64), np.array([[[0, 1]], [[1, 2]]])  # two rows of each class
    >>> block, out, counts = np.zeros((2, 2, 16), np.uint64), np.zeros((2, 16)), np.arange(129)
    >>> block[0, :, 0] = 0b11, 0b00  # attribute 0 tells the classes apart
    >>> block[0, :, 1] = 0b01, 0b01  # attribute 1 does not
    >>> terms = np.array([2 * xlogy(counts, counts), counts > 0])
    >>> cross_tabulate(cells, block, runs, np.array([1]), terms, np.zeros((2, 16), np.uint64), out)
    >>> out[:, :2].round(2).tolist()
    [[0.0, 5.55], [2.0, 2.0]]
    """
    no_rows = vectors.zeros_like(_load(block, (0, 0, 0)))
    deviance = vectors.zeros_like(_load(out, (0, 0)))
    freedom = deviance
    last = len(block) - 1
    for cell in range(len(cells)):
        for label in range(len(runs)):
            lanes.store(scratch, label, lanes.add_counts(no_rows, _count_cell(cells, cell, runs, weights, label)))
        for level in range(last + 1):
            size = no_rows
            for label in range(len(runs)):
                count = lanes.load(scratch, label)
                if level < last:
                    left = count
                    count = _count_level(cells, cell, block, level, runs, weights, label)
                    lanes.store(scratch, label, lanes.subtract_counts(left, count))
                size = lanes.add_counts(size, count)
                deviance = vectors.minus(deviance, vectors.gather(terms[0], count))
            deviance = vectors.plus(deviance, vectors.gather(terms[0], size))
            freedom = vectors.plus(freedom, vectors.gather(terms[1], size))
    vectors.store(out, (0, 0), deviance)
    vectors.store(out, (1, 0), freedom)


@kernel
def _count_cell(cells: Array, cell: int, runs: Array, weights: Array, label: int) -> int:
    """Return the weight of a class's rows in a cell."""
    count = 0
    for band in range(len(weights)):
        for word in range(runs[label, band, 0], runs[label, band, 1]):
            count += signed(weights[band]) * popcount(cells[cell, word])
    return count


@kernel
def _count_level(cells: Array, cell: int, block: Array, level: int, runs: Array, weights: Array, label: int) -> Array:
    """Return, for each attribute, the weight of a class's rows that are in the cell and have the level."""
    no_rows = vectors.zeros_like(_load(block, (0, 0, 0)))
    count = no_rows
    for band in range(len(weights)):
        rows = no_rows
        for word in range(runs[label, band, 0], runs[label, band, 1]):
            rows = lanes.add_counts(rows, lanes.count_common(_load(block, (level, word, 0)), cells[cell, word]))
        count = lanes.add_counts(count, lanes.multiply_counts(rows, weights[band]))
    return count
