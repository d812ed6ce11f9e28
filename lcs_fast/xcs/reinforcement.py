"""Moving an action set towards its payoff, and the GA within it."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast._compiler.switch import extends
from lcs_fast.michigan.deletion import note_departure
from lcs_fast.michigan.ga import blends_copies, ga_is_due, run_ga
from lcs_fast.michigan.mixing import fitness_weight
from lcs_fast.michigan.predictors.constant import learning_rate
from lcs_fast.michigan.predictors.dispatch import predict_members, update_members
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.michigan.statistics import update_statistics
from lcs_fast.xcs.matching import has_plain_constants
from lcs_fast.xcs.state import BitSettings, BoxSettings, Memory
from lcs_fast.xcs.subsumption import absorb_in_set


@extends(note_departure, BitSettings, BoxSettings)
def _stamp_departure(pop: Any, counters: Any, slot: int) -> None:
    counters.departures += 1
    pop.vacated[slot] = counters.departures


@extends(blends_copies, BitSettings, BoxSettings)
def _only_crossover_blends(pop: Any) -> bool:
    return False


@extends(learning_rate, BitSettings, BoxSettings)
def _averaging_rate(pop: Any, slot: int) -> float:
    return larger(pop.params.averaging / (pop.experience[slot] + 1), pop.params.beta)


@kernel
def reinforce(state: MichiganState, work: Workspace, memory: Memory, payoff: float) -> None:
    pop: Any = state.classifiers
    step, count = memory.step, memory.step.count
    if state.counters.departures != step.formed_at:
        count = _keep_survivors(pop.vacated, memory.members[:count], step.formed_at)
    if count == 0:
        return
    members = memory.members[:count]
    if has_plain_constants(pop, work):
        _teach_constants(pop, work.errors, members, payoff)
    else:
        _teach_models(pop, work, members, payoff, memory.target)
    if rarely(not pop.params.averaging):
        _undo_averaging(pop, work.errors, members)
    copies, stamps = update_statistics(state, work, members)
    if rarely(pop.params.action_set_subsumption):
        members, stamps = members[: absorb_in_set(state, work, members)], 0
        for slot in members:
            stamps += pop.numerosity[slot] * pop.time_stamp[slot]
    if step.explored and ga_is_due(pop, copies, stamps, state.counters.iteration):
        run_ga(state, work, None, members, pop.input)


@kernel
def _keep_survivors(vacated: Array, members: Array, formed_at: int) -> int:
    """A slot that was vacated since the set was formed is empty, or holds a stranger."""
    count = 0
    for slot in members:
        members[count] = slot
        count += vacated[slot] <= formed_at
    return count


@kernel
def _undo_averaging(pop: Any, errors: Array, members: Array) -> None:
    """The core moves ε at the rate max(β, 1/experience). With a nearer target, that is a step of β."""
    for position in range(len(members)):
        error, share = pop.error[members[position]], pop.params.beta * (pop.experience[members[position]] + 1)
        if share < 1.0:
            errors[position] = error + share * (errors[position] - error)


@kernel
def _total_fitness(pop: Any, members: Array) -> float:
    total = 0.0
    for slot in members:
        total += fitness_weight(pop, slot)
    return total


@kernel
def _gradient(pop: Any, slot: int, total_fitness: float) -> float:
    return fitness_weight(pop, slot) / total_fitness if pop.experience[slot] else 1.0


@kernel
def _teach_constants(pop: Any, errors: Array, members: Array, payoff: float) -> None:
    total_fitness = _total_fitness(pop, members) if pop.params.gradient else 0.0
    for position in range(len(members)):
        slot = members[position]
        residual = payoff - pop.weights[slot, 0, 0]
        errors[position] = abs(residual)
        if total_fitness:
            residual *= _gradient(pop, slot, total_fitness)
        pop.weights[slot, 0, 0] += learning_rate(pop, slot) * residual


@routine
def _teach_models(pop: Any, work: Workspace, members: Array, payoff: float, target: Array) -> None:
    """Leaves the errors from before the update in `work.errors`."""
    residuals, total_fitness = work.weights, _total_fitness(pop, members)
    if pop.params.gradient:
        predict_members(pop, work, members, pop.input)
        for position in range(len(members)):
            residuals[position] = payoff - work.outputs[position, 0]
    # A predictor's step is linear in its residual, so a nearer target scales it. Each member then has its own.
    together = 1 if pop.params.gradient else len(members)
    for first in range(0, len(members), together):
        target[0] = payoff
        if pop.params.gradient:
            target[0] -= (1.0 - _gradient(pop, members[first], total_fitness)) * residuals[first]
        update_members(pop, work, members[first : first + together], pop.input, target)
    for position in range(len(members)):
        work.errors[position] = abs(residuals[position] if pop.params.gradient else work.outputs[position, 0])
