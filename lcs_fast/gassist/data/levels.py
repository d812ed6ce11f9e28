"""Attributes as levels, and levels as the columns of a packed table.

In both stages, compiled code knows a rule as its *exclusions*: pairs of columns, each of which rejects the run of
levels between them (see `kernels.decision_lists`). This is the one place where they meet the users' conditions.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.jit import entry
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.training import Rows, TrainingData
from lcs_fast.kernels.decision_lists import new_table, pack_attribute
from lcs_fast.rules import Attribute, Condition


@dataclass(frozen=True)
class Levels:
    """One attribute's levels. Each threshold starts one, and a missing number may have a last one of its own."""

    attribute: int
    thresholds: Array
    has_missing_level: bool = False

    @classmethod
    def of_values(cls, index: int, attribute: Attribute) -> Self:
        """Return a level for each nominal value, and for "missing" if that counts as one."""
        return cls(index, np.arange(1.0, max(len(attribute.values or ()), attribute.fill + 1)))

    def __len__(self) -> int:
        return len(self.thresholds) + 1 + self.has_missing_level

    @functools.cached_property
    def edges(self) -> Array:
        """The bounds of the levels, apart from that of a missing number."""
        return np.array([-math.inf, *self.thresholds, math.inf])

    def of_rows(self, data: TrainingData) -> Array:
        """Return each row's level."""
        levels = np.searchsorted(self.thresholds, data.column(self.attribute), "right")
        if self.has_missing_level:
            levels[np.isnan(data.table[:, self.attribute])] = len(self) - 1
        return levels

    def condition(self, passing: Array) -> Condition:
        """Return the condition that has a flag for each level, with adjacent intervals merged."""
        ranges = self.edges[runs_of(passing[: len(self.thresholds) + 1])]
        missing = bool(passing[-1]) if self.has_missing_level else None
        return Condition(self.attribute, tuple(map(tuple, ranges.tolist())), missing)

    def passing(self, condition: Condition, attribute: Attribute) -> Array:
        """Return whether each level passes. A bound that lies within a level moves up to the next threshold."""
        return np.append(condition.passes(self.edges[:-1]), condition.admits_missing(attribute))[: len(self)]


class Layout:
    """The columns of a packed table. Each attribute has one for each of its levels, and then an empty one."""

    def __init__(self, levels: Sequence[Levels]) -> None:
        self.levels = levels
        self.first_columns = np.cumsum([0] + [len(each) + 1 for each in levels])

    def conditions(self, exclusions: Array) -> tuple[Condition, ...]:
        """Return the conditions of a rule, whose exclusions have shape (n, 2)."""
        first = self.first_columns
        passing = np.ones(first[-1], bool)
        for start, stop in exclusions:
            passing[start:stop] = False
        tested = np.unique(np.searchsorted(first, np.flatnonzero(~passing), "right") - 1)
        return tuple(self.levels[place].condition(passing[first[place] : first[place + 1] - 1]) for place in tested)


def pack(columns: Iterable[Array], first_columns: Array, positions: Rows, n_positions: int) -> Array:
    """Return the packed table of these columns of levels. `positions` says where each row goes."""
    n_columns = first_columns[-1]
    padded = math.ceil(n_positions / LANE_BITS) * LANE_BITS
    must_fit_in_memory(n_columns * padded / 8, "the packed table", "use fewer strata, rows, attributes or categories")
    table = new_table(padded, n_columns)
    placed = np.full(padded, -1, np.int32)
    for place, levels in enumerate(columns):
        placed[positions] = levels
        _pack(table, first_columns[place], first_columns[place + 1] - first_columns[place] - 1, placed)
    return table


@entry()
def _pack(table: Array, first_column: int, n_levels: int, levels: Array) -> None:
    pack_attribute(table, first_column, n_levels, levels)
