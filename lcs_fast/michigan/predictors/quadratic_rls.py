"""A quadratic model, learned by recursive least squares."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features
from lcs_fast.michigan.state import Classifiers


@kernel
def _features(pop: Classifiers, slot: int, z: Array, features: Array) -> None:
    """The linear features, and then z_i·z_j for i ≤ j."""
    linear_features(pop, slot, z, features)
    position = 1 + len(z)
    for i in range(len(z)):
        for j in range(i, len(z)):
            features[position] = features[1 + i] * features[1 + j]
            position += 1


KIND = PredictorKind(lambda n: 1 + n + n * (n + 1) // 2, _features, least_squares, has_gains=True)
