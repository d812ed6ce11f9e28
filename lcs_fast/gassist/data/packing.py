"""Turns training data into a packed table, and rules over that table back into conditions."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.jit import entry
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.rules import Attribute, Condition, Rule
from lcs_fast.kernels.decision_lists import new_table, pack_attribute


@dataclass(frozen=True)
class Levels:
    """How attributes map to the table's columns: level j of an attribute starts at its threshold j − 1."""

    thresholds: Sequence[Array]
    attributes: Sequence[int] | None = None  # their places in the data, if they are not all of its attributes

    @functools.cached_property
    def first_columns(self) -> Array:
        """Each attribute's first column, and then the label's."""
        return np.cumsum([0] + [len(thresholds) + 2 for thresholds in self.thresholds])

    def conditions(self, allowed: Array) -> tuple[Condition, ...]:
        """A rule's conditions, with adjacent intervals merged, from a flag for each column's level."""
        conditions = []
        for attribute, (first, thresholds) in enumerate(zip(self.first_columns, self.thresholds, strict=False)):
            if not (passing := allowed[first : first + len(thresholds) + 1]).all():
                edges = np.array([-math.inf, *thresholds, math.inf])
                ends = edges[runs_of(passing)]
                place = attribute if self.attributes is None else self.attributes[attribute]
                conditions.append(Condition(place, tuple((low, high) for low, high in ends.tolist())))
        return tuple(conditions)

    def allowed(self, rule: Rule) -> Array:
        """The inverse of `conditions`."""
        first = self.first_columns
        flags = np.ones(first[-1], bool)
        for condition in rule.conditions:
            passing = condition.passes([-math.inf, *self.thresholds[condition.attribute]])
            flags[first[condition.attribute] :][: len(passing)] = passing
        return flags


def nominal_thresholds(attribute: Attribute) -> Array:
    """Every value is a level, and so is "missing" if it counts as a value."""
    return np.arange(1.0, max(len(attribute.values or ()), attribute.fill + 1))


def pack(data: TrainingData, levels: Levels, positions: Array, n_blocks: int) -> Array:
    first = levels.first_columns
    n_columns = int(first[-1]) + len(data.classes) + 1
    must_fit_in_memory(n_blocks * n_columns * LANE_BITS / 8, "the packed table", "use fewer strata, rows or attributes")
    table, placed = new_table(n_blocks * LANE_BITS, n_columns), np.full(n_blocks * LANE_BITS, -1, np.int32)
    for index, thresholds in enumerate(levels.thresholds):
        placed[positions] = np.searchsorted(thresholds, data.column(index), "right")
        _pack(table, int(first[index]), len(thresholds) + 1, placed)
    placed[positions] = data.labels
    _pack(table, int(first[-1]), len(data.classes), placed)
    return table


@entry()
def _pack(table: Array, first_column: int, n_levels: int, levels: Array) -> None:
    pack_attribute(table, first_column, n_levels, levels)
