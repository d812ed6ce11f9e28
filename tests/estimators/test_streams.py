import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1

from lcs_fast import load, save
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.estimators.regression.growth import add_features

X = np.random.default_rng(0).random((6000, 2))
Y = np.sin(5 * X[:, 0]) + X[:, 1] ** 2


def fed(X, y, sizes, model=None):
    model, start = model or XCSFRegressor(population_size=400, random_state=0), 0
    for size in sizes:
        model.partial_fit(X[start : start + size], y[start : start + size])
        start += size
    return model


def test_a_first_batch_of_one_row(recwarn):
    model = fed(X, Y, [1, 1, 1, 7, 90, 400, 500, 2000, 2000])
    assert model.n_iter_ == 5000 and model.score(X[5000:], Y[5000:]) > 0.98 and not recwarn
    low, high = model.predict_interval(X[5000:])
    assert np.mean((low <= Y[5000:]) & (Y[5000:] <= high)) == pytest.approx(0.9, abs=0.06)


def test_a_range_that_grows(recwarn):
    wide = np.vstack([X[:2000], X[2000:] * [4, 1]])
    y = np.sin(2 * wide[:, 0]) + 3 * wide[:, 0] * wide[:, 1]
    model = fed(wide, y, [500] * 11)
    assert model.score(wide[5500:], y[5500:]) > 0.98
    assert model.local_models()["high[x0]"].max() > 3.9 and not recwarn


def test_a_column_that_varies_late_and_categories_that_come_late(recwarn):
    late = np.arange(len(X)) >= 1500
    kind = np.where(late, np.array(["a", "b", "c"])[np.arange(len(X)) % 3], "a")
    frame = pd.DataFrame({"x": X[:, 0], "late": late * X[:, 1], "kind": kind})
    y = X[:, 0] + 2 * frame.late.to_numpy() + 3 * (kind == "b")
    model = fed(frame, y, [500] * 11)
    assert model.score(frame[5500:], y[5500:]) > 0.95 and not recwarn
    assert model.columns_[2].categories == ("a", "b", "c")


def test_more_rows_of_the_same_kind_do_not_undo_a_fit_and_others_wake_evolution():
    inputs, y = make_friedman1(5000, n_features=5, noise=0.2, random_state=0)
    model = XCSFRegressor(population_size=500, n_iterations=8000, random_state=0).fit(inputs[:2000], y[:2000])
    before = model.score(inputs[4000:], y[4000:])
    fed(inputs[2000:], y[2000:], [1, 999, 1000], model)
    assert model.score(inputs[4000:], y[4000:]) >= before and (model.engine_.iteration, model.n_iter_) == (8000, 10_000)
    fed(np.tile(inputs[:4000], (4, 1)), np.tile(30 - y[:4000], 4), [16_000], model)
    assert model.engine_.iteration > 20_000 and model.score(inputs[4000:], 30 - y[4000:]) > 0.8


@pytest.mark.parametrize("stop", [3, 1200])
def test_a_stored_stream_goes_on_as_it_would_have(stop, tmp_path):
    model = fed(X, Y, [stop])
    save(model, tmp_path / "model")
    twins = [load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), model]
    first, *others = (fed(2 * X[stop:], Y[stop:], [2, 300], twin).predict(X[:50]) for twin in twins)
    assert (np.array(others) == first).all()


def test_whole_weights_repeat_rows_and_others_are_refused():
    weights, model = np.arange(50) % 3, XCSFRegressor(random_state=0)
    repeated = fed(X[:50].repeat(weights, axis=0), Y[:50].repeat(weights), [99], XCSFRegressor(random_state=0))
    assert (model.partial_fit(X[:50], Y[:50], weights).predict(X[:9]) == repeated.predict(X[:9])).all()
    with pytest.raises(ValueError, match="whole numbers"):
        model.partial_fit(X[:50], Y[:50], weights / 2)
    assert not hasattr(XCSFRegressor(max_models=3), "partial_fit")


def test_a_column_that_fit_found_idle_is_learned_once_it_matters():
    three = np.column_stack([X, X[::-1, 0]])
    model = XCSFRegressor(population_size=400, n_iterations=4000, random_state=0).fit(three[:1000], Y[:1000])
    assert model.input_names_ == ["x0", "x1"]
    changed = Y + 5 * three[:, 2]
    assert fed(three, changed, [250] * 22, model).score(three[5500:], changed[5500:]) > 0.95


@pytest.mark.parametrize("condition", ["rectangle", "rotating_rectangle"])
@pytest.mark.parametrize("predictor", ["constant", "linear_nlms", "linear_rls", "quadratic_rls"])
def test_further_inputs_start_without_effect(condition, predictor):
    five = np.random.default_rng(1).random((400, 5))
    settings = {"condition": condition, "predictor": predictor, "population_size": 60, "n_iterations": 1000}
    model = XCSFRegressor(**settings, random_state=0).fit(five, five[:, 0] + five[:, 2] + five[:, 3])
    wider = copy.copy(model._mixture)
    add_features(wider, five, model.columns_, extrapolate=False)
    assert (model.engine_.n_inputs, wider.engine.n_inputs) == (3, 5)
    assert np.mean(np.isclose(wider.predict(five), model.predict(five))) > 0.95  # not where the closest answer


