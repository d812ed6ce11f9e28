"""Targets that may be mistakes: a few, far from all others, and not explained by their inputs.

By default they are only named. `drop_outliers=True` leaves them out.
"""

import warnings

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.linear import ridge
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import TargetScale

_GAP = 2.0  # between a stray and all other targets, in ranges of those
_MOST_STRAYS = 0.02  # of the rows
_FEWEST_ROWS, _FEW_ROWS, _GAP_AMONG_FEW = 8, 30, 10.0
_MOST_ROWS = 20_000  # to explain them by


def mistakes(rows: Rows, callers_level: int) -> Array:
    """Flag the rows that a robust fit leaves out, and say so."""
    strays = _far_off_rows(rows)
    if strays.any():
        strays[strays] = ~_on_the_line(rows[strays], rows[np.flatnonzero(~strays)[:_MOST_ROWS]])
    if not strays.any() or _found_by_a_tree(rows, strays):
        return np.zeros(len(rows), bool)
    name(rows.targets[strays], dropped=True, callers_level=callers_level + 1)
    return strays


def name_unexplained(rows: Rows, residuals: Array, scale: TargetScale, callers_level: int) -> None:
    """Name the far-off targets of scaled rows that a fit does not get half way to."""
    distances = abs(rows.targets - np.median(rows.targets, axis=0)).sum(axis=1)
    strays = _far_off_rows(rows) & (2 * abs(residuals).sum(axis=1) > distances)
    if strays.any():
        name(rows.targets[strays] * scale.scale + scale.mean, dropped=False, callers_level=callers_level + 1)


def far_from_known(targets: Array, predictions: Array, reach: float) -> Array:
    """Flag the scaled targets of a stream that lie far from ±`reach`, its model's `predictions` and the others."""
    known = np.vstack([predictions, np.outer([-reach, reach], np.ones(targets.shape[1]))])
    near = ~_beyond(targets, known)
    return _beyond(targets, np.vstack([known, targets[near]]))


def name(targets: Array, dropped: bool, callers_level: int) -> None:
    if dropped:
        fate = "are left out as mistakes; if they are real, set drop_outliers=False"
    else:
        fate = "count like any other; if they are mistakes, remove them or set drop_outliers=True"
    warnings.warn(
        f"{len(targets):,} target(s), such as {max(targets[0], key=abs):g}, lie far from all others and {fate}",
        stacklevel=callers_level + 1,
    )


def _beyond(targets: Array, known: Array) -> Array:
    gap = _GAP * np.ptp(known, axis=0)
    return np.logical_or.reduce((targets < known.min(axis=0) - gap) | (targets > known.max(axis=0) + gap), axis=1)


def _far_off_rows(rows: Rows) -> Array:
    return np.logical_or.reduce([_far_off(targets) for targets in rows.targets.T])


def _far_off(targets: Array) -> Array:
    """Where most targets are equal, as claims of 0 are, only the others set the standard."""
    distances = abs(targets - np.median(targets))
    order, far = np.argsort(distances, kind="stable"), np.zeros(len(targets), bool)
    count = len(targets) if np.median(distances) else np.count_nonzero(distances)
    if count >= _FEWEST_ROWS:
        ranges = np.maximum.accumulate(targets[order]) - np.minimum.accumulate(targets[order])
        first, gap = len(targets) - max(int(_MOST_STRAYS * count), 1), _GAP if count >= _FEW_ROWS else _GAP_AMONG_FEW
        if len(leaps := np.flatnonzero(ranges[first:] > (1 + gap) * ranges[first - 1 : -1])):
            far[order[first + leaps[0] :]] = True
    return far


def _on_the_line(suspects: Rows, others: Rows) -> Array:
    """Whether a linear model of the other rows gets at least half way to each."""
    table, middle = np.nan_to_num(others.table), others.mean(others.targets)
    predicted = (
        middle + (np.nan_to_num(suspects.table) - others.mean(table)) @ ridge(table, others.targets, others.weights)[0]
    )
    return 2 * abs(suspects.targets - predicted).sum(axis=1) < abs(suspects.targets - middle).sum(axis=1)


def _found_by_a_tree(rows: Rows, strays: Array) -> bool:
    """Whether a small tree that has seen half of the rows finds a good part of the strays in the other half."""
    if strays.sum() < 4:
        return False
    chosen = np.concatenate([np.flatnonzero(strays)[: _MOST_ROWS // 10], np.flatnonzero(~strays)[:_MOST_ROWS]])
    table, flags, found = rows.table[chosen].clip(-1e30, 1e30), strays[chosen], 0
    for half in (0, 1):
        tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(table[half::2], flags[half::2])
        found += (flags[1 - half :: 2] & (tree.predict(table[1 - half :: 2]) > 0.5)).sum()
    return bool(4 * found >= flags.sum())
