"""One number per output, learned by the Widrow-Hoff rule."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger
from lcs_fast.kernels.predictors import widrow_hoff_update
from lcs_fast.michigan.predictors.kind import PredictorKind
from lcs_fast.michigan.state import BETA, Classifiers


@kernel
def _one(pop: Classifiers, slot: int, z: Array, features: Array) -> None:
    features[0] = 1.0


@kernel
def learning_rate(pop: Classifiers, slot: int) -> float:
    """With `averaging`, a prediction starts as the plain mean of its targets."""
    return larger(pop.params.averaging / (pop.experience[slot] + 1), pop.live_params[BETA])


@kernel
def _learn(pop: Classifiers, slot: int, features: Array, y: Array, residuals: Array) -> float:
    return widrow_hoff_update(pop.weights, slot, y, learning_rate(pop, slot), residuals)


KIND = PredictorKind(lambda n: 1, _one, _learn, has_offset=False)
