"""A small supervised rule classifier in the style of UCS, built from the public kernels alone."""

import numba
import numpy as np

from lcs_fast import kernels
from lcs_fast.kernels import RECTANGLE, random_uniform


@numba.njit(nogil=True)
def train(X, y, centres, stretches, labels, fitness, numerosity, wheel, random):
    size, rotations = len(labels), np.zeros((len(labels), 0, 0))
    members, scratch = np.empty(size, np.int64), np.empty(size)
    experience, error, set_size = np.zeros(size, np.int64), np.zeros(size), np.ones(size)
    for step in range(len(X)):
        x = X[step]
        matched = members[: kernels.match_scan(RECTANGLE, centres, stretches, rotations, numerosity, x, members)]
        if len(matched):
            wrong = (labels[matched] != y[step]).astype(np.float64)
            kernels.update_errors(matched, wrong, 0.05, numerosity, experience, error, set_size)
            kernels.update_fitness(matched, numerosity, error, fitness, 0.02, 1.0, 3.0, 0.1, scratch)
            # Crowded, unfit rules are the likeliest to be replaced.
            kernels.set_votes(wheel, matched, set_size[matched] / (fitness[matched] + 0.01))

        correct = matched[labels[matched] == y[step]]
        if len(correct) and random_uniform(random) > 0.1:
            continue
        centre, stretch = x.copy(), np.full(len(x), 0.2)
        if len(correct):
            parent, _ = kernels.select_tournament_pair(random, correct, fitness, numerosity, 0.4, scratch)
            for axis in range(len(x)):
                centre[axis] = centres[parent, axis] + (random_uniform(random) - 0.5) * stretches[parent, axis]
                stretch[axis] = stretches[parent, axis] * (0.6 + 0.8 * random_uniform(random))
        slot = numerosity.argmin() if numerosity.min() == 0 else kernels.spin_wheel(random, wheel)
        centres[slot], stretches[slot], labels[slot] = centre, stretch, y[step]
        numerosity[slot], experience[slot], fitness[slot] = 1, 0, 0.01
        kernels.set_votes(wheel, np.array([slot]), np.ones(1))


@numba.njit(nogil=True, parallel=True)
def predict(X, centres, stretches, labels, fitness, numerosity):
    size, predicted = len(labels), np.empty(len(X), np.int64)
    rotations = np.zeros((size, 0, 0))
    for row in numba.prange(len(X)):
        members, distances = np.empty(size, np.int64), np.empty(size)
        count = kernels.match_closest(
            RECTANGLE, centres, stretches, rotations, numerosity, X[row], 7, members, distances
        )
        predicted[row] = np.bincount(labels[members[:count]], fitness[members[:count]]).argmax()
    return predicted


if __name__ == "__main__":
    X = np.random.default_rng(0).random((52_000, 2))
    y = (np.hypot(*(X - 0.5).T) < 0.35).astype(np.int64)
    size = 400
    rules = (
        np.zeros((size, 2)),
        np.ones((size, 2)),
        np.zeros(size, np.int64),
        np.zeros(size),
        np.zeros(size, np.int64),
    )
    train(X[:50_000], y[:50_000], *rules, kernels.new_wheel(size), kernels.random_state(1))
    print("accuracy on new points:", (predict(X[50_000:], *rules) == y[50_000:]).mean())
