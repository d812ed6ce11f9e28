"""The numbers that a regressor computes from one column: an axis for conditions, and terms for local models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Below, Shape, Within
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.loops import interpolate
from lcs_fast.estimators.regression.summaries import known_values, summary_of
from lcs_fast.rules import gap_threshold

_KNOTS = 64  # of an axis
_FARTHEST = 1e4  # spreads from the middle; RLS loses its digits beyond
_REACH = 0.25  # without `extrapolate`, local models follow an input so far beyond its range, as a share of it
_HINGES = 6  # of a curve
_MOST_INDICATORS = 6  # a column of more categories has one term: their effect


@dataclass(frozen=True, eq=False)
class Feature:
    """A function of one column: a line through the knots (`values`, `outputs`), which is level beyond its ends.

    A "hinge" is 0 up to its first value, and a "gap" is 1 where the cell is missing. An "indicator" marks one category,
    and a "category" has a number for each.
    """

    column: Annotated[int, Below("columns")]
    kind: Literal["number", "hinge", "gap", "indicator", "category"]
    values: Annotated[Array, Shape("knots")]
    outputs: Annotated[Array, Shape("knots")]
    missing: Annotated[float, Within("(-inf, inf)")] = 0.0

    def __call__(self, cells: Array) -> Array:
        return np.where(np.isnan(cells), self.missing, np.interp(cells, self.values, self.outputs))

    @property
    def slope(self) -> float:
        """The rise from its first knot to its last, for each unit of the column."""
        return (self.outputs[-1] - self.outputs[0]) / (np.ptp(self.values) or 1)

    def fits(self, column: Column) -> bool:
        """Return whether a stored feature can read this column."""
        if self.kind in ("indicator", "category"):
            return column.categories is not None and np.array_equal(self.values, range(n_categories(column)))
        rises = len(self.values) > 0 and bool(np.all(np.diff(self.values) >= 0))
        return rises and (self.kind == "gap" or column.categories is None)


class Features:
    """Several features, with their knots laid end to end, so that one compiled call computes them all."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self._columns = np.array([feature.column for feature in features], np.int64)
        self._missing = np.array([feature.missing for feature in features], float)
        self._starts = np.cumsum([0] + [len(feature.values) for feature in features])
        self._values = np.concatenate([[]] + [feature.values for feature in features])
        self._outputs = np.concatenate([[]] + [feature.outputs for feature in features])

    def __call__(self, table: Array) -> Array:
        """Return the features of a table's rows, as (rows, features)."""
        cells = np.ascontiguousarray(table.T[self._columns], float)
        interpolate(cells, self._starts, self._values, self._outputs, self._missing)
        return cells.T


def features_of(
    index: int, column: Column, cells: Array, effects: Array | None, extrapolate: bool
) -> tuple[Feature, list[Feature]]:
    """Return a column's axis and its terms. For categories, `effects` has a number for each, and one for missing."""
    missing_share = np.isnan(cells).mean()
    gap_terms = [gap_term(index)] if missing_share else []
    if effects is None:
        known = known_values(summary_of(cells, column))
        knots = np.quantile(known if len(known) else 0.0, np.linspace(0, 1, _KNOTS))
        # The spread leaves out outliers. It is infinite for a constant, which then has no effect.
        spread = knots[-2] - knots[1] or np.ptp(knots) or np.inf
        term = linear_term(index, knots[0], knots[-1], knots[_KNOTS // 2], spread, extrapolate)
        return _rank_axis(index, knots, missing_share), [term, *gap_terms]
    size = n_categories(column)
    shares = np.bincount(category_codes(cells, column), minlength=size + 1) / len(cells)
    axis = _category_axis(index, shares > 0, effects)
    if size > _MOST_INDICATORS:
        return axis, [_lookup(index, effects / (np.ptp(effects) or 1))]
    codes = [1] if size == 2 else range(size)
    # Without a term for gaps, a missing category counts as the average one.
    return axis, [indicator(index, size, code, 0.0 if gap_terms else shares[code]) for code in codes] + gap_terms


def linear_term(index: int, low: float, high: float, middle: float, spread: float, extrapolate: bool) -> Feature:
    """Return the distance from `middle` in spreads, for a column whose values range from `low` to `high`."""
    farthest = _FARTHEST * spread
    reach = farthest if extrapolate and high > low else _REACH * (high - low)
    ends = np.clip([low - reach, high + reach], middle - farthest, middle + farthest)
    return Feature(index, "number", ends, (ends - middle) / spread)


def hinges(axis: Feature, term: Feature) -> list[Feature]:
    """Return terms that bend a column's linear `term` at evenly spaced ranks, so that together they make a curve."""
    if len(axis.values) <= 2:
        return []
    ranks = np.linspace(axis.outputs[0], axis.outputs[-1], _HINGES + 2)[1:-1]
    found = []
    for place in np.unique(np.searchsorted(axis.outputs, ranks)):
        ends = np.array([gap_threshold(axis.values, place, whole=False), term.values[-1]])
        if ends[0] < ends[1]:
            found.append(Feature(term.column, "hinge", ends, term(ends) - term(ends[0])))
    return found


def gap_term(index: int) -> Feature:
    return Feature(index, "gap", np.zeros(1), np.zeros(1), 1.0)


def indicator(index: int, size: int, code: int, missing: float) -> Feature:
    return Feature(index, "indicator", np.arange(size), np.eye(size)[code].copy(), missing)


def category_codes(cells: Array, column: Column) -> Array:
    """Return the cells as whole numbers, with missing as the last category."""
    return np.nan_to_num(cells, nan=n_categories(column)).astype(np.int64)


def n_categories(column: Column) -> int:
    return max(len(column.categories or ()), 1)


def _lookup(index: int, numbers: Array) -> Feature:
    """Return the feature that gives each category its number. The last is that of missing."""
    return Feature(index, "category", np.arange(len(numbers) - 1), numbers[:-1], numbers[-1])


def _rank_axis(index: int, knots: Array, missing_share: float) -> Feature:
    """Return a number's rank. Missing cells lie at 0 and well apart, so that a box can hold them or leave them out."""
    values, counts = np.unique(knots, return_counts=True)
    ranks = counts.cumsum() - counts / 2
    ranks = (ranks - ranks[0]) / max(np.ptp(ranks), 1)
    if not missing_share:
        return Feature(index, "number", values, ranks, np.interp(np.median(knots), values, ranks))
    start = np.clip(missing_share, 0.2, 0.5)
    return Feature(index, "number", values, start + (1 - start) * ranks)


def _category_axis(index: int, seen: Array, effects: Array) -> Feature:
    """Line up categories by their effects, so that an interval is a set of similar ones.

    One that was not `seen`, as missing may be, shares the place of its neighbour.
    """
    order = np.argsort(effects if len(effects) > 3 else np.arange(len(effects)), kind="stable")
    ranks = seen[order].cumsum()[order.argsort()]
    return _lookup(index, (ranks - 1).clip(0) / max(ranks.max() - 1, 1))
