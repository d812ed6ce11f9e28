"""The classifier's weights only compare rows, and the rows of a group are one piece of evidence."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

from lcs_fast import GAssist, GAssistParams
from lcs_fast.estimators import GAssistClassifier


def fitted(X, y, **arguments):
    return GAssistClassifier(random_state=0).fit(X, y, **arguments)


@pytest.fixture
def r():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", ["survey", "heavy-tailed"])
def test_weights_make_no_rules_out_of_noise(r, kind):
    X = r.integers(0, 3, (1200, 5))
    y = r.random(1200) < 0.3
    weights = r.integers(200, 2000, 1200) if kind == "survey" else r.lognormal(0, 2, 1200)
    model = fitted(X, y, sample_weight=weights)
    assert model.n_rules_ == 1
    assert log_loss(r.random(1200) < 0.3, model.predict_proba(X)) < 0.66


@pytest.mark.parametrize("scale", [1000, 1e-6, 0.3])
def test_the_scale_of_the_weights_does_not_matter(r, scale):
    X = r.random((300, 3))
    y = r.random(300) < X[:, 0]
    weights = r.integers(4, size=300)
    assert (
        fitted(X, y, sample_weight=scale * weights).decision_list_ == fitted(X, y, sample_weight=weights).decision_list_
    )


def test_equal_weights_are_no_weights_and_a_weight_of_zero_is_no_row(r):
    X = r.random((300, 3))
    y = r.random(300) < X[:, 0]
    weighted = fitted(X, y, sample_weight=np.where(np.arange(300) < 200, 1000, 0))
    assert weighted.rules_text() == fitted(X[:200], y[:200]).rules_text()


def test_probabilities_follow_the_weights(r):
    X = r.random((400, 1)).round()
    y = r.random(400) < 0.5
    model = fitted(X, y, sample_weight=np.where(y == X[:, 0], 0.9, 0.1))
    assert model.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.1, 0.9], abs=0.04)


@pytest.mark.parametrize(("weight", "classes"), [(0, [0, 1]), (1e-9, [0, 1, 2])])
def test_a_class_of_little_or_no_weight(r, weight, classes):
    X = r.random((90, 2))
    y = np.arange(90) % 3
    model = fitted(X, y, sample_weight=np.where(y == 2, weight, 1))
    assert model.classes_.tolist() == classes
    assert 2 not in model.predict(X)


@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [0, 0], [1, 1, 1], ["a", "b"]])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        fitted([[0], [1]], [0, 1], sample_weight=weights)


def measured_cases(r, times):
    """150 cases, of which a fifth have the wrong label, each measured several times."""
    X = r.random((150, 4))
    y = (X[:, 0] > 0.5) ^ (np.arange(150) < 30)
    return X.repeat(times, axis=0), y.repeat(times)


@pytest.mark.parametrize("times", [2, 12])
def test_repeated_measurements_are_not_learned_by_heart(r, times):
    X, y = measured_cases(r, times)
    model = fitted(X, y)
    engine = GAssist(GAssistParams.tuned(), seed=0).fit(X, y)
    assert max(model.n_conditions_, engine.decision_list.n_conditions) <= 3
    assert max(model.size_path_.accuracy.max(), engine.size_path.accuracy.max()) < 0.87


def test_repeated_measurements_of_categories_are_not_learned_by_heart(r):
    X = r.choice(list("abcde"), (150, 8)).repeat(6, axis=0)
    assert fitted(X, (r.random(150) < 0.5).repeat(6)).size_path_.accuracy.max() < 0.65


@pytest.mark.parametrize("kinds", [3, 16])
def test_columns_that_imply_each_other_do_not_make_rows_repeated_measurements(r, kinds):
    kind = r.integers(kinds, size=600)
    X = np.column_stack([kind, 2 * kind, np.eye(kinds)[kind]])
    assert fitted(X, kind % 2).score(X, kind % 2) == 1


def test_the_rows_of_a_group_are_held_out_together(r):
    X, y = measured_cases(r, 6)
    X += r.normal(0, 0.001, X.shape)
    grouped = fitted(X, y, groups=[f"patient {row // 6}" for row in range(900)])
    assert grouped.n_conditions_ <= 3
    assert grouped.size_path_.accuracy.max() < 0.87 < fitted(X, y).size_path_.accuracy.max()


@pytest.mark.parametrize("sites", [2, 7])
def test_a_few_large_groups_do_not_hide_what_they_share(r, sites):
    X = r.random((1000, 3))
    y = (X[:, 0] > 0.5) & (X[:, 1] > 0.3)
    model = fitted(X, y ^ (r.random(1000) < 0.1), groups=r.integers(sites, size=1000))
    assert model.score(X, y) > 0.97


@pytest.mark.parametrize("groups", [[1, 2], [1, 1, 1], [1, 2, None]])
def test_impossible_groups_are_refused(groups):
    with pytest.raises(ValueError, match="groups"):
        fitted([[0], [1], [2]], [0, 1, 1], groups=groups)


@pytest.mark.parametrize("kind", ["by class", "all but one row", "one class"])
def test_a_group_with_most_of_a_class_does_not_ruin_the_list(r, kind):
    X = r.random((400, 2))
    y = X[:, 0] > 0.5
    groups = {"by class": y, "all but one row": np.arange(400) > 0, "one class": y * r.integers(1, 7, 400)}[kind]
    model = GAssistClassifier(random_state=0).fit(X, y, groups=groups)
    assert model.predict_proba(X)[np.arange(400), y * 1].mean() > 0.95
