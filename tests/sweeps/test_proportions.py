"""Intervals and tests for the share of the runs that succeed."""

import itertools

import numpy as np
import pytest
from scipy import stats

from lcs_fast.sweeps import run_sweep
from tests.report.test_statistics import differences_in

TINY = {"n_min": 5, "iterations": 1000, "runs": 10}


def sweep_of(successes, folder=None):
    """A cell for each count of successes among ten runs."""
    outcomes = itertools.chain.from_iterable(np.arange(10) < count for count in successes)
    sizes = [20 + place for place in range(len(successes))]
    spec = TINY | {"population_size": sizes, "measures": {"won": lambda model: next(outcomes)}}
    return run_sweep(spec, folder, jobs=1).rows


def test_the_interval_of_a_share_is_the_exact_binomial_one():
    for count, row in zip((10, 9, 3, 0), sweep_of([10, 9, 3, 0]), strict=True):
        assert row["won"] == count / 10
        assert (row["won_low"], row["won_high"]) == pytest.approx(stats.binomtest(count, 10).proportion_ci())


def test_shares_are_compared_by_fishers_test(tmp_path):
    sweep_of([0, 10, 9, 2, 0], tmp_path)
    rows = differences_in(tmp_path, "won")
    for count, row in zip((10, 9, 2), rows, strict=True):
        assert row.test.p == pytest.approx(stats.fisher_exact([[0, 10], [count, 10 - count]]).pvalue)
        assert -1 <= row.test.low < count / 10 <= row.test.high <= 1
    assert [row.verdict for row in rows] == ["higher", "higher", "unclear"]
    assert [row.test.low > 0 for row in rows] == [True, True, False]


def test_other_runs_that_do_not_vary_get_a_test_too(tmp_path):
    measures = {"size": lambda model: model.params.population_size}
    rows = run_sweep(TINY | {"population_size": [20, 30], "measures": measures}, tmp_path).rows
    (row,) = differences_in(tmp_path, "size")
    assert (rows[0]["size_low"], rows[0]["size_high"]) == (20, 20)
    assert row.test.p == pytest.approx(2 / 184_756) and row.verdict == "higher"


def test_solved_has_an_interval_and_a_test_and_no_accuracy_exceeds_one(tmp_path):
    spec = {"data": "mx6", "n_generations": [1, 60, 400], "stop_when_perfect": True, "runs": 10}
    rows = run_sweep(spec, tmp_path).rows
    for row in rows:
        interval = stats.binomtest(round(10 * row["solved"]), 10).proportion_ci()
        assert (row["solved_low"], row["solved_high"]) == pytest.approx(interval)
    compared = differences_in(tmp_path, "solved")
    assert compared[-1].verdict == "higher"
    (row,) = run_sweep({"data": "mx6", "n_generations": 5, "folds": 2, "runs": 1}).rows
    assert 0 <= row["test_accuracy_low"] <= row["test_accuracy_high"] <= 1


def test_folds_count_as_fewer_runs():
    (row,) = run_sweep({"data": "mx6", "n_generations": 1, "folds": 5, "runs": 2}).rows
    assert row["solved"] == 0 and row["solved_high"] > stats.binomtest(0, 3).proportion_ci().high


def test_successes_stay_a_count_after_an_adaptive_search():
    measures = {"even": lambda model: model.seed % 2 == 0}
    (row,) = run_sweep({"n_min": 20, "iterations": 30_000, "search": "adaptive", "measures": measures}).rows
    count = row["even"] * row["runs_averaged"]
    assert count == pytest.approx(round(count))
    interval = stats.binomtest(round(count), row["runs_averaged"]).proportion_ci()
    assert (row["even_low"], row["even_high"]) == pytest.approx(interval)
