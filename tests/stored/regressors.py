"""How the regressor's stored files were made. Never replace them.

For a new format version, add a folder with: python -m tests.stored.regressors tests/stored/regressorN
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

from lcs_fast import save
from lcs_fast.estimators import XCSFRegressor
from tests.stored.recipes import FRAME, VALUES

SMALL = {"population_size": 30, "n_iterations": 1200, "random_state": 1}
MODELS = {
    "mixture": lambda: XCSFRegressor(**SMALL).fit(FRAME, VALUES),
    "few": lambda: XCSFRegressor(max_models=4, **SMALL).fit(FRAME, VALUES),
    "stream": lambda: XCSFRegressor(**SMALL).partial_fit(FRAME[:70], VALUES[:70]),
}


def answers(model):
    rows = FRAME[:20]
    return {"predictions": model.predict(rows).tolist(), "interval": np.ravel(model.predict_interval(rows)).tolist()}


if __name__ == "__main__":
    folder, expected = Path(sys.argv[1]), {}
    folder.mkdir()
    for name, make in MODELS.items():
        save(model := make(), folder / f"{name}.npz")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected[name] = answers(model)
    (folder / "expected.json").write_text(json.dumps(expected))
