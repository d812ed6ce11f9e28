"""The problems that the asv suite and the comparison with the peers share."""

from functools import partial

import numpy as np

from lcs_fast import XCSFParams, problems, theory


def linear_workload(dim: int, n_min: int = 100, population_size: int = 2000):
    function = partial(problems.linear, gradient=float(theory.gradient_for(n_min, dim)))
    return XCSFParams.paper(population_size=population_size), dim, function


def ridge_workload(condition: str = "ellipsoid"):
    return XCSFParams(condition=condition, predictor="linear_rls"), 2, problems.crossed_ridge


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
