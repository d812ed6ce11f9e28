"""Between the user's units and the unit cube in which XCSF works."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.saved import finite_array

MOST_INPUTS = 1_000  # after each category has become an input of its own
_KNOTS = 64
_FARTHEST = 1e4  # spreads from the middle; RLS loses its digits beyond
_REACH = 0.25  # local models extrapolate this far beyond the training range, as a share of it


@dataclass(frozen=True)
class InputScaler:
    """Local models see inputs scaled linearly, so that they can be stated in the user's units. Conditions see
    ranks, so that skewed columns and outliers do not crowd the rows into a corner.
    """

    fills: Array  # for each input: the median, or an indicator's mean
    knots: Array  # (inputs, knots): quantiles, from the minimum to the maximum

    @classmethod
    def fit(cls, inputs: Array, indicators: Array) -> Self:
        known = np.where(np.isnan(inputs).all(axis=0), 0.0, inputs)
        fills = np.where(indicators, np.nanmean(known, axis=0), np.nanmedian(known, axis=0))
        return cls(fills, np.array(np.nanquantile(known, np.linspace(0, 1, _KNOTS), axis=0).T, order="C"))

    @classmethod
    def restore(cls, saved: dict[str, Any], n_inputs: int) -> Self:
        fills = finite_array("scaler's fills", saved["fills"], (n_inputs,))
        return cls(fills, finite_array("scaler's knots", saved["knots"], (n_inputs, _KNOTS)))

    @property
    def middle(self) -> Array:
        return self.knots[:, _KNOTS // 2]

    @property
    def spread(self) -> Array:
        """The range without its outliers. Infinite for an input that never varied, which then has no effect."""
        whole, inner = (self.knots[:, -1 - cut] - self.knots[:, cut] for cut in (0, 1))
        return np.where(inner > 0, inner, np.where(whole > 0, whole, np.inf))

    def _curve(self, index: int) -> tuple[Array, Array]:
        values, counts = np.unique(self.knots[index], return_counts=True)
        ranks = counts.cumsum() - counts / 2
        return values, (ranks - ranks[0]) / max(ranks[-1] - ranks[0], 1)

    def transform(self, inputs: Array) -> tuple[Array, Array]:
        """The conditions' inputs, in which anything beyond the range counts as its edge, and the local models'."""
        filled = np.where(np.isnan(inputs), self.fills, inputs)
        ranked = np.column_stack([np.interp(column, *self._curve(i)) for i, column in enumerate(filled.T)])
        low, high = self.knots[:, 0], self.knots[:, -1]
        bounded = np.clip(filled, low - _REACH * (high - low), high + _REACH * (high - low))
        with np.errstate(over="ignore"):
            return np.clip(ranked, 0, 1), np.clip((bounded - self.middle) / self.spread, -_FARTHEST, _FARTHEST)

    def to_user_units(self, points: Array) -> Array:
        return np.column_stack([np.interp(column, *self._curve(i)[::-1]) for i, column in enumerate(points.T)])


def input_names(columns: tuple[Column, ...]) -> list[str]:
    return [c.name if c.categories is None else f"{c.name}={value}" for c in columns for value in _indicated(c)]


def indicator_flags(columns: tuple[Column, ...]) -> Array:
    return np.array([column.categories is not None for column in columns for _ in _indicated(column)])


def expand_categories(table: Array, columns: tuple[Column, ...]) -> Array:
    """One indicator per category, or a single one for two. Missing values stay NaN."""
    if (count := len(input_names(columns))) > MOST_INPUTS:
        raise ValueError(f"X has {count:,} inputs, counting each category, and the limit is {MOST_INPUTS:,}")
    parts = []
    for values, column in zip(table.T[:, :, None], columns, strict=True):
        positions = np.arange(max(len(column.categories or ()), 1))[-len(_indicated(column)) :]
        parts.append(values if column.categories is None else np.where(np.isnan(values), np.nan, values == positions))
    return np.hstack(parts)


def _indicated(column: Column) -> tuple[str, ...]:
    categories = column.categories or ("",)
    return categories[1:] if len(categories) == 2 else categories
