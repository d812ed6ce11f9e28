"""A set's predictions and updates, for whichever predictor is in use."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast._compiler.switch import switch
from lcs_fast._compiler.templates import call_routine, separate_routine
from lcs_fast.kernels.predictors import linear_output
from lcs_fast.michigan.predictors import PREDICTORS, linear_rls
from lcs_fast.michigan.predictors.kind import cover_weights, restart, restart_if_ruined
from lcs_fast.michigan.sockets import PREDICT, UPDATE, all_between, call_predict, call_update, fill
from lcs_fast.michigan.state import Classifiers, Plugs, Workspace

_features = switch([kind.features for kind in PREDICTORS.values()])
_learn = switch([kind.learn for kind in PREDICTORS.values()])
_HAS_OFFSET = tuple(kind.has_offset for kind in PREDICTORS.values())
_CONSTANT = list(PREDICTORS).index("constant")
_LINEAR_RLS = list(PREDICTORS).index("linear_rls")
_DIVERGED = 1e150  # far beyond any target, and far enough from overflow for one more update


@kernel
def start_model(pop: Classifiers, slot: int, y: Array) -> None:
    cover_weights(pop.weights, slot, y, pop.params.offset if _HAS_OFFSET[pop.params.predictor_number] else 1.0)


@kernel
def first_output(pop: Classifiers, slot: int, z: Array) -> float:
    if pop.params.predictor_number == _CONSTANT:
        return pop.weights[slot, 0, 0]
    features = pop.scratch[: pop.params.n_features]
    _features(pop.params.predictor_number, pop, slot, z, features)
    return linear_output(pop.weights, slot, 0, features)


@kernel
def predict(population: Classifiers, slot: int, z: Array, out: Array) -> None:
    """Writes the outputs of the slot's local model, of the kind `params.predictor`."""
    features = population.scratch[: population.params.n_features]
    _features(population.params.predictor_number, population, slot, z, features)
    for output in range(len(out)):
        out[output] = linear_output(population.weights, slot, output, features)


@kernel
def update(population: Classifiers, slot: int, z: Array, y: Array, residuals: Array) -> float:
    """Writes y − prediction, teaches the local model the sample, and returns the summed error that remains."""
    params = population.params
    features = population.scratch[: population.params.n_features]
    _features(params.predictor_number, population, slot, z, features)
    remaining = _learn(params.predictor_number, population, slot, features, y, residuals)
    return _error_left(population, slot, y, residuals, remaining)


@kernel
def _error_left(population: Classifiers, slot: int, y: Array, residuals: Array, remaining: float) -> float:
    error = 0.0
    for output in range(len(y)):
        error += abs(residuals[output])
    if error < _DIVERGED:
        return error * remaining
    params = population.params
    restart(population.weights, population.gains, slot, y, params.offset, params.offset_gain, params.rls_scale)
    fill(residuals, _DIVERGED)
    return _DIVERGED


@kernel
def predict_members(pop: Classifiers, work: Workspace, members: Array, z: Array) -> None:
    """Fill `work.outputs`."""
    if rarely(work.plugs.predict):
        work.plugs.running = PREDICT
        call_predict(work.plugs.predict, members, z, work.outputs)
        _check_outputs(work.plugs, work.outputs, len(members), work.errors[:0])
    else:
        for position in range(len(members)):
            predict(pop, members[position], z, work.outputs[position])


@kernel
def update_members(pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array) -> None:
    """Teach each member the sample. Leaves y − p from before in `work.outputs`, and errors after in `work.errors`."""
    if rarely(work.plugs.update):
        work.plugs.running = UPDATE
        call_update(work.plugs.update, members, z, y, work.outputs, work.errors)
        _check_outputs(work.plugs, work.outputs, len(members), work.errors[: len(members)])
    elif work.plugs.update_linear:
        _update_linear_rls(pop, work, members, z, y)
    else:
        call_routine(work.plugs.update_each, pop, members, z, y, work.outputs, work.errors)


@kernel
def is_single_constant(pop: Classifiers, work: Workspace) -> bool:
    """The general loop's overhead would then be most of the work. Testing each size lets the compiler drop it."""
    single = pop.weights.shape[1] == 1 and pop.weights.shape[2] == 1 and work.outputs.shape[1] == 1
    return pop.params.predictor_number == _CONSTANT and single


def update_routines(classes: tuple[type, ...], pop: Classifiers, work: Workspace) -> dict[str, int]:
    """Compile the routine that updates these local models, if one does, and return its address by its plug's name."""
    plugs = work.plugs
    params = pop.params
    is_constant = params.predictor_number == _CONSTANT and pop.weights.shape[1:] == (1, 1)
    if plugs.update or (is_constant and not plugs.predict):
        return {}
    n = params.n_predictor_inputs or params.n_inputs
    usual = params.rls_forgetting == 1.0 and pop.gains.shape[1] == n + 1
    arguments = work.members, work.probe, work.probe, work.outputs, work.errors
    if params.predictor_number == _LINEAR_RLS and n <= linear_rls.MOST_RLS_INPUTS and usual:
        models = pop.weights, pop.gains, pop.input_origins, params.offset
        return {"update_linear": linear_rls.routine_for(n).compiled((), models + arguments)}
    return {"update_each": _update_each.compiled(classes, pop, *arguments)}


@kernel
def _update_linear_rls(pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array) -> None:
    residuals = work.outputs
    errors = work.errors
    arguments = pop.weights, pop.gains, pop.input_origins, pop.params.offset, members, z, y, residuals, errors
    call_routine(work.plugs.update_linear, arguments)
    if pop.params.watch_gains:
        for slot in members:
            restart_if_ruined(pop, slot, y, len(z) + 1)
    for position in range(len(members)):
        errors[position] = _error_left(pop, members[position], y, residuals[position], errors[position])


@separate_routine
def _update_each(pop: Classifiers, members: Array, z: Array, y: Array, residuals: Array, errors: Array) -> None:
    for position in range(len(members)):
        errors[position] = update(pop, members[position], z, y, residuals[position])


@routine
def _check_outputs(plugs: Plugs, outputs: Array, count: int, errors: Array) -> None:
    sound = all_between(errors, 0.0, 1e300)
    for output in range(outputs.shape[1]):
        for position in range(count):
            sound &= abs(outputs[position, output]) < math.inf
    if not sound:
        raise ValueError("it gave NaN, infinity or a negative error, or left its output unwritten: use out[:] = ...")
    plugs.running = 0
