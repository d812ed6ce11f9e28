"""A linear model, learned by normalised least mean squares."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast.kernels.predictors import nlms_update
from lcs_fast.michigan.predictors.kind import PredictorKind, linear_features
from lcs_fast.michigan.state import Classifiers


@kernel
def _learn(pop: Classifiers, slot: int, features: Array, y: Array, residuals: Array) -> float:
    return nlms_update(pop.weights, slot, features, y, pop.params.nlms_rate, residuals)


KIND = PredictorKind(lambda n: 1 + n, linear_features, _learn)
