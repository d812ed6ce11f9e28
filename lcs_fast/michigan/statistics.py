"""A set's errors, sizes and fitness (eqs. 2 to 5)."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.kernels import fitness
from lcs_fast.michigan.deletion import refresh_votes
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import MichiganState, Workspace

_call_accuracy, _ACCURACY = CALL["accuracy"], RUNNING["accuracy"]


@kernel
def accuracy(population: Any, slot: int) -> float:
    """κ of eq. 4: 1 up to the target error, and α·(ε0/ε)^ν above it."""
    params = population.params
    return fitness.accuracy(population.error[slot], params.target_error, params.alpha, params.nu)


@kernel
def update_statistics(state: MichiganState, work: Workspace, members: Array) -> tuple[int, int]:
    """Takes the members' errors from `work.errors`. Returns the set's size in copies, and their time stamps' sum."""
    pop, params, shares = state.classifiers, state.classifiers.params, work.values
    beta, copies, stamps = params.beta, 0, 0
    for slot in members:
        copies += pop.numerosity[slot]
        stamps += pop.numerosity[slot] * pop.time_stamp[slot]
    fitness.move_errors(members, work.errors, beta, copies, pop.experience, pop.error, pop.set_size)
    if rarely(work.plugs.accuracy):
        total = _shares_as_told(work.plugs, members, pop.numerosity, shares)
    else:
        total = fitness.set_shares(
            members, pop.numerosity, pop.error, params.target_error, params.alpha, params.nu, shares
        )
    state.counters.fitness_sum += fitness.move_fitness(members, pop.fitness, shares, total, beta)
    refresh_votes(pop, work.plugs, state.wheel, state.counters.wheel_mean, members, work.values)
    return copies, stamps


@routine
def _shares_as_told(plugs: Any, members: Array, numerosity: Array, shares: Array) -> float:
    plugs.running, sound, total = _ACCURACY, True, 0.0
    _call_accuracy(plugs.accuracy, members, shares)
    for position in range(len(members)):
        sound &= shares[position] >= 0.0
        shares[position] = larger(shares[position], fitness.SMALLEST_ACCURACY) * numerosity[members[position]]
        total += shares[position]
    if not (sound and total < 1e300):
        raise ValueError("it returned NaN, infinity or a negative number")
    plugs.running = 0
    return total
