"""A GAssist fitness of your own: the best F1 score for a rare class, where accuracy would mostly ignore it."""

import numba
import numpy as np

from lcs_fast import GAssist, GAssistParams, Operators

COMMON, RARE = 0, 1


@numba.njit
def f1_fitness(score):
    found = score.correct_by_class[RARE]
    missed = score.rows_by_class[RARE] - found
    false_alarms = score.rows_by_class[COMMON] - score.correct_by_class[COMMON]
    f1 = 2 * found / max(2 * found + missed + false_alarms, 1)
    return 0.01 * score.alive_rules - f1  # lower is better


def sample(rows, seed):
    """The rare class has a 35% chance in one corner, and 1% elsewhere: it is nowhere the majority."""
    random = np.random.default_rng(seed)
    X = random.random((rows, 3))
    corner = (X[:, 0] > 0.7) & (X[:, 1] < 0.4)
    return X, (random.random(rows) < np.where(corner, 0.35, 0.01)).astype(int)


if __name__ == "__main__":
    (X, y), (new_X, new_y) = sample(4000, 1), sample(20_000, 2)
    params = GAssistParams(n_generations=200, default_rule="major")
    for name, operators in (("built-in", None), ("own", Operators(fitness=f1_fitness))):
        model = GAssist(params, seed=1, operators=operators).fit(X, y)
        predicted = model.predict(new_X)
        print(f"F1 on new rows, {name} fitness: {2 * (predicted & new_y).sum() / (predicted + new_y).sum():.2f}")
    print(model)
