"""What users stored with any release still opens."""

import json
import shutil
from pathlib import Path

import pytest

from lcs_fast import load
from lcs_fast.gassist import DecisionList
from lcs_fast.sweeps import run_sweep
from tests.stored import recipes

FOLDERS = sorted(Path(__file__).parent.glob("v*"))


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@pytest.mark.parametrize("name", recipes.MODELS)
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_models(folder, name):
    assert load(folder / f"{name}.npz").predict(recipes.inputs(name)[:20]).tolist() == pytest.approx(
        expected(folder, name)
    )


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_decision_lists(folder):
    rules = DecisionList.from_json((folder / "rules.json").read_text())
    assert rules.predict(recipes.X[:20]).tolist() == expected(folder, "gassist")


def test_stored_runs_are_reused_and_are_what_the_algorithms_still_give(tmp_path):
    """If only the second assertion fails, raise that learner's ALGORITHM_VERSION and add a folder."""
    shutil.copy(FOLDERS[-1] / "runs.sqlite", tmp_path)
    for spec, row in zip(recipes.SWEEPS, expected(FOLDERS[-1], "sweeps"), strict=True):
        reused = run_sweep(spec, tmp_path)
        assert (reused.computed_runs, reused.rows) == (0, [pytest.approx(row)])
        assert run_sweep(spec).rows == [pytest.approx(row)]
