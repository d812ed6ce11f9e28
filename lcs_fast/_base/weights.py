"""How much each row counts: its weight, and the group of rows that are one piece of evidence with it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in

_FEW_VALUES = 32  # A column with more distinct fractions is a measurement, which does not recur by chance.
_FEWEST_CASES = 20  # Fewer distinct rows are the levels of a design.
_MOST_REPEATS = 25  # So are rows of few values that recur more often, such as the indicators of a category.
_DOMINANT = 0.75  # of a class's rows
_BEYOND_CHANCE = 3.0  # Equal rows must be so many times as common as chance would make them.


def check_sample_weight(given: ArrayLike | None, rows: int) -> Array:
    """Return the weight of each row, which is 1 if none are given."""
    weights = np.ones(rows) if given is None else numbers_in("sample_weight", given, "[0, 1e12]")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight must have one number for each of the {rows} rows, not shape {weights.shape}")
    if not weights.any():
        raise ValueError("sample_weight must not be zero for all rows")
    return np.broadcast_to(weights, rows)


def relative_weights(weights: Array) -> Array:
    """Scale positive weights to a mean of 1. They are rounded, so that their former scale leaves no trace."""
    return np.maximum(weights / weights.mean(), 1e-30).astype(np.float32).astype(np.float64)


def repeated_measurements(table: Array, nominal: Sequence[bool]) -> Array:
    """Return each row's group as a number from 0. Rows with equal inputs are taken for measurements of one case.

    The exception is a table with so few values that its rows coincide by chance: new rows will repeat the old ones
    there, so each row is a group of its own.
    """
    groups = np.zeros(len(table), np.int64)
    chance = 1.0  # that two rows are equal if the columns are drawn independently
    for column, is_nominal in zip(table.T, nominal, strict=True):
        values, codes = np.unique(column, return_inverse=True)
        n_groups = groups.max() + 1
        distinct, groups = np.unique(groups * len(values) + codes, return_inverse=True)
        if len(distinct) == len(table):
            return np.arange(len(table))
        is_quantity = not is_nominal and len(values) > _FEW_VALUES
        if is_quantity and (np.nan_to_num(values) % 1).any():
            chance = 0.0
        elif is_quantity or len(distinct) > n_groups:  # otherwise earlier columns imply it, as a town does its country
            chance *= _coincidence(codes)
    coincidence = _coincidence(groups)
    are_levels = groups.max() + 1 < _FEWEST_CASES or (chance > 0 and coincidence * len(table) > _MOST_REPEATS)
    return groups if coincidence > _BEYOND_CHANCE * chance and not are_levels else np.arange(len(table))


def without_dominant_groups(groups: Array, labels: Array) -> Array:
    """Dissolve each group that has most of a class's rows: holding it out would leave too little to learn from."""
    n_classes = labels.max() + 1
    pairs, counts = np.unique(groups * n_classes + labels, return_counts=True)
    dominant = pairs[counts > _DOMINANT * np.bincount(labels)[pairs % n_classes]] // n_classes
    own = groups.max() + 1 + np.arange(len(groups))
    return np.where(np.isin(groups, dominant), own, groups)


def _coincidence(codes: Array) -> float:
    """Return the probability that two different rows have the same code."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
