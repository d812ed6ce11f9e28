from pathlib import Path

import pytest

from tests.helpers import python

WARMUP = "from lcs_fast.cli import main; main(['warmup'])"
EVERYTHING = """
import pickle
import numpy as np
from numba.core import event
from lcs_fast import *
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
X = np.random.default_rng(1).random((30_000, 3))
with event.install_recorder("numba:compile") as compilations:
    for preset in (XCSFParams, XCSFParams.paper, XCSFParams.lean):
        model = XCSF(preset(population_size=50, condensation_start=500), 3, seed=1)
        model.learn_function(lambda X: X[:, 0], 1000)
        pickle.loads(pickle.dumps(model)).predict(X[:99], n_jobs=2)
    for condition in ("ternary", "rotating_ellipsoid"):
        model = XCS(XCSParams(population_size=50, condition=condition, predictor="linear_rls"), 3, seed=1)
        model.learn(X[:99].round(), X[:99, 0] > 0.5)
        pickle.loads(pickle.dumps(model)).predict(X[:99].round(), n_jobs=2)
        model = XCS(XCSParams(condition=condition, generalise_late=True), 3, seed=1)
        model.learn(X[:600].round(), X[:600, 0] > 0.5)
    XCSFRegressor(n_iterations=500, condensation=0.5).fit(X[:99], X[:99, :2]).predict(X[:99])
    GAssist(GAssistParams(n_generations=2), seed=1).fit(X.round(), X[:, 0] > 0.3, [True] * 3)
    GAssistClassifier(params={"n_generations": 2, "refinement_edits": 5}, n_jobs=2).fit(X, X[:, 0] > 0.3).predict(X)
print([step.data["dispatcher"] for _, step in compilations.buffer])
"""


def test_afterwards_a_new_process_compiles_nothing():
    warmed = python(WARMUP)
    assert warmed.returncode == 0, warmed.stderr
    assert any(Path(warmed.stdout.strip().partition(" under ")[2]).rglob("*.nbc"))
    used = python(EVERYTHING)
    assert used.stdout.strip() == "[]", used.stderr


@pytest.mark.parametrize(
    "hindrance",
    [
        "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []",
        "import os; os.environ['NUMBA_DISABLE_JIT'] = '1'",
    ],
    ids=["no folder", "no compiler"],
)
def test_it_fails_if_nothing_can_be_cached(hindrance):
    ended = python(f"{hindrance}\n{WARMUP}")
    assert (ended.returncode, ended.stdout) == (2, "") and ended.stderr.startswith("error: nothing can be cached")


def test_it_fails_if_the_cache_stayed_empty(cli, monkeypatch):
    monkeypatch.setattr(Path, "glob", lambda *_: [])
    code, out, err = cli("warmup")
    assert (code, out) == (2, "") and "was not written" in err
