"""How much each row counts: its weight, and the group of rows that are one piece of evidence with it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast.gassist.rules import Attribute

_FEW_VALUES = 32  # A column with more distinct numbers is a measurement, which does not recur by chance.
_FULL_SPACE = 0.3  # The distinct rows fill their space if so many of them would coincide with a new one.


def check_sample_weight(given: ArrayLike | None, rows: int) -> Array:
    weights = np.ones(rows) if given is None else numbers_in("sample_weight", given, "[0, 1e12]")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight must have one number for each of the {rows} rows, not shape {weights.shape}")
    if not weights.any():
        raise ValueError("sample_weight must not be zero for all rows")
    return np.broadcast_to(weights, rows)


def relative_weights(weights: Array) -> Array:
    """Scale positive weights to a mean of 1. They are rounded, so that their former scale leaves no trace."""
    return np.maximum(weights / weights.mean(), 1e-30).astype(np.float32).astype(np.float64)


def check_groups(given: ArrayLike, rows: int) -> Array:
    groups = numbers_in("groups", given, "(-inf, inf)")
    if groups.shape != (rows,):
        raise ValueError(f"groups must have one number for each of the {rows} rows, not shape {groups.shape}")
    return groups


def repeated_measurements(table: Array, attributes: Sequence[Attribute]) -> Array:
    """Put equal rows into one group, unless they fill so much of a small space that new rows will repeat them too."""
    cells = np.ascontiguousarray(np.nan_to_num(table + 0.0, nan=np.inf))
    whole_rows = cells.view(f"V{cells[0].nbytes}").ravel()
    _, distinct, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
    coinciding = float(len(distinct))
    for index, attribute in enumerate(attributes):
        counts = np.unique(cells[distinct, index], return_counts=True)[1]
        coinciding *= ((counts / len(distinct)) ** 2).sum()
        if coinciding <= _FULL_SPACE or (attribute.values is None and len(counts) > _FEW_VALUES):
            return groups
    return np.arange(len(table))


def design_effect(weights: Array, labels: Array, groups: Array) -> float:
    """Return how many rows may be worth only one independent row, because of uneven weights and of groups.

    This is Kish's factor within the classes, times the size of a typical group.
    """
    class_means = np.bincount(labels, weights) / np.bincount(labels).clip(1)
    relative = weights / class_means[labels]
    return float(np.mean(relative**2) * np.median(np.unique(groups, return_counts=True)[1]))
