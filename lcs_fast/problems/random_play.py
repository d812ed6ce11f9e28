"""Random actions on a compiled problem, which show what rewards it has."""

import itertools
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np

from lcs_fast.kernels import random_state
from lcs_fast.michigan import Problem


def random_rewards(problem: Problem) -> Iterator[float]:
    """Yield the reward of each step of random actions, without end. They are the same at each call.

    The problem's functions run as plain Python, which checks their indices and compiles nothing.
    """
    start, step = (getattr(function, "py_func", function) for function in (problem.start, problem.step))
    actions = np.random.default_rng(0)
    random = random_state(0)
    for _ in itertools.count():
        world = SimpleNamespace(x=np.zeros(problem.n_inputs), state=np.zeros(problem.n_state), data=problem.data)
        start(world, random)
        for _ in range(problem.max_steps):
            reward, done = step(world, int(actions.integers(problem.n_actions)), random)
            yield float(reward)
            if done:
                break
