"""A regressor's columns and regions in the terms of decision lists, which know how to word and export them."""

import math

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.estimators.encoding import Column
from lcs_fast.gassist.rules import Attribute, Condition


def attribute_of(column: Column, cells: Array) -> Attribute:
    known, gaps = np.sort(cells[~np.isnan(cells)]), bool(np.isnan(cells).any())
    if column.categories is None:
        middle = float(known[len(known) // 2]) if len(known) else 0.0
        return Attribute(column.name, middle, gaps, whole=bool((known % 1 == 0).all()))
    size = len(column.categories)
    fill = size if gaps else int(np.bincount(known.astype(np.int64)).argmax())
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
