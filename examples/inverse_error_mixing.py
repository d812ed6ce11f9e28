"""Mixing by inverse error: accurate local models get the say, rather than fit ones."""

import numba
import numpy as np

from lcs_fast import XCSF, Operators, XCSFParams, problems


@numba.njit
def by_inverse_error(population, members, x, weights):
    for position, slot in enumerate(members):
        # A young classifier's error is too low, since its model fits its few samples exactly.
        doubt = 1.0 / (1 + population.experience[slot]) ** 2
        weights[position] = population.numerosity[slot] / (population.error[slot] + doubt + 1e-9) ** 2


if __name__ == "__main__":
    X = np.random.default_rng(0).random((20_000, 2))
    for name, operators in (("fitness", None), ("inverse error", Operators(mix=by_inverse_error))):
        model = XCSF(XCSFParams(population_size=2000), n_inputs=2, seed=1, operators=operators)
        model.learn_function(problems.crossed_ridge, 50_000)
        print(f"error on new points, mixed by {name}: {abs(model.predict(X) - problems.crossed_ridge(X)).mean():.4f}")
