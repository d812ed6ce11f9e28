"""Steps as rows of numbers: the action, the reward, whether the episode ended, the input, and the next input."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, refuse_cells
from lcs_fast.michigan.inputs import LARGEST_TARGET, as_table, check_magnitudes
from lcs_fast.michigan.params import Settings

ACTION, REWARD, DONE, INPUTS = range(4)
LARGEST_REWARD = LARGEST_INPUT = LARGEST_TARGET


class Transitions(NamedTuple):
    """Steps of an environment, with a row for each, as `XCS.learn_transitions` takes them.

    Attributes
    ----------
    X, X_next : array
        The inputs before and after each step. `X_next` means nothing where a step was `done`.
    actions, rewards : array
        The action of each step, and what it earned.
    done : array of bool
        Whether the step ended its episode. A step that a time limit cut short is not done.
    """

    X: Array
    actions: Array
    rewards: Array
    X_next: Array
    done: Array


def row_width(n_inputs: int) -> int:
    return INPUTS + 2 * n_inputs


def limits_of_rows(params: Settings) -> tuple[Array, Array]:
    """Return the lowest and the highest value of each column."""
    low, high = np.full((row_width(params.n_inputs), 2), [0.0, 1.0] if params.binary else [-1e300, 1e300]).T
    low[:INPUTS] = 0, -LARGEST_REWARD, 0
    high[:INPUTS] = params.n_actions - 1, LARGEST_REWARD, 1
    return low, high


def from_rows(rows: Array) -> Transitions:
    X, X_next = np.hsplit(rows[:, INPUTS:], 2)
    return Transitions(X, rows[:, ACTION].astype(np.int64), rows[:, REWARD], X_next, rows[:, DONE] > 0)


def to_rows(log: Transitions) -> Array:
    return np.column_stack([log.actions, log.rewards, log.done, log.X, log.X_next]).astype(float, order="C")


def checked_actions(name: str, values: ArrayLike, rows: int, n_actions: int) -> Array:
    """Return so many actions as a vector of integers."""
    actions = matrix(name, as_table(name, values, 1, rows), 1)
    unknown = (actions < 0) | (actions > np.int64(n_actions - 1)) | (actions.astype(float) % 1 != 0)
    refuse_cells(name, actions, unknown, f"is not an action from 0 to {n_actions - 1}")
    return actions[:, 0].astype(np.int64)


def checked_transitions(
    X: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    X_next: ArrayLike,
    done: ArrayLike,
    n_inputs: int,
    n_actions: int,
) -> Transitions:
    """Return what a user has logged as arrays that fit together. The caller checks the values of the inputs."""
    X = as_table("X", X, n_inputs)
    actions = checked_actions("actions", actions, len(X), n_actions)
    rewards = as_table("rewards", rewards, 1, len(X))
    check_magnitudes("rewards", rewards, LARGEST_REWARD)
    done = as_table("done", done, 1, len(X))
    refuse_cells("done", done, (done != 0) & (done != 1), "is not true or false")
    X_next = np.where(done, X, as_table("X_next", X_next, n_inputs, len(X)))
    return Transitions(X, actions, rewards[:, 0], X_next, done[:, 0])
