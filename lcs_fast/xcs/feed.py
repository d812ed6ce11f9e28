"""Where the loop gets its inputs and rewards: from labelled rows, from a compiled problem, or by hand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.bundles import bundled
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.problem import START, STEP
from lcs_fast.michigan.sockets import fill
from lcs_fast.michigan.state import Record
from lcs_fast.xcs.state import CUT, ENDED, GOING_ON, IDLE, Agent, RewardWindow, Step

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
    ends: Array  # (2, n): the input range
    rewards: Array  # of the best action for each row, or of each exploiting episode
    steps: Array


EMPTY_FEED = Feed(
    cursor=Cursor.new(),
    inputs=np.zeros((0, 0)),
    labels=np.zeros(0, np.int64),
    world=np.zeros(0),
    ends=np.zeros((2, 0)),
    rewards=np.zeros(0),
    steps=np.zeros(0, np.int64),
)


@kernel
def next_input(feed: Feed, agent: Agent, binary: bool) -> bool:
    """Whether the loop has more to do. Unless an episode has just ended, puts the next input in `agent.input`."""
    cursor = feed.cursor
    phase = agent.step.phase
    if cursor.source == HAND:  # Python has put it there
        cursor.done += 1
        return cursor.done == 1
    if phase == ENDED:
        return True
    if cursor.source == ROWS:
        if cursor.done == cursor.total:
            return False
        row = feed.inputs[cursor.done]
        for i in range(len(row)):
            agent.input[i] = row[i]
        return True
    if phase == IDLE:
        if cursor.explore and (cursor.done == cursor.total or cursor.budget <= 0):
            return False
        fill(feed.world, 0.0)  # nothing may outlast an episode, as a model file holds no world
        cursor.running = cursor.start
        _call_start(cursor.start, agent.random)
    _read_world(feed.world, feed.ends, binary, agent.input)
    cursor.running = 0
    return True


@kernel
def _read_world(x: Array, ends: Array, binary: bool, scaled: Array) -> None:
    sound = True
    if binary:
        for i in range(len(scaled)):
            scaled[i] = x[i]
            sound &= (x[i] == 0.0) | (x[i] == 1.0)
        if not sound:
            raise ValueError("it left a value in world.x that is not 0 or 1; real inputs need an input_range")
    else:
        for i in range(len(scaled)):
            scaled[i] = (x[i] - ends[0, i]) / (ends[1, i] - ends[0, i])
            sound &= (x[i] >= ends[0, i]) & (x[i] <= ends[1, i])
        if not sound:
            raise ValueError("it left a value in world.x that is NaN or lies outside input_range")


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
