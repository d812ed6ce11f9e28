"""A condition of your own: the diamond Σ|x_i − c_i|/s_i < 1, which lies within the rectangle of the same genes."""

import numba
import numpy as np

from lcs_fast import XCSF, Operators, XCSFParams


@numba.njit
def diamond_distance(population, slot, x):
    total = 0.0
    for axis in range(len(x)):
        total += abs(x[axis] - population.centres[slot, axis]) / population.stretches[slot, axis]
    return total


@numba.njit
def diamond_holds(population, general, specific):
    """A diamond is convex, so it holds another if it holds the tips, which lie one stretch from the centre."""
    to_centre = diamond_distance(population, general, population.centres[specific])
    farthest_tip = 0.0
    for axis in range(population.centres.shape[1]):
        farthest_tip = max(farthest_tip, population.stretches[specific, axis] / population.stretches[general, axis])
    return to_centre + farthest_tip <= 1.0


DIAMOND = Operators(distance=diamond_distance, holds=diamond_holds)


def pyramid(X):
    """Its contour lines are diamonds."""
    return 0.3 * np.abs(X - 0.5).sum(axis=1)


if __name__ == "__main__":
    for name, operators in (("rectangles", None), ("diamonds", DIAMOND)):
        model = XCSF(XCSFParams.paper(population_size=800), n_inputs=2, seed=1, operators=operators)
        model.learn_function(pyramid, 100_000)
        print(f"error with {name}: {model.curve.error[-20:].mean():.4f}")
