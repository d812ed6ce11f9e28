"""The targets' scale and range."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.saved import finite_array, of_type

UNLIMITED = 1e300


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
        scale = np.where((np.ptp(rows.targets, axis=0) > 0) & (spread > 0), spread, np.maximum(abs(mean), 1))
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
    most = 0.05 * (high - low)
    below, above = np.minimum(inner_low - low, most), np.minimum(high - inner_high, most)
    # Prices that are all positive stay so.
    return np.where((low >= 0) & (below > low), 0, low - below), np.where(
        (high <= 0) & (above > -high), 0, high + above
    )
