"""Tests as integers, and the changes to a single test.

A nominal (GABIL) test is one bit per value, 32 to a word. A numeric (ADI) test is one word: a bit for each bin
that passes, a bit for each bin at which an interval starts, and the number of its grid.
"""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import popcount, trailing_zeros
from lcs_fast.gassist.buffers import Encoding, GAssistSettings
from lcs_fast.gassist.params import MOST_BINS
from lcs_fast.kernels.random import random_below, random_uniform

WORD_VALUES = 32
START_BITS = (2**MOST_BINS - 1) << MOST_BINS
_GRID_SHIFT = 2 * MOST_BINS
_USUAL_INTERVALS = 5


@kernel
def ones(count: int) -> int:
    return (1 << count) - 1


@kernel
def _starts(test: int) -> int:
    return (test >> MOST_BINS) & ones(MOST_BINS)


@kernel
def grid_of(test: int) -> int:
    return test >> _GRID_SHIFT


@kernel
def count_intervals(test: int) -> int:
    return popcount(_starts(test))


@kernel
def interval_bounds(test: int, bins: int, interval: int) -> tuple[int, int]:
    """The first bin of an interval, and the first one after it."""
    starts = _starts(test) | (1 << bins)
    for skipped in range(_USUAL_INTERVALS - 1):  # a loop of fixed length has no branch to mispredict
        starts &= starts - (skipped < interval)
    for _ in range(_USUAL_INTERVALS - 1, interval):
        starts &= starts - 1
    return trailing_zeros(starts), trailing_zeros(starts & (starts - 1))


@kernel
def interval_bits(test: int, bins: int, interval: int) -> int:
    start, stop = interval_bounds(test, bins, interval)
    return ones(stop) - ones(start)


@routine
def new_numeric_test(random: Array, grid_bins: Array, max_intervals: int, one_probability: float) -> int:
    grid = random_below(random, len(grid_bins))
    bins = grid_bins[grid]
    intervals = 1 if bins == 1 else 2 + random_below(random, min(bins, max_intervals) - 1)
    test, start = grid << _GRID_SHIFT, 0
    for to_come in range(intervals - 1, -1, -1):
        stop = start + 1 + random_below(random, bins - start - to_come) if to_come else bins
        passes = random_uniform(random) < one_probability
        test |= (1 << (MOST_BINS + start)) | passes * (ones(stop) - ones(start))
        start = stop
    return test


@kernel
def split_test(random: Array, test: int, bins: int, max_intervals: int) -> int:
    intervals = count_intervals(test)
    start, stop = interval_bounds(test, bins, random_below(random, intervals))
    if intervals >= max_intervals or stop - start == 1:
        return test
    return test | 1 << (MOST_BINS + start + 1 + random_below(random, stop - start - 1))


@kernel
def merge_test(random: Array, test: int, bins: int) -> int:
    intervals = count_intervals(test)
    if intervals == 1:
        return test
    left = min(max(random_below(random, intervals) - random_below(random, 2), 0), intervals - 2)
    start, middle = interval_bounds(test, bins, left)
    _, stop = interval_bounds(test, bins, left + 1)
    left_wins = 2 * (middle - start) + random_below(random, 2) > 2 * (stop - middle)
    passes = (test >> (start if left_wins else middle)) & 1
    union = ones(stop) - ones(start)
    return test & ~union & ~(1 << (MOST_BINS + middle)) | passes * union


def allowed_columns(encoding: Encoding, genes: Array) -> Array:
    """For each column of the table, whether a rule lets its level pass. Python only."""
    allowed = np.ones(encoding.first_column[-1], bool)
    for word, test in enumerate(genes.tolist()):
        grid = test >> _GRID_SHIFT
        edges = encoding.grid_columns[word, grid]
        for cell in range(encoding.grid_bins[word, grid]):
            if not test >> cell & 1:
                allowed[edges[cell] : edges[cell + 1]] = False
    return allowed


@kernel
def random_other_class(settings: GAssistSettings, random: Array, first: int, second: int) -> int:
    """A class other than the two given, either of which may be -1 for none; -1 if no class is left."""
    low, high = min(first, second), max(first, second)
    choices = settings.n_classes - (low >= 0) - (high >= 0)
    if choices == 0:
        return -1
    label = random_below(random, choices)
    label += 0 <= low <= label
    return label + (0 <= high <= label)
