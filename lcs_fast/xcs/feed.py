"""Where the loop gets its inputs and rewards: from labelled rows, from a compiled problem, or by hand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.inputs import read_input
from lcs_fast.michigan.problem import START, STEP
from lcs_fast.michigan.sockets import fill
from lcs_fast.michigan.state import Record
from lcs_fast.xcs.state import ACTED, CUT, ENDED, GOING_ON, IDLE, Agent, RewardWindow, Step

ROWS, PROBLEM, HAND = range(3)
LARGEST_REWARD = 1e100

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


@bundled
class Feed(NamedTuple):
    """The inputs for one call of the loop, and room for its results. What the source does not need is empty."""

    cursor: Cursor
    inputs: Array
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
def take_by_hand(agent: Agent, ends: Array, binary: bool, phase: int, x: Array, reward: float) -> bool:
    """Take the input of `act` or `cut`, or the reward of `reward`, unless the call is out of turn or `x` is bad.

    `phase` is the one to which the call leads.
    """
    step = agent.step
    is_reward = phase in (GOING_ON, ENDED)
    if is_reward != (step.phase == ACTED) or (phase == CUT and step.phase != GOING_ON):
        return False
    if is_reward:
        step.reward = reward
    elif not read_input(x, ends, binary, agent.input):
        return False
    if phase != ACTED:
        step.phase = phase
    return True


@kernel
def next_input(feed: Feed, agent: Agent, ends: Array, binary: bool) -> bool:
    """Whether the loop has more to do. Unless an episode has just ended, puts the next input in `agent.input`."""
    cursor = feed.cursor
    phase = agent.step.phase
    if cursor.source == HAND:  # `take_by_hand` has put it there
        cursor.done += 1
        return cursor.done == 1
    if phase == ENDED:
        return True
    if cursor.source == ROWS:
        if cursor.done == cursor.total:
            return False
        if not read_input(feed.inputs[cursor.done], ends, binary, agent.input):
            raise ValueError("the samples changed during the call")
        return True
    if phase == IDLE:
        if cursor.explore and (cursor.done == cursor.total or cursor.budget <= 0):
            return False
        fill(feed.world, 0.0)  # nothing may outlast an episode, as a model file holds no world
        cursor.running = cursor.start
        _call_start(cursor.start, agent.random)
    if not read_input(feed.world, ends, binary, agent.input):
        if binary:
            raise ValueError("it left a value in world.x that is not 0 or 1; real inputs need an input_range")
        raise ValueError("it left a value in world.x that is NaN or lies outside input_range")
    cursor.running = 0
    return True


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
        step.reward = reward
        if done:
            step.phase = ENDED
            cursor.running = 0  # otherwise the function answers for the input that it left
        else:
            step.phase = CUT if step.length == cursor.max_steps else GOING_ON
        cursor.budget -= 1
        if cursor.max_steps == 1 and not step.explored:  # on a single-step problem, exploiting is only a test
            step.count = 0


@kernel
def score_episode(feed: Feed, step: Step, window: RewardWindow) -> None:
    """Count a finished episode. The curve shows what the best actions earn."""
    cursor = feed.cursor
    earned = step.earned + step.reward
    if cursor.source == ROWS:
        earned = feed.rewards[cursor.done]
        cursor.done += 1
    elif cursor.source == PROBLEM:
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
