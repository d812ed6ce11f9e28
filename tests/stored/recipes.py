"""How the files beside this one were made. They stand for what users have stored: never replace them.

For a new format version, add a folder with: python -m tests.stored.recipes tests/stored/vN
Keep only the files whose format changed.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from lcs_fast import XCSF, GAssist, GAssistParams, XCSFParams, save
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
from lcs_fast.sweeps import run_sweep

X = np.column_stack([np.arange(120) * 37 % 101 / 100, np.arange(120) * 11 % 17 / 16])
VALUES, LABELS = X[:, 0] * X[:, 1], np.where(X[:, 0] > X[:, 1], "high", "low")
FRAME = pd.DataFrame({"size": 1000 * X[:, 0], "kind": np.array(["a", "b", "c", None])[(3 * X[:, 1]).astype(int)]})
SWEEPS = [
    {"n_min": 5, "population_size": 60, "iterations": 3000, "runs": 2},
    {"data": "mx6", "n_strata": 2, "n_generations": 30, "population_size": 30, "runs": 2},
]


def _xcsf():
    model = XCSF(XCSFParams(population_size=40), 2, seed=1)
    model.learn(np.tile(X, (10, 1)), np.tile(VALUES, 10))
    return model


MODELS = {
    "xcsf": _xcsf,
    "gassist": lambda: GAssist(GAssistParams(n_generations=20), seed=1).fit(X, LABELS),
    "regressor": lambda: XCSFRegressor(population_size=40, n_iterations=1200, random_state=1).fit(FRAME, VALUES),
    "classifier": lambda: GAssistClassifier(class_weight={"low": 2}, n_lists=2, random_state=1).fit(FRAME, LABELS),
}


def inputs(name):
    return X if name in ("xcsf", "gassist") else FRAME


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    models = {name: make() for name, make in MODELS.items()}
    expected = {name: model.predict(inputs(name)[:20]).tolist() for name, model in models.items()}
    for name, model in models.items():
        save(model, folder / f"{name}.npz")
    (folder / "rules.json").write_text(models["gassist"].decision_list.to_json())
    expected["sweeps"] = [run_sweep(spec, folder).rows[0] for spec in SWEEPS]
    (folder / "results.csv").unlink()
    (folder / "expected.json").write_text(json.dumps(expected))
