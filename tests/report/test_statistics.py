"""The report's tests are SciPy's, and on simulated runs they err no more often than they say."""

import itertools

import numba
import numpy as np
import pytest
from scipy import stats

from lcs_fast import Operators, operators
from lcs_fast.report import write_report
from lcs_fast.report.diagram import close_groups
from lcs_fast.report.differences import differences, holm, suitable_test
from lcs_fast.report.exponents import exponents
from lcs_fast.report.ranks import Ranking, across_problems
from lcs_fast.report.study import Cell, Point
from lcs_fast.sweeps import StoredCell, StoredRun, read_sweep, run_sweep
from lcs_fast.sweeps.cells.findings import findings_of
from lcs_fast.sweeps.grid import Grid
from tests.report.reading import Page, figure_names, study_of, table_of
from tests.report.test_page import REPEATED, TREE


@numba.njit
def mutate_twice(population, slot, random):
    for _ in range(2):
        operators.mutate(population, slot, random)


def differences_in(folder, result):
    return [each for each in differences(study_of(folder)) if each.first.result == result]


def test_independent_runs_get_welchs_test_and_exponents_are_scipys(tmp_path):
    run_sweep(REPEATED, tmp_path)
    runs, results = read_sweep(tmp_path, "runs"), read_sweep(tmp_path)
    for found, (_, cells) in zip(differences_in(tmp_path, "error"), runs.groupby("n_min"), strict=True):
        welch = stats.ttest_ind(cells.error[cells.beta == 0.5], cells.error[cells.beta == 0.1], equal_var=False)
        assert (found.test.p, found.test.low, found.test.high) == pytest.approx(
            (welch.pvalue, *welch.confidence_interval())
        )
        assert found.test.p <= found.corrected_p <= 9 * found.test.p
    exponent, cells = next(exponents(study_of(tmp_path))), results[results.beta == 0.1]
    fit = stats.linregress(np.log(cells.n_min), np.log(cells.error))
    assert exponent.value == pytest.approx(fit.slope)
    assert exponent.high - exponent.value >= 0.999 * stats.t.isf(0.025, 1) * fit.stderr


def test_runs_that_share_seeds_are_compared_in_pairs(tmp_path):
    mutations = {"once": None, "twice": Operators(mutate=mutate_twice)}
    run_sweep(REPEATED | {"n_min": 20, "beta": 0.1, "operators": mutations}, tmp_path)
    errors = read_sweep(tmp_path, "runs").pivot(index="seed", columns="operators", values="error")
    paired = stats.ttest_rel(errors.twice, errors.once)
    ((name, p, _, low, high),) = [each.test for each in differences_in(tmp_path, "error")]
    assert name == "paired t" and (p, low, high) == pytest.approx((paired.pvalue, *paired.confidence_interval()))


def test_runs_that_share_folds_are_compared_in_pairs_with_the_correction(tmp_path):
    run_sweep({"data": "led:300", "learner": TREE, "max_depth": [3, 4], "folds": 4, "runs": 2}, tmp_path)
    shallow, deep = read_sweep(tmp_path, "runs").test_accuracy.to_numpy().reshape(2, 8)
    t = stats.ttest_rel(deep, shallow).statistic * np.sqrt((1 / 8) / (1 / 8 + 1 / 3))
    (found,) = differences_in(tmp_path, "test_accuracy")
    assert (found.test.name, found.test.p) == ("corrected paired t", pytest.approx(2 * stats.t.sf(abs(t), 7)))


def test_a_difference_that_is_the_same_on_every_fold_is_clear(tmp_path):
    run_sweep({"data": "led:300", "learner": TREE, "max_depth": [1, 2], "folds": 5, "runs": 2}, tmp_path)
    assert [each.verdict for each in differences_in(tmp_path, "size")] == ["higher"]


def test_intervals_of_two_runs_stay_inside_what_is_possible(tmp_path):
    spec = {"problem": ["mx11", "woods1"], "population_size": [60, 200], "episodes": 2000, "runs": 2}
    for row in run_sweep(spec, tmp_path).rows:
        assert 0 <= row["reward_low"] <= row["reward_high"] <= 1000 and row["steps_low"] >= 1
        assert 1 <= row["macroclassifiers_low"] <= row["macroclassifiers_high"] <= row["population_size"]
    assert all(each.test.low >= -59 and each.test.high <= 199 for each in differences_in(tmp_path, "macroclassifiers"))


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_ranks_and_their_tests_are_scipys():
    costs = (np.random.default_rng(0).normal(size=(14, 4)) + np.array([0, 0.2, 0.9, 1])).round(1)
    ranking = Ranking(costs)
    friedman = stats.friedmanchisquare(*costs.T)
    assert ranking.chi_square == pytest.approx(friedman.statistic)
    assert ranking.p == pytest.approx(friedman.pvalue, abs=0.01)
    assert ranking.mean_ranks.sum() == 10
    for pair in ranking.pairs:
        gaps = costs[:, pair.worse] - costs[:, pair.better]
        assert pair.p == pytest.approx(stats.wilcoxon(gaps[gaps != 0]).pvalue) and pair.wins == sum(gaps > 0)
    # Demšar's example has these sizes.
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)
    assert close_groups(np.array([1.93, 1.96, 2.89, 3.21]), 1.25) == [(0, 2), (2, 3)]


