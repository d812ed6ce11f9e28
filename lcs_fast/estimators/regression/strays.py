"""Targets that must be mistakes: a few, far from all others, and not explained by their inputs."""

import warnings

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.linear import ridge
from lcs_fast.estimators.regression.rows import Rows

GAP = 2.0  # between a stray and all other targets, in ranges of those
_MOST_STRAYS = 0.02  # of the rows
_FEWEST_ROWS, _FEW_ROWS, _GAP_AMONG_FEW = 8, 30, 10.0
_MOST_ROWS = 20_000  # to explain them by


def without_strays(rows: Rows, callers_level: int) -> Rows:
    strays = np.logical_or.reduce([_far_off(targets) for targets in rows.targets.T])
    if strays.any():
        strays[strays] = ~_on_the_line(rows[strays], rows[np.flatnonzero(~strays)[:_MOST_ROWS]])
    return rows if not strays.any() or _found_by_a_tree(rows, strays) else leave_out(rows, strays, callers_level + 1)


def leave_out(rows: Rows, strays: Array, callers_level: int) -> Rows:
    warnings.warn(
        f"{strays.sum():,} target(s), such as {max(rows.targets[strays][0], key=abs):g}, lie far from all others and "
        "are left out as mistakes; if they are real, set drop_outliers=False",
        stacklevel=callers_level + 1,
    )
    return rows[~strays]


def _far_off(targets: Array) -> Array:
    """Where most targets are equal, as claims of 0 are, only the others set the standard."""
    distances = abs(targets - np.median(targets))
    order, far = np.argsort(distances, kind="stable"), np.zeros(len(targets), bool)
    count = len(targets) if np.median(distances) else np.count_nonzero(distances)
    if count >= _FEWEST_ROWS:
        ranges = np.maximum.accumulate(targets[order]) - np.minimum.accumulate(targets[order])
        first, gap = len(targets) - max(int(_MOST_STRAYS * count), 1), GAP if count >= _FEW_ROWS else _GAP_AMONG_FEW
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
