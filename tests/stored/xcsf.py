"""How the files in xcsf3/ were made: python -m tests.stored.xcsf tests/stored/xcsfN. Never replace them."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

from lcs_fast import XCSF, XCSFParams, save
from tests.stored.recipes import VALUES, X, learn_on

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    model = XCSF(XCSFParams(population_size=40, replay=1, memory_size=70), 2, seed=1)
    model.learn(np.tile(X, (10, 1)), np.tile(VALUES, 10))
    save(model, folder / "xcsf.npz")
    (folder / "xcsf.pickle").write_bytes(pickle.dumps(model))
    expected = {"xcsf": model.predict(X[:20]).tolist(), "xcsf learned on": learn_on("xcsf", model)}
    (folder / "expected.json").write_text(json.dumps(expected))
