"""A match set's mixed prediction (eq. 6), and its error."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.kernels.mixing import SMALLEST_WEIGHT, mix_predictions, weighted_sum
from lcs_fast.michigan.predictors.dispatch import (
    first_output,
    is_single_constant,
    predict_members,
    update_constant,
    update_members,
)
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import Classifiers, Workspace

_call_mix, _MIX = CALL["mix"], RUNNING["mix"]


@kernel
def fitness_weight(pop: Any, slot: int) -> float:
    return larger(pop.fitness[slot], SMALLEST_WEIGHT)


@kernel
def mix(population: Any, members: Array, x: Array, weights: Array) -> None:
    """Weights each member by its fitness."""
    for position in range(len(members)):
        weights[position] = fitness_weight(population, members[position])


@kernel
def weigh_members(pop: Classifiers, work: Workspace, members: Array, x: Array) -> None:
    """Fill `work.weights`."""
    if rarely(work.plugs.mix):
        _weigh_as_told(work.plugs, members, x, work.weights[: len(members)])
    else:
        mix(pop, members, x, work.weights)


@kernel
def predict_mixed(pop: Classifiers, work: Workspace, members: Array, x: Array, z: Array, out: Array) -> None:
    if len(out) == 1 and not rarely(work.plugs.mix | work.plugs.predict):  # one pass instead of three saves a sixth
        total = total_weight = 0.0
        for slot in members:
            total += fitness_weight(pop, slot) * first_output(pop, slot, z)
            total_weight += fitness_weight(pop, slot)
        out[0] = total / total_weight
    else:
        weigh_members(pop, work, members, x)
        predict_members(pop, work, members, z)
        mix_predictions(work.weights[: len(members)], work.outputs, out)


@kernel
def teach_and_mix(pop: Classifiers, work: Workspace, members: Array, x: Array, z: Array, y: Array) -> float:
    """Update the members' predictors, and return the error that their mixture had before.

    Mixing the residuals spares a pass for the predictions. Fills `work.weights`, `work.outputs` and `work.errors`.
    """
    error = total_weight = 0.0
    if is_single_constant(pop, work) and not rarely(work.plugs.mix | work.plugs.update):  # one pass is faster
        target = y[0]
        for position in range(len(members)):
            weight = work.weights[position] = fitness_weight(pop, members[position])
            error += weight * update_constant(pop, work, members[position], position, target)
            total_weight += weight
        return abs(error) / total_weight
    weigh_members(pop, work, members, x)
    update_members(pop, work, members, z, y)
    for output in range(len(y)):
        mixed, total_weight = weighted_sum(work.weights[: len(members)], work.outputs, output)
        error += abs(mixed)
    return error / total_weight


@routine
def error_without(noise: Array, weights: Array, residuals: Array) -> float:
    """After `teach_and_mix`: the mixture's error against the targets less their noise."""
    error = 0.0
    for output in range(len(noise)):
        mixed, total_weight = weighted_sum(weights, residuals, output)
        error += abs(mixed / total_weight - noise[output])
    return error


@routine
def _weigh_as_told(plugs: Any, members: Array, x: Array, weights: Array) -> None:
    plugs.running, sound, total = _MIX, True, 0.0
    for position in range(len(weights)):
        weights[position] = 0.0
    _call_mix(plugs.mix, members, x, weights)
    for weight in weights:
        sound, total = sound & (weight >= 0.0), total + weight
    if not (sound and 0.0 < total < 1e150):
        raise ValueError("its weights must be numbers from 0 to 1e150, and not all 0")
    plugs.running = 0
