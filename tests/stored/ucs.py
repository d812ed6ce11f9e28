"""How the files in ucs1/ were made: python -m tests.stored.ucs tests/stored/ucs1. Never replace them."""

import json
import pickle
import sys
from pathlib import Path

from lcs_fast import UCS, UCSParams, save
from lcs_fast.estimators import UCSClassifier
from lcs_fast.sweeps import run_sweep
from tests.ucs.tables import NOMINAL, mixed

X, Y = mixed(0, rows=40)
SMALL = {"population_size": 40, "n_iterations": 1200, "max_levels": 6}
SWEEP = {"learner": "ucs", "data": "mx6", "runs": 2} | SMALL


def answers(model):
    chances = model.votes(X) if isinstance(model, UCS) else model.predict_proba(X)
    return {"chances": chances[:10].ravel().tolist(), "rules": model.rules_text(3)}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    models = {
        "engine": UCS(UCSParams.exstracs(**SMALL), seed=1).fit(X, Y, NOMINAL, scores=range(5)),
        "classifier": UCSClassifier(params=SMALL, random_state=1).fit(X, Y.astype(str)),
    }
    for name, model in models.items():
        save(model, folder / f"{name}.npz")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
    expected = {name: answers(model) for name, model in models.items()}
    run_sweep(SWEEP, folder)
    for name in ("results.csv", ".runs.lock", ".lcs_fast-files"):
        (folder / name).unlink()
    (folder / "expected.json").write_text(json.dumps(expected))
