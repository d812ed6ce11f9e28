"""Amounts that a regressor adds to its prediction for a few kinds of rows, which its local models get wrong."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.estimators.regression.targets import UNLIMITED
from lcs_fast.estimators.saved import finite_array, list_of, of_type
from lcs_fast.rules import Attribute, Condition


@dataclass(frozen=True)
class Span:
    """The cells of a column from `low` to below `high`, or its missing ones. A category is its position."""

    column: int
    low: float = -UNLIMITED
    high: float = UNLIMITED
    missing: bool = False

    def holds_for(self, cells: Array) -> Array:
        return np.isnan(cells) if self.missing else (self.low <= cells) & (cells < self.high)

    def condition(self, attribute: Attribute) -> Condition:
        if self.missing:
            return Condition.is_missing(self.column, attribute)
        if attribute.values is not None:
            return Condition.among(self.column, np.arange(len(attribute.values) + 1) == self.low)
        low = self.low if self.low > -UNLIMITED else -math.inf
        high = self.high if self.high < UNLIMITED else math.inf
        return Condition.between(self.column, low, high, False)

    @classmethod
    def restore(cls, saved: dict[str, Any], n_columns: int) -> Self:
        column = whole_number("a correction's column", saved["column"], 0, n_columns - 1)
        low = real_number("a correction's low", saved["low"], "(-inf, inf)")
        high = real_number("a correction's high", saved["high"], f"({low}, inf)")
        return cls(column, low, high, of_type("correction's missing", saved["missing"], bool))


Region = tuple[Span, ...]  # the rows that lie in all of them


@dataclass(frozen=True, eq=False)
class Correction:
    region: Region
    effects: Array  # on each scaled output
    share: float  # of the training rows, that lie in the region

    @classmethod
    def restore(cls, saved: dict[str, Any], n_columns: int, outputs: int) -> Self:
        region = tuple(Span.restore(span, n_columns) for span in list_of("correction", saved["region"], dict))
        effects = finite_array("correction's effects", saved["effects"], (outputs,))
        return cls(region, effects, real_number("a correction's share", saved["share"], "[0, 1.001]"))


def inside(region: Region, table: Array) -> Array:
    flags = np.ones(len(table), bool)
    for span in region:
        flags &= span.holds_for(table[:, span.column])
    return flags


def total_effect(corrections: tuple[Correction, ...], table: Array, outputs: int) -> Array:
    total = np.zeros((len(table), outputs))
    for correction in corrections:
        total[inside(correction.region, table)] += correction.effects
    return total
