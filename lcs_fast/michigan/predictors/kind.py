"""What a kind of predictor declares, and what several kinds share. Each is linear in its features φ."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.predictors import rls_update
from lcs_fast.michigan.state import RLS_FORGETTING, Classifiers


@dataclass(frozen=True)
class PredictorKind:
    """A kind of local model."""

    n_features: Callable[[int], int]  # given the number of inputs
    features: Any  # a kernel (population, slot, z, features) that writes φ
    # A kernel (population, slot, features, y, residuals). It writes y − p, learns, and returns the share that remains.
    learn: Any
    has_gains: bool = False  # a matrix V for each classifier, which starts as rls_scale·I
    has_offset: bool = True  # whether the first feature is `offset`, rather than 1


@kernel
def linear_features(pop: Classifiers, slot: int, z: Array, features: Array) -> None:
    """φ = (x0, z). Centring keeps RLS well conditioned."""
    features[0] = pop.params.offset
    for i in range(len(z)):
        features[1 + i] = z[i] - pop.input_origins[slot, i] if pop.params.centred else z[i]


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
            gains[slot, i, j] = 0.0
        gains[slot, i, i] = scale if i else offset_gain


@routine
def restart(weights: Array, gains: Array, slot: int, y: Array, offset: float, offset_gain: float, scale: float) -> None:
    cover_weights(weights, slot, y, offset)
    reset_gains(gains, slot, offset_gain, scale)


@kernel
def least_squares(pop: Classifiers, slot: int, features: Array, y: Array, residuals: Array) -> float:
    params = pop.params
    k = len(features)
    forgetting = params.rls_forgetting
    if rarely(params.generalise_late):
        _forget_within_bounds(
            pop.gains[slot], pop.live_params[RLS_FORGETTING], params.rls_scale, pop.scratch[k : 2 * k]
        )
        forgetting = 1.0
    elif params.watch_gains:
        for i in range(k):
            if pop.gains[slot, i, i] > params.largest_gain:
                forgetting = 1.0
    remaining = rls_update(pop.weights, pop.gains, slot, features, y, forgetting, residuals, pop.scratch[k:])
    if params.watch_gains:
        restart_if_ruined(pop, slot, y, k)
    return remaining


@kernel
def _forget_within_bounds(gains: Array, forgetting: float, bound: float, factors: Array) -> None:
    """Divide V by λ, except along the features about which as little is known as at the start.

    An input that a small box sees as constant would otherwise wind its gain up, and stop all forgetting.
    """
    growth = 1.0 / math.sqrt(forgetting)
    for i in range(len(factors)):
        factors[i] = growth if gains[i, i] <= bound else 1.0
    for i in range(len(factors)):
        for j in range(len(factors)):
            gains[i, j] *= factors[i] * factors[j]


@kernel
def restart_if_ruined(pop: Classifiers, slot: int, y: Array, k: int) -> None:
    for i in range(k):
        if not pop.gains[slot, i, i] > 0.0:  # V is no longer positive definite, so each update would do harm
            restart(pop.weights, pop.gains, slot, y, pop.params.offset, pop.params.offset_gain, pop.params.rls_scale)
