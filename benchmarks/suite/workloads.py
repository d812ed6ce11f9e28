"""The problems that the asv suite and the comparison with the peers share."""

import dataclasses
from functools import partial

import numpy as np

from lcs_fast import XCSF, XCSFParams, XCSParams, problems, theory

MULTIPLEXERS = {
    6: XCSParams(population_size=400),
    11: XCSParams(population_size=800),
    20: XCSParams(population_size=2000),
    37: XCSParams(population_size=5000, dont_care=0.8, mutation_rate=0.02),
    70: XCSParams(population_size=20_000, dont_care=0.85, mutation_rate=0.005),
    # After Nakata and Browne, who derive the last three from the problem.
    135: XCSParams(
        population_size=100_000,
        dont_care=1,
        mutation_rate=0.01,
        action_set_subsumption=True,
        averaging=False,
        theta_sub=255,
        beta=0.0269,
        target_error=7.75,
        initial_prediction=10,
    ),
}


def linear_workload(dim: int, n_min: int = 100, population_size: int = 2000):
    function = partial(problems.linear, gradient=float(theory.gradient_for(n_min, dim)))
    return XCSFParams.paper(population_size=population_size), dim, function


def ridge_workload(condition: str = "ellipsoid"):
    return XCSFParams(condition=condition, predictor="linear_rls"), 2, problems.crossed_ridge


def sine_workloads():
    return {f"sine, n = {n}": (XCSFParams(), n, problems.oblique_sine) for n in (3, 5, 7, 10)}


def condensation_workload(method: str, size: int, iterations: int = 40_000):
    """A function that condenses an evolved population. The problem grows with N, so match sets keep their size."""
    params, dim, function = linear_workload(2, size / 17.6, size)
    changes = (
        {"compaction": True} if method == "compaction" else {"pruned_share": 0.1, "pruning_iterations": iterations}
    )
    model = XCSF(dataclasses.replace(params, closest_matching=False, **changes), dim, seed=1)
    model.learn_function(function, 30 * size)
    X, y = samples(dim, function, iterations if method == "pruning" else 0)

    def condense():
        model.start_condensation()
        model.learn(X, y)

    return condense


def peer_workloads():
    """The rows of the speed table, which the profile breaks down."""
    return {"linear, n = 2": linear_workload(2), "linear, n = 6": linear_workload(6), "crossed ridge": ridge_workload()}


def samples(dim: int, function, rows: int, seed: int = 0):
    X = np.random.default_rng(seed).random((rows, dim))
    return X, function(X)


def numeric_table(rows: int, attributes: int, seed: int = 0):
    """Normal columns, and two classes that the first three decide."""
    X = np.random.default_rng(seed).standard_normal((rows, attributes))
    return X, (X[:, 0] > 0) & (X[:, 1] > -0.5) | (X[:, 2] > 1)
