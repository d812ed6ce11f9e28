"""The targets' scale, and the bounds of the predictions."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from scipy.optimize import brentq

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape, Within
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.rules import UNLIMITED

_PILE_SHARE = 0.02  # of the rows, that must lie on a bound
_FEWEST_IN_PILE = 5
_SKEWED = 0.5  # the skewness of targets that crowd towards 0


@dataclass(frozen=True, eq=False)
class TargetScale:
    """How each output is standardised, and the bounds of its predictions. `is_vector` is true if y had one axis."""

    mean: Annotated[Array, Shape("outputs")]
    scale: Annotated[Array, Shape("outputs"), Within("(0, inf)")]
    low: Annotated[Array, Shape("outputs")]
    high: Annotated[Array, Shape("outputs")]
    is_vector: bool

    def __post_init__(self) -> None:
        if (self.low > self.high).any() or (self.is_vector and len(self.mean) > 1):
            raise ValueError("its y needs rising bounds, and can be a vector only with one output")

    @classmethod
    def fit(cls, rows: Rows, is_vector: bool, extrapolate: bool) -> Self:
        mean = rows.mean(rows.targets)
        spread = np.sqrt(rows.mean((rows.targets - mean) ** 2))
        scale = np.where((np.ptp(rows.targets, axis=0) > 0) & (spread > 0), spread, np.maximum(abs(mean), 1))
        floor = _shared_floor if extrapolate else _floor_with_margin
        return cls(mean, scale, floor(rows.targets), 0.0 - floor(-rows.targets), is_vector)

    def widened(self, targets: Array, extrapolate: bool) -> Self:
        """Make room for further targets. If the model extrapolates, a bound that one of them passes was none."""
        low = -UNLIMITED if extrapolate else _floor_with_margin(targets)
        high = UNLIMITED if extrapolate else -_floor_with_margin(-targets)
        return replace(
            self,
            low=np.where(targets.min(axis=0) < self.low, low, self.low),
            high=np.where(targets.max(axis=0) > self.high, high, self.high),
        )

    def unbiased(self, predictions: Array, rows: Rows) -> Self:
        """Move the mean so that the predictions for scaled `rows`, held within the bounds, average to the targets."""
        shifts = [
            unbiasing_shift(predicted, targets, rows.weights, low, high)
            for predicted, targets, low, high in zip(predictions.T, rows.targets.T, *self.scaled_limits(), strict=True)
        ]
        return replace(self, mean=self.mean + self.scale * shifts)

    def scaled(self, rows: Rows) -> Rows:
        return replace(rows, targets=(rows.targets - self.mean) / self.scale)

    def scaled_limits(self) -> Array:
        """Return the scaled bounds, as (2, outputs)."""
        with np.errstate(over="ignore"):
            return ((np.array([self.low, self.high]) - self.mean) / self.scale).clip(-1e30, 1e30)

    def unscaled(self, scaled: Array) -> Array:
        """Return scaled values in the user's units and within the bounds, as (rows, outputs)."""
        return np.clip(scaled * self.scale + self.mean, self.low, self.high)

    def as_given(self, scaled: Array) -> Array:
        """Return `unscaled` values in the shape that y had."""
        values = self.unscaled(scaled)
        return values[:, 0] if self.is_vector else values


def unbiasing_shift(predictions: Array, targets: Array, weights: Array, low: float, high: float) -> float:
    """Return what to add to predictions so that, held between `low` and `high`, they have the targets' mean."""

    def bias(shift: float) -> float:
        return weights @ ((predictions + shift).clip(low, high) - targets)

    reach = 2 * abs(predictions - targets).max()
    if not bias(0) or bias(-reach) * bias(reach) > 0:
        return 0.0
    return brentq(bias, -reach, reach, xtol=1e-12 * reach + 1e-300)


def _shared_floor(targets: Array) -> Array:
    """Return the lowest target if rows pile up on it, 0 if positive targets crowd towards it, or else no bound."""
    floors = np.full(targets.shape[1], -UNLIMITED)
    for output, column in enumerate(targets.T):
        values, counts = np.unique(column, return_counts=True)
        usual_count = np.median(counts[1:]) if len(values) > 2 else 0
        skewness = np.mean(((column - column.mean()) / (column.std() or 1)) ** 3)
        if counts[0] >= max(_PILE_SHARE * len(column), _FEWEST_IN_PILE, 2 * usual_count):
            floors[output] = values[0]
        elif values[0] >= 0 and skewness > _SKEWED + 2 / math.sqrt(len(column)):
            floors[output] = 0
    return floors


def _floor_with_margin(targets: Array) -> Array:
    """Return the lowest target, less what the lowest rows span but at most 5% of the range, and never across 0."""
    lowest, inner, highest = np.quantile(targets, [0, _PILE_SHARE, 1], axis=0)
    floor = lowest - np.minimum(inner - lowest, 0.05 * (highest - lowest))
    return np.where(lowest >= 0, floor.clip(0), floor)