def test_gaps_that_come_late_and_a_first_row_without_its_category():
    kind = np.array([None, "p", "q"])[np.arange(len(X)) % 3]
    gaps = (np.arange(len(X)) > 1500) & (X[:, 1] < 0.3)
    frame = pd.DataFrame({"x": np.where(gaps, np.nan, X[:, 0]), "kind": pd.Series(kind, dtype=object)})
    y = np.where(gaps, 3, X[:, 0]) + (kind == "q")
    assert fed(frame, y, [1, 1, 998, *[500] * 6]).score(frame[4000:], y[4000:]) > 0.98


def test_one_mistyped_target_is_left_out_and_a_lasting_change_is_not():
    model = fed(X, Y, [3000], XCSFRegressor(population_size=400, drop_outliers=True, random_state=0))
    with pytest.warns(UserWarning, match="99999") as caught:
        model.partial_fit(X[3000:3200], np.where(np.arange(200) == 7, 99999, Y[3000:3200]))
    assert model.score(X, Y) > 0.95 and caught[0].filename == __file__
    with pytest.warns(UserWarning, match="left out"):
        fed(X, Y + 100, [1] * 5, model)
    assert model.n_iter_ == 3202


def test_the_default_names_a_far_off_target_and_learns_it():
    model = fed(X, Y, [1000])
    with pytest.warns(UserWarning, match="99999.*drop_outliers=True"):
        model.partial_fit(X[:2], [99999, 0])
    assert model.n_iter_ == 1002


@pytest.mark.parametrize(("calls", "direction"), [(1, 1), (40, 1), (250, -1)])
def test_a_stream_that_is_sorted_by_an_input_is_not_forgotten(calls, direction):
    inputs = np.random.default_rng(0).random((40_000 if calls < 100 else 3000, 2))
    inputs = inputs[np.argsort(direction * inputs[:, 0])]
    model = fed(inputs, np.sin(6 * inputs[:, 0]) + inputs[:, 1], [len(inputs) // calls] * calls)
    assert model.score(X, np.sin(6 * X[:, 0]) + X[:, 1]) > 0.98
    assert model.n_iter_ == len(inputs)


def test_a_stream_keeps_the_mean_of_a_skewed_target():
    random = np.random.default_rng(0)
    inputs = random.random((20_000, 3))
    y = np.exp(inputs[:, 0] + 2 * random.normal(size=len(inputs)))
    with warnings.catch_warnings(action="ignore"):
        model = fed(inputs, y, [1000] * 20, XCSFRegressor(random_state=0))
    assert model.predict(inputs).mean() == pytest.approx(y.mean(), rel=0.07)


def test_a_stream_that_is_sorted_by_a_category_is_not_forgotten():
    codes = np.arange(len(X)) // 2000
    frame = pd.DataFrame({"x": X[:, 0], "shop": np.array(["a", "b", "c"])[codes]})
    y = np.sin(4 * X[:, 0] + 2 * codes)
    assert fed(frame, y, [500] * 12).score(frame, y) > 0.9


@pytest.mark.parametrize("empty", [np.nan, None, pd.array([None] * 500, "string")])
@pytest.mark.parametrize("values", [("north", "south"), (1.5, 7.25)])
def test_a_columns_type_is_settled_by_its_first_values(empty, values, recwarn):
    model = XCSFRegressor(population_size=400, random_state=0)
    second = X[:, 1] > 0.5
    frame = pd.DataFrame({"x": X[:, 0], "shop": np.array(values)[second * 1]})
    y = X[:, 0] + 2 * second
    for start in range(0, 1500, 500):
        model.partial_fit(frame[start : start + 500].assign(shop=empty), y[start : start + 500])
    fed(frame[1500:], y[1500:], [500] * 8, model)
    assert model.score(frame[5500:], y[5500:]) > 0.9
    assert model.columns_[1].categories == (values if isinstance(values[0], str) else None)
    assert not recwarn


def test_a_stream_in_order_of_an_idle_time_goes_on_learning():
    timed = np.column_stack([X, np.arange(len(X))])
    y = np.sin(6 * X[:, 0]) + X[:, 1] + np.random.default_rng(1).normal(0, 0.05, len(X))
    assert fed(timed, y, [200] * 30, XCSFRegressor(random_state=0)).score(timed, y) > 0.97


def test_the_rows_from_before_a_late_column_are_not_forgotten():
    shop = np.where(np.arange(len(X)) < 1500, None, np.array(["a", "b"])[np.arange(len(X)) % 2])
    frame = pd.DataFrame({"x": X[:, 0], "shop": shop})
    y = np.sin(6 * X[:, 0]) + 2 * (shop == "b")
    assert fed(frame, y, [500] * 12).score(frame[:1500], y[:1500]) > 0.8
