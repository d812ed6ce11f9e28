"""How a regressor reads a table: what its conditions see, and what its local models see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.corrections import Correction, inside
from lcs_fast.estimators.regression.features import Feature, Features, features_of, hinges
from lcs_fast.estimators.regression.linear import category_effects, ridge
from lcs_fast.estimators.regression.rows import Rows, in_blocks
from lcs_fast.estimators.regression.selection import Selection
from lcs_fast.estimators.regression.summaries import SUMMARY_SIZE, summarise

_MOST_ROWS = 96_000  # for the shared slopes


@dataclass(frozen=True, eq=False)
class InputEncoding:
    """The features of a table that a regressor uses.

    Conditions see `axes`, which are ranks in the unit cube, so that skewed columns do not crowd the rows into a corner.
    Local models see `terms`, which are linear, so that they can be stated in the user's units. The `shared` terms have
    one slope for all models. `summaries` describes the columns that are used, and is NaN for the others.
    """

    axes: tuple[Feature, ...]
    terms: tuple[Feature, ...]
    shared: Annotated[tuple[Feature, ...], Shape("shared")]
    shared_slopes: Annotated[Array, Shape("shared", "outputs")]
    summaries: Annotated[Array, Shape(SUMMARY_SIZE, "columns", finite=False)]
    corrections: tuple[Correction, ...] = ()

    @property
    def all_terms(self) -> tuple[Feature, ...]:
        return self.terms + self.shared

    @property
    def used_columns(self) -> set[int]:
        corrected = {span.column for correction in self.corrections for span in correction.region}
        return corrected | {feature.column for feature in self.axes + self.all_terms}

    @cached_property
    def axes_of(self) -> Features:
        """The function from a table to what the conditions see."""
        return Features(self.axes)

    @cached_property
    def terms_of(self) -> Features:
        """The function from a table to what the local models see."""
        return Features(self.terms)

    @cached_property
    def _shared_of(self) -> Features:
        return Features(self.shared)

    def trend(self, table: Array) -> Array:
        """Return the part of the scaled prediction that all local models share."""
        total = np.concatenate([self._shared_of(block) @ self.shared_slopes for block in in_blocks(table)])
        for correction in self.corrections:
            total[inside(correction.region, table)] += correction.effects
        return total

    def to_user_units(self, points: Array) -> Array:
        """Return the values at points of the unit cube. A category stands at its place in its axis's order, from 0."""
        values = []
        for axis, coordinates in zip(self.axes, points.T, strict=True):
            places, firsts = np.unique(axis.outputs, return_index=True)
            knots = axis.values[firsts] if axis.kind == "number" else np.arange(len(places))
            values.append(np.interp(coordinates, places, knots))
        return np.column_stack(values)

    def table_at(self, values: Array) -> Array:
        """Return rows with the axes at `values`, as `to_user_units` gives them, and other columns at their medians."""
        table = np.tile(self.summaries[SUMMARY_SIZE // 2], (len(values), 1))
        for axis, cells in zip(self.axes, values.T, strict=True):
            if axis.kind != "number":
                codes = np.unique(axis.outputs, return_index=True)[1]
                cells = codes.take(cells.round().astype(int), mode="clip")
            table[:, axis.column] = cells
        return table


def fit_encoding(
    selection: Selection, table: Array, training: Rows, columns: tuple[Column, ...], most_terms: int, extrapolate: bool
) -> InputEncoding:
    """Encode the selected columns. The scales come from `table`, and whatever depends on targets from `training`."""
    used = sorted({*selection.tested, *selection.modelled})
    effects = category_effects(training, columns, used)
    axes = {}
    terms = {}
    for index in used:
        axes[index], terms[index] = features_of(index, columns[index], table[:, index], effects.get(index), extrapolate)
    ranked = [term for index in selection.modelled for term in terms[index]]
    local = sorted(ranked[:most_terms], key=lambda term: term.column)
    shared = ranked[most_terms:]
    for index in selection.curved:
        shared += hinges(axes[index], terms[index][0])
    slopes = np.zeros((0, training.targets.shape[1]))
    if shared:
        sample = training[:_MOST_ROWS]
        slopes = ridge(Features(shared + local)(sample.table), sample).slopes[: len(shared)]
    tested = tuple(axes[index] for index in selection.tested)
    return InputEncoding(tested, tuple(local), tuple(shared), slopes, summarise(table, columns, used))
