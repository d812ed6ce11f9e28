"""Targets that may be mistakes: a few, far from all others, and not explained by their inputs.

By default they are only named. `drop_outliers=True` leaves them out.
"""

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import warn
from lcs_fast.estimators.regression.linear import ridge
from lcs_fast.estimators.regression.rows import Rows

_GAP = 2.0  # between an outlier and all other targets, in ranges of those
_GAP_AMONG_FEW = 10.0
_FEW_ROWS = 30
_FEWEST_ROWS = 8
_MOST_OUTLIERS = 0.02  # of the rows
_MOST_ROWS = 20_000  # to explain them by


def drop_mistakes(rows: Rows) -> Array:
    """Flag the rows that a robust fit keeps, and name the others."""
    outlying = _outlying(rows)
    if outlying.any():  # a trend explains a target if the other rows' line leads to it
        others = rows[np.flatnonzero(~outlying)[:_MOST_ROWS]]
        design = np.nan_to_num(others.table)
        offsets = np.nan_to_num(rows.table) - others.mean(design)
        predictions = others.mean(others.targets) + offsets @ ridge(design, others).slopes
        outlying &= _is_missed(rows, rows.targets - predictions)
    if _form_a_region(rows.table, outlying):
        return np.ones(len(rows), bool)
    name(rows.targets[outlying], dropped=True)
    return ~outlying


def unexplained(rows: Rows, residuals: Array) -> Array:
    """Flag the outliers that a fit, which has these residuals, misses."""
    return _outlying(rows) & _is_missed(rows, residuals)


def far_beyond(targets: Array, reach: Array) -> Array:
    """Flag the rows of which a scaled target lies beyond a wide gap from the range ±`reach`."""
    return (abs(targets) / reach).max(axis=1) > 1 + 2 * _GAP


def name(targets: Array, dropped: bool) -> None:
    """Warn of outlying targets, if there are any."""
    if dropped:
        fate = "are left out as mistakes; if they are real, set drop_outliers=False"
    else:
        fate = "count like any other; if they are mistakes, remove them or set drop_outliers=True"
    if len(targets):
        warn(f"{len(targets):,} target(s), such as {max(targets[0], key=abs):g}, lie far from all others and {fate}")


def _outlying(rows: Rows) -> Array:
    """Flag the rows of which a target lies beyond a wide gap."""
    outlying = np.zeros(len(rows), bool)
    for targets in rows.targets.T:
        distances = abs(targets - np.median(targets))
        # Where most targets are equal, as claims of 0 are, only the others set the standard.
        count = len(targets) if np.median(distances) else np.count_nonzero(distances)
        if count >= _FEWEST_ROWS:
            order = np.argsort(distances, kind="stable")
            ranges = np.maximum.accumulate(targets[order]) - np.minimum.accumulate(targets[order])
            first = -max(int(_MOST_OUTLIERS * count), 1)
            gap = _GAP if count >= _FEW_ROWS else _GAP_AMONG_FEW
            leaps = ranges[first:] > (1 + gap) * ranges[first - 1 : -1]
            outlying[order[first:]] |= np.logical_or.accumulate(leaps)
    return outlying


def _is_missed(rows: Rows, residuals: Array) -> Array:
    """Flag the rows whose predictions do not get half way from the median to their targets."""
    return 2 * abs(residuals).sum(axis=1) > abs(rows.targets - np.median(rows.targets, axis=0)).sum(axis=1)


def _form_a_region(table: Array, outlying: Array) -> bool:
    """Return whether a small tree that has seen half of the rows finds a quarter of the other half's outliers."""
    if outlying.sum() < 4:
        return False
    chosen = np.append(np.flatnonzero(outlying)[: _MOST_ROWS // 10], np.flatnonzero(~outlying)[:_MOST_ROWS])
    flags = outlying[chosen]
    tree = DecisionTreeClassifier(max_depth=4, random_state=0)
    return cross_val_predict(tree, table[chosen].clip(-1e30, 1e30), flags, cv=2)[flags].mean() >= 0.25
