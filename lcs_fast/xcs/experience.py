"""Learning from whole transitions: the latest step, a logged one, or one that is replayed from the memory."""

import dataclasses

from lcs_fast._base.arrays import Array, copy_record
from lcs_fast._base.pacing import Pace
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import call_routine, entry_template, separate_routine
from lcs_fast.kernels.sets import form_action_set
from lcs_fast.michigan.core import Core, new_classifiers
from lcs_fast.michigan.ga import prepare_cover
from lcs_fast.michigan.inputs import InputSpace, read_clipped
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.replay import draw_row, next_row
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.state import RLS_FORGETTING, Classifiers, MichiganState, Workspace
from lcs_fast.xcs.matching import discounted_future, fewest_advocates, form_match_set, guess_untried
from lcs_fast.xcs.reinforcement import keep_survivors, reinforce
from lcs_fast.xcs.scale import Payoffs
from lcs_fast.xcs.state import Agent
from lcs_fast.xcs.transitions import ACTION, DONE, INPUTS, REWARD

# Over the memory, for a new population. Specific rules need many for the payoffs to spread; evolving ones cost more.
_PASSES = 20
_EVOLVING_PASSES = 4


@separate_routine
def learn_and_replay(state: MichiganState, work: Workspace, agent: Agent, ends: Array, new: int, replays: int) -> None:
    """Learn and remember `agent.transition` if `new` is 1, and then learn so many remembered transitions."""
    memory = agent.memory
    step = agent.step
    if new and len(memory.rows):
        place = next_row(memory)
        for column in range(len(agent.transition)):
            memory.rows[place, column] = agent.transition[column]
        _settle(state.classifiers, min(memory.added[0], len(memory.rows)))
    for turn in range(new + replays):
        row = agent.transition if turn < new else memory.rows[draw_row(memory, state.random)]
        payoff, predicted, matched = _learn_transition(state, work, agent, ends, row)
        if turn < new:
            step.payoff = payoff
            step.predicted = predicted
            step.matched = matched


@kernel
def _settle(pop: Classifiers, remembered: int) -> None:
    """Local models that went on forgetting fast would keep shaking a policy that has been learned."""
    params = pop.params
    if 0 < params.settling < remembered:
        pop.live_params[RLS_FORGETTING] = 1.0 - (1.0 - params.rls_forgetting) * (params.settling / remembered) ** 2


@kernel
def _learn_transition(
    state: MichiganState, work: Workspace, agent: Agent, ends: Array, row: Array
) -> tuple[float, float, int]:
    """Return the transition's payoff, what was predicted for it, and the size of its match set."""
    pop = state.classifiers
    n = pop.params.n_inputs
    action = int(row[ACTION])
    payoff = row[REWARD]
    evolving = agent.step.evolving
    count = 0
    for is_next in range(1 - int(row[DONE]), -1, -1):  # a loop, so that matching is compiled once
        read_clipped(row[INPUTS + is_next * n :], ends, pop.input)
        count, best = form_match_set(state, work, agent, pop.input)
        if is_next:
            if not evolving:
                best = guess_untried(pop, agent, work.members[:count])
            payoff += discounted_future(pop, work, agent, best)
    size = form_action_set(work.members[:count], pop.action, action, agent.action_set)
    predicted = agent.payoffs[action] if size else payoff
    if size and not evolving:
        payoff -= pop.params.advantage * _loss(agent.payoffs, predicted)
    if not evolving and size < fewest_advocates(pop):
        formed_at = state.counters.departures
        slot = _cover_specifically(state, work, agent, action, payoff)
        size = keep_survivors(pop.vacated, agent.action_set[:size], formed_at)
        agent.action_set[size] = slot
        size += 1
    reinforce(state, work, agent, agent.action_set[:size], payoff)
    return payoff, predicted, count


@kernel
def _loss(payoffs: Array, predicted: float) -> float:
    """Return how far the highest of the payoffs that are known lies above this one."""
    highest = predicted
    for payoff in payoffs:
        highest = payoff if payoff > highest else highest
    return highest - predicted


@kernel
def _cover_specifically(state: MichiganState, work: Workspace, agent: Agent, action: int, payoff: float) -> int:
    """Add a rule for an action that has been tried where it has too few, and return its slot."""
    pop = state.classifiers
    spare = pop.params.population_size
    pop.action[spare] = action
    agent.target[0] = payoff
    prepare_cover(state, work, pop.input, agent.target)
    if not work.plugs.cover:
        representation.surround(pop.conditions, spare, pop.input, agent.reach)
    return add_classifier(state, work, spare)


@entry_template()
def rehearse(core: Handle, own: Handle, ends: Array, replays: int) -> None:
    """Learn so many remembered transitions. Each counts as an iteration, so that the GA gets its turns."""
    state, work = opened(core)
    (agent,) = opened(own)
    for _ in range(replays):
        state.counters.iteration += 1
        call_routine(agent.routine[0], state, work, agent, ends, 0, 1)


def compile_routine(core: Core, agent: Agent, ends: Array) -> None:
    """Give the agent the address of the routine that learns from transitions."""
    agent.routine[0] = learn_and_replay.compiled(core.classes, core.state, core.work, agent, ends, 0, 0)


def relearned(old: Core, old_agent: Agent, ends: Array, reach: Array, evolving: bool) -> tuple[Core, Agent, InputSpace]:
    """Return a population that has been learned from the memory alone. The old one stays, in case of Ctrl-C."""
    params = old.classifiers.params
    pop = new_classifiers(old.representation, params, old.operators)
    pop.live_params[:] = old.classifiers.live_params
    counters = copy_record(old.counters)
    for name in ("copies", "macroclassifiers", "fitness_sum", "wheel_mean"):
        counters[name] = 0
    core = dataclasses.replace(old, classifiers=pop, counters=counters, random=old.random.copy())
    agent = old_agent._replace(step=copy_record(old_agent.step), seen=Payoffs.new(), reach=reach)
    agent.step.evolving = evolving
    agent.step.count = 0
    agent.step.explored = 1

    compile_routine(core, agent, ends)
    core.prepare(rehearse, (agent,), ends, 0)
    pace = Pace(1000)
    left = (_EVOLVING_PASSES if evolving else _PASSES) * min(int(agent.memory.added[0]), len(agent.memory.rows))
    while left:
        count = min(left, pace.steps)
        with pace.timing(count):
            core.run(rehearse, ends, count)
        left -= count
    counters.iteration = old.counters.iteration
    pop.time_stamp[:] = counters.iteration
    agent.step.explored = old_agent.step.explored
    return core, agent, InputSpace(ends[0], ends[1], params.binary)
