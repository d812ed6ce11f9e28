import csv
import dataclasses
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from lcs_fast import GAssistParams, XCSFParams, problems
from lcs_fast._base.parameters import real
from lcs_fast.registry import LEARNERS
from lcs_fast.sweeps import (
    Dataset,
    estimate_sweep,
    generated_dataset,
    measure_cost_model,
    read_sweep,
    replay,
    run_sweep,
)
from lcs_fast.sweeps.storage.store import Store

SMALL = {"dim": [1, 2], "n_min": 5, "population_size": [50, 100], "iterations": 2000, "runs": 3}


def test_a_larger_grid_reuses_runs_and_other_settings_do_not(tmp_path, monkeypatch):
    first = run_sweep(SMALL, tmp_path)
    assert [(row["dim"], row["population_size"]) for row in first.rows] == [(1, 50), (1, 100), (2, 50), (2, 100)]
    larger = run_sweep(SMALL | {"dim": [3, 2, 1]}, tmp_path, jobs=1)
    assert (first.computed_runs, larger.computed_runs) == (12, 6) and larger.rows[4:] == first.rows[:2]
    assert run_sweep(SMALL | {"runs": 4}, tmp_path).computed_runs == 4
    for change in ({"beta": 0.2}, {"seed": 1}, {"iterations": 3000}, {"n_min": 6}, {"condensation": 0}):
        assert run_sweep(SMALL | change, tmp_path).computed_runs == 12
    monkeypatch.setattr(type(LEARNERS["xcsf"]), "version", -1)
    assert run_sweep(SMALL, tmp_path).computed_runs == 12


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_every_parameter_has_a_frozen_default(learner):
    """A parameter without one would move every seed."""
    assert learner.frozen_defaults.keys() == vars(learner.parameters()).keys()


def test_a_changed_default_neither_loses_stored_runs_nor_is_given_them(tmp_path, monkeypatch):
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class LaterParams(XCSFParams):
        beta: float = real(0.3, "(0, 1]")

    before = run_sweep(SMALL, tmp_path)
    monkeypatch.setitem(LEARNERS["xcsf"].presets, "paper", LaterParams.paper)
    assert run_sweep(SMALL | {"beta": 0.1}, tmp_path).computed_runs == 0
    runs = read_sweep(tmp_path, "stored")
    assert set(runs.beta) == {0.1}
    assert replay(tmp_path, runs.run[0]).params.beta == 0.1
    assert run_sweep(SMALL, tmp_path).computed_runs == before.computed_runs


