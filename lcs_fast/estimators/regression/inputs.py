"""How a regressor reads a table: what its conditions see, and what its local models see."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.corrections import Correction, total_effect
from lcs_fast.estimators.regression.summaries import SUMMARY_SIZE
from lcs_fast.estimators.saved import finite_array, list_of, table_with_gaps

NUMBER, HINGE, GAP, INDICATOR, CATEGORY = KINDS = "number", "hinge", "gap", "indicator", "category"


@dataclass(frozen=True, eq=False)
class Reading:
    """One number from one column: a line through the points (`values`, `outputs`) that is level beyond its ends.

    A HINGE is 0 up to its first value, and a GAP is 1 where the cell is missing. An INDICATOR marks one category, and a
    CATEGORY has a number for each.
    """

    column: int
    kind: str
    values: Array
    outputs: Array
    missing: float

    def __call__(self, cells: Array) -> Array:
        return np.where(np.isnan(cells), self.missing, np.interp(cells, self.values, self.outputs))

    @classmethod
    def restore(cls, saved: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        column = whole_number("an input's column", saved["column"], 0, len(columns) - 1)
        kind, categories = one_of("an input's kind", saved["kind"], KINDS), columns[column].categories
        shape = (max(np.size(saved["values"]), 1),)
        values, outputs = (finite_array(f"input's {name}", saved[name], shape) for name in ("values", "outputs"))
        if categories is None:
            fits = kind not in (INDICATOR, CATEGORY)
        else:
            fits = kind == GAP or (kind in (INDICATOR, CATEGORY) and len(values) == max(len(categories), 1))
        if not fits or (np.diff(values) < 0).any():
            raise ValueError("an input does not fit its column")
        return cls(column, kind, values, outputs, real_number("an input's missing", saved["missing"], "(-inf, inf)"))


@dataclass(frozen=True, eq=False)
class Inputs:
    """Conditions see ranks, so that skewed columns and outliers do not crowd the rows into a corner. Local models see
    linear scales, so that they can be stated in the user's units.
    """

    axes: tuple[Reading, ...]  # for conditions, in the unit cube
    terms: tuple[Reading, ...]  # for local models
    shared: tuple[Reading, ...]  # further terms, whose slopes are the same in all local models
    shared_slopes: Array  # (shared, outputs)
    typical: Array  # (SUMMARY_SIZE, columns): the summary of each column that is used, and NaN for the others
    corrections: tuple[Correction, ...] = ()

    @property
    def all_terms(self) -> tuple[Reading, ...]:
        return self.terms + self.shared

    @property
    def used_columns(self) -> set[int]:
        corrected = {span.column for correction in self.corrections for span in correction.region}
        return corrected | {reading.column for reading in self.axes + self.all_terms}

    def trend(self, table: Array) -> Array:
        """Return the part of the scaled prediction that all local models share."""
        total = total_effect(self.corrections, table, self.shared_slopes.shape[1])
        for reading, slopes in zip(self.shared, self.shared_slopes, strict=True):
            total += reading(table[:, reading.column])[:, None] * slopes
        return total

    def to_user_units(self, points: Array) -> Array:
        """A category stands at its place in the order of its axis, from 0."""
        scales = [
            (axis.outputs, axis.values) if axis.kind == NUMBER else (levels := np.unique(axis.outputs), _places(levels))
            for axis in self.axes
        ]
        return np.column_stack([np.interp(x, *scale) for x, scale in zip(points.T, scales, strict=True)])

    def table_at(self, inputs: Array) -> Array:
        """Rows with the axes at `inputs`, as `to_user_units` gives them, and other columns at their medians."""
        table = np.tile(self.typical[SUMMARY_SIZE // 2], (len(inputs), 1))
        for axis, x in zip(self.axes, inputs.T, strict=True):
            if axis.kind == NUMBER:
                table[:, axis.column] = x
            else:
                _, codes = np.unique(axis.outputs, return_index=True)
                table[:, axis.column] = codes[x.round().clip(0, len(codes) - 1).astype(int)]
        return table

    @classmethod
    def restore(cls, saved: dict[str, Any], columns: tuple[Column, ...], outputs: int) -> Self:
        axes, terms, shared = (
            tuple(Reading.restore(reading, columns) for reading in list_of(name, saved[name], dict))
            for name in ("axes", "terms", "shared")
        )
        typical = table_with_gaps("summaries", saved["typical"], (SUMMARY_SIZE, len(columns)))
        slopes = finite_array("slopes", saved["shared_slopes"], (len(shared), outputs))
        corrections = tuple(
            Correction.restore(correction, len(columns), outputs)
            for correction in list_of("corrections", saved.get("corrections", []), dict)
        )
        return cls(axes, terms, shared, slopes, typical, corrections)


def read(readings: tuple[Reading, ...], table: Array) -> Array:
    out = np.empty((len(table), len(readings)))
    for place, reading in enumerate(readings):
        out[:, place] = reading(table[:, reading.column])
    return out


def _places(levels: Array) -> Array:
    return np.arange(len(levels), dtype=float)
