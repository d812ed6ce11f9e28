"""Tables on which counting errors, or testing one column at a time, goes wrong."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import log_loss, roc_auc_score

from lcs_fast import plots, problems
from lcs_fast.estimators import GAssistClassifier


def fitted(X, y, seed=0, **arguments):
    return GAssistClassifier(random_state=seed, **arguments).fit(X, y)


@pytest.fixture
def r():
    return np.random.default_rng(0)


def test_the_multiplexer_as_integers():
    X, y = problems.multiplexer(11)
    assert fitted(X, y).score(X, y) == 1


@pytest.mark.parametrize(("divisions", "idle"), [(2, 0), (2, 10), (4, 0)])
def test_xor_and_the_checkerboard(r, divisions, idle):
    X = r.random((8000, 2 + idle))
    y = (divisions * X[:, :2]).astype(int).sum(axis=1) % 2
    assert fitted(X[:4000], y[:4000]).score(X[4000:], y[4000:]) >= 0.99


@pytest.mark.parametrize("kind", [int, bool])
def test_parity(kind):
    X = np.tile(list(itertools.product((0, 1), repeat=5)), (20, 1))
    assert fitted(X.astype(kind), X.sum(axis=1) % 2).score(X.astype(kind), X.sum(axis=1) % 2) == 1


def test_a_group_at_risk_earns_the_one_rule_though_no_label_changes(r):
    X = r.random((10_000, 3))
    y = r.random(10_000) < np.where(X[:, 0] > 0.7, 0.35, 0.02)
    model = fitted(X[:5000], y[:5000])
    ((condition,), ()) = (rule.conditions for rule in model.decision_list_.rules)
    assert (condition.attribute, condition.ranges) == (0, ((pytest.approx(0.7, abs=0.01), np.inf),))
    assert roc_auc_score(y[5000:], model.predict_proba(X[5000:])[:, 1]) > 0.81
    assert model.predict_proba([[0.9, 0, 0], [0.1, 0, 0]])[:, 1] == pytest.approx([0.35, 0.02], abs=0.025)
    assert model.feature_importances_.tolist() == [1, 0, 0]


@pytest.mark.parametrize(("rows", "classes"), [(300, 2), (2000, 2), (1000, 5)])
def test_noise_earns_no_rule(r, rows, classes):
    assert fitted(r.random((rows, 5)), r.integers(classes, size=rows)).n_rules_ == 1


def test_thirty_classes_of_four_rows():
    X, y = pd.DataFrame({"kind": [f"k{i % 30}" for i in range(120)]}), np.arange(120) % 30
    model = fitted(X, y)
    assert (model.n_rules_, model.score(X, y)) == (30, 1)


def test_a_missing_number_is_a_value_of_its_own(r):
    y = r.random(1000) < 0.2
    X = pd.DataFrame({"visits": np.where(y, np.nan, r.integers(20, size=1000)), "other": r.random(1000)})
    model = fitted(X, y)
    assert model.rules_text().startswith("if visits is missing then True") and model.score(X, y) == 1


@pytest.mark.parametrize(("learned", "asked"), [(np.float64, np.float32), (np.float32, np.float64)])
@pytest.mark.parametrize("cut", [0.3, 0.7, 0.9])
def test_float32_changes_no_answer(r, learned, asked, cut):
    X = r.integers(11, size=(400, 3)) / 10
    y = (X[:, 0] >= cut) ^ (X[:, 1] >= 0.7)
    assert (fitted(X.astype(learned), y).predict(X.astype(asked)) == y).all()


def test_a_threshold_can_sit_between_any_two_values(r):
    X = r.random((60_000, 2))
    model = fitted(X, X[:, 0] > 0.123456, params={"refinement_edits": 300, "n_generations": 5})
    assert model.score(X, X[:, 0] > 0.123456) == 1


def test_the_list_itself_reads_a_frame_by_name_or_refuses_it(r):
    X = pd.DataFrame({"a": r.random(200), "b": r.random(200), "kind": pd.Categorical(r.choice([5, 7, 9], 200))})
    numeric = fitted(X[["a", "b"]], X.a > 0.5)
    assert (numeric.decision_list_.predict(X[["b", "a"]]) == numeric.predict(X[["a", "b"]])).all()
    with pytest.raises(ValueError, match="no column 'a'"):
        numeric.decision_list_.predict(X[["b", "kind"]])
    with pytest.raises(ValueError, match="categories of 'kind'"):
        fitted(X, X.kind == 7).decision_list_.predict(X)


def test_rules_read_as_people_would_write_them(r):
    levels = ["none", "low", "fair", "medium", "high", "very high", "extreme"]
    X = pd.DataFrame(
        {
            "risk": pd.Categorical(r.choice(levels, 600), levels, ordered=True),
            "place": r.choice(["Paris, Texas", "Paris", "Rome", "Oslo", "Lima"], 600),
            "children": r.integers(6, size=600),
        }
    )
    for y, text in (
        (X.risk >= "high", "risk >= high"),
        (X.place.isin(["Paris, Texas", "Rome"]), 'place in {"Paris, Texas", Rome}'),
        (X.children == 2, "children = 2"),
    ):
        assert fitted(X, y).rules_text().startswith(f"if {text} then True")


def test_the_history_and_its_plot_end_at_the_model():
    X, y = load_digits(return_X_y=True)
    model = fitted(X, y)
    assert (model.history_.accuracy[-1], model.history_.rules[-1]) == (pytest.approx(model.score(X, y)), model.n_rules_)
    assert plots.plot_learning_curve(model).lines[0].get_ydata()[-1] > 0.9
    assert (np.diff(model.history_.seconds) >= 0).all()


@pytest.mark.long
def test_ten_thousand_columns(r):
    X = r.random((1000, 10_000))
    y = (X[:, 7777] > 0.5) & (X[:, 12] > 0.3)
    tracemalloc.start()
    try:
        model = fitted(X, y, params={"refinement_edits": 400, "n_generations": 5})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1e9 and np.flatnonzero(model.feature_importances_).tolist() == [12, 7777]


@pytest.mark.parametrize("most", [1, 2, 5])
def test_the_cap_on_conditions_holds(most):
    X, y = load_wine(return_X_y=True)
    model = fitted(X, y, max_conditions=most)
    assert 1 <= model.n_conditions_ <= most and model.size_path_.conditions.max() <= most
    assert model.score(X, y) > (0.6 if most == 1 else 0.85)


def test_the_path_tells_what_new_rows_will_show(r):
    X = r.random((6000, 4))
    y = r.random(6000) < 0.1 + 0.8 * (X[:, 0] + X[:, 1] > 1)
    model = fitted(X[:2000], y[:2000])
    path = model.size_path_
    assert path.conditions[0] < path.conditions[path.chosen] < path.conditions[-1]
    assert path.accuracy[path.chosen] == pytest.approx(model.score(X[2000:], y[2000:]), abs=0.04)
    assert path.log_loss[path.chosen] == pytest.approx(log_loss(y[2000:], model.predict_proba(X[2000:])), abs=0.06)
    assert len(plots.plot_size_path(model).lines[0].get_xdata()) == len(path.accuracy)


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_libraries_categories_keep_their_order(r, library):
    levels = ["low", "mid", "high", "top"]
    codes = np.array([3, 0, *r.integers(4, size=100)])
    if library == "polars":
        X = pl.DataFrame({"risk": pl.Series([levels[code] for code in codes], dtype=pl.Enum(levels))})
    else:
        X = pa.table({"risk": pa.DictionaryArray.from_arrays(codes, levels, ordered=True)})
    assert fitted(X, codes >= 2).columns_[0].categories == tuple(levels)
