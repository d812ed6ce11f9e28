"""Where the loop gets its inputs and rewards: from labelled rows, from a compiled problem, or by hand."""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._compiler.bundles import bundled
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.sockets import INTEGER, OUTCOME, RANDOM, Socket
from lcs_fast.xcs.state import CUT, ENDED, GOING_ON, IDLE, Memory

ROWS, PROBLEM, HAND = range(3)
LARGEST_REWARD = 1e100

_OF_A_PROBLEM: dict[str, Any] = {"noun": "problem's function", "checks_indices": True}
START = Socket("start", (RANDOM,), signature="(world, random)", **_OF_A_PROBLEM)
STEP = Socket(
    "step", (INTEGER, RANDOM), OUTCOME, signature="(world, action, random) -> (reward, done)", **_OF_A_PROBLEM
)
_call_start, _call_step = START.call, STEP.call

_CURSOR = {
    "source": ROWS,
    "explore": 1,
    "done": 0,  # rows, or episodes of each kind
    "total": 0,
    "budget": 0,  # the steps after which no further pair of episodes begins
    "max_steps": 0,
    "start": 0,  # addresses
    "step": 0,
    "running": 0,  # the one that is at work
}


@bundled
class Feed(NamedTuple):
    cursor: Any  # a record of _CURSOR
    inputs: Array
    labels: Array
    world: Array  # a problem's input, followed by its state
    ends: Array  # (2, n): the input range, or for bits (2, 0)
    rewards: Array  # of the best action for each row, or of each exploiting episode
    steps: Array


def new_feed(arrays: dict[str, Array], **cursor: int) -> Feed:
    reals, counts = np.zeros(0), np.zeros(0, np.int64)
    empty = Feed(new_record(**_CURSOR | cursor), np.zeros((0, 0)), counts, reals, np.zeros((2, 0)), reals, counts)
    return empty._replace(**arrays)


@kernel
def next_turn(feed: Feed, memory: Memory) -> bool:
    """Whether there is one. Puts its input, if it has one, in `memory.seen`."""
    cursor, phase = feed.cursor, memory.step.phase
    if cursor.source == HAND:
        cursor.done += 1
        return cursor.done == 1
    if phase == ENDED:
        return True
    if cursor.source == ROWS:
        if cursor.done == cursor.total:
            return False
        row = feed.inputs[cursor.done]
        for i in range(len(row)):
            memory.seen[i] = row[i]
        return True
    if phase == IDLE:
        if cursor.explore and (cursor.done == cursor.total or cursor.budget <= 0):
            return False
        for i in range(len(feed.world)):  # nothing may outlast an episode, as a model file holds no world
            feed.world[i] = 0.0
        cursor.running = cursor.start
        _call_start(cursor.start, memory.random)
    _take_input(feed.world, feed.ends, memory.seen)
    cursor.running = 0
    return True


@kernel
def _take_input(x: Array, ends: Array, seen: Array) -> None:
    sound = True
    if ends.shape[1] == 0:
        for i in range(len(seen)):
            seen[i] = x[i]
            sound &= (x[i] == 0.0) | (x[i] == 1.0)
        if not sound:
            raise ValueError("it left a value in world.x that is not 0 or 1; real inputs need an input_range")
    for i in range(ends.shape[1]):
        seen[i] = (x[i] - ends[0, i]) / (ends[1, i] - ends[0, i])
        sound &= (x[i] >= ends[0, i]) & (x[i] <= ends[1, i])
    if not sound:
        raise ValueError("it left a value in world.x that is NaN or lies outside input_range")


@kernel
def perform(feed: Feed, memory: Memory, best: int, full_reward: float) -> None:
    """Carry out the step's action and note its reward. By hand, Python does that."""
    cursor, step = feed.cursor, memory.step
    if cursor.source == ROWS:
        label = feed.labels[cursor.done]
        step.reward, step.phase = full_reward * (step.action == label), ENDED
        feed.rewards[cursor.done] = full_reward * (best == label)
    elif cursor.source == PROBLEM:
        cursor.running = cursor.step
        reward, done = _call_step(cursor.step, step.action, memory.random)
        if not abs(reward) <= LARGEST_REWARD:
            raise ValueError("it returned a reward that is NaN or beyond 1e100")
        step.reward, step.phase = reward, ENDED if done else CUT if step.length == cursor.max_steps else GOING_ON
        cursor.running = 0 if done else cursor.step
        cursor.budget -= 1
        if cursor.max_steps == 1 and not step.explored:  # on a single-step problem, exploiting is only a test
            step.count = 0


@kernel
def score_episode(feed: Feed, step: Any, window: Any) -> None:
    """Count a finished episode. The curve shows what the best actions earn."""
    cursor, earned = feed.cursor, step.earned + step.reward
    if cursor.source == ROWS:
        earned = feed.rewards[cursor.done]
        cursor.done += 1
    elif cursor.source == PROBLEM:
        cursor.explore = 1 - cursor.explore
        if cursor.explore:
            feed.rewards[cursor.done], feed.steps[cursor.done] = earned, step.length
            cursor.done += 1
            step.episodes += 1
    if cursor.source == ROWS or step.exploring_steps == 0:
        window.reward += earned
        window.steps += step.length
        window.episodes += 1
