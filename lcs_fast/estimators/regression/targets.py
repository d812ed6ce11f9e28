"""The targets' scale and range, and those among them that must be mistakes."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.saved import finite_array, of_type

UNLIMITED = 1e300
_MOST_STRAYS = 0.02  # of the rows
_GAP = 2.0  # between a stray and all other targets, in ranges of those
_FEWEST_ROWS = 30


@dataclass(frozen=True, eq=False)
class TargetScale:
    """Each array has a number for each output. Predictions stay between `low` and `high`."""

    mean: Array
    scale: Array
    low: Array
    high: Array
    is_vector: bool

    @classmethod
    def fit(cls, rows: Rows, is_vector: bool, extrapolate: bool) -> Self:
        mean = rows.mean(rows.targets)
        spread = np.sqrt(rows.mean((rows.targets - mean) ** 2))
        scale = np.where(spread > 1e-12 * abs(mean), spread, np.maximum(abs(mean), 1))
        return cls(mean, scale, *(unlimited(len(mean)) if extrapolate else _limits(rows.targets)), is_vector)

    @classmethod
    def restore(cls, saved: dict[str, Any], outputs: int) -> Self:
        mean, scale, low, high = (
            finite_array(f"y's {name}", saved[name], (outputs,)) for name in ("mean", "scale", "low", "high")
        )
        is_vector = of_type("y's is_vector", saved["is_vector"], bool)
        if (scale <= 0).any() or (low > high).any() or (is_vector and outputs > 1):
            raise ValueError("its y needs positive scales and rising limits, and can be a vector only with one output")
        return cls(mean, scale, low, high, is_vector)

    def widened(self, targets: Array) -> Self:
        low, high = _limits(targets)
        return replace(self, low=np.minimum(self.low, low), high=np.maximum(self.high, high))

    def scaled(self, rows: Rows) -> Rows:
        return replace(rows, targets=(rows.targets - self.mean) / self.scale)

    def scaled_limits(self) -> Array:
        with np.errstate(over="ignore"):
            return ((np.array([self.low, self.high]) - self.mean) / self.scale).clip(-1e30, 1e30)

    def in_user_units(self, scaled: Array) -> Array:
        values = np.clip(scaled * self.scale + self.mean, self.low, self.high)
        return values[:, 0] if self.is_vector else values


def unlimited(outputs: int) -> tuple[Array, Array]:
    return np.full(outputs, -UNLIMITED), np.full(outputs, UNLIMITED)


def _limits(targets: Array) -> tuple[Array, Array]:
    """The range, and as much again as its outer rows span. Where many rows share an end, such as 0, it is a wall."""
    low, inner_low, inner_high, high = np.quantile(targets, [0, 0.02, 0.98, 1], axis=0)
    most = 0.1 * (high - low)
    return low - np.minimum(inner_low - low, most), high + np.minimum(high - inner_high, most)


def without_strays(rows: Rows) -> Rows:
    """Leaves out a few targets that lie far from all others, unless the inputs say which rows have them."""
    strays = np.logical_or.reduce([_far_off(targets) for targets in rows.targets.T])
    if not strays.any() or _foreseeable(rows, strays):
        return rows
    value = max(rows.targets[strays][0], key=abs)
    warnings.warn(
        f"{strays.sum():,} target(s), such as {value:g}, lie far from all others and are left out as mistakes; "
        "if they are real, learn the logarithm of y",
        stacklevel=5,
    )
    return rows[~strays]


def _far_off(targets: Array) -> Array:
    if len(targets) < _FEWEST_ROWS:
        return np.zeros(len(targets), bool)
    order = np.argsort(abs(targets - np.median(targets)), kind="stable")
    ranges = np.maximum.accumulate(targets[order]) - np.minimum.accumulate(targets[order])
    first = len(targets) - max(int(_MOST_STRAYS * len(targets)), 1)
    before, after = ranges[first - 1 : -1], ranges[first:]
    leaps = np.flatnonzero((after > (1 + _GAP) * before) & (before[0] > 0))
    far = np.zeros(len(targets), bool)
    far[order[first + leaps[0] :] if len(leaps) else []] = True
    return far


def _foreseeable(rows: Rows, strays: Array) -> bool:
    """Whether a small tree that has seen half of the rows finds most strays in the other half."""
    if strays.sum() < 4:
        return False
    chosen = np.concatenate([np.flatnonzero(strays)[:2000], np.flatnonzero(~strays)[:20_000]])
    table, flags, found = rows.table[chosen].clip(-1e30, 1e30), strays[chosen], 0
    for half in (0, 1):
        tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(table[half::2], flags[half::2])
        found += (flags[1 - half :: 2] & (tree.predict(table[1 - half :: 2]) > 0.5)).sum()
    return bool(4 * found >= flags.sum())
