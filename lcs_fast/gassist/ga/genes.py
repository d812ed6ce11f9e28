"""Random changes to one part of a rule: a numeric test, or the class."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.gassist.ga.genotype import GRID_SHIFT, count_intervals, interval_bounds, ones
from lcs_fast.gassist.params import MOST_BINS
from lcs_fast.kernels.random import random_below, random_uniform


@routine
def new_numeric_test(random: Array, grid_bins: Array, max_intervals: int, one_probability: float) -> int:
    """Draw a grid, its intervals, and whether each of them passes."""
    grid = random_below(random, len(grid_bins))
    bins = grid_bins[grid]
    intervals = 1 if bins == 1 else 2 + random_below(random, min(bins, max_intervals) - 1)
    test = grid << GRID_SHIFT
    start = 0
    for to_come in range(intervals - 1, -1, -1):
        stop = start + 1 + random_below(random, bins - start - to_come) if to_come else bins
        passes = random_uniform(random) < one_probability
        test |= (1 << (MOST_BINS + start)) | passes * (ones(stop) - ones(start))
        start = stop
    return test


@kernel
def split_test(random: Array, test: int, bins: int, max_intervals: int) -> int:
    """Return the test with a random interval cut in two, if it is wide enough and there is room."""
    intervals = count_intervals(test)
    start, stop = interval_bounds(test, bins, random_below(random, intervals))
    if intervals >= max_intervals or stop - start == 1:
        return test
    return test | 1 << (MOST_BINS + start + 1 + random_below(random, stop - start - 1))


@kernel
def merge_test(random: Array, test: int, bins: int) -> int:
    """Return the test with a random interval joined to a neighbour. The wider one says whether the union passes."""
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


@kernel
def random_other_class(n_classes: int, random: Array, first: int, second: int) -> int:
    """Draw a class other than the two given, either of which may be -1 for none. Return -1 if no class is left."""
    low = min(first, second) if first != second else -1
    high = max(first, second)
    choices = n_classes - (low >= 0) - (high >= 0)
    if choices == 0:
        return -1
    label = random_below(random, choices)
    label += 0 <= low <= label
    return label + (0 <= high <= label)
