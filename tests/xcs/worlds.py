"""Gymnasium's grid worlds as compiled problems, which learn a hundred times as fast as through Python."""

import gymnasium
import numba
import numpy as np

from lcs_fast import kernels
from lcs_fast.problems import Problem

_CHANCE, _NEXT, _REWARD, _DONE = range(4)
_OUTCOMES = 3  # of an action, at most


@numba.njit
def _show(world, random, n_bits, draws):
    for i in range(n_bits):
        world.x[i] = int(world.state[0]) >> (n_bits - 1 - i) & 1
    for i in range(n_bits, len(world.x) if draws else 0):
        world.x[i] = kernels.random_below(random, 2)


@numba.njit
def _start(world, random):
    world.state[0] = world.data[-1, 0, 0, 0]
    _show(world, random, int(world.data[-1, 0, 0, 1]), True)


@numba.njit
def _step(world, action, random):
    outcomes = world.data[int(world.state[0]), action]
    draw = kernels.random_uniform(random)
    chosen = 0
    while outcomes[chosen, _CHANCE] <= draw:
        chosen += 1
    world.state[0] = outcomes[chosen, _NEXT]
    _show(world, random, int(world.data[-1, 0, 0, 1]), world.data[-1, 0, 0, 2] == 0)
    return outcomes[chosen, _REWARD], outcomes[chosen, _DONE] > 0


def grid_world(name, random_bits=0, per_episode=False, scale=1, **options):
    """The last row of the data has the start, the number of bits, and whether the random ones last an episode."""
    env = gymnasium.make(name, **options).unwrapped
    n_states = int(env.observation_space.n)
    n_actions = int(env.action_space.n)
    n_bits = (n_states - 1).bit_length()
    data = np.zeros((n_states + 1, n_actions, _OUTCOMES, 4))
    for state, action in np.ndindex(n_states, n_actions):
        outcomes = np.array(env.P[state][action], float)
        outcomes[:, _CHANCE] = outcomes[:, _CHANCE].cumsum() + 1e-9
        outcomes[:, _REWARD] *= scale
        data[state, action, : len(outcomes)] = outcomes
    data[-1, 0, 0, :3] = env.initial_state_distrib.argmax(), n_bits, per_episode
    sizes = {"n_inputs": n_bits + random_bits, "n_actions": n_actions, "n_state": 1}
    return Problem(_start, _step, **sizes, max_steps=100, data=data)


def lake(**options):
    return grid_world("FrozenLake-v1", **{"is_slippery": False} | options)


def cliff(**options):
    return grid_world("CliffWalking-v1", **options)
