"""The targets' scale, and the bounds of the predictions."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.optimize import brentq

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.saved import finite_array, of_type

UNLIMITED = 1e300
_PILE_SHARE = 0.02  # of the rows, that must lie on a bound
_FEWEST_IN_PILE = 5
_SKEWED = 0.5  # the skewness of targets that crowd towards 0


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
        low, high = _shared_bounds(rows.targets) if extrapolate else _range_with_margin(rows.targets)
        return cls(mean, scale, low, high, is_vector)

    @classmethod
    def restore(cls, saved: dict[str, Any], outputs: int) -> Self:
        mean, scale, low, high = (
            finite_array(f"y's {name}", saved[name], (outputs,)) for name in ("mean", "scale", "low", "high")
        )
        is_vector = of_type("y's is_vector", saved["is_vector"], bool)
        if (scale <= 0).any() or (low > high).any() or (is_vector and outputs > 1):
            raise ValueError("its y needs positive scales and rising limits, and can be a vector only with one output")
        return cls(mean, scale, low, high, is_vector)

    def widened(self, targets: Array, extrapolate: bool) -> Self:
        """Make room for further targets. If the model extrapolates, a bound that one of them passes was none."""
        low, high = (-UNLIMITED, UNLIMITED) if extrapolate else _range_with_margin(targets)
        return replace(
            self,
            low=np.where(targets.min(axis=0) < self.low, low, self.low),
            high=np.where(targets.max(axis=0) > self.high, high, self.high),
        )

    def centred(self, residuals: Array, rows: Rows) -> Self:
        """Move the mean so that the predictions for scaled `rows` average to their targets.

        The `residuals` are those of predictions that the bounds do not hold yet.
        """
        shifts = [
            unbiasing_shift(target - residual, target, rows.weights, low, high)
            for residual, target, low, high in zip(residuals.T, rows.targets.T, *self.scaled_limits(), strict=True)
        ]
        return replace(self, mean=self.mean + self.scale * shifts)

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


def unbiasing_shift(predictions: Array, targets: Array, weights: Array, low: float, high: float) -> float:
    """Return what to add to predictions so that, held between `low` and `high`, they have the targets' mean."""

    def bias(shift: float) -> float:
        return float(weights @ ((predictions + shift).clip(low, high) - targets))

    reach = 2 * float(abs(predictions - targets).max())
    if not bias(0) or bias(-reach) * bias(reach) > 0:
        return 0.0
    return float(brentq(bias, -reach, reach, xtol=1e-12 * reach + 1e-300))


def _shared_bounds(targets: Array) -> tuple[Array, Array]:
    lows = [_shared_floor(target) for target in targets.T]
    highs = [0.0 - _shared_floor(-target) for target in targets.T]
    return np.array(lows), np.array(highs)


def _shared_floor(targets: Array) -> float:
    """Return the lowest target if rows pile up on it, 0 if positive targets crowd towards it, or else no bound."""
    values, counts = np.unique(targets, return_counts=True)
    usual = np.median(counts[1:]) if len(values) > 2 else 0
    if counts[0] >= max(_PILE_SHARE * len(targets), _FEWEST_IN_PILE, 2 * usual):
        return float(values[0])
    deviations = (targets - targets.mean()) / (targets.std() or 1)
    if values[0] >= 0 and np.mean(deviations**3) > _SKEWED + 2 / math.sqrt(len(targets)):
        return 0.0
    return -UNLIMITED


def _range_with_margin(targets: Array) -> tuple[Array, Array]:
    """Return the range, widened by as much as its outer rows span but by at most 5%, and never across 0."""
    low, inner_low, inner_high, high = np.quantile(targets, [0, _PILE_SHARE, 1 - _PILE_SHARE, 1], axis=0)
    most = 0.05 * (high - low)
    lowest = low - np.minimum(inner_low - low, most)
    highest = high + np.minimum(high - inner_high, most)
    return np.where(low >= 0, lowest.clip(0), lowest), np.where(high <= 0, highest.clip(max=0), highest)
