"""XCS's step (Wilson 1995).

A step's payoff needs the next input, so each pass of the loop finishes one step and begins the next. A model
with a replay memory learns the finished step as a whole transition, just as it learns the remembered ones.
"""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast._compiler.templates import call_routine, entry_template
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.kernels.sets import form_action_set
from lcs_fast.michigan import curve
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording, close_window
from lcs_fast.michigan.state import REFUSED, MichiganState, Workspace
from lcs_fast.michigan.variation import checked_action
from lcs_fast.xcs.feed import HAND, LOG, next_input, perform, review_is_due, score_episode, take_by_hand
from lcs_fast.xcs.matching import discounted_future, form_match_set, guess_untried
from lcs_fast.xcs.reinforcement import keep_survivors, reinforce
from lcs_fast.xcs.state import ACTED, ENDED, GOING_ON, IDLE, Agent, Step
from lcs_fast.xcs.transitions import ACTION, DONE, INPUTS, REWARD

POINT_FIELDS = (*curve.POINT_FIELDS, "reward", "steps")
_REWARD = POINT_FIELDS.index("reward")
_STEPS = POINT_FIELDS.index("steps")


@entry_template(announce="XCS for {1.__name__}")
def run_steps(
    core: Handle, prepared: Handle, source: Handle, ends: Array, phase: int, x: Array, reward: float, explore: bool
) -> int:
    """Take the steps that the feed `source` has, and return the last action.

    The arguments from `phase` on serve a step by hand, as `take_by_hand` describes.
    """
    state, work = opened(core)
    until, recording, agent = opened(prepared)
    feed = opened(source)
    pop = state.classifiers
    params = pop.params
    counters = state.counters
    step = agent.step
    if feed.cursor.source == HAND:
        is_ready = counters.iteration < until and not (phase == ACTED and review_is_due(agent, counters.condensing))
        if not (is_ready and take_by_hand(agent, ends, params, phase, x, reward)):
            return REFUSED
        feed.cursor.done = phase == GOING_ON  # that step waits for the next input
        feed.cursor.explore = explore
    by_transitions = len(agent.memory.rows) > 0 or feed.cursor.source == LOG

    while next_input(feed, agent, ends, params, by_transitions and review_is_due(agent, counters.condensing)):
        learns = step.phase != IDLE and not step.is_test
        if learns:
            _note_reward(step)
        if learns and rarely(by_transitions):
            _learn_latest(state, work, agent, ends)

        count = best = 0
        if step.phase != ENDED:
            count, best = form_match_set(state, work, agent, agent.input)
        formed_at = counters.departures

        if learns and not rarely(by_transitions):
            _learn_waiting_set(state, work, agent, best)
        if step.phase >= ENDED:
            score_episode(feed, step, recording.window)
        if learns and step.explored:
            _record(state, work, recording, step)

        if step.phase >= ENDED:
            step.phase = IDLE
        else:
            if rarely(not step.evolving):
                best = guess_untried(pop, agent, work.members[:count])
            if rarely(params.generalise_late):
                best = _break_tie(state.random, agent.payoffs, best)
            _choose_action(state, agent, work.members[:count], best, feed.cursor.explore)
            step.formed_at = formed_at
            perform(feed, agent, best, params.reward)

    if rarely(work.plugs.crossover | work.plugs.mutate):  # before anything predicts or is saved
        for slot in range(params.population_size):
            checked_action(pop, work.plugs, slot)
    return step.action


@kernel
def _note_reward(step: Step) -> None:
    step.lowest_reward = min(step.reward, step.lowest_reward)
    step.highest_reward = larger(step.reward, step.highest_reward)


@kernel
def _count_step(state: MichiganState, step: Step) -> None:
    counters = state.counters
    counters.iteration += step.explored
    counters.condensing |= counters.iteration > state.classifiers.params.condensation_start


@kernel
def _learn_waiting_set(state: MichiganState, work: Workspace, agent: Agent, best: int) -> None:
    """Update the last step's action set, now that the best action of the next input is known."""
    pop = state.classifiers
    step = agent.step
    step.payoff = step.reward
    if step.phase != ENDED:
        step.payoff += discounted_future(pop, work, agent, best)
    _count_step(state, step)
    size = step.count
    if state.counters.departures != step.formed_at:
        size = keep_survivors(pop.vacated, agent.action_set[:size], step.formed_at)
    if size:
        reinforce(state, work, agent, agent.action_set[:size], step.payoff)


@kernel
def _learn_latest(state: MichiganState, work: Workspace, agent: Agent, ends: Array) -> None:
    """Complete the latest transition, learn it, and replay earlier ones."""
    step = agent.step
    _count_step(state, step)
    if not step.is_logged:
        agent.transition[ACTION] = step.action
        agent.transition[REWARD] = step.reward
        agent.transition[DONE] = step.phase == ENDED
    call_routine(agent.routine[0], state, work, agent, ends, 1, state.classifiers.params.replay)


@kernel
def _break_tie(random: Array, payoffs: Array, best: int) -> int:
    """Return any of the actions that pay as much as `best`, with equal chances."""
    ties = 1
    for action in range(best + 1, len(payoffs)):
        if payoffs[action] == payoffs[best]:
            ties += 1
            best = action if random_below(random, ties) == 0 else best
    return best


@kernel
def _choose_action(state: MichiganState, agent: Agent, members: Array, best: int, explore: int) -> None:
    """Begin a step: choose its action, and remember its action set and its input."""
    pop = state.classifiers
    step = agent.step
    action = best
    chance = pop.params.exploration
    if rarely(pop.params.annealing > 0.0):
        chance /= 1.0 + pop.params.annealing * state.counters.iteration
    if explore and (chance == 1.0 or random_uniform(state.random) < chance):
        action = random_below(state.random, pop.params.n_actions)
    if step.phase == IDLE:
        step.earned = step.reward = 0.0
        step.length = step.exploring_steps = 0
    step.earned += step.reward
    step.length += 1
    step.exploring_steps += explore
    step.phase = ACTED
    step.action = action
    step.explored = explore
    step.is_test = step.is_logged = 0
    step.predicted = agent.payoffs[action]
    step.matched = len(members)
    step.count = form_action_set(members, pop.action, action, agent.action_set)
    for i in range(len(pop.input)):
        pop.input[i] = agent.input[i]
    if rarely(len(agent.memory.rows)):
        for i in range(INPUTS, INPUTS + len(pop.input)):
            agent.transition[i] = agent.transition[i + len(pop.input)]


@kernel
def _record(state: MichiganState, work: Workspace, recording: Recording, step: Step) -> None:
    window = recording.window
    window.error += abs(step.payoff - step.predicted)
    window.match_set += step.matched
    if rarely(state.counters.iteration % CURVE_WINDOW == 0):
        point = recording.points[close_window(state, work, recording, state.classifiers.input)]
        point[_REWARD] = window.reward / window.episodes if window.episodes else math.nan
        point[_STEPS] = window.steps / window.episodes if window.episodes else math.nan
        window.reward = window.steps = window.episodes = 0.0
    step.finished = state.counters.iteration
