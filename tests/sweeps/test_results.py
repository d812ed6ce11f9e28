"""What a sweep leaves behind: its files, its tables, and runs that can be replayed."""

import csv
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lcs_fast import load
from lcs_fast.sweeps import Dataset, read_sweep, replay, run_sweep
from lcs_fast.sweeps.curves import CURVE_POINTS, pack_curve, unpack_curve
from tests.sweeps import lab

SMALL = {"n_min": 5, "population_size": [50, 100, 150], "iterations": 3000, "runs": 3}


def test_spreads_and_intervals_are_those_of_the_runs(tmp_path):
    rows, runs = run_sweep(SMALL, tmp_path).rows, read_sweep(tmp_path, "runs")
    for row, (_, errors) in zip(rows, runs.groupby("cell").error, strict=True):
        expected = errors.mean(), errors.std(), *stats.ttest_1samp(errors, 0).confidence_interval()
        assert [row[f"error{part}"] for part in ("", "_sd", "_low", "_high")] == pytest.approx(expected)
    assert runs.versions.str.startswith("lcs_fast ").all()
    pd.testing.assert_frame_equal(read_sweep(tmp_path).drop(columns="cell"), pd.DataFrame(rows))


@given(st.integers(1, 1000))
def test_a_thinned_curve_holds_the_means_of_its_stretches(length):
    steps = np.arange(1, length + 1)
    thinned = unpack_curve(pack_curve({"step": steps, "value": steps**2.0}))
    assert len(thinned["step"]) == min(length, CURVE_POINTS) and thinned["step"][-1] == length
    assert thinned["value"] == pytest.approx([part.mean() for part in np.split(steps**2, thinned["step"][:-1])])


def test_the_trail_accounts_for_every_run_and_ends_at_the_answer(laboratory):
    results, runs, trail = (read_sweep(laboratory / "out", table) for table in ("results", "runs", "trail"))
    assert trail.groupby("cell").runs_made.sum().tolist() == runs.groupby("cell").size().tolist()
    assert runs.groupby("cell").averaged.sum().tolist() == results.runs_averaged.tolist()
    last = trail.groupby("cell")[["estimate", "low", "high"]].last()
    assert last.to_numpy().tolist() == results[["population_size", "population_low", "population_high"]].values.tolist()


def test_a_run_with_all_kinds_of_code_is_replayed_in_python_and_in_the_shell(laboratory, cli, tmp_path):
    out = laboratory / "out"
    run = read_sweep(out, "runs").iloc[-1]
    own = {"function": "lab:wave", "sampler": "lab:towards_the_middle", "operators": "lab:twice"}
    model, curves = replay(out, run.run, **own), read_sweep(out, "curves")
    assert curves[curves.run == run.run].error.tolist() == pytest.approx(model.curve.error)
    flags = [f"--{name}={value}" for name, value in own.items()]
    files = "--save", tmp_path / "m.npz", "--curve", tmp_path / "c.csv"
    code, printed, _ = cli("run", "--replay", out, "--run", run.run, *flags, *files, "--json")
    assert code == 0 and json.loads(printed)["error"] == run.error
    assert pd.read_csv(tmp_path / "c.csv").error.tolist() == pytest.approx(model.curve.error, rel=1e-5)
    assert np.array_equal(load(tmp_path / "m.npz").population.centres, model.population.centres)


def test_a_replay_refuses_what_would_give_another_model(tmp_path):
    run_sweep(SMALL | {"n_min": None, "function": lambda X: X[:, 0], "operators": [None, lab.twice]}, tmp_path)
    runs = read_sweep(tmp_path, "runs")
    for run, code, message in (
        ("r" + "0" * 16, {}, "holds no run"),
        (runs.seed[0], {}, "several runs have the seed"),
        (runs.run.iloc[-1], {}, "give them as operators"),
        (runs.run[0], {}, "give it as function"),
        (runs.run[0], {"function": lambda X: X[:, 1]}, "other results than were stored"),
        (runs.run[0], {"beta": 0.5}, "takes no beta"),
    ):
        with pytest.raises(ValueError, match=message):
            replay(tmp_path, run, **code)
    model = replay(tmp_path, runs.run.iloc[-1], function=lambda X: X[:, 0], operators=lab.twice)
    assert model.curve.error[-1] == runs.error.iloc[-1]


@pytest.mark.parametrize("condensation", [0, 0.37, 1])
def test_a_replay_recovers_the_settings_that_the_store_holds_only_indirectly(tmp_path, condensation):
    low = -0.123456789012345  # has more digits than a row shows
    spec = {"gradient": 0.1, "preset": "lean", "input_range": (low, 2), "population_size": 60, "iterations": 7500}
    run_sweep(spec | {"condensation": condensation, "runs": 1}, tmp_path)
    (run,) = read_sweep(tmp_path, "stored").itertuples()
    model = replay(tmp_path, run.run)
    assert model.input_range[0].tolist() == [low, low]
    assert model.params.condensation_start == {0: None, 0.37: 4000, 1: 0}[condensation]
    assert model.params.pruning_iterations == run.pruning_iterations


