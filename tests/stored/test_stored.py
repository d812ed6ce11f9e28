"""What users stored with any release still opens."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lcs_fast import load
from lcs_fast._store.archive import read_archive
from lcs_fast._store.migrations.sweeps import FORMAT_VERSION
from lcs_fast.gassist import DecisionList
from lcs_fast.sweeps import estimate_sweep, read_sweep, replay, run_sweep
from tests.stored import recipes, regressors, ucs, xcs

FOLDERS = sorted(Path(__file__).parent.glob("v*"))
XCSF_FOLDERS = sorted(Path(__file__).parent.glob("xcsf[0-9]*"))
XCS_FOLDERS = sorted(Path(__file__).parent.glob("xcs[0-9]*"))
UCS_FOLDERS = sorted(Path(__file__).parent.glob("ucs[0-9]*"))
REGRESSOR_FOLDERS = sorted(Path(__file__).parent.glob("regressor[0-9]*"))


def stored(*patterns):
    """Runs a test on each such file. A folder has only the files whose format changed."""
    paths = [path for folder in FOLDERS + XCSF_FOLDERS for pattern in patterns for path in sorted(folder.glob(pattern))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parent.name}/{path.name}")


def opened(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else load(path)


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@stored(*(f"{name}.*" for name in recipes.MODELS))
def test_models(path):
    predictions = opened(path).predict(recipes.inputs(path.stem)[:20]).tolist()
    assert predictions == pytest.approx(expected(path.parent, path.stem))


@stored("xcsf.pickle")
def test_an_xcsf_learns_on(path):
    for model in (opened(path), opened(path.with_suffix(".npz"))):
        assert recipes.learn_on("xcsf", model) == pytest.approx(expected(path.parent, "xcsf learned on"))


@pytest.mark.parametrize("name", ["xcsf"])
def test_the_present_format_is_among_the_stored(name):
    """If this fails, add a folder."""
    *_, newest = (path for folder in FOLDERS + XCSF_FOLDERS for path in folder.glob(f"{name}.npz"))
    with newest.open("rb") as stream:
        old, now = read_archive(stream)["state"], load(newest).__getstate__()
    assert (old["version"], old.keys()) == (now["version"], now.keys())


@stored("xcsf_operators.*")
def test_without_its_operators_an_xcsf_opens_and_refuses_to_run(path):
    model = opened(path)
    assert recipes.own_values(model) == expected(path.parent, path.stem)["own"]
    for run in (lambda: recipes.learn_on("xcsf", model), lambda: model.predict(recipes.X), model.start_condensation):
        with pytest.raises(ValueError, match=r"saved with .*mutate=count_generations"):
            run()
    assert (model.iteration, model.condensing) == (1200, False)


@stored("gassist_operators.*")
def test_without_its_operators_a_gassist_predicts_and_refuses_to_learn(path):
    model = opened(path)
    assert model.predict(recipes.X[:20]).tolist() == expected(path.parent, path.stem)["predictions"]
    with pytest.raises(ValueError, match=r"saved with .*fitness=shortest"):
        recipes.learn_on("gassist", model)


@stored("*_operators.*")
def test_with_its_operators_a_model_predicts_and_learns_on(path):
    model, name, wanted = opened(path), path.stem.removesuffix("_operators"), expected(path.parent, path.stem)
    model.operators = recipes.OPERATORS[name]
    assert model.predict(recipes.X[:20]).tolist() == pytest.approx(wanted["predictions"])
    assert recipes.learn_on(name, model) == pytest.approx(wanted["learned on"])


@stored("rules.json")
def test_decision_lists(path):
    rules = DecisionList.from_json(path.read_text())
    assert rules.predict(recipes.X[:20]).tolist() == expected(path.parent, "gassist")


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_stored_runs_are_reused(folder, tmp_path):
    shutil.copy(folder / "runs.sqlite", tmp_path)
    assert estimate_sweep(recipes.SWEEPS[0], tmp_path).remaining_runs == 0
    assert (tmp_path / "runs.sqlite").read_bytes() == (folder / "runs.sqlite").read_bytes()
    for spec, row in zip(recipes.SWEEPS, expected(folder, "sweeps"), strict=True):
        reused = run_sweep(spec, tmp_path)
        assert reused.computed_runs == 0 and list(reused.rows[0])[: len(row)] == list(row)
        of_runs = {name: value for name, value in row.items() if not name.endswith(("_low", "_high"))}
        assert {name: reused.rows[0][name] for name in of_runs} == pytest.approx(of_runs)
    rows = "SELECT key, settings, seed, result FROM runs"
    with (
        closing(sqlite3.connect(f"{(folder / 'runs.sqlite').as_uri()}?immutable=1", uri=True)) as old,
        closing(sqlite3.connect(tmp_path / "runs.sqlite")) as new,
    ):
        assert new.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
        assert new.execute(rows).fetchall() == old.execute(rows).fetchall()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_stored_runs_are_read_and_replayed_and_the_file_stays_as_it_is(folder, tmp_path):
    shutil.copy(folder / "runs.sqlite", tmp_path)
    runs = read_sweep(tmp_path, "stored")
    assert runs.learner.tolist() == ["xcsf"] * 2 + ["gassist"] * 2
    assert len(replay(tmp_path, runs.run[0]).population) == runs.macroclassifiers[0]
    assert replay(tmp_path, runs.seed[3], data="mx6").n_rules == runs.rules[3]
    assert (tmp_path / "runs.sqlite").read_bytes() == (folder / "runs.sqlite").read_bytes()


def test_format_3_keeps_its_grid_and_curves(tmp_path):
    shutil.copy(FOLDERS[2] / "runs.sqlite", tmp_path)
    (row,) = read_sweep(tmp_path).to_dict("records")
    assert row == pytest.approx({"cell": 0} | expected(FOLDERS[2], "sweeps")[-1])
    assert read_sweep(tmp_path, "curves").generation.tolist() == [*range(1, 31)] * 2


@pytest.mark.parametrize(
    "path",
    [path for folder in XCS_FOLDERS for path in sorted(folder.iterdir()) if path.stem in xcs.MODELS],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_an_xcs_predicts_and_finishes_its_episode(path):
    model = opened(path)
    wanted = expected(path.parent, path.stem)
    assert model.predict(xcs.X[:64]).tolist() == wanted["actions"]
    assert xcs.learn_on(model) == pytest.approx(wanted["learned on"])


@pytest.mark.parametrize("folder", XCS_FOLDERS, ids=lambda folder: folder.name)
def test_stored_xcs_runs_are_reused(folder, tmp_path):
    shutil.copy(folder / "runs.sqlite", tmp_path)
    assert run_sweep(recipes.XCS_SWEEP, tmp_path).computed_runs == 0


@pytest.mark.parametrize("file", [f"{name}.{ending}" for name in regressors.MODELS for ending in ("npz", "pickle")])
@pytest.mark.parametrize("folder", REGRESSOR_FOLDERS, ids=lambda folder: folder.name)
def test_a_regressor_answers_as_it_did(folder, file):
    found, wanted = regressors.answers(opened(folder / file)), expected(folder, Path(file).stem)
    assert found == {name: pytest.approx(wanted[name], rel=1e-4) for name in found}


def test_the_regressors_present_format_is_among_the_stored():
    """If this fails, add a folder."""
    with (REGRESSOR_FOLDERS[-1] / "few.npz").open("rb") as stream:
        old, now = read_archive(stream)["state"], load(REGRESSOR_FOLDERS[-1] / "few.npz").export_state()
    assert (old["version"], old.keys()) == (now["version"], now.keys())


@stored("regressor.*")
def test_a_regressor_of_format_1_shows_sets_and_asks_for_rows_to_calibrate_on(path):
    model = opened(path)
    assert model.input_names_ == ["size", "kind=a", "kind=b", "kind=c"] and model.feature_importances_.min() > 0.1
    assert model.local_models().condition.str.contains("kind").any()
    with pytest.raises(ValueError, match="fit it again"):
        model.predict_interval(recipes.FRAME)


@pytest.mark.parametrize("name", ["engine.npz", "engine.pickle", "classifier.npz", "classifier.pickle"])
@pytest.mark.parametrize("folder", UCS_FOLDERS, ids=lambda folder: folder.name)
def test_a_ucs_votes_as_it_did(folder, name):
    found = ucs.answers(opened(folder / name))
    old = expected(folder, Path(name).stem)
    assert found["rules"] == old["rules"] and found["chances"] == pytest.approx(old["chances"])


@pytest.mark.parametrize("folder", UCS_FOLDERS, ids=lambda folder: folder.name)
def test_stored_ucs_runs_are_reused(folder, tmp_path):
    shutil.copy(folder / "runs.sqlite", tmp_path)
    assert run_sweep(ucs.SWEEP, tmp_path).computed_runs == 0
