"""Runs the engines as plain Python, and prints which kernels they call. It needs NUMBA_DISABLE_JIT=1."""

import inspect
import json
import sys

import numpy as np

from lcs_fast import XCS, XCSF, GAssist, GAssistParams, XCSFParams, XCSParams, kernels, screening


def run_engines():
    X = np.random.default_rng(0).random((60, 2))
    small = {"population_size": 12, "theta_ga": 2, "theta_sub": 0, "target_error": 1e4}
    for changes in (
        {"condition": "rotating_ellipsoid", "condensation_start": 40, "closest_matching": True},
        {"predictor": "linear_rls", "rls_forgetting": 0.99, "tournament_fraction": 0},
        {"predictor": "linear_nlms", "condition": "rectangle"},
        {"predictor": "constant"},
    ):
        model = XCSF(XCSFParams(**small | changes), 2, n_outputs=2, seed=1)
        model.learn(X, X**2)
        model.predict(X[:2])
    XCS(XCSParams(**small), 2, seed=1).learn(X.round(), X[:, 0] > 0.5)
    GAssist(GAssistParams.paper(population_size=4, n_generations=2), seed=1).fit(X.round(), X[:, 0] > 0.5, [True] * 2)
    screening.warm_up()


def called_by(action):
    """Return the code of every Python function that `action()` calls."""
    called = set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    action()
    sys.setprofile(None)
    return called


def parts_of(function):
    """Yield the functions that a kernel names, with those of its module's private helpers in place of the helpers."""
    for name in function.__code__.co_names:
        part = function.__globals__.get(name)
        if inspect.isfunction(part):
            yield from parts_of(part) if name.startswith("_") else [part]


if __name__ == "__main__":
    called = called_by(run_engines)
    functions = {name: getattr(kernels, name) for name in sys.argv[1:]} | {"rls_updater": kernels.rls_updater(2)}
    unreached = {
        name: {part.__name__: part.__code__ in called for part in parts_of(function)}
        for name, function in functions.items()
        if function.__code__ not in called
    }
    print(json.dumps(unreached))
