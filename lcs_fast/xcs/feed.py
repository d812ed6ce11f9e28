"""Where the loop gets its inputs and rewards: from labelled rows, a compiled problem, a log, or by hand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.random import random_normal, random_uniform
from lcs_fast.michigan.inputs import read_clipped, read_input
from lcs_fast.michigan.params import NEVER, Settings
from lcs_fast.michigan.problem import START, STEP
from lcs_fast.michigan.sockets import all_between, fill
from lcs_fast.michigan.state import Record
from lcs_fast.xcs.state import ACTED, CUT, ENDED, GOING_ON, IDLE, Agent, RewardWindow, Step
from lcs_fast.xcs.transitions import INPUTS, LARGEST_INPUT, LARGEST_REWARD, REWARD

ROWS, PROBLEM, HAND, LOG = range(4)

_call_start = START.call
_call_step = STEP.call


@dataclass
class Cursor(Record):
    """How far a feed has come."""

    source: int = HAND
    explore: int = 1
    done: int = 0  # rows, or episodes of each kind
    total: int = 0
    budget: int = 0  # the steps after which no further pair of episodes begins
    max_steps: int = 0
    start: int = 0  # the addresses of a problem's two functions
    step: int = 0
    running: int = 0  # the address of the one that is at work
    noise: float = 0.0  # the deviation of the normal noise on a problem's rewards
    label_noise: float = 0.0  # the chance that a right action earns nothing, and a wrong one the full reward
    earned: float = 0.0  # in a problem's episode so far, without noise


@bundled
class Feed(NamedTuple):
    """The inputs for one call of the loop, and room for its results. What the source does not need is empty."""

    cursor: Cursor
    inputs: Array  # or whole transitions
    labels: Array
    world: Array  # a problem's input, followed by its state
    rewards: Array  # of the best action for each row, or of each exploiting episode
    steps: Array


EMPTY_FEED = Feed(
    cursor=Cursor.new(),
    inputs=np.zeros((0, 0)),
    labels=np.zeros(0, np.int64),
    world=np.zeros(0),
    rewards=np.zeros(0),
    steps=np.zeros(0, np.int64),
)


@kernel
def _take_input(agent: Agent, x: Array, ends: Array, params: Settings) -> bool:
    """Put `x` in `agent.input`, and return whether it can be learned from."""
    sound = read_input(x, ends, params.binary, agent.input)
    if rarely(len(agent.memory.rows)):
        return _keep_input(agent.transition, x, ends, agent.input, sound, params.observed_range)
    return sound


@routine
def _keep_input(transition: Array, x: Array, ends: Array, scaled: Array, sound: bool, observed_range: bool) -> bool:
    """Write `x` as the transition's next input. Where the range is observed, one that lies beyond it is clipped."""
    n = len(scaled)
    if observed_range:
        read_clipped(x, ends, scaled)
        sound = all_between(x[:n], -LARGEST_INPUT, LARGEST_INPUT)
    for i in range(n if sound else 0):
        transition[INPUTS + n + i] = x[i]
    return sound


@kernel
def review_is_due(agent: Agent, condensing: int) -> bool:
    """Whether Python must review the memory before the next step. Condensation begins with a review."""
    due = agent.step.next_review
    return agent.memory.added[0] >= due or (condensing > agent.step.condensed and due < NEVER)


@kernel
def take_by_hand(agent: Agent, ends: Array, params: Settings, phase: int, x: Array, reward: float) -> bool:
    """Take the input of `act` or `cut`, or the reward of `reward`, unless the call is out of turn or `x` is bad.

    `phase` is the one to which the call leads.
    """
    step = agent.step
    is_reward = phase in (GOING_ON, ENDED)
    if is_reward != (step.phase == ACTED) or (phase == CUT and step.phase != GOING_ON):
        return False
    if is_reward:
        step.reward = reward
    elif not _take_input(agent, x, ends, params):
        return False
    if phase != ACTED:
        step.phase = phase
    return True