XCSF_RUN = {"n_min": 5, "population_size": 30, "iterations": 1000, "runs": 1}
XCS_RUN = {"problem": "mx6", "population_size": 30, "episodes": 1000, "runs": 1}


@pytest.mark.parametrize(
    ("spec", "edit"),
    [
        (XCSF_RUN, "settings = replace(settings, 'linear', 'planted:f')"),
        (XCSF_RUN, "settings = json_set(settings, '$.function', json_object('name', json_array('planted:f')) || '')"),
        (XCSF_RUN, "settings = json_set(settings, '$.sampler', 'planted:f')"),
        (XCSF_RUN, "recipe = json_set(recipe, '$.operators', 'idea', '$.operators_from', 'planted:f')"),
        (XCS_RUN, "recipe = json_set(recipe, '$.problem_from', 'planted:f')"),
        (XCS_RUN, "recipe = json_set(recipe, '$.problem_from', json_array('planted:f'))"),
    ],
    ids=["function", "function in a list", "sampler", "operators", "problem", "problem in a list"],
)
def test_a_replay_imports_nothing_that_the_store_names(spec, edit, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def f(X): return X[:, 0]")
    monkeypatch.syspath_prepend(tmp_path)
    run_sweep(spec, tmp_path)
    run = read_sweep(tmp_path, "runs").run[0]
    with closing(sqlite3.connect(tmp_path / "runs.sqlite", isolation_level=None)) as database:
        database.execute(f"UPDATE runs SET {edit}")
    with pytest.raises(ValueError, match=r"give (it|them) as|no maze's file"):
        replay(tmp_path, run)
    assert len(read_sweep(tmp_path, "stored")) == 1
    assert "planted" not in sys.modules


def test_a_fold_of_the_users_table_is_replayed(tmp_path):
    X = np.random.default_rng(0).random((60, 2))
    data = Dataset("mine", X, X[:, 0] > X[:, 1])
    run_sweep({"data": data, "n_generations": 20, "folds": 3, "runs": 1, "seed": 4}, tmp_path)
    run = read_sweep(tmp_path, "runs").iloc[2]
    right = (replay(tmp_path, run.run, data=data).predict(X) == (X[:, 0] > X[:, 1])).mean()
    assert right == pytest.approx((2 * run.train_accuracy + run.test_accuracy) / 3)
    with pytest.raises(ValueError, match="give it as data"):
        replay(tmp_path, run.run)
    with pytest.raises(ValueError, match="mx6 is not the data that this run learned"):
        replay(tmp_path, run.run, data="mx6")


def test_results_are_read_during_a_sweep_and_an_earlier_grid_never_looks_current(tmp_path):
    run_sweep(SMALL, tmp_path)
    old, seen = (tmp_path / "results.csv").read_bytes(), []

    def stop_after_a_cell(done, total):
        seen.append((len(read_sweep(tmp_path)), (tmp_path / "results.csv").exists()))
        if seen[-1][0]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_sweep(SMALL | {"n_min": 6}, tmp_path, jobs=1, progress=stop_after_a_cell)
    assert set(seen) == {(0, False), (1, False)} and (tmp_path / "earlier/results.csv").read_bytes() == old
    with open(tmp_path / "results.partial.csv") as stream:
        assert [row["n_min"] for row in csv.DictReader(stream)] == ["6.0"]
    run_sweep(SMALL | {"n_min": 6}, tmp_path)
    assert [path.name for path in tmp_path.glob("results*")] == ["results.csv"]
    assert (len(read_sweep(tmp_path, "runs")), len(read_sweep(tmp_path, "stored"))) == (9, 18)


def test_a_folder_without_a_sweep_and_an_unknown_table_are_named(tmp_path):
    with pytest.raises(OSError, match="holds no sweep"):
        read_sweep(tmp_path)
    with pytest.raises(ValueError, match="table must be one of"):
        read_sweep(tmp_path, "run")
    assert not list(tmp_path.iterdir())


def test_flags_ask_for_the_same_runs_as_a_toml_file(laboratory, cli, tmp_path):
    shutil.copy(laboratory / "out/runs.sqlite", tmp_path)
    flags = (
        "--function lab:wave --sampler lab:towards_the_middle --operators none,lab:twice --set height=0.1,0.15 --dim 1 "
        "--measures lab:copies,lab:worst_miss --input-range -1:2 --noise 0.002 --iterations 20000 --search adaptive "
        "--set precision=0.2"
    )
    code, _, message = cli("sweep", *flags.split(), "--criterion", "error < 0.012", "--out", tmp_path)
    assert code == 0 and "computed 0 runs; wrote 4 rows" in message


def test_a_replay_by_seed_prints_the_run_that_it_made(laboratory, cli, tmp_path):
    run_sweep(SMALL | {"operators": [None, "lab:twice"], "runs": 1}, tmp_path)
    runs = read_sweep(tmp_path, "runs")
    for run in runs[runs.seed == runs.seed[0]].itertuples():
        printed = cli("run", "--replay", tmp_path, "--run", run.seed, "--operators", run.operators, "--json")[1]
        assert json.loads(printed)["run"] == run.run
