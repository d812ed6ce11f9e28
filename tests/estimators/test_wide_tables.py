"""Columns that matter only together, among many: the estimators' own scan, and `InteractionSelector`."""

import pickle

import numpy as np
import pandas as pd
import pytest

from lcs_fast import GAssist, GAssistParams
from lcs_fast.estimators import GAssistClassifier, InteractionSelector, XCSFRegressor
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.scanning import significant_columns

PAIR = [7, 30]


def pair_table(width, n_rows=600):
    """Return bits, and labels that are the noisy parity of two of them."""
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (n_rows, width)).astype(float)
    return X, (X[:, PAIR].sum(axis=1) + (random.random(n_rows) < 0.15)) % 2


def significant(X, y, **options):
    columns = [Column(position, f"x{position}", None) for position in range(X.shape[1])]
    return significant_columns(X, columns, y, target="labels", seed=0, **options)


def most_important(model):
    return sorted(np.argsort(-model.feature_importances_)[:2])


def test_the_classifier_finds_a_pair_despite_gaps():
    X, y = pair_table(600)
    X[np.random.default_rng(1).random(X.shape) < 0.03] = np.nan
    model = GAssistClassifier(random_state=0).fit(X[:400], y[:400])
    assert most_important(model) == PAIR
    assert model.score(X[400:], y[400:]) > 0.75


def test_shuffled_labels_give_no_rule():
    X, y = pair_table(200)
    assert GAssistClassifier(random_state=0).fit(X, np.random.default_rng(1).permutation(y)).n_rules_ == 1


def test_the_regressor_finds_a_pair_for_its_second_output():
    X, y = pair_table(150)
    targets = np.column_stack([X[:, 0], y]) + np.random.default_rng(1).normal(0, 0.1, (len(y), 2))
    model = XCSFRegressor(n_iterations=3000, random_state=0).fit(X, targets)
    assert {"x0", "x7", "x30"} <= set(model.input_names_)


@pytest.mark.parametrize("kind", [GAssistClassifier, XCSFRegressor])
def test_screening_can_be_turned_off(kind, monkeypatch):
    X, y = pair_table(40, 50)
    monkeypatch.delattr("lcs_fast.estimators.scanning.screen")
    assert kind(screening=False, random_state=0).fit(X, y).predict(X).shape == y.shape
    with pytest.raises(ValueError, match="screening"):
        kind(screening="auto").fit(X, y)


def test_a_narrow_table_is_not_scanned():
    assert significant(*pair_table(32)) == []
    assert significant(*pair_table(33)) == PAIR


def test_rows_without_weight_are_no_evidence():
    X, y = pair_table(40)
    y[300:] = (X[300:, 0] + X[300:, 1]) % 2
    assert significant(X, y, sample_weight=np.arange(600) < 300) == PAIR


def test_the_rows_of_a_group_are_one_piece_of_evidence():
    X, y = pair_table(40, 60)
    groups = np.arange(60).repeat(10)
    X = X[groups]
    y = np.random.default_rng(1).permutation(y)[groups]
    assert significant(X, y) == []
    X[:, 0] = np.random.default_rng(2).random(len(X))  # Now the rows no longer show that they are repeated.
    assert significant(X, y, groups=groups) == []
    assert significant(X, y) != []


@pytest.mark.parametrize("kind", [GAssistClassifier, XCSFRegressor])
@pytest.mark.parametrize("case", ["two groups", "one target", "no variation", "two rows"])
def test_a_table_with_nothing_to_scan_is_still_fitted(kind, case):
    X, y = pair_table(40, 2 if case == "two rows" else 30)
    if case == "one target":
        y[:] = 1
    if case == "no variation":
        X[:] = np.nan
    groups = np.arange(len(y)) % 2 if case == "two groups" else None
    assert np.isfinite(kind(random_state=0).fit(X, y, groups=groups).predict(X)).all()


def test_the_engine_takes_favoured_attributes():
    X, y = pair_table(600)
    model = GAssist(GAssistParams.tuned(n_generations=1), seed=0)
    assert set(PAIR) <= set(model.fit(X, y, favoured=[*PAIR, 100]).decision_list.used_columns)
    with pytest.raises(ValueError, match="favoured must be a whole number from 0 to 599"):
        model.fit(X, y, favoured=[600])


def test_the_selector_counts_columns_as_the_users_table_does():
    X, y = pair_table(40)
    frame = pd.DataFrame(X).add_prefix("snp")
    frame["snp7"] = np.where(X[:, 7], "AA", "AG")
    frame["snp0"] = pd.date_range("2020-01-01", periods=len(y))
    with pytest.warns(UserWarning, match="snp0"):
        selector = InteractionSelector(random_state=0).fit(frame, y)
    selector = pickle.loads(pickle.dumps(selector))
    assert selector.get_feature_names_out().tolist() == ["snp7", "snp30"]
    assert list(selector.interactions_[0].columns) == sorted(selector.ranking_[:2]) == PAIR
    assert np.isnan(selector.scores_[0]) and 0 not in selector.ranking_
    assert selector.set_params(k=5).transform(frame).shape == (len(y), 5)


def test_the_selector_says_when_it_leaves_rows_out():
    X, y = pair_table(40)
    with pytest.warns(UserWarning, match="the scan takes 300 of 600 rows"):
        selector = InteractionSelector(random_state=0).fit(X, y, groups=np.arange(600) // 2)
    assert selector.get_support(indices=True).tolist() == PAIR


def test_multisurf_needs_a_number_of_columns():
    X, y = pair_table(40)
    assert InteractionSelector(2, method="multisurf").fit(X, y).get_support(indices=True).tolist() == PAIR
    with pytest.raises(ValueError, match="say with k"):
        InteractionSelector(method="multisurf").fit(X, y)


def test_the_regressor_refuses_too_many_columns():
    with pytest.raises(ValueError, match="more than 5,000 columns"):
        XCSFRegressor().fit(np.eye(2, 5001), [0, 1])
