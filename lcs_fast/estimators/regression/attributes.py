"""A regressor's columns and regions in the terms of decision lists, which know how to word and export them."""

import math

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.estimators.encoding import Column
from lcs_fast.gassist.data.grids import shortest_between
from lcs_fast.gassist.rules import Attribute, Condition


def attribute_of(column: Column, summary: Array) -> Attribute:
    """Describe a column by its summary. A missing number counts as a short one from the middle of the others."""
    known = summary[~np.isnan(summary)]
    gaps = 0 < len(known) < len(summary)
    if column.categories is None:
        if not len(known):
            return Attribute(column.name, 0.0)
        whole = bool(np.mean(known % 1 == 0) > 0.5)  # the means of unequal neighbours are seldom whole
        below, above = np.quantile(known, [0.49, 0.51]).tolist()
        return Attribute(column.name, shortest_between(below, above) if below < above else above, gaps, whole=whole)
    size = len(column.categories)
    fill = size if gaps or not len(known) else int(np.bincount(known.astype(np.int64)).argmax())
    return Attribute(column.name, fill, gaps, tuple(map(float, range(size))), column.categories)


def among(attribute: int, passing: Array) -> Condition:
    """`passing` has a flag for each category, and then one for missing."""
    return Condition(attribute, tuple(map(tuple, (runs_of(passing) - 0.5).tolist())))


def between(attribute: int, low: float, high: float, missing: bool | None) -> Condition:
    return Condition(attribute, ((low, high),) if low < high else (), missing)


def is_missing(index: int, attribute: Attribute) -> Condition:
    if attribute.values is None:
        return between(index, math.inf, math.inf, True)
    return among(index, np.arange(len(attribute.values) + 1) == len(attribute.values))
