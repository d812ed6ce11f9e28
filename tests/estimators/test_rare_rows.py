"""What only a few rows show must reach the classifier's list, though the search sees a sample and a grid."""

import numpy as np
import pandas as pd
import pytest

from lcs_fast.estimators import GAssistClassifier
from lcs_fast.gassist.refinement import run

QUICK = {"n_generations": 5, "refinement_edits": 300}


def fitted(X, y, **arguments):
    return GAssistClassifier(random_state=1, **arguments).fit(X, y)


@pytest.fixture
def r():
    return np.random.default_rng(0)


@pytest.fixture
def small_sample(monkeypatch):
    """A table of 20,000 rows then stands for one of a million."""
    monkeypatch.setattr(run, "MOST_ROWS", 1000)


def noisy_table(r, rows):
    X = r.random((rows, 5))
    return X, ((X[:, 0] > 0.5) ^ (r.random(rows) < 0.1)).astype(int)


@pytest.mark.parametrize(("rows", "rare"), [(10_000, 10), (48_000, 24)])
def test_a_rare_class_with_extreme_values_gets_one_rule(r, rows, rare):
    X, y = noisy_table(r, rows)
    X[:rare, 1] += 1.5
    y[:rare] = 2
    model = fitted(X, y)
    assert (model.predict(X) == 2).tolist() == (y == 2).tolist()
    assert (model.predict(r.random((100, 5)) + np.array([0, 1.5, 0, 0, 0])) == 2).all()
    assert model.n_rules_ <= 4


def test_a_rare_class_that_needs_two_tests(r):
    X, y = noisy_table(r, 6000)
    y[(X[:, 1] > 0.95) & (X[:, 2] < 0.04)] = 2
    assert (fitted(X, y).predict(X[y == 2]) == 2).all()


def test_a_flag_on_sixty_of_400_000_rows(r):
    X = r.random((400_000, 5))
    X[:, 1] = np.arange(400_000) < 60
    y = (X[:, 0] > 0.5) ^ (X[:, 1] == 1)
    assert fitted(X, y).score(X, y) == 1


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("effect", ["inverts", "is a class"])
@pytest.mark.parametrize("mark", ["flag", "category", "low value", "inner value", "missing"])
def test_rare_rows_are_found_among_noisy_ones(r, mark, effect):
    X, y = noisy_table(r, 20_000)
    usual, rare = {
        "flag": (np.zeros(20_000, bool), True),
        "category": (r.choice(list("abcdefgh"), 20_000), "z"),
        "low value": (r.normal(size=20_000), -9.0),
        "inner value": (r.normal(size=20_000), 0.0),
        "missing": (r.normal(size=20_000), np.nan),
    }[mark]
    frame = pd.DataFrame({"x": X[:, 0], "idle": X[:, 1], "mark": np.where(np.arange(20_000) < 50, rare, usual)})
    y[:50] = X[:50, 0] <= 0.5 if effect == "inverts" else 2
    model = fitted(frame, y, params=QUICK)
    assert model.score(frame[:50], y[:50]) >= 0.98
    assert model.n_rules_ <= 6


def test_a_rare_flag_among_a_thousand_columns(r):
    X = (r.random((2000, 1000)) < 0.015).astype(float)
    X[:, 0] = r.random(2000)
    y = (X[:, 0] > 0.5) ^ (X[:, 777] == 1)
    assert fitted(X, y, params=QUICK).score(X, y) == 1


@pytest.mark.usefixtures("small_sample")
def test_checking_all_rows_adds_no_rule_for_noise(r):
    X = np.column_stack([r.random((20_000, 3)), r.random((20_000, 30)) < 0.001])
    assert fitted(X, r.random(20_000) < 0.3, params=QUICK).n_rules_ == 1


@pytest.mark.parametrize("cap", [{"max_rules": 2}, {"max_conditions": 1}])
def test_rare_rows_do_not_break_a_cap(r, cap):
    X, y = noisy_table(r, 3000)
    X[:10, 1] += 1.5
    y[:10] = 2
    model = fitted(X, y, params=QUICK, **cap)
    assert (model.n_rules_, model.n_conditions_) == (2, 1)
