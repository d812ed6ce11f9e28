"""Moving an action set towards its payoff, and subsumption and the GA within it."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast.kernels.roulette import set_vote
from lcs_fast.kernels.sets import ga_is_due, sum_time_stamps
from lcs_fast.michigan.deletion import refresh_vote, remove_copy
from lcs_fast.michigan.ga import run_ga
from lcs_fast.michigan.matching import is_reliable, subsumes
from lcs_fast.michigan.mixing import fitness_weight
from lcs_fast.michigan.predictors.constant import learning_rate
from lcs_fast.michigan.predictors.dispatch import predict_members, update_members
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.statistics import update_statistics
from lcs_fast.xcs.matching import has_plain_constants
from lcs_fast.xcs.scale import follow_payoff
from lcs_fast.xcs.state import Agent


@kernel
def reinforce(state: MichiganState, work: Workspace, agent: Agent, members: Array, payoff: float) -> None:
    """Update the action set that was formed for `pop.input`, and run the GA in it if that is due."""
    pop = state.classifiers
    step = agent.step
    follow_payoff(pop, agent.seen, agent.payoffs, payoff, step.evolving)
    if has_plain_constants(pop, work):
        _teach_constants(pop, work.errors, members, payoff, not step.evolving and math.isnan(pop.params.beta))
    else:
        _teach_models(pop, work, members, payoff, agent.target)
    copies, stamps = update_statistics(state, work, members, pop.params.averaging)
    if rarely(pop.params.action_set_subsumption):
        members = members[: _subsume_in_set(state, work, members)]
        copies, stamps = sum_time_stamps(members, pop.numerosity, pop.time_stamp)
    if step.explored & step.evolving and ga_is_due(copies, stamps, state.counters.iteration, pop.params.theta_ga):
        run_ga(state, work, members)


@kernel
def keep_survivors(vacated: Array, members: Array, formed_at: int) -> int:
    """A slot that was vacated since the set was formed is empty, or holds another classifier."""
    count = 0
    for slot in members:
        members[count] = slot
        count += vacated[slot] <= formed_at
    return count


@kernel
def _total_fitness(pop: Classifiers, members: Array) -> float:
    total = 0.0
    for slot in members:
        total += fitness_weight(pop, slot)
    return total


@kernel
def _gradient(pop: Classifiers, slot: int, total_fitness: float) -> float:
    return fitness_weight(pop, slot) / total_fitness if pop.experience[slot] else 1.0


@kernel
def _teach_constants(pop: Classifiers, errors: Array, members: Array, payoff: float, slowing: bool) -> None:
    """Leaves the errors from before the update in `errors`.

    With `slowing` the rate is 1/√experience, which follows a payoff that still moves and yet averages out noise.
    """
    total_fitness = _total_fitness(pop, members) if pop.params.gradient else 0.0
    for position in range(len(members)):
        slot = members[position]
        residual = payoff - pop.weights[slot, 0, 0]
        errors[position] = abs(residual)
        if total_fitness:
            residual *= _gradient(pop, slot, total_fitness)
        rate = 1.0 / math.sqrt(pop.experience[slot] + 1) if rarely(slowing) else learning_rate(pop, slot)
        pop.weights[slot, 0, 0] += rate * residual


@routine
def _teach_models(pop: Classifiers, work: Workspace, members: Array, payoff: float, target: Array) -> None:
    """Leaves the errors from before the update in `work.errors`."""
    gradient = pop.params.gradient
    residuals = work.weights
    total_fitness = _total_fitness(pop, members)
    if gradient:
        predict_members(pop, work, members, pop.input)
        for position in range(len(members)):
            residuals[position] = payoff - work.outputs[position, 0]
    # A predictor's step is linear in its residual, so a nearer target scales it. Each member then has its own.
    together = 1 if gradient else len(members)
    for first in range(0, len(members), together):
        target[0] = payoff
        if gradient:
            target[0] -= (1.0 - _gradient(pop, members[first], total_fitness)) * residuals[first]
        update_members(pop, work, members[first : first + together], pop.input, target)
    for position in range(len(members)):
        work.errors[position] = abs(residuals[position] if gradient else work.outputs[position, 0])


@routine
def _subsume_in_set(state: MichiganState, work: Workspace, members: Array) -> int:
    """The most general reliable member absorbs those that it holds. Keeps the others, and returns their number."""
    pop = state.classifiers
    counters = state.counters
    general = -1
    widest = -math.inf
    for slot in members:
        if is_reliable(pop, slot) and representation.generality(pop.conditions, slot) > widest:
            general = signed(slot)
            widest = representation.generality(pop.conditions, slot)
    if general < 0:
        return len(members)
    count = 0
    for slot in members:
        if signed(slot) != general and subsumes(pop, work.plugs, general, slot):
            pop.numerosity[general] += pop.numerosity[slot]
            pop.numerosity[slot] = 1
            counters.copies += 1  # the last one moves, and is not lost
            counters.subsumptions += 1
            remove_copy(state, slot)
            set_vote(state.wheel, slot, 0.0)
        else:
            members[count] = slot
            count += 1
    refresh_vote(pop, work, state.wheel, counters.wheel_mean, general)
    return count
