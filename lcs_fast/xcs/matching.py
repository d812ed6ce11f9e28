"""Match sets, and what they predict for each action."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.mixing import prediction_array
from lcs_fast.michigan.ga import prepare_cover
from lcs_fast.michigan.matching import match, matches
from lcs_fast.michigan.mixing import predict_mixed
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.predictors.dispatch import is_single_constant
from lcs_fast.michigan.sockets import VOTE, fill
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.variation import checked_action
from lcs_fast.xcs.state import Agent

_MOST_COVERS = 1000  # per action and step


@kernel
def form_match_set(state: MichiganState, work: Workspace, agent: Agent) -> tuple[int, int]:
    """Match the agent's input, covering until the set has every action. Returns its size and the best action."""
    pop = state.classifiers
    payoffs = agent.payoffs
    most_covers = state.counters.covers + _MOST_COVERS * len(payoffs)
    while True:
        members = work.members[: match(state, work, agent.input)]
        if rarely(work.plugs.crossover | work.plugs.mutate):
            for slot in members:
                checked_action(pop, work.plugs, slot)
        predict_payoffs(pop, work, members, agent.input, payoffs, agent.totals)
        best = 0
        missing = False
        for action in range(len(payoffs)):
            best = action if payoffs[action] > payoffs[best] else best
            missing |= math.isnan(payoffs[action])
        if not rarely(missing):
            return len(members), best
        _cover_missing(state, work, agent, members, most_covers)


@routine
def _cover_missing(state: MichiganState, work: Workspace, agent: Agent, members: Array, most_covers: int) -> None:
    """Cover the lowest action that the set lacks, until it lacks none. Each cover's deletion can take a member."""
    pop = state.classifiers
    advocates = agent.totals
    spare = pop.params.population_size
    agent.target[0] = pop.params.initial_prediction
    _count_advocates(pop.action, members, advocates)
    for reached in range(len(advocates)):
        action = reached
        while action <= reached and advocates[action] == 0:
            if state.counters.covers > most_covers:
                work.plugs.running = VOTE if work.plugs.vote else 0
                raise ValueError("deletion keeps removing the classifiers that covering adds: raise population_size")
            pop.action[spare] = action
            victim = prepare_cover(state, work, agent.input, agent.target)
            advocates[action] += 1
            if victim >= 0 and pop.numerosity[victim] == 0 and matches(pop, work, victim, agent.input):
                action = checked_action(pop, work.plugs, victim)
                advocates[action] -= 1
            add_classifier(state, work, spare)


@kernel
def _count_advocates(actions: Array, members: Array, counts: Array) -> None:
    fill(counts, 0.0)
    for slot in members:
        counts[actions[slot]] += 1


@kernel
def has_plain_constants(pop: Classifiers, work: Workspace) -> bool:
    return is_single_constant(pop, work) and not rarely(work.plugs.predict)


@kernel
def predict_payoffs(pop: Classifiers, work: Workspace, members: Array, x: Array, payoffs: Array, totals: Array) -> None:
    """The prediction array, with NaN for an action that no member has."""
    if has_plain_constants(pop, work) and not rarely(work.plugs.mix):
        prediction_array(members, pop.action, pop.fitness, pop.weights[:, 0, 0], payoffs, totals)
    else:
        _mix_each_action(pop, work, members, x, payoffs, totals)


@routine
def _mix_each_action(pop: Classifiers, work: Workspace, members: Array, x: Array, payoffs: Array, ends: Array) -> None:
    _sort_by_action(pop.action, members, work.others, ends)
    start = 0
    for action in range(len(payoffs)):
        end = int(ends[action])
        payoffs[action] = math.nan
        if end > start:
            predict_mixed(pop, work, work.others[start:end], x, x, payoffs[action : action + 1])
            if math.isnan(payoffs[action]):  # an overflow, which must not pass for a missing action
                payoffs[action] = 0.0
        start = end


@kernel
def _sort_by_action(actions: Array, members: Array, out: Array, places: Array) -> None:
    """A counting sort. It leaves in `places` where each action's members end."""
    _count_advocates(actions, members, places)
    start = 0.0
    for action in range(len(places)):
        start += places[action]
        places[action] = start - places[action]
    for slot in members:
        out[int(places[actions[slot]])] = slot
        places[actions[slot]] += 1
