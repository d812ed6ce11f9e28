"""The table of predictors, and a match set's predictions and updates for whichever is in use."""

import importlib
import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast._compiler.switch import switch
from lcs_fast.kernels.predictors import linear_output
from lcs_fast.michigan.predictors import linear_rls
from lcs_fast.michigan.predictors.kind import PredictorKind, cover_weights, restart, restart_if_ruined
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import Classifiers, Workspace

# Each is a file of this package.
NAMES = ("constant", "linear_nlms", "linear_rls", "quadratic_rls")
KINDS: dict[str, PredictorKind] = {name: importlib.import_module(f"{__package__}.{name}").KIND for name in NAMES}

_features, _learn = (switch([getattr(kind, part) for kind in KINDS.values()]) for part in ("features", "learn"))
_HAS_OFFSET = sum(kind.has_offset << place for place, kind in enumerate(KINDS.values()))
_CONSTANT, _LINEAR_RLS = NAMES.index("constant"), NAMES.index("linear_rls")
_DIVERGED = 1e150  # far beyond any target, and far enough from overflow for one more update
_call_predict, _call_update, _PREDICT, _UPDATE = CALL["predict"], CALL["update"], RUNNING["predict"], RUNNING["update"]


@kernel
def start_model(pop: Any, slot: int, y: Array) -> None:
    cover_weights(pop.weights, slot, y, pop.params.offset if _HAS_OFFSET >> pop.params.predictor & 1 else 1.0)


@kernel
def first_output(pop: Any, slot: int, z: Array) -> float:
    if pop.params.predictor == _CONSTANT:
        return pop.weights[slot, 0, 0]
    features = pop.scratch[: pop.params.n_features]
    _features(pop.params.predictor, pop, slot, z, features)
    return linear_output(pop.weights, slot, 0, features)


@kernel
def predict(population: Any, slot: int, z: Array, out: Array) -> None:
    """Writes the outputs of the slot's local model, of the kind `params.predictor`."""
    features = population.scratch[: population.params.n_features]
    _features(population.params.predictor, population, slot, z, features)
    for output in range(len(out)):
        out[output] = linear_output(population.weights, slot, output, features)


@kernel
def update(population: Any, slot: int, z: Array, y: Array, residuals: Array) -> float:
    """Writes y − prediction, teaches the local model the sample, and returns the summed error that remains."""
    params, features = population.params, population.scratch[: population.params.n_features]
    _features(params.predictor, population, slot, z, features)
    remaining = _learn(params.predictor, population, slot, features, y, residuals)
    return _error_left(population, slot, y, residuals, remaining)


@kernel
def _error_left(population: Any, slot: int, y: Array, residuals: Array, remaining: float) -> float:
    error = 0.0
    for output in range(len(y)):
        error += abs(residuals[output])
    if error < _DIVERGED:
        return error * remaining
    restart(population.weights, population.gains, population.params, slot, y)
    for output in range(len(y)):
        residuals[output] = _DIVERGED
    return _DIVERGED


@kernel
def predict_members(pop: Classifiers, work: Workspace, members: Array, z: Array) -> None:
    """Fill `work.outputs`."""
    if rarely(work.plugs.predict):
        work.plugs.running = _PREDICT
        _call_predict(work.plugs.predict, members, z, work.outputs)
        _check_outputs(work.plugs, work.outputs, len(members), work.errors[:0])
    else:
        for position in range(len(members)):
            predict(pop, members[position], z, work.outputs[position])


@kernel
def update_members(pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array) -> None:
    """Teach each member the sample. Leaves y − p from before in `work.outputs`, and errors after in `work.errors`."""
    if rarely(work.plugs.update):
        work.plugs.running = _UPDATE
        _call_update(work.plugs.update, members, z, y, work.outputs, work.errors)
        _check_outputs(work.plugs, work.outputs, len(members), work.errors[: len(members)])
    elif is_single_constant(pop, work):
        for position in range(len(members)):
            update_constant(pop, work, members[position], position, y[0])
    elif _has_own_loop(pop, z):
        _update_linear_rls(pop, work, members, z, y)
    else:
        _update_each(pop, members, z, y, work.outputs, work.errors)


@kernel
def is_single_constant(pop: Classifiers, work: Workspace) -> bool:
    """The general loop's overhead would then be most of the work. Testing each size lets the compiler drop it."""
    single = pop.weights.shape[1] == 1 and pop.weights.shape[2] == 1 and work.outputs.shape[1] == 1
    return pop.params.predictor == _CONSTANT and single


@kernel
def update_constant(pop: Classifiers, work: Workspace, slot: int, position: int, target: float) -> float:
    """`widrow_hoff_update` for one output. Returns the residual."""
    residual = target - pop.weights[slot, 0, 0]
    pop.weights[slot, 0, 0] += pop.params.beta * residual
    work.outputs[position, 0], work.errors[position] = residual, abs(residual) * (1.0 - pop.params.beta)
    return residual


@kernel
def _has_own_loop(pop: Classifiers, z: Array) -> bool:
    usual = pop.params.rls_forgetting == 1.0 and pop.gains.shape[1] == len(z) + 1
    return pop.params.predictor == _LINEAR_RLS and len(z) <= linear_rls.MOST_INPUTS and usual


@kernel
def _update_linear_rls(pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array) -> None:
    results = residuals, errors = work.outputs, work.errors
    models = pop.weights, pop.gains, pop.centres if pop.params.centred else pop.centres[:0]
    linear_rls.learn_members(models, pop.params.offset, members, z, y, results, work.batch)
    for position in range(len(members) if pop.params.watch_gains else 0):
        restart_if_ruined(pop, members[position], y, len(z) + 1)
    for position in range(len(members)):
        errors[position] = _error_left(pop, members[position], y, residuals[position], errors[position])


@routine
def _update_each(pop: Classifiers, members: Array, z: Array, y: Array, residuals: Array, errors: Array) -> None:
    for position in range(len(members)):
        errors[position] = update(pop, members[position], z, y, residuals[position])


@routine
def _check_outputs(plugs: Any, outputs: Array, count: int, errors: Array) -> None:
    sound = True
    for output in range(outputs.shape[1]):
        for position in range(count):
            sound &= abs(outputs[position, output]) < math.inf
    for error in errors:
        sound &= (error >= 0.0) & (error < 1e300)
    if not sound:
        raise ValueError("it gave NaN, infinity or a negative error, or left its output unwritten: use out[:] = ...")
    plugs.running = 0
