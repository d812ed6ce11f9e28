"""XCS's step (Wilson 1995).

A step's payoff needs the next input, so each turn of the loop finishes one step and begins the next.
"""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.michigan.audit import audit_operators
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording, close_window
from lcs_fast.michigan.population import enter_all
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.xcs import genes as genes  # it extends the core
from lcs_fast.xcs.feed import Feed, next_turn, perform, score_episode
from lcs_fast.xcs.matching import checked_action, has_plain_constants, list_advocates, perceive, predict_rows
from lcs_fast.xcs.reinforcement import reinforce
from lcs_fast.xcs.state import ACTED, ENDED, IDLE, Memory

_LONGEST_PATH = 1000  # steps of the largest reward that a future may be worth, beyond those that the discount implies
_RUNAWAY = (
    "the computed predictions have run away, far beyond any sum of the rewards, as they can when discount is near 1: "
    'begin again with a lower discount, or with predictor="constant"'
)


@kernel
def take_turns(state: MichiganState, work: Workspace, memory: Memory, recording: Recording, feed: Feed) -> None:
    params: Any = state.classifiers.params
    step, counters = memory.step, state.counters
    while next_turn(feed, memory):
        count, best, payoff = 0, 0, step.reward
        if step.phase != ENDED:
            count, best = perceive(state, work, memory)
            future = params.discount * memory.payoffs[best] if params.discount else 0.0
            if step.phase != IDLE and not has_plain_constants(state.classifiers, work):
                _check_future(params, step, future)
            payoff += future
        formed_at = counters.departures

        if step.phase != IDLE:
            counters.iteration += step.explored
            counters.condensing |= counters.iteration > params.condensation_start
            reinforce(state, work, memory, payoff)
            if step.phase >= ENDED:
                score_episode(feed, step, recording.window)
            _record(state, work, recording, step, payoff)

        if step.phase >= ENDED:
            step.phase = IDLE
        else:
            _choose(state, memory, work.members[:count], best, feed.cursor.explore)
            step.formed_at = formed_at
            perform(feed, memory, best, params.reward)

    if rarely(work.plugs.crossover | work.plugs.mutate):  # before anything predicts or is saved
        for slot in range(params.population_size):
            checked_action(state.classifiers, work.plugs, slot)


@kernel
def _check_future(params: Any, step: Any, future: float) -> None:
    """Computed predictions extrapolate, and learn from each other's highest, so they can grow without end."""
    steps = _LONGEST_PATH + (2 / (1 - params.discount) if params.discount < 1 else 0.0)
    largest = max(step.largest_reward, abs(step.reward), abs(params.initial_prediction), params.reward)
    if abs(future) > steps * largest:
        raise ValueError(_RUNAWAY)


@kernel
def _choose(state: MichiganState, memory: Memory, members: Array, best: int, explore: int) -> None:
    """Choose the action, and remember its set."""
    pop: Any = state.classifiers
    step, action = memory.step, best
    if explore and (pop.params.exploration == 1.0 or random_uniform(state.random) < pop.params.exploration):
        action = random_below(state.random, pop.params.n_actions)
    if step.phase == IDLE:
        step.earned, step.reward, step.length, step.exploring_steps = 0.0, 0.0, 0, 0
    step.earned += step.reward
    step.length += 1
    step.exploring_steps += explore
    step.phase, step.action, step.explored, step.predicted = ACTED, action, explore, memory.payoffs[action]
    step.matched, step.count = len(members), list_advocates(pop.action, members, action, memory.members)
    for i in range(len(pop.input)):
        pop.input[i] = memory.seen[i]


@kernel
def _record(state: MichiganState, work: Workspace, recording: Recording, step: Any, payoff: float) -> None:
    step.largest_reward = larger(abs(step.reward), step.largest_reward)
    if step.explored:
        recording.window.error += abs(payoff - step.predicted)
        recording.window.match_set += step.matched
        if rarely(state.counters.iteration % CURVE_WINDOW == 0):
            _add_point(state, work, recording)
        step.finished = state.counters.iteration


@routine
def _add_point(state: MichiganState, work: Workspace, recording: Recording) -> None:
    pop: Any = state.classifiers
    audit_operators(state, work, pop.input)
    close_window(state, work, recording)
    point, window = recording.points[state.counters.iteration // CURVE_WINDOW - 1], recording.window
    point.reward = window.reward / window.episodes if window.episodes else math.nan
    point.steps = window.steps / window.episodes if window.episodes else math.nan
    window.reward = window.steps = window.episodes = 0.0


# A cached entry must always get the same types, so bits and real inputs each have their own.


@entry(announce="XCS for bits")
def turns_on_bits(state: MichiganState, work: Workspace, memory: Memory, recording: Recording, feed: Feed) -> None:
    take_turns(state, work, memory, recording, feed)


@entry(announce="XCS for real inputs")
def turns_on_reals(state: MichiganState, work: Workspace, memory: Memory, recording: Recording, feed: Feed) -> None:
    take_turns(state, work, memory, recording, feed)


@entry()
def payoffs_of_bits(state: MichiganState, work: Workspace, inputs: Array, payoffs: Array, totals: Array) -> None:
    predict_rows(state, work, inputs, payoffs, totals)


@entry()
def payoffs_of_reals(state: MichiganState, work: Workspace, inputs: Array, payoffs: Array, totals: Array) -> None:
    predict_rows(state, work, inputs, payoffs, totals)


@entry()
def lookups_of_bits(state: MichiganState, work: Workspace) -> None:
    enter_all(state, work)


@entry()
def lookups_of_reals(state: MichiganState, work: Workspace) -> None:
    enter_all(state, work)
