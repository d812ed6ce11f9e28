"""One number per output, learned by the Widrow-Hoff rule at the rate β."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.switch import extensible
from lcs_fast.kernels.predictors import widrow_hoff_update
from lcs_fast.michigan.predictors.kind import PredictorKind


@kernel
def _one(pop: Any, slot: int, z: Array, features: Array) -> None:
    features[0] = 1.0


@extensible
def learning_rate(pop: Any, slot: int) -> float:
    return pop.params.beta


@kernel
def _learn(pop: Any, slot: int, features: Array, y: Array, residuals: Array) -> float:
    return widrow_hoff_update(pop.weights, slot, y, learning_rate(pop, slot), residuals)


KIND = PredictorKind("constant", lambda n: 1, _one, _learn, has_offset=False)
