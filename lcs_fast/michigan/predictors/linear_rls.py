"""A linear model, learned by recursive least squares."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.switch import switch
from lcs_fast.kernels.linear_rls import rls_updater
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

KIND = PredictorKind(lambda n: 1 + n, linear_features, least_squares, has_gains=True)

MOST_INPUTS = 10  # for which there is a loop of its own
WORK_SHAPE = (0,)


_learn = switch([rls_updater(n) for n in range(1, MOST_INPUTS + 1)])


@routine
def learn_members(models: Any, offset: float, members: Array, z: Array, y: Array, results: Any, work: Array) -> None:
    """`models` is (weights, gains, origins), as `Classifiers` has them.

    `results` gets the members' residuals, and the share of them that is left after the update.
    """
    weights, gains, origins = models
    residuals, remaining = results
    _learn(len(z) - 1, weights, gains, origins, offset, members, z, y, residuals, remaining)
