"""A set's errors, sizes and fitness (eqs. 2 to 5)."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.kernels import fitness
from lcs_fast.kernels.sets import sum_time_stamps
from lcs_fast.michigan.deletion import refresh_votes
from lcs_fast.michigan.sockets import ACCURACY, call_accuracy
from lcs_fast.michigan.state import BETA, TARGET_ERROR, Classifiers, MichiganState, Plugs, Workspace


@kernel
def accuracy(population: Classifiers, slot: int) -> float:
    """κ of eq. 4: 1 up to the target error, and α·(ε0/ε)^ν above it."""
    params = population.params
    return fitness.accuracy(population.error[slot], population.live_params[TARGET_ERROR], params.alpha, params.nu)


@kernel
def update_statistics(state: MichiganState, work: Workspace, members: Array, averaging: bool) -> tuple[int, int]:
    """Learn the members' errors on a sample, which are in `work.errors`. With `averaging`, errors start as plain means.

    Returns the set's size in copies, and the sum of their time stamps.
    """
    pop = state.classifiers
    params = state.classifiers.params
    shares = work.values
    beta = pop.live_params[BETA]
    target_error = pop.live_params[TARGET_ERROR]
    copies, stamps = sum_time_stamps(members, pop.numerosity, pop.time_stamp)
    fitness.move_errors(members, work.errors, beta, averaging, copies, pop.experience, pop.error, pop.set_size)
    if rarely(work.plugs.accuracy):
        total = shares_by_user(work.plugs, members, pop.numerosity, shares)
        change = fitness.move_fitness(members, pop.fitness, shares, total, beta)
    else:
        change = fitness.update_fitness(
            members, pop.numerosity, pop.error, pop.fitness, target_error, params.alpha, params.nu, beta, shares
        )
    state.counters.fitness_sum += change
    refresh_votes(pop, work.plugs, state.wheel, state.counters.wheel_mean, members, work.values)
    return copies, stamps


@routine
def shares_by_user(plugs: Plugs, members: Array, numerosity: Array, shares: Array) -> float:
    """Write each member's κ·num by the user's `accuracy`, and return their sum."""
    plugs.running = ACCURACY
    sound = True
    total = 0.0
    call_accuracy(plugs.accuracy, members, shares)
    for position in range(len(members)):
        sound &= shares[position] >= 0.0
        shares[position] = larger(shares[position], fitness.SMALLEST_ACCURACY) * numerosity[members[position]]
        total += shares[position]
    if not (sound and total < 1e300):
        raise ValueError("it returned NaN, infinity or a negative number")
    plugs.running = 0
    return total
