"""The local models of a match set: their features, their updates and their mixture (eq. 6)."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger
from lcs_fast.kernels.predictors import linear_output, nlms_update, rls_update, widrow_hoff_update
from lcs_fast.xcsf.buffers import CONSTANT, LINEAR_NLMS, QUADRATIC_RLS, Classifiers, Workspace, XCSFSettings

_SMALLEST_WEIGHT = 1e-250  # with β = 1 a fitness can round to 0, and so could the divisor of eq. 6
_DIVERGED = 1e150  # far beyond any target, and far enough from overflow for one more update


@kernel
def mixing_weight(pop: Classifiers, slot: int) -> float:
    return larger(pop.fitness[slot], _SMALLEST_WEIGHT)


@kernel
def fill_features(settings: XCSFSettings, pop: Classifiers, slot: int, z: Array, features: Array) -> None:
    """φ = (x0, z) and, for quadratic models, z_i·z_j for i ≤ j. Centring keeps RLS well conditioned."""
    n = len(z)
    features[0] = settings.offset
    for i in range(n):
        features[1 + i] = z[i] - pop.centres[slot, i] if settings.centred else z[i]
    if settings.predictor == QUADRATIC_RLS:
        position = 1 + n
        for i in range(n):
            for j in range(i, n):
                features[position] = features[1 + i] * features[1 + j]
                position += 1


@kernel
def cover_predictor(settings: XCSFSettings, pop: Classifiers, slot: int, y: Array) -> None:
    offset = 1.0 if settings.predictor == CONSTANT else settings.offset
    for output in range(len(y)):
        for i in range(pop.weights.shape[2]):
            pop.weights[slot, output, i] = y[output] / offset if i == 0 and offset > 0.0 else 0.0


@kernel
def reset_gains(settings: XCSFSettings, pop: Classifiers, slot: int) -> None:
    for i in range(pop.gains.shape[1]):
        for j in range(pop.gains.shape[1]):
            pop.gains[slot, i, j] = 0.0 if i != j else settings.rls_scale if i else settings.offset_gain


@kernel
def _update_one(settings: XCSFSettings, pop: Classifiers, work: Workspace, slot: int, z: Array, y: Array) -> float:
    if settings.predictor == CONSTANT:
        return widrow_hoff_update(pop.weights, slot, y, settings.beta, work.residuals)
    fill_features(settings, pop, slot, z, work.features)
    if settings.predictor == LINEAR_NLMS:
        return nlms_update(pop.weights, slot, work.features, y, settings.nlms_rate, work.residuals)
    forgetting = settings.rls_forgetting
    for i in range(pop.gains.shape[1] if settings.watch_gains else 0):
        forgetting = 1.0 if pop.gains[slot, i, i] > settings.largest_gain else forgetting
    remaining = rls_update(
        pop.weights, pop.gains, slot, work.features, y, forgetting, work.residuals, work.feature_values
    )
    for i in range(pop.gains.shape[1] if settings.watch_gains else 0):
        if not pop.gains[slot, i, i] > 0.0:  # V is no longer positive definite, so each update would do harm
            _restart(settings, pop, slot, y)
    return remaining


@routine
def _restart(settings: XCSFSettings, pop: Classifiers, slot: int, y: Array) -> None:
    cover_predictor(settings, pop, slot, y)
    reset_gains(settings, pop, slot)


@kernel
def _update_constants(settings: XCSFSettings, pop: Classifiers, work: Workspace, members: Array, y: Array) -> float:
    """`update_predictors` for one constant output, where the general loop's overhead would be most of the work."""
    mixed = total_weight = 0.0
    for position in range(len(members)):
        slot = members[position]
        remaining = widrow_hoff_update(pop.weights, slot, y, settings.beta, work.residuals)
        residual = work.residuals[0]
        work.member_values[position] = abs(residual) * remaining
        mixed += mixing_weight(pop, slot) * residual
        total_weight += mixing_weight(pop, slot)
    return abs(mixed) / total_weight


@kernel
def update_predictors(
    settings: XCSFSettings, pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array
) -> float:
    """Teach each member the sample, and leave its error after the update in `work.member_values`.

    Returns the system error before any update. Mixing residuals instead of predictions saves a pass.
    """
    if settings.predictor == CONSTANT and len(y) == 1:
        return _update_constants(settings, pop, work, members, y[:1])
    return _update_any(settings, pop, work, members, z, y)


@routine
def _update_any(settings: XCSFSettings, pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array) -> float:
    for output in range(len(y)):
        work.mixed[output] = 0.0
    total_weight = 0.0
    for position in range(len(members)):
        slot = members[position]
        remaining = _update_one(settings, pop, work, slot, z, y)
        weight, error = mixing_weight(pop, slot), 0.0
        for output in range(len(y)):
            error += abs(work.residuals[output])
        if not error < _DIVERGED:
            _restart(settings, pop, slot, y)
            for output in range(len(y)):
                work.residuals[output] = _DIVERGED
            error, remaining = _DIVERGED, 1.0
        for output in range(len(y)):
            work.mixed[output] += weight * work.residuals[output]
        work.member_values[position] = error * remaining
        total_weight += weight
    system_error = 0.0
    for output in range(len(y)):
        system_error += abs(work.mixed[output])
    return system_error / total_weight


@kernel
def predict_one(settings: XCSFSettings, pop: Classifiers, features: Array, slot: int, z: Array, output: int) -> float:
    if settings.predictor == CONSTANT:
        return pop.weights[slot, output, 0]
    fill_features(settings, pop, slot, z, features)
    return linear_output(pop.weights, slot, output, features)


@kernel
def mix_predictions(
    settings: XCSFSettings, pop: Classifiers, features: Array, members: Array, z: Array, out: Array
) -> None:
    for output in range(len(out)):
        total = total_weight = 0.0
        for slot in members:
            total += mixing_weight(pop, slot) * predict_one(settings, pop, features, slot, z, output)
            total_weight += mixing_weight(pop, slot)
        out[output] = total / total_weight
