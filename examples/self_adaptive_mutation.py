"""Self-adaptive mutation: each classifier carries its own mutation rate, which evolves with it."""

import math

import numba

from lcs_fast import XCSF, Operators, XCSFParams, problems
from lcs_fast.kernels import mutate_condition, random_normal


@numba.njit
def mutate_at_own_rate(population, slot, random):
    p = population
    p.rate[slot] = min(max(p.rate[slot] * math.exp(0.3 * random_normal(random)), 0.005), 1.0)
    mutate_condition(random, p.centres, p.stretches, p.angles, p.rotations, slot, p.rate[slot])


@numba.njit
def mean_rate(population, point):
    point[0] = (population.rate * population.numerosity).sum() / population.numerosity.sum()


SELF_ADAPTIVE = Operators(mutate=mutate_at_own_rate, fields={"rate": 0.9}, observe=mean_rate, columns=["mean_rate"])

if __name__ == "__main__":
    params = XCSFParams(population_size=2000, condition="ellipsoid", mutation_rate=0.9)
    for name, operators in (("a fixed rate of 0.9", None), ("self-adaptation from 0.9", SELF_ADAPTIVE)):
        model = XCSF(params, n_inputs=2, seed=1, operators=operators)
        model.learn_function(problems.crossed_ridge, 200_000)
        print(f"error with {name}: {model.curve.error[-20:].mean():.4f}")
    print(f"final mean rate: {model.curve.columns['mean_rate'][-1]:.2f}")
