"""The members' weights in a match set's prediction (eq. 6)."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import Classifiers, Workspace

_SMALLEST_WEIGHT = 1e-250  # with β = 1 a fitness can round to 0, and so could the divisor of eq. 6
_call_mix, _MIX = CALL["mix"], RUNNING["mix"]


@kernel
def mix(population: Any, members: Array, x: Array, weights: Array) -> None:
    """Weights each member by its fitness."""
    for position in range(len(members)):
        weights[position] = larger(population.fitness[members[position]], _SMALLEST_WEIGHT)


@kernel
def weigh_members(pop: Classifiers, work: Workspace, members: Array, x: Array) -> None:
    """Fill `work.weights`."""
    if work.plugs.mix:
        _weigh_as_told(work.plugs, members, x, work.weights[: len(members)])
    else:
        mix(pop, members, x, work.weights)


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
