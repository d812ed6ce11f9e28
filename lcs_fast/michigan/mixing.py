"""A match set's mixed prediction (eq. 6)."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.kernels.mixing import SMALLEST_WEIGHT, mix_predictions
from lcs_fast.michigan.predictors.dispatch import first_output, predict_members
from lcs_fast.michigan.sockets import MIX, call_mix, fill
from lcs_fast.michigan.state import Classifiers, Plugs, Workspace


@kernel
def fitness_weight(pop: Classifiers, slot: int) -> float:
    return larger(pop.fitness[slot], SMALLEST_WEIGHT)


@kernel
def mix(population: Classifiers, members: Array, x: Array, weights: Array) -> None:
    """Weights each member by its fitness."""
    for position in range(len(members)):
        weights[position] = fitness_weight(population, members[position])


@kernel
def weigh_members(pop: Classifiers, work: Workspace, members: Array, x: Array) -> None:
    """Fill `work.weights`."""
    if rarely(work.plugs.mix):
        _weigh_by_user(work.plugs, members, x, work.weights[: len(members)])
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


@routine
def _weigh_by_user(plugs: Plugs, members: Array, x: Array, weights: Array) -> None:
    fill(weights, 0.0)
    plugs.running = MIX
    call_mix(plugs.mix, members, x, weights)
    sound = True
    total = 0.0
    for weight in weights:
        sound &= weight >= 0.0
        total += weight
    if not (sound and 0.0 < total < 1e150):
        raise ValueError("its weights must be numbers from 0 to 1e150, and not all 0")
    plugs.running = 0
