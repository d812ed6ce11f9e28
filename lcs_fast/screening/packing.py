"""Packs a table of levels into the bit columns that `cross_tabulate` counts."""

from typing import NamedTuple

import numpy as np
from scipy.special import binom, xlogy

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.lanes import LANE_WORDS, lane_array

_MEAN_WEIGHT = 8  # Weights become whole numbers around this one.
_NO_ROW = 255  # the level of the bits that fill up a word
_LARGE_COUNT = 30  # From this expected count on, the G statistic has its limiting mean.


class PackedLevels(NamedTuple):
    """A table as bits. Its attribute 0 is a constant that is put before the others, and stands for no attribute."""

    blocks: Array  # uint64 (blocks of 16 attributes, levels, words, 16)
    n_levels: Array  # the most of any attribute in each block
    n_attributes: int  # with the constant
    runs: Array
    weights: Array
    terms: Array


def whole_weights(weights: Array, labels: Array) -> Array:
    """Round the weights to a few whole numbers, each about √2 times the last. Equal weights become 1.

    The weight of a class as a whole says nothing about which attributes predict it, so it is divided out.
    """
    class_means = np.bincount(labels, weights)[labels] / np.bincount(labels)[labels]
    steps = np.round(2 * np.log2(_MEAN_WEIGHT * weights / class_means))
    rounded = np.round(2 ** (steps / 2)).astype(np.int64)
    return rounded // np.gcd.reduce(rounded)


def count_terms(labels: Array, weights: Array) -> Array:
    """Return, for each weighted count, its term in the deviance and the degrees of freedom of a cell of that size."""
    # In this unit the weights add up to the effective number of rows, so that counts vary as unweighted ones do.
    unit = weights.sum() / (weights @ weights)
    counts = unit * np.arange(weights.sum() + 1)
    sizes = np.unique(np.geomspace(1, len(labels), 40).round())
    freedom = sum(_mean_g(sizes, share) for share in np.bincount(labels) / len(labels))
    return np.array([2 * xlogy(counts, counts), np.interp(counts, np.append(0, sizes), np.append(0, freedom))])


def _mean_g(sizes: Array, share: float) -> Array:
    """Return the mean that chance gives to a class's term of the G statistic, in cells of these sizes."""
    means = np.full(len(sizes), 1 - share)
    small = sizes * share < _LARGE_COUNT
    size = sizes[small, None]
    count = np.arange(3 * _LARGE_COUNT)
    log_chances = xlogy(count, share) + xlogy(np.maximum(size - count, 0), 1 - share)
    chances = np.exp(log_chances + xlogy(1, binom(size, count)))
    means[small] = (chances * 2 * xlogy(count, count / (size * share))).sum(axis=1)
    return means


def pack(levels: Array, labels: Array, weights: Array, terms: Array) -> PackedLevels:
    """Pack `levels`, uint8 (attributes, rows), with the rows sorted into runs of one class and one whole weight."""
    bands, band_of_row = np.unique(weights, return_inverse=True)
    run_of_row = labels * len(bands) + band_of_row
    sizes = np.bincount(run_of_row, minlength=(labels.max() + 1) * len(bands))
    words = -(-sizes // 64)
    ends = np.cumsum(words)
    runs = np.column_stack([ends - words, ends]).reshape(-1, len(bands), 2)
    is_row = np.arange(64 * ends[-1]) < np.repeat(64 * (ends - words) + sizes, 64 * words)
    rows = np.zeros(len(is_row), np.int64)
    rows[is_row] = np.argsort(run_of_row, kind="stable")

    n_blocks = len(levels) // LANE_WORDS + 1
    ordered = np.zeros((n_blocks * LANE_WORDS, len(rows)), np.uint8)
    ordered[1 : len(levels) + 1] = levels.take(rows, axis=1)
    n_levels = ordered.reshape(n_blocks, -1).max(axis=1).astype(np.int64) + 1
    ordered[:, ~is_row] = _NO_ROW
    blocks = lane_array(n_blocks, n_levels.max(), ends[-1])
    for level in range(n_levels.max()):
        bits = np.packbits(ordered == level, axis=1).view(np.uint64)
        blocks[:, level] = bits.reshape(n_blocks, LANE_WORDS, -1).transpose(0, 2, 1)
    return PackedLevels(blocks, n_levels, len(levels) + 1, runs, bands, terms)