def test_a_run_with_a_deleted_parameter_is_still_read(tmp_path):
    run_sweep({"data": "mx6", "n_generations": 3, "runs": 1}, tmp_path)
    with closing(sqlite3.connect(tmp_path / "runs.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE runs SET settings = json_set(settings, '$.params.imitation', 0, '$.params.gone', 7)")
    (run,) = read_sweep(tmp_path, "stored").itertuples()
    assert (run.gone, run.n_generations) == (7, 3)
    assert replay(tmp_path, run.run).n_rules == run.rules


def test_any_executor_gives_the_same_rows():
    with ThreadPoolExecutor(3) as pool:
        assert run_sweep(SMALL, executor=pool).rows == run_sweep(SMALL, jobs=1).rows


def test_an_edited_function_is_not_mixed_with_its_stored_runs(tmp_path):
    spec = {"population_size": 50, "iterations": 1000, "runs": 2}
    computed = [run_sweep(spec | {"function": lambda X, k=k: k * X}, tmp_path).computed_runs for k in (1, 1, 2)]
    assert computed == [2, 0, 2]


def test_a_noisy_function_is_told_by_its_code_and_constants(tmp_path):
    def noisy(slope):
        return lambda X: slope * X[:, 0] + np.random.default_rng().normal(size=len(X))

    spec = {"population_size": 50, "iterations": 1000, "runs": 2}
    assert [run_sweep(spec | {"function": noisy(k)}, tmp_path).computed_runs for k in (1, 1, 2)] == [2, 0, 2]


def test_a_failing_run_is_reported_and_the_rest_go_on(tmp_path):
    def third_input(X):
        return X[:, 2]

    result = run_sweep(
        {"function": third_input, "dim": [2, 3], "population_size": 50, "iterations": 1000, "runs": 2}, tmp_path
    )
    assert (
        "IndexError" in result.rows[0]["failure"] and result.failures == result.rows[:1] and result.rows[1]["error"] > 0
    )


def test_gassist_grids_and_text_that_looks_like_a_formula(tmp_path):
    data = Dataset("=SUM(A1)", *problems.multiplexer(6, repeats=2), (True,) * 6)
    result = run_sweep(
        {"data": [data, "led:200"], "n_strata": [1, 2], "n_generations": 60, "folds": 2, "runs": 1}, tmp_path
    )
    assert result.computed_runs == 8 and result.rows[0]["test_accuracy"] > 0.7
    with open(tmp_path / "results.csv") as stream:
        assert [row["data"] for row in csv.DictReader(stream)] == ["'=SUM(A1)"] * 2 + ["led:200"] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dim = [1, 2", "not valid TOML"),
        ("dims = 2", "did you mean 'dim'"),
        ("n_min = 5\nbeta = [0.1, 7]", "beta must be"),
        ("n_min = []", "n_min is an empty list"),
        ("n_min = 5\ngradient = 1", "either gradient or n_min"),
        ("[params]\nbeta = 0.1", r"no table \[params\]"),
        ('function = "crossed_ridge"\ndim = 3', "2 inputs, not 3"),
        ('function = "crossed_ridge"\nn_min = 3', "n_min does not apply"),
        ('function = "nowhere:f"', "cannot load the function"),
        ('data = "mx6"\nn_strata = [1, 65]', "n_strata for mx6"),
        (f"n_min = {list(range(1, 999))}\ndim = {list(range(1, 999))}", "the limit is 200,000"),
    ],
    ids=range(11),
)
def test_a_mistake_is_named_before_any_work(tmp_path, text, message):
    (tmp_path / "sweep.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        run_sweep(tmp_path / "sweep.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_second_writer_a_newer_store_and_a_foreign_file_are_refused(tmp_path):
    for _ in range(2):  # a new store, then an existing one
        with closing(Store(tmp_path)), pytest.raises(OSError, match="another sweep"):
            run_sweep(SMALL, tmp_path)
    for pragma, message in (("user_version = 99", "upgrade"), ("application_id = 1", "not a sweep store")):
        with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as database:
            database.execute(f"PRAGMA {pragma}")
        with pytest.raises(ValueError, match=message):
            run_sweep(SMALL, tmp_path)
    (tmp_path / "runs.sqlite").write_text("some notes " * 99)
    with pytest.raises(OSError, match="cannot use"):
        run_sweep(SMALL, tmp_path)


def test_a_dry_run_counts_what_is_left_and_writes_nothing(tmp_path):
    estimate = estimate_sweep(SMALL, tmp_path / "out")
    assert (
        (estimate.cells, estimate.remaining_runs) == (4, 12)
        and estimate.cpu_seconds > 0
        and not list(tmp_path.iterdir())
    )
    run_sweep(SMALL | {"dim": 1}, tmp_path)
    estimate = estimate_sweep(SMALL, tmp_path)
    assert (estimate.stored_runs, estimate.remaining_runs) == (6, 6)


def test_the_cost_model_is_fitted_from_timings():
    model = measure_cost_model(
        [generated_dataset(name) for name in ("mx6x8", "mx6x512")], GAssistParams.paper(n_generations=5)
    )
    assert np.isfinite([model.c, model.d]).all() and model.speed_up(10_000, 1) == 1


def test_a_curve_of_another_spacing_is_not_judged(monkeypatch):
    from lcs_fast import XCSF

    usual = XCSF.learning_curve

    def denser(model):
        curve = usual(model)
        curve.columns.update({name: values.repeat(2) for name, values in curve.columns.items()})
        return curve

    monkeypatch.setattr(XCSF, "learning_curve", denser)
    (row,) = run_sweep({"n_min": 5, "population_size": 30, "iterations": 2000, "runs": 1}).rows
    assert "one point for every 1,000 samples" in row["failure"]
