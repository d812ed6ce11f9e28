"""The scores of the scan: what they equal, and what they find."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2, chi2_contingency

from benchmarks.genotypes import genotype_table, random_snps
from lcs_fast.screening import pair_scores, scan, screen, triple_scores
from lcs_fast.screening.inputs import bin_levels, category_levels
from tests.screening import naive


def noisy_pair(rows=600, columns=40):
    """Return a table whose columns 3 and 20 matter only together, their parity, and the generator."""
    random = np.random.default_rng(0)
    X = random_snps(rows, columns, random)
    X[:, [3, 20]] = random.integers(2, size=(rows, 2))
    return X, X[:, 3] ^ X[:, 20] ^ (random.random(rows) < 0.2), random


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.integers(3, 5), st.integers(2, 4), st.integers(4, 200), st.booleans())
def test_the_scan_equals_its_plain_twin(seed, n_columns, n_classes, n_rows, weighted):
    random = np.random.default_rng(seed)
    levels = random.integers(random.integers(1, 5, (n_columns, 1)), size=(n_columns, n_rows)).astype(np.uint8)
    labels = np.unique((levels[:3].sum(axis=0) + random.poisson(0.5, n_rows)) % n_classes, return_inverse=True)[1]
    weights = random.exponential(size=n_rows) if weighted else np.ones(n_rows)
    table = scan.Scan(levels, labels, weights, 3, 1, False)
    for size, scores in enumerate(table.best_sets().scores, 1):
        np.testing.assert_allclose(scores, naive.best_scores(levels, labels, table.weights, size), atol=1e-5)


def test_pairs_across_blocks_and_tasks_equal_the_twin(monkeypatch):
    monkeypatch.setattr(scan, "_WORK_OF_A_TASK", 1e3)
    X, y, _ = noisy_pair(100, 21)
    expected = [naive.best_scores(X.T, y, np.ones(100, int), size) for size in (1, 2)]
    np.testing.assert_allclose(pair_scores(X, y, n_jobs=2), np.max(expected, axis=0), atol=1e-5)


def test_a_score_is_near_minus_the_logarithm_of_the_g_test():
    X, y, _ = noisy_pair()
    cells = 2 * X[:, 3] + X[:, 20]
    test = chi2_contingency(np.bincount(2 * cells + y).reshape(4, 2), lambda_="log-likelihood")
    assert pair_scores(cells[:, None], y)[0] == pytest.approx(-chi2.logsf(test.statistic, test.dof), rel=0.03)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["plain", "classes", "numeric", "missing", "weights", "real", "codes", "wide"])
def test_a_pair_is_found_and_nothing_else(kind):
    X, y, random = noisy_pair(columns=600 if kind == "wide" else 40)
    options = {}
    if kind == "classes":
        y = np.array(["a", "b", "c", "d"])[2 * y + random.integers(2, size=len(y))]
    elif kind == "numeric":
        y = np.exp(3 * y + random.normal(size=len(y)))
    elif kind == "missing":
        X = np.where(random.random(X.shape) < 0.1, np.nan, X)
    elif kind == "weights":
        options["sample_weight"] = random.exponential(size=len(y))
    elif kind == "real":
        X = X + random.random(X.shape)
    elif kind == "codes":  # Bins of these codes would mix the two values.
        X[:, 3] += 2 * random.integers(6, size=len(y))
        options["categorical"] = [3]
    found = screen(X, y, **options)
    assert sorted(found.significant(0.01)) == [3, 20]
    assert found.interactions[0].columns == (3, 20)
    assert found.interactions[0].p_value == found.p_values[3] < 1e-6


def test_three_attributes_that_matter_only_together_need_triples():
    X, y, true_columns = genotype_table("three-way", 40)
    found = screen(X, y)
    assert found.order == 3
    assert found.interactions[0].columns == tuple(sorted(true_columns))
    assert set(np.argsort(-triple_scores(X, y))[:3]) == set(true_columns)
    assert not len(screen(X, y, order=2).significant(0.01))


def test_weights_decide_between_subgroups_and_their_scale_does_not_matter():
    X, y, _ = noisy_pair()
    X[:300, [4, 21, 3, 20]] = X[:300, [3, 20, 4, 21]]
    weights = np.repeat([1, 0.01], 300)
    scores = pair_scores(X, y, sample_weight=weights)
    assert set(np.argsort(-scores)[:2]) == {4, 21}
    np.testing.assert_array_equal(scores, pair_scores(X, y, sample_weight=1e6 * weights))
    np.testing.assert_array_equal(pair_scores(X, y, sample_weight=weights == 1), pair_scores(X[:300], y[:300]))


def test_the_second_look_raises_a_weak_pair_beside_a_strong_one():
    random = np.random.default_rng(0)
    X = random.integers(2, size=(2000, 30))
    y = np.where(random.random(2000) < 0.85, X[:, 0] ^ X[:, 1], X[:, 2] ^ X[:, 3])
    found = screen(X, y, order=2)
    assert sorted(found.significant(0.01)) == [0, 1, 2, 3]
    assert found.scores[2] > 1.5 * pair_scores(X, y)[2]


def test_no_result_depends_on_the_threads(monkeypatch):
    monkeypatch.setattr(scan, "_WORK_OF_A_TASK", 1e5)
    X, y, _ = noisy_pair()
    X[:, 30] = X[:, 3]  # so that sets tie
    one, many = (screen(X, y, n_jobs=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.p_values, many.p_values)
    assert one.interactions == many.interactions


def test_levels_of_bins_and_of_rare_categories():
    assert bin_levels(np.array([8, 1, 2, 3, np.nan, 4, 5, 6, 7]), 4).tolist() == [3, 0, 0, 1, 4, 1, 2, 2, 3]
    assert bin_levels(np.array([0.0] * 7 + [1]), 4).tolist() == [0] * 7 + [1]
    values = np.array([7, 7, 7, 5, 5, 6, 9, np.nan])
    assert category_levels(values, np.array([5.0, 6, 7, 9]), 3).tolist() == [0, 0, 0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("name", ["one pair", "two pairs", "missing values", "mixed"])
def test_the_true_attributes_of_the_public_tables_rank_first(name, data_folder):
    X, y, true_columns = genotype_table(name, 300)
    assert set(screen(X, y).ranking[: len(true_columns)]) == set(true_columns)
