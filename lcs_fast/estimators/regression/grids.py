"""The bins of a column, which the search for a list tests. A test has a flag for each bin, and a last for missing."""

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.estimators.regression.features import Feature
from lcs_fast.rules import Attribute, Condition, best_run, fine_cuts, gap_threshold

_MOST_BINS = 2048


class Grid:
    """The bins of the column that `axis` reads, from its training cells.

    `starts` has the lowest value of each bin, and `places` where it lies on the axis. Both end with that of missing.
    """

    def __init__(self, axis: Feature, attribute: Attribute, cells: Array) -> None:
        self.column = axis.column
        self.attribute = attribute
        known = cells[~np.isnan(cells)]
        starts = attribute.values
        if starts is None and len(known):
            starts = (known.min(), *fine_cuts(known, _MOST_BINS))
        self.starts = np.append(starts or 0.0, np.nan)
        self.places = axis(self.starts)

    def bins(self, cells: Array) -> Array:
        """Return the bin of each cell. NumPy sorts NaN last, so it finds its own."""
        return np.searchsorted(self.starts[1:], cells, "right")

    def size(self, test: Array) -> float:
        """Return how much it takes to state a test: its bounds, or half of the categories that it lists."""
        flags = test[:-1]
        if self.attribute.values is None:
            return max((flags[1:] != flags[:-1]).sum(), 1)
        return max(min(flags.sum(), (~flags).sum()) / 2, 1)

    def best_test(self, gains: Array, price: float) -> Array:
        """Return the test whose bins gain most. Of numbers it takes one interval, and pays for a second bound."""
        test = gains > 0
        if self.attribute.values is None:
            _, start, stop = best_run(gains[:-1], price)
            test[:-1] = False
            test[start:stop] = True
        elif 2 * np.count_nonzero(test) > np.count_nonzero(gains):
            test = gains >= 0  # Categories without rows join the longer side, which is not listed.
        return test

    def condition(self, test: Array, cells: Array) -> Condition:
        """Return a test in the user's units. Each bound is a short number between two of the `cells` it divides."""
        if self.attribute.values is not None:
            return Condition.among(self.column, test)
        distinct = np.unique(cells[~np.isnan(cells)])
        ranges = tuple(
            (gap_threshold(distinct, start, self.attribute.whole), gap_threshold(distinct, stop, self.attribute.whole))
            for start, stop in runs_of(test[self.bins(distinct)])
        )
        return Condition(self.column, ranges, bool(test[-1]) if self.attribute.had_missing else None)
