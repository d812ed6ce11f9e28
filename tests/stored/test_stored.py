"""What users stored with any release still opens."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lcs_fast import load
from lcs_fast.gassist import DecisionList
from lcs_fast.sweeps import estimate_sweep, run_sweep, store
from tests.stored import recipes

FOLDERS = sorted(Path(__file__).parent.glob("v*"))

MODEL_FOLDERS = [folder for folder in FOLDERS if (folder / "rules.json").exists()]  # v2 changed only the store


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@pytest.mark.parametrize("name", recipes.MODELS)
@pytest.mark.parametrize("folder", MODEL_FOLDERS, ids=lambda folder: folder.name)
def test_models(folder, name):
    assert load(folder / f"{name}.npz").predict(recipes.inputs(name)[:20]).tolist() == pytest.approx(
        expected(folder, name)
    )


@pytest.mark.parametrize("folder", MODEL_FOLDERS, ids=lambda folder: folder.name)
def test_decision_lists(folder):
    rules = DecisionList.from_json((folder / "rules.json").read_text())
    assert rules.predict(recipes.X[:20]).tolist() == expected(folder, "gassist")


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_stored_runs_are_reused(folder, tmp_path):
    shutil.copy(folder / "runs.sqlite", tmp_path)
    assert estimate_sweep(recipes.SWEEPS[0], tmp_path).remaining_runs == 0
    assert (tmp_path / "runs.sqlite").read_bytes() == (folder / "runs.sqlite").read_bytes()
    for spec, row in zip(recipes.SWEEPS, expected(folder, "sweeps"), strict=True):
        reused = run_sweep(spec, tmp_path)
        assert (reused.computed_runs, reused.rows) == (0, [pytest.approx(row)])
    rows = "SELECT key, settings, seed, result FROM runs"
    with (
        closing(sqlite3.connect(f"{(folder / 'runs.sqlite').as_uri()}?immutable=1", uri=True)) as old,
        closing(sqlite3.connect(tmp_path / "runs.sqlite")) as new,
    ):
        assert new.execute("PRAGMA user_version").fetchone() == (store.FORMAT_VERSION,)
        assert new.execute(rows).fetchall() == old.execute(rows).fetchall()


def test_stored_runs_are_what_the_algorithms_still_give():
    """If this fails, raise that learner's ALGORITHM_VERSION and add a folder."""
    for spec, row in zip(recipes.SWEEPS, expected(FOLDERS[-1], "sweeps"), strict=True):
        assert run_sweep(spec).rows == [pytest.approx(row)]
