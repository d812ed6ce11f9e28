"""The bins of a column that conditions test. A test is a flag for each bin, of which missing is the last."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.attributes import among, between
from lcs_fast.estimators.regression.corrections import Span
from lcs_fast.estimators.regression.inputs import Reading
from lcs_fast.gassist.data.grids import fine_cuts, threshold_between
from lcs_fast.gassist.rules import Attribute, Condition

_LEVELS = 2048


@dataclass(frozen=True, eq=False)
class Grid:
    column: int
    attribute: Attribute
    cuts: Array
    places: Array  # of each bin on the column's axis

    @classmethod
    def of(cls, axis: Reading, attribute: Attribute, cells: Array) -> Self:
        if attribute.values is not None:
            starts = np.array(attribute.values or [0.0])
        else:
            known = cells[~np.isnan(cells)]
            starts = np.append(known.min(), fine_cuts(known, _LEVELS)) if len(known) else np.zeros(1)
        return cls(axis.column, attribute, starts[1:], axis(np.append(starts, np.nan)))

    def bins(self, table: Array) -> Array:
        cells = table[:, self.column]
        return np.where(np.isnan(cells), len(self.cuts) + 1, np.searchsorted(self.cuts, cells, "right"))

    def test_of(self, span: Span) -> Array:
        """Return the test whose bins start within a span."""
        starts = np.append(np.nextafter(self.cuts[:1], -math.inf) if len(self.cuts) else 0.0, self.cuts)
        return span.holds_for(np.append(starts if self.attribute.values is None else starts // 1, np.nan))

    def size(self, test: Array) -> float:
        """What it takes to say: its bounds, or half of the categories that it lists."""
        if self.attribute.values is None:
            return max(int(np.count_nonzero(test[1:-1] != test[:-2])), 1)
        return max(min(test[:-1].sum(), (~test[:-1]).sum()) / 2, 1)

    def best_test(self, gains: Array, price: float) -> Array:
        """The test whose bins gain most. Of numbers it takes one interval, and pays for a second bound."""
        test = gains > 0
        if self.attribute.values is None:
            sums = np.concatenate([[0], np.cumsum(gains[:-1])])
            stop = int((sums - np.minimum.accumulate(sums)).argmax())
            options = [
                (0, int(sums.argmax())),
                (int(sums.argmin()), len(sums) - 1),
                (int(sums[: stop + 1].argmin()), stop),
            ]
            start, stop = options[int(np.argmax([sums[b] - sums[a] for a, b in options] - np.array([0, 0, price])))]
            test[:-1], test[start:stop] = False, True
        elif 2 * np.count_nonzero(test) > np.count_nonzero(gains):  # so that the shorter side is listed
            test = gains >= 0
        return test

    def condition(self, test: Array, cells: Array) -> Condition:
        """`cells` are the values that the test divides. Each bound is a short number from a gap between them."""
        if self.attribute.values is not None:
            return among(self.column, test)
        missing, passing = bool(test[-1]) if self.attribute.had_missing else None, np.flatnonzero(test[:-1])
        if not len(passing):
            return between(self.column, math.inf, math.inf, missing)
        edges = np.concatenate([[-math.inf], self.cuts, [math.inf]])
        low, high = (self._shortened(float(edges[place]), cells) for place in (passing[0], passing[-1] + 1))
        return between(self.column, low, high, missing)

    def _shortened(self, cut: float, cells: Array) -> float:
        below, above = cells[cells < cut], cells[cells >= cut]
        if not (len(below) and len(above)):
            return cut
        return float(threshold_between(float(below.max()), float(above.min()), self.attribute.whole))
