"""A small supervised rule classifier in the style of UCS, built from the public kernels alone."""

import numba
import numpy as np

from lcs_fast import kernels
from lcs_fast.kernels import RECTANGLE


@numba.njit(nogil=True)
def train(X, y, centres, stretches, labels, fitness, numerosity, slots, wheel, random):
    rows, spare = len(labels), len(labels) - 1  # offspring are prepared in the last row
    angles, rotations = np.zeros((rows, 0)), np.zeros((rows, 0, 0))
    conditions, genes = (RECTANGLE, centres, stretches, rotations), (centres, stretches, angles, rotations)
    members, scratch = np.empty(rows, np.int64), np.empty(rows)
    experience, error, set_size = np.zeros(rows, np.int64), np.zeros(rows), np.ones(rows)
    for x, label in zip(X, y):  # noqa: B905
        matched = members[: kernels.match_scan(*conditions, numerosity, x, members)]
        wrong = (labels[matched] != label).astype(np.float64)
        kernels.update_errors(matched, wrong, 0.05, numerosity, experience, error, set_size)
        kernels.update_fitness(matched, numerosity, error, fitness, 0.02, 1.0, 3.0, 0.1, scratch)
        # Crowded, unfit rules are the likeliest to lose a copy.
        kernels.set_votes(wheel, matched, set_size[matched] * numerosity[matched] / (fitness[matched] + 0.01))

        correct, taker = matched[wrong == 0], -1
        if len(correct) == 0:
            kernels.cover_condition(random, *genes, spare, x, 0.05, 0.2)
        elif kernels.random_uniform(random) < 0.1:
            parent, _ = kernels.select_tournament_pair(random, correct, fitness, numerosity, 0.4, scratch)
            centres[spare], stretches[spare] = centres[parent], stretches[parent]
            kernels.mutate_condition(random, *genes, spare, 0.5)
            if experience[parent] > 50 and error[parent] < 0.01 and kernels.more_general(*conditions, parent, spare):
                taker = parent
        else:
            continue
        if numerosity.sum() == spare:
            victim = kernels.spin_wheel(random, wheel)
            if kernels.delete_copy(slots, numerosity, victim):
                kernels.set_votes(wheel, np.array([victim]), np.zeros(1))
        if taker >= 0 and numerosity[taker] > 0:
            numerosity[taker] += 1
        else:
            slot = kernels.insert_condition(slots, *genes, numerosity, spare)
            labels[slot], experience[slot], fitness[slot] = label, 0, 0.01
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
    size, rows = 400, 401
    rules = np.zeros((rows, 2)), np.ones((rows, 2)), np.zeros(rows, int), np.zeros(rows), np.zeros(rows, int)
    train(X[:50_000], y[:50_000], *rules, kernels.new_slots(size), kernels.new_wheel(size), kernels.random_state(1))
    print("accuracy on new points:", (predict(X[50_000:], *rules) == y[50_000:]).mean())
