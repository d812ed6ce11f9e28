"""Amounts that a regressor adds to its prediction for a few kinds of rows, which its local models get wrong."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Below, Shape, Within
from lcs_fast.rules import Attribute, Condition


@dataclass(frozen=True)
class Span:
    """The cells of a column from `low` to below `high`, or its missing ones. A category is its position."""

    column: Annotated[int, Below("columns")]
    low: float = -math.inf
    high: float = math.inf
    missing: bool = False

    def holds_for(self, cells: Array) -> Array:
        return np.isnan(cells) if self.missing else (self.low <= cells) & (cells < self.high)

    def condition(self, attribute: Attribute) -> Condition:
        """Return the span as a rule tests it."""
        if self.missing:
            return Condition.is_missing(self.column, attribute)
        return Condition.between(self.column, self.low, self.high, False if attribute.values is None else None)


Region = tuple[Span, ...]  # the rows that lie in all of them


@dataclass(frozen=True, eq=False)
class Correction:
    """What is added to each scaled output in a region, which has `share` of the training rows."""

    region: Region
    effects: Annotated[Array, Shape("outputs")]
    share: Annotated[float, Within("[0, 1.001]")]


def inside(region: Region, table: Array) -> Array:
    """Flag the rows that lie in a region."""
    flags = np.ones(len(table), bool)
    for span in region:
        flags &= span.holds_for(table[:, span.column])
    return flags
