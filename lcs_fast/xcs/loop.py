"""XCS's step (Wilson 1995).

A step's payoff needs the next input, so each pass of the loop finishes one step and begins the next.
"""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast._compiler.templates import entry_template
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.kernels.sets import form_action_set
from lcs_fast.michigan import curve
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording, close_window
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.state import REFUSED, MichiganState, Workspace
from lcs_fast.michigan.variation import checked_action
from lcs_fast.xcs.feed import HAND, next_input, perform, score_episode, take_by_hand
from lcs_fast.xcs.matching import form_match_set, has_plain_constants
from lcs_fast.xcs.reinforcement import reinforce
from lcs_fast.xcs.state import ACTED, ENDED, GOING_ON, IDLE, Agent, Step

POINT_FIELDS = (*curve.POINT_FIELDS, "reward", "steps")
_REWARD = POINT_FIELDS.index("reward")
_STEPS = POINT_FIELDS.index("steps")

_LONGEST_PATH = 1000  # steps of the largest reward that a future may be worth, beyond those that the discount implies
_RUNAWAY = (
    "the computed predictions have run away, far beyond any sum of the rewards, as they can when discount is near 1: "
    'begin again with a lower discount, or with predictor="constant"'
)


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
        if counters.iteration >= until or not take_by_hand(agent, ends, params.binary, phase, x, reward):
            return REFUSED
        feed.cursor.done = phase == GOING_ON  # that step waits for the next input
        feed.cursor.explore = explore

    while next_input(feed, agent, ends, params.binary):
        count = best = 0
        payoff = step.reward
        if step.phase != ENDED:
            count, best = form_match_set(state, work, agent)
            future = params.discount * agent.payoffs[best] if params.discount else 0.0
            if step.phase != IDLE and not has_plain_constants(pop, work):
                _check_future(params, step, future)
            payoff += future
        formed_at = counters.departures

        if step.phase != IDLE:
            counters.iteration += step.explored
            counters.condensing |= counters.iteration > params.condensation_start
            reinforce(state, work, agent, payoff)
            if step.phase >= ENDED:
                score_episode(feed, step, recording.window)
            _record(state, work, recording, step, payoff)

        if step.phase >= ENDED:
            step.phase = IDLE
        else:
            _choose_action(state, agent, work.members[:count], best, feed.cursor.explore)
            step.formed_at = formed_at
            perform(feed, agent, best, params.reward)

    if rarely(work.plugs.crossover | work.plugs.mutate):  # before anything predicts or is saved
        for slot in range(params.population_size):
            checked_action(pop, work.plugs, slot)
    return step.action


@kernel
def _check_future(params: Settings, step: Step, future: float) -> None:
    """Computed predictions extrapolate, and learn from each other's highest, so they can grow without end."""
    steps = _LONGEST_PATH + (2 / (1 - params.discount) if params.discount < 1 else 0.0)
    largest = max(step.largest_reward, abs(step.reward), abs(params.initial_prediction), params.reward)
    if abs(future) > steps * largest:
        raise ValueError(_RUNAWAY)


@kernel
def _choose_action(state: MichiganState, agent: Agent, members: Array, best: int, explore: int) -> None:
    """Begin a step: choose its action, and remember its action set and its input."""
    pop = state.classifiers
    step = agent.step
    action = best
    if explore and (pop.params.exploration == 1.0 or random_uniform(state.random) < pop.params.exploration):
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
    step.predicted = agent.payoffs[action]
    step.matched = len(members)
    step.count = form_action_set(members, pop.action, action, agent.action_set)
    for i in range(len(pop.input)):
        pop.input[i] = agent.input[i]


@kernel
def _record(state: MichiganState, work: Workspace, recording: Recording, step: Step, payoff: float) -> None:
    step.largest_reward = larger(abs(step.reward), step.largest_reward)
    if not step.explored:
        return
    window = recording.window
    window.error += abs(payoff - step.predicted)
    window.match_set += step.matched
    if rarely(state.counters.iteration % CURVE_WINDOW == 0):
        point = recording.points[close_window(state, work, recording, state.classifiers.input)]
        point[_REWARD] = window.reward / window.episodes if window.episodes else math.nan
        point[_STEPS] = window.steps / window.episodes if window.episodes else math.nan
        window.reward = window.steps = window.episodes = 0.0
    step.finished = state.counters.iteration
