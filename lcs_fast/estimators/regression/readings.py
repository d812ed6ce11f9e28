"""Each column's axis and terms, from the values that it has."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import CATEGORY, GAP, HINGE, INDICATOR, NUMBER, Reading
from lcs_fast.estimators.regression.summaries import summary_of
from lcs_fast.gassist.data.grids import threshold_between

KNOTS = 64
_FARTHEST = 1e4  # spreads from the middle; RLS loses its digits beyond
_REACH = 0.25  # without `extrapolate`, local models follow an input so far beyond its range, as a share of it
_HINGES = 6  # of a curve
_MOST_INDICATORS = 6  # a column of more categories has one term: their effect


def knots_of(cells: Array) -> Array:
    known = cells[~np.isnan(cells)]
    return np.quantile(known, np.linspace(0, 1, KNOTS)) if len(known) else np.zeros(KNOTS)


def rank_axis(column: int, knots: Array, missing_share: float = 0.0) -> Reading:
    """Missing values, if there are any, lie at 0 and well apart, so that a box can hold them or leave them out."""
    values, counts = np.unique(knots, return_counts=True)
    ranks = counts.cumsum() - counts / 2
    ranks = (ranks - ranks[0]) / max(ranks[-1] - ranks[0], 1)
    if not missing_share:
        return Reading(column, NUMBER, values, ranks, float(np.interp(np.median(knots), values, ranks)))
    start = min(max(missing_share, 0.2), 0.5)
    return Reading(column, NUMBER, values, start + (1 - start) * ranks, 0.0)


def middle_and_spread(knots: Array) -> tuple[float, float]:
    """The spread is the range without its outliers. It is infinite for a constant, which then has no effect."""
    return knots[KNOTS // 2], (knots[-2] - knots[1]) or (knots[-1] - knots[0]) or np.inf


def linear_term(column: int, low: float, high: float, middle: float, spread: float, extrapolate: bool) -> Reading:
    reach = _FARTHEST * spread if extrapolate and high > low else _REACH * (high - low)
    ends = np.clip([low - reach, high + reach], middle - _FARTHEST * spread, middle + _FARTHEST * spread)
    return Reading(column, NUMBER, ends, (ends - middle) / spread, 0.0)


def hinges(axis: Reading, term: Reading) -> list[Reading]:
    """Return terms that bend a column's linear `term` at evenly spaced ranks, so that together they make a curve."""
    ranks = np.linspace(axis.outputs[0], axis.outputs[-1], _HINGES + 2)[1:-1]
    if len(axis.values) <= 2:
        return []
    places = np.unique(np.searchsorted(axis.outputs, ranks).clip(1))
    bends = [threshold_between(float(axis.values[i - 1]), float(axis.values[i]), whole=False) for i in places]
    ends = [np.array([bend, term.values[-1]]) for bend in bends if bend < term.values[-1]]
    lines = [(values, term(values) - term(values[:1])) for values in ends]
    return [Reading(term.column, HINGE, values, outputs, 0.0) for values, outputs in lines]


def gap_term(column: int) -> Reading:
    return Reading(column, GAP, np.zeros(1), np.zeros(1), 1.0)


def indicator(column: int, size: int, code: int, missing: float) -> Reading:
    return Reading(column, INDICATOR, np.arange(size, dtype=float), (np.arange(size) == code) * 1.0, missing)


def category_codes(cells: Array, column: Column) -> Array:
    """Missing is the last category."""
    return np.nan_to_num(cells, nan=n_categories(column)).astype(np.int64)


def n_categories(column: Column) -> int:
    return max(len(column.categories or ()), 1)


def indicated(column: Column) -> range:
    """The categories that have an indicator. Two need only one."""
    return range(n_categories(column) == 2, n_categories(column))


def read_column(
    index: int, column: Column, cells: Array, effects: Array | None, extrapolate: bool
) -> tuple[Reading, list[Reading]]:
    """`effects` has a number for each category, and for missing."""
    gaps = float(np.isnan(cells).mean())
    gap_terms = [gap_term(index)] if gaps else []
    if effects is None:
        knots = knots_of(summary_of(cells, column))
        term = linear_term(index, knots[0], knots[-1], *middle_and_spread(knots), extrapolate)
        return rank_axis(index, knots, gaps), [term, *gap_terms]
    shares = np.bincount(category_codes(cells, column), minlength=len(effects)) / len(cells)
    codes, axis = np.arange(len(effects) - 1.0), _category_axis(index, shares, effects)
    if len(codes) > _MOST_INDICATORS:
        scaled = effects / (np.ptp(effects) or 1)
        return axis, [Reading(index, CATEGORY, codes, scaled[:-1], float(scaled[-1]))]
    indicators = [indicator(index, len(codes), code, shares[code] * (not gaps)) for code in indicated(column)]
    return axis, [*indicators, *gap_terms]


def _category_axis(index: int, shares: Array, effects: Array) -> Reading:
    """In the order of their effects, an interval is a set of categories that are alike. Each has room of its own."""
    order = np.argsort(effects if len(effects) > 3 else np.arange(len(effects)), kind="stable")
    room = (shares + (shares > 0) / np.count_nonzero(shares))[order]
    places = np.empty(len(order))
    places[order] = room.cumsum() - room / 2
    low, high = places[shares > 0].min(), places[shares > 0].max()
    places = ((places - low) / ((high - low) or 1)).clip(0, 1)
    if not shares[-1]:  # a new category goes with the most ordinary one
        places[-1] = places[np.where(shares > 0, abs(effects), np.inf).argmin()]
    return Reading(index, CATEGORY, np.arange(len(effects) - 1.0), places[:-1], float(places[-1]))
