"""What a kind of predictor declares, and what several kinds share. Each is linear in its features φ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.kernels.predictors import rls_update


@dataclass(frozen=True)
class PredictorKind:
    name: str
    n_features: Callable[[int], int]  # given the number of inputs
    features: Any  # a kernel (population, slot, z, features) that writes φ
    # A kernel (population, slot, features, y, residuals). It writes y − p, learns, and returns the share that remains.
    learn: Any
    has_gains: bool = False  # a matrix V for each classifier, which starts as rls_scale·I
    has_offset: bool = True  # whether the first feature is `offset`, rather than 1


@kernel
def linear_features(pop: Any, slot: int, z: Array, features: Array) -> None:
    """φ = (x0, z). Centring keeps RLS well conditioned."""
    features[0] = pop.params.offset
    for i in range(len(z)):
        features[1 + i] = z[i] - pop.centres[slot, i] if pop.params.centred else z[i]


@kernel
def cover_weights(weights: Array, slot: int, y: Array, offset: float) -> None:
    """A model that predicts y everywhere."""
    for output in range(len(y)):
        for i in range(weights.shape[2]):
            weights[slot, output, i] = y[output] / offset if i == 0 and offset > 0.0 else 0.0


@kernel
def reset_gains(gains: Array, slot: int, offset_gain: float, scale: float) -> None:
    for i in range(gains.shape[1]):
        for j in range(gains.shape[1]):
            gains[slot, i, j] = 0.0 if i != j else scale if i else offset_gain


@routine
def restart(weights: Array, gains: Array, params: Any, slot: int, y: Array) -> None:
    cover_weights(weights, slot, y, params.offset)
    reset_gains(gains, slot, params.offset_gain, params.rls_scale)


@kernel
def least_squares(pop: Any, slot: int, features: Array, y: Array, residuals: Array) -> float:
    params, k = pop.params, len(features)
    forgetting, watched = params.rls_forgetting, k if params.watch_gains else 0
    for i in range(watched):
        forgetting = 1.0 if pop.gains[slot, i, i] > params.largest_gain else forgetting
    remaining = rls_update(pop.weights, pop.gains, slot, features, y, forgetting, residuals, pop.scratch[k:])
    if watched:
        restart_if_ruined(pop, slot, y, k)
    return remaining


@kernel
def restart_if_ruined(pop: Any, slot: int, y: Array, k: int) -> None:
    for i in range(k):
        if not pop.gains[slot, i, i] > 0.0:  # V is no longer positive definite, so each update would do harm
            restart(pop.weights, pop.gains, pop.params, slot, y)
