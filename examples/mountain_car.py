"""The mountain car as a compiled problem, learned with computed predictions.

The engine is too weak to climb the right slope, so the car must first back up the left one.
"""

import math

import numba

from lcs_fast import XCS, kernels
from lcs_fast.problems import Problem


@numba.njit
def start(world, random):
    world.x[0] = -1.2 + 1.7 * kernels.random_uniform(random)
    world.x[1] = -0.07 + 0.14 * kernels.random_uniform(random)


@numba.njit
def step(world, action, random):
    speed = min(max(world.x[1] + 0.001 * (action - 1) - 0.0025 * math.cos(3 * world.x[0]), -0.07), 0.07)
    place = max(world.x[0] + speed, -1.2)
    world.x[0], world.x[1] = place, speed if place > -1.2 else 0.0
    return -1.0, place >= 0.5


CAR = Problem(start, step, n_inputs=2, n_actions=3, input_range=([-1.2, -0.07], [0.5, 0.07]), max_steps=500)


if __name__ == "__main__":
    steps = XCS.for_problem(CAR, seed=1).learn_problem(CAR, 300).steps[-100:].mean()
    print(f"mean steps to the top from a random start: {steps:.1f}")
