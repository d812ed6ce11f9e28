"""Tables on which a regressor with fixed scales and an input for each category fails."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.model_selection import train_test_split

from lcs_fast.estimators import XCSFRegressor
from lcs_fast.io import read_table

X = np.random.default_rng(0).random((3000, 2))
SMOOTH = {"waves": np.sin(6 * X[:, 0]) * np.cos(4 * X[:, 1]), "bowl": ((X - 0.5) ** 2).sum(axis=1)}


def quick(**arguments):
    return XCSFRegressor(**{"population_size": 500, "n_iterations": 8000, "random_state": 0} | arguments)


def held_out_score(model, X, y, rows=2000):
    return model.fit(X[:rows], y[:rows]).score(X[rows:], y[rows:])


@pytest.mark.parametrize("name", SMOOTH)
def test_smooth_functions_without_noise(name):
    assert held_out_score(XCSFRegressor(random_state=0), X, SMOOTH[name]) > 0.997


@pytest.mark.parametrize("max_models", [None, 12])
@pytest.mark.parametrize("count", [1, 5])
def test_a_robust_fit_names_mistyped_targets_and_leaves_them_out(count, max_models):
    y = SMOOTH["bowl"].copy()
    y[77 : 77 + count] = -9999
    with pytest.warns(UserWarning, match=f"{count} target.*-9999.*left out") as caught:
        score = held_out_score(quick(drop_outliers=True, max_models=max_models), X, y)
    assert score > (0.9 if max_models else 0.997)
    assert caught[0].filename == __file__


def test_the_default_names_isolated_targets_and_counts_them():
    y = np.where(np.arange(len(X)) == 77, 99999, SMOOTH["waves"])
    with pytest.warns(UserWarning, match="1 target.*99999.*drop_outliers=True") as caught:
        model = quick().fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean())
    assert caught[0].filename == __file__


def test_rare_large_targets_that_the_inputs_explain_are_learned(recwarn):
    rare = np.arange(len(X)) % 80 == 0
    assert held_out_score(quick(), np.column_stack([X, rare]), X[:, 0] + 1000 * rare) > 0.999 and not recwarn


def test_constant_columns_change_nothing_and_idle_ones_are_found():
    inputs, y = make_friedman1(3000, n_features=5, noise=0.5, random_state=0)
    zeros, idle = (
        np.hstack([inputs, more]) for more in (np.zeros((3000, 30)), np.random.default_rng(1).random((3000, 30)))
    )
    plain, padded, noisy = (quick().fit(table[:2000], y[:2000]) for table in (inputs, zeros, idle))
    assert (plain.predict(inputs) == padded.predict(zeros)).all()
    assert noisy.score(idle[2000:], y[2000:]) > plain.score(inputs[2000:], y[2000:]) - 0.005 > 0.97
    assert noisy.input_names_[:5] == [f"x{i}" for i in range(5)] and len(noisy.input_names_) <= 7
    assert noisy.feature_importances_[5:].sum() < 0.005
    assert noisy.feature_importances_.argmax() == 3 and noisy.feature_importances_.sum() == pytest.approx(1)


def test_a_wide_linear_table_keeps_all_its_slopes():
    random = np.random.default_rng(0)
    wide, slopes = random.normal(size=(1300, 60)), random.uniform(1, 2, 60)
    model = quick(population_size=100, n_iterations=2000)
    assert held_out_score(model, wide, wide @ slopes + random.normal(size=1300), 1000) > 0.98
    assert model.local_models().filter(like="slope").median().to_numpy() == pytest.approx(slopes, abs=0.4)


@pytest.mark.parametrize("max_models", [None, 5])
def test_the_target_depends_on_whether_a_number_is_missing(max_models):
    gaps = np.where(X[:, [0]] < 0.3, np.nan, X[::-1])
    assert held_out_score(quick(max_models=max_models), gaps, 5.0 * np.isnan(gaps[:, 0])) > 0.9999


def test_predictions_stay_near_the_targets_if_asked():
    y, far = 100 * X[:, 0], [[3, 0.5], [-3, 0.5]]
    for max_models in (None, 3):
        held = quick(max_models=max_models, extrapolate=False).fit(X, y)
        assert held.predict(far) == pytest.approx([100, 0], abs=5)
        free = quick(max_models=max_models).fit(X, y)
        assert free.predict(far) == pytest.approx([300, -300], abs=1)


def test_a_house_in_the_ocean_has_a_price_like_others(data_folder):
    frame = read_table(next(data_folder.rglob("cal.housing.arff"))).frame
    places, prices = frame.iloc[:, :2].to_numpy(), frame.iloc[:, -1]
    assert 0 <= quick().fit(places, prices).predict([[-121.8, 33.2]])[0] <= 500_001


def test_condensation_costs_little(data_folder):
    frame = read_table(next(data_folder.rglob("autompg.arff"))).frame
    train, test, y, truth = train_test_split(frame.iloc[:, :-1], frame.iloc[:, -1], test_size=0.3, random_state=0)
    whole, condensed = (XCSFRegressor(condensation=share, random_state=0).fit(train, y) for share in (0, 0.3))
    assert condensed.score(test, truth) > whole.score(test, truth) - 0.03 > 0.82
    assert condensed.n_models_ < whole.n_models_


@pytest.mark.parametrize("max_models", [None, 5])
def test_990_categories(max_models):
    random = np.random.default_rng(0)
    codes, x = random.integers(990, size=12_000), random.random(12_000)
    frame = pd.DataFrame({"shop": pd.Categorical(codes), "idle": pd.Categorical(random.permutation(codes)), "x": x})
    y = random.normal(size=990)[codes] + 2 * x + random.normal(0, 0.1, 12_000)
    model = quick(max_models=max_models)
    assert held_out_score(model, frame, y, 10_000) > 0.97 and model.feature_importances_[1] < 0.01


def test_conditions_hold_sets_of_categories():
    origin = np.random.default_rng(0).integers(1, 6, len(X))
    frame = pd.DataFrame({"origin": pd.Categorical(origin), "x": X[:, 0]})
    y = np.where(np.isin(origin, [2, 4]), 3 + 4 * X[:, 0], -X[:, 0])
    table = quick().fit(frame, y).local_models()
    assert table.condition.str.contains("origin in {2, 4}", regex=False).any() and not len(
        table.filter(like="[origin=", axis=1).filter(like="high").columns
    )


def test_a_small_grid_whose_rows_all_recur():
    bits = np.tile([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)], (50, 1))
    y = 10.0 * (bits.sum(axis=1) % 2)
    assert quick().fit(bits, y).score(bits, y) > 0.99


def test_pure_noise_earns_next_to_a_constant():
    y = np.random.default_rng(1).normal(size=len(X))
    assert held_out_score(quick(), X, y) > -0.02 and quick(max_models=10).fit(X, y).n_models_ == 1


@pytest.mark.parametrize("max_models", [None, 8])
def test_intervals_hold_their_share_and_follow_the_noise(max_models):
    random = np.random.default_rng(2)
    x = random.random((14_000, 2))
    y = np.sin(4 * x[:, 0]) + random.normal(size=len(x)) * np.where(x[:, 0] > 0.5, 0.5, 0.05)
    model = quick(max_models=max_models).fit(x[:10_000], y[:10_000])
    for coverage in (0.5, 0.9):
        low, high = model.predict_interval(x[10_000:], coverage)
        assert np.mean((low <= y[10_000:]) & (y[10_000:] <= high)) == pytest.approx(coverage, abs=0.04)
    low, high = model.predict_interval([[0.05, 0.5], [0.9, 0.5]])
    assert high[1] - low[1] > 2 * (high[0] - low[0]) > 0
    with pytest.raises(ValueError, match="coverage must"):
        model.predict_interval(x, 90)


@pytest.mark.parametrize("max_models", [None, 3])
def test_weights_decide_between_rows_that_disagree(max_models):
    y, weights = np.repeat([0.0, 10.0], 1500) + X[:, 0], np.repeat([0.9, 0.1], 1500)
    model = quick(max_models=max_models).fit(X, y, weights)
    assert np.mean(model.predict(X) - X[:, 0]) == pytest.approx(1, abs=0.15)


def test_the_effort_follows_the_data():
    noise = np.random.default_rng(1).normal(size=len(X))
    plain = XCSFRegressor(population_size=200, random_state=0).fit(X, X[:, 0] + noise)
    assert len(plain.validation_errors_) == 1 and plain.target_error_ == pytest.approx(0.8, abs=0.1)


def test_more_columns_than_rows():
    random = np.random.default_rng(0)
    wide = random.normal(size=(600, 300))
    assert held_out_score(quick(), wide, wide[:, :5].sum(axis=1) + random.normal(0, 0.1, 600), 100) > 0.8


def test_one_far_input_does_not_cost_a_rule_its_slope():
    y, spoilt = np.sin(5 * X[:, 0]) + 2 * X[:, 1], X.copy()
    spoilt[5, 1] = 9999
    assert held_out_score(quick(max_models=6), spoilt, y) > 0.99


def test_which_far_targets_count_as_mistakes(recwarn):
    skewed = np.append(X[:500, 0], 1000)[:, None]
    assert quick(n_iterations=500, drop_outliers=True).fit(skewed, 2 * skewed[:, 0]).predict([[1000]]) == pytest.approx(
        2000, rel=0.01
    )
    assert not recwarn
    for y in (np.where(X[:, 0] > 0.99, 1 + X[:, 1], 0), X[:25, 0].copy()):
        y[3] = 99999
        with pytest.warns(UserWarning, match="1 target"):
            assert quick(n_iterations=500, drop_outliers=True).fit(X[: len(y)], y).predict(X).max() < 3


def test_a_target_far_from_zero():
    assert held_out_score(quick(max_models=3), X, 1e12 + 3 * X[:, 0]) > 0.99


def test_intervals_from_a_handful_of_rows_say_so():
    with pytest.warns(UserWarning, match="rest on 2 row") as caught:
        quick(n_iterations=100).fit(X[:10], X[:10, 0]).predict_interval(X)
    assert caught[0].filename == __file__


def test_a_robust_fit_resists_many_wrong_targets_and_the_default_keeps_the_mean():
    random = np.random.default_rng(1)
    spoilt = np.where(np.arange(len(X)) < 60, 10, 1) * SMOOTH["waves"]
    assert held_out_score(quick(drop_outliers=True), X, spoilt) > 0.99
    claims = (random.random(len(X)) < 0.07) * random.exponential(100, len(X))
    assert quick().fit(X, claims).predict(X).mean() == pytest.approx(claims.mean(), rel=0.1)


def test_a_robust_fit_keeps_far_targets_that_share_a_region(recwarn):
    flag = np.arange(len(X)) % 100 == 0
    model = quick(drop_outliers=True).fit(np.column_stack([X, flag]), X[:, 0] + 1000 * flag)
    assert model.predict([[0.5, 0.5, 1]]) == pytest.approx(1000.5, rel=0.01) and not recwarn
