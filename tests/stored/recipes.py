"""How the files beside this one were made. They stand for what users have stored: never replace them.

For a new format version, add a folder with: python -m tests.stored.recipes tests/stored/vN
Keep only the files whose format changed.
"""

import json
import pickle
import sys
from pathlib import Path

import numba
import numpy as np
import pandas as pd

from lcs_fast import XCSF, GAssist, GAssistParams, Operators, XCSFParams, load, operators, save
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
from lcs_fast.sweeps import run_sweep

X = np.column_stack([np.arange(120) * 37 % 101 / 100, np.arange(120) * 11 % 17 / 16])
VALUES, LABELS = X[:, 0] * X[:, 1], np.where(X[:, 0] > X[:, 1], "high", "low")
FRAME = pd.DataFrame({"size": 1000 * X[:, 0], "kind": np.array(["a", "b", "c", None])[(3 * X[:, 1]).astype(int)]})
SWEEPS = [
    {"n_min": 5, "population_size": 60, "iterations": 3000, "runs": 2},
    {"data": "mx6", "n_strata": 2, "n_generations": 30, "population_size": 30, "runs": 2},
]
XCS_SWEEP = {"problem": "woods1", "population_size": 100, "episodes": 1000, "runs": 2}


def _xcsf(operators=None):
    model = XCSF(XCSFParams(population_size=40), 2, seed=1, operators=operators)
    model.learn(np.tile(X, (10, 1)), np.tile(VALUES, 10))
    return model


def _gassist(operators=None):
    return GAssist(GAssistParams(n_generations=20), seed=1, operators=operators).fit(X, LABELS)


# The stored files hold these functions' names.
@numba.njit
def count_generations(population, slot, random):
    population.generation[slot] += 1
    operators.mutate(population, slot, random)


@numba.njit
def census(population, point):
    point[0], point[1] = population.numerosity.sum(), population.generation.max()


@numba.njit
def shortest(score):
    return score.length - score.correct


OPERATORS = {
    "xcsf": Operators(mutate=count_generations, observe=census, fields={"generation": 1}, columns=["copies", "oldest"]),
    "gassist": Operators(fitness=shortest),
}
MODELS = {
    "xcsf": _xcsf,
    "gassist": _gassist,
    "regressor": lambda: XCSFRegressor(population_size=40, n_iterations=1200, random_state=1).fit(FRAME, VALUES),
    "classifier": lambda: GAssistClassifier(class_weight={"low": 2}, n_lists=2, random_state=1).fit(FRAME, LABELS),
}


def inputs(name):
    return X if name in ("xcsf", "gassist") else FRAME


def own_values(model):
    """What an XCSF's operators have written."""
    return {name: values.tolist() for name, values in {**model.population.fields, **model.curve.columns}.items()}


def learn_on(name, model):
    """The results of further learning. An XCSF completes a window of its curve."""
    if name == "gassist":
        return model.fit(X, LABELS).history.accuracy.tolist()
    return model.learn(np.tile(X, (7, 1)), np.tile(VALUES, 7))[-5:].tolist()


def _store_with_operators(name, folder):
    model, path = MODELS[name](OPERATORS[name]), folder / f"{name}_operators.npz"
    save(model, path)
    # Without the functions, whose bytecode would tie the pickle to one version of Python.
    path.with_suffix(".pickle").write_bytes(pickle.dumps(load(path)))
    own = {"own": own_values(model)} if name == "xcsf" else {}
    return own | {"predictions": model.predict(X[:20]).tolist(), "learned on": learn_on(name, model)}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    models = {name: make() for name, make in MODELS.items()}
    expected = {name: model.predict(inputs(name)[:20]).tolist() for name, model in models.items()}
    for name, model in models.items():
        save(model, folder / f"{name}.npz")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
    expected["xcsf learned on"] = learn_on("xcsf", models["xcsf"])
    expected |= {f"{name}_operators": _store_with_operators(name, folder) for name in OPERATORS}
    (folder / "rules.json").write_text(models["gassist"].decision_list.to_json())
    expected["sweeps"] = [run_sweep(spec, folder).rows[0] for spec in SWEEPS]
    for name in ("results.csv", "earlier/results.csv", ".runs.lock", ".lcs_fast-files"):
        (folder / name).unlink()
    (folder / "earlier").rmdir()
    (folder / "expected.json").write_text(json.dumps(expected))
