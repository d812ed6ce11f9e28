"""How the files in xcs1/ and xcs2/ were made: python -m tests.stored.xcs tests/stored/xcsN. Never replace them."""

import json
import pickle
import sys
from pathlib import Path

from lcs_fast import XCS, XCSParams, problems, save
from lcs_fast.sweeps import run_sweep
from tests.stored.recipes import XCS_SWEEP

X, Y = problems.multiplexer(6, repeats=20)
MODELS = {
    "bits": XCSParams.paper(population_size=60),
    "boxes": XCSParams.paper(population_size=40, condition="rectangle", predictor="linear_nlms", min_stretch=0.8),
    "following": XCSParams(population_size=60, replay=1, memory_size=20),
    "observing": XCSParams(population_size=30, observed_range=True, generalise_late=True, memory_size=20),
}


def learn_on(model):
    """It was stored in the middle of an episode."""
    model.act(X[1])
    model.reward(1000.0)
    model.learn_problem(problems.Multiplexer(6), 800)
    return [*model.population.fitness.tolist(), *model.curve.error.tolist()]


if __name__ == "__main__":
    folder, expected = Path(sys.argv[1]), {}
    folder.mkdir()
    for name, params in MODELS.items():
        model = XCS(params, 6, seed=1)
        model.learn(X, Y)
        model.act(X[0])
        model.reward(3.0, done=False)
        save(model, folder / f"{name}.npz")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected[name] = {"actions": model.predict(X[:64]).tolist(), "learned on": learn_on(model)}
    expected["sweep"] = run_sweep(XCS_SWEEP, folder).rows[0]
    for name in ("results.csv", ".runs.lock", ".lcs_fast-files"):
        (folder / name).unlink()
    (folder / "expected.json").write_text(json.dumps(expected))
