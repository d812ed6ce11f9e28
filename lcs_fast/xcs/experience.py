"""Learning from whole transitions: the latest step, a logged one, or one that is replayed from the memory."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import call_routine, entry_template, separate_routine
from lcs_fast.kernels.sets import form_action_set
from lcs_fast.michigan.ga import prepare_cover
from lcs_fast.michigan.inputs import read_clipped
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.replay import draw_row, next_row
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.xcs.matching import discounted_future, form_match_set
from lcs_fast.xcs.reinforcement import reinforce
from lcs_fast.xcs.state import Agent
from lcs_fast.xcs.transitions import ACTION, DONE, INPUTS, REWARD


@separate_routine
def learn_and_replay(state: MichiganState, work: Workspace, agent: Agent, ends: Array, new: int, replays: int) -> None:
    """Learn and remember `agent.transition` if `new` is 1, and then learn so many remembered transitions."""
    memory = agent.memory
    step = agent.step
    if new and len(memory.rows):
        place = next_row(memory)
        for column in range(len(agent.transition)):
            memory.rows[place, column] = agent.transition[column]
    for turn in range(new + replays):
        row = agent.transition if turn < new else memory.rows[draw_row(memory, state.random)]
        payoff, predicted, matched = _learn_transition(state, work, agent, ends, row)
        if turn < new:
            step.payoff = payoff
            step.predicted = predicted
            step.matched = matched


@kernel
def _learn_transition(
    state: MichiganState, work: Workspace, agent: Agent, ends: Array, row: Array
) -> tuple[float, float, int]:
    """Return the transition's payoff, what was predicted for it, and the size of its match set."""
    pop = state.classifiers
    n = pop.params.n_inputs
    action = int(row[ACTION])
    payoff = row[REWARD]
    count = 0
    for is_next in range(1 - int(row[DONE]), -1, -1):  # a loop, so that matching is compiled once
        read_clipped(row[INPUTS + is_next * n :], ends, pop.input)
        count, best = form_match_set(state, work, agent, pop.input)
        if is_next:
            payoff += discounted_future(pop, work, agent, best)
    size = form_action_set(work.members[:count], pop.action, action, agent.action_set)
    if size == 0:
        agent.action_set[0] = _cover_specifically(state, work, agent, action, payoff)
        size = 1
    reinforce(state, work, agent, agent.action_set[:size], payoff)
    return payoff, agent.payoffs[action], count


@kernel
def _cover_specifically(state: MichiganState, work: Workspace, agent: Agent, action: int, payoff: float) -> int:
    """Add a rule for an action that has been tried in this input for the first time, and return its slot."""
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
    """Learn so many remembered transitions, and no new one."""
    state, work = opened(core)
    (agent,) = opened(own)
    call_routine(agent.routine[0], state, work, agent, ends, 0, replays)