def test_ranks_merge_a_baselines_copies_and_count_a_table_once(tmp_path):
    learners = {"tree": TREE, "guess": "sklearn.dummy:DummyClassifier"}
    spec = {"data": ["mx6", "mx11", "led:200", "rmx6:200", "mx6"], "learner": learners, "max_depth": [1, 8]}
    run_sweep(spec | {"folds": 2, "runs": 1}, tmp_path)
    comparison = across_problems(study_of(tmp_path))
    assert comparison.methods == ["tree (max depth = 1)", "tree (max depth = 8)", "guess"]
    assert comparison.ranking.n_problems == 4 and comparison.ranking.mean_ranks.argmin() == 1
    assert "Friedman" in Page(write_report(tmp_path)).text and figure_names(tmp_path)[0] == "ranks"
    assert table_of(tmp_path, "ranks")[-1]["problem"] == "mean rank" and len(table_of(tmp_path, "pairs")) == 3


# Simulated runs.

TASK = Grid({"problem": "mx6", "population_size": 100, "mode": "repeat"}).cell(0).task
TRIALS = 1000
_keys = itertools.count()


def point_of(result, values, is_paired):
    """A cell whose runs gave these values. Steps beyond 100 are censored."""
    if result == "steps_to_goal":
        results = [{result: min(value, 100), "censored": int(value > 100)} for value in values]
    else:
        results = [{"measures": {result: float(value)}} for value in values]
    findings, spreads = findings_of(TASK, list(map(TASK.kind.numbers, results)))
    seeds = range(len(values)) if is_paired else _keys
    runs = [
        StoredRun(str(next(_keys)), seed, {"xcs": 1}, each, None, {}, None)
        for each, seed in zip(results, seeds, strict=False)
    ]
    row = findings | spreads | {"runs_averaged": len(values)}
    return Point(Cell(StoredCell(0, True, row), {}, runs), result, None)


def at_most_5_percent(errors):
    return stats.binomtest(int(sum(errors)), len(errors), 0.05, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("is_paired", [False, True])
@pytest.mark.parametrize(
    ("result", "from_normal", "truth"),
    [("score", lambda z: z, 0), ("won", lambda z: z > 0, 0.5), ("steps_to_goal", lambda z: 80 * np.exp(z / 2), 80)],
)
def test_under_a_true_null_tests_reject_and_intervals_miss_at_most_5_percent(result, from_normal, truth, is_paired):
    random = np.random.default_rng(0)
    shared = 0.8 if is_paired else 0
    rejected, missed, missed_zero = [], [], []
    for _ in range(TRIALS):
        normal = shared * random.normal(size=8) + np.sqrt(1 - shared**2) * random.normal(size=(2, 8))
        first, other = (point_of(result, values.tolist(), is_paired) for values in from_normal(normal))
        test = suitable_test(first, other)
        rejected.append(bool(test) and test.p < 0.05)
        missed.append(not first.estimate.low <= truth <= first.estimate.high)
        missed_zero.append(bool(test) and test.low is not None and not test.low <= 0 <= test.high)
    assert any(rejected) or result == "won"
    assert at_most_5_percent(rejected) and at_most_5_percent(missed) and at_most_5_percent(missed_zero)


def test_the_interval_of_a_skewed_shortfall_holds_its_mean():
    samples = np.random.default_rng(0).gamma(0.7, 0.01, (TRIALS, 10))
    intervals = [findings_of(TASK, [{"shortfall": value} for value in sample])[1] for sample in samples]
    assert at_most_5_percent([not each["shortfall_low"] <= 0.007 <= each["shortfall_high"] for each in intervals])
    student = stats.ttest_1samp(samples, 0.007, axis=1)
    assert not at_most_5_percent(student.pvalue < 0.05)


@pytest.mark.parametrize("is_paired", [False, True])
def test_censored_runs_count_as_the_slowest(is_paired):
    quick, slow = (point_of("steps_to_goal", values, is_paired) for values in (range(50, 58), [49, *[999] * 7]))
    test = suitable_test(quick, slow)
    assert slow.is_bound and test.is_higher and test.p < 0.05


@pytest.mark.parametrize("shape", [(4, 3), (7, 2)])
def test_under_a_true_null_friedmans_test_rejects_at_most_5_percent(shape):
    random = np.random.default_rng(0)
    assert at_most_5_percent([Ranking(random.normal(size=shape)).p < 0.05 for _ in range(500)])