@kernel
def next_input(feed: Feed, agent: Agent, ends: Array, params: Settings, pause: bool) -> bool:
    """Whether the loop has more to do. Unless an episode has just ended, puts the next input in `agent.input`.

    With `pause`, no further row or pair of episodes begins.
    """
    cursor = feed.cursor
    phase = agent.step.phase
    if cursor.source == HAND:  # `take_by_hand` has put it there
        cursor.done += 1
        return cursor.done == 1
    if phase == ENDED:
        return True
    if cursor.source != PROBLEM:
        if cursor.done == cursor.total or pause:
            return False
        if rarely(cursor.source == LOG):
            _take_logged(agent, feed.inputs[cursor.done])
        elif not _take_input(agent, feed.inputs[cursor.done], ends, params):
            raise ValueError("the samples changed during the call")
        return True
    if phase == IDLE:
        if cursor.explore and (cursor.done == cursor.total or cursor.budget <= 0 or pause):
            return False
        fill(feed.world, 0.0)  # nothing may outlast an episode, as a model file holds no world
        cursor.earned = 0.0
        cursor.running = cursor.start
        _call_start(cursor.start, agent.random)
    if not _take_input(agent, feed.world, ends, params):
        if params.binary:
            raise ValueError("it left a value in world.x that is not 0 or 1; real inputs need an input_range")
        raise ValueError("it left a value in world.x that is NaN or lies outside input_range")
    cursor.running = 0
    return True


@kernel
def _take_logged(agent: Agent, row: Array) -> None:
    step = agent.step
    for column in range(len(row)):
        agent.transition[column] = row[column]
    step.phase = ENDED
    step.reward = row[REWARD]
    step.explored = step.is_logged = 1
    step.is_test = 0


@kernel
def perform(feed: Feed, agent: Agent, best: int, full_reward: float) -> None:
    """Carry out the step's action and note its reward. By hand, Python does that."""
    cursor = feed.cursor
    step = agent.step
    if cursor.source == ROWS:
        label = feed.labels[cursor.done]
        step.reward = full_reward * (step.action == label)
        step.phase = ENDED
        feed.rewards[cursor.done] = full_reward * (best == label)
    elif cursor.source == PROBLEM:
        cursor.running = cursor.step
        reward, done = _call_step(cursor.step, step.action, agent.random)
        if not abs(reward) <= LARGEST_REWARD:
            raise ValueError("it returned a reward that is NaN or beyond 1e100")
        cursor.earned += reward
        step.reward = reward
        if rarely(cursor.noise + cursor.label_noise > 0.0):
            step.reward = _noisy_reward(reward, cursor.noise, cursor.label_noise, full_reward, agent.random)
        if done:
            step.phase = ENDED
            cursor.running = 0  # otherwise the function answers for the input that it left
        else:
            step.phase = CUT if step.length == cursor.max_steps else GOING_ON
        cursor.budget -= 1
        step.is_test = cursor.max_steps == 1 and not step.explored


@routine
def _noisy_reward(reward: float, noise: float, label_noise: float, full_reward: float, random: Array) -> float:
    if random_uniform(random) < label_noise:
        reward = full_reward - reward
    return reward + noise * random_normal(random)


@kernel
def score_episode(feed: Feed, step: Step, window: RewardWindow) -> None:
    """Count a finished episode. The curve shows what the best actions earn."""
    cursor = feed.cursor
    earned = step.earned + step.reward
    if rarely(cursor.source == LOG):
        cursor.done += 1
        return
    if cursor.source == ROWS:
        earned = feed.rewards[cursor.done]
        cursor.done += 1
    elif cursor.source == PROBLEM:
        earned = cursor.earned
        cursor.explore = 1 - cursor.explore
        if cursor.explore:
            feed.rewards[cursor.done] = earned
            feed.steps[cursor.done] = step.length
            cursor.done += 1
            step.episodes += 1
    if cursor.source == ROWS or step.exploring_steps == 0:
        window.reward += earned
        window.steps += step.length
        window.episodes += 1
