"""What the regressor must get right under its defaults: the mean, rare rows, trends, wide tables and repeats."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_friedman1

from lcs_fast._base.weights import repeated_measurements
from lcs_fast.estimators import XCSFRegressor

pytestmark = pytest.mark.filterwarnings("ignore:.*lie far from all others")
BOTH_FORMS = pytest.mark.parametrize("max_models", [None, 8])

SKEWED = {
    "claims": lambda r, x: r.gamma(2, 500, len(x)) + 1e5 * (r.random(len(x)) < 0.02 * x),
    "spikes": lambda r, x: 10 * np.sin(6 * x) + 20 + r.normal(0, 0.3, len(x)) + 40 * (r.random(len(x)) < 0.05),
    "lognormal": lambda r, x: np.exp(x + 2 * r.normal(size=len(x))),
    "mostly zero": lambda r, x: (r.random(len(x)) < 0.3 * x) * (1 + r.pareto(1.2, len(x))),
    "losses": lambda r, x: -(r.exponential(1, len(x)) ** 3) * x,
}


def quick(**arguments):
    return XCSFRegressor(**{"population_size": 500, "n_iterations": 8000, "random_state": 0} | arguments)


def waves(X):
    return 10 * np.sin(6 * X[:, 0]) + X[:, 1]


@settings(max_examples=25)
@given(
    st.integers(0, 10_000),
    st.sampled_from(list(SKEWED)),
    st.integers(50, 600),
    st.sampled_from([None, 4]),
    st.booleans(),
)
def test_the_mean_prediction_on_the_training_rows_is_the_targets_mean(seed, kind, rows, max_models, weighted):
    random = np.random.default_rng(seed)
    X = random.random((rows, 3))
    y = SKEWED[kind](random, X[:, 0])
    weights = random.integers(1, 9, rows) if weighted else None
    model = quick(population_size=100, n_iterations=1500, max_models=max_models).fit(X, y, weights)
    mean = np.average(model.predict(X), weights=weights)
    assert mean == pytest.approx(np.average(y, weights=weights), rel=0.005 if max_models else 1e-4)


@pytest.mark.parametrize("kind", ["claims", "spikes", "lognormal"])
def test_new_rows_of_a_skewed_target_get_its_mean_too(kind):
    random = np.random.default_rng(0)
    X = random.random((4000, 3))
    y = SKEWED[kind](random, X[:, 0])
    model = XCSFRegressor(random_state=0).fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-4)
    assert model.predict(random.random((20_000, 3))).mean() == pytest.approx(y.mean(), rel=0.03)
    assert not model._mixture.inputs.corrections


@BOTH_FORMS
@pytest.mark.parametrize(("rows", "flagged", "effect"), [(3000, 3, 50), (100_000, 40, 3)])
def test_a_flag_on_a_few_rows_keeps_its_effect(rows, flagged, effect, max_models, recwarn):
    random = np.random.default_rng(0)
    X = np.column_stack([random.random((rows, 2)), np.arange(rows) < flagged])
    y = waves(X) + effect * X[:, 2] + random.normal(0, 0.2, rows)
    model = quick(max_models=max_models).fit(X, y)
    new = np.column_stack([random.random((500, 2)), np.ones(500)])
    assert np.mean(model.predict(new) - waves(new)) == pytest.approx(effect, abs=0.3)
    assert model.feature_importances_[2] > 0 and not recwarn


def test_a_rare_category_a_tail_a_corner_and_a_few_gaps_keep_their_effects():
    random = np.random.default_rng(0)
    X = random.random((12_000, 5))
    shop = np.where(np.arange(len(X)) < 8, 100, random.integers(100, size=len(X)))
    X[-6:, 4] = np.nan
    regions = [shop == 100, X[:, 2] > 0.999, (X[:, 2:4] < 0.04).all(axis=1), np.isnan(X[:, 4])]
    y = waves(X) + 3 * np.sum(regions, axis=0) + random.normal(0, 0.2, len(X))
    frame = pd.DataFrame(X).add_prefix("x").assign(shop=pd.Categorical(shop))
    model = quick().fit(frame, y)
    effects = model.predict(frame) - waves(X)
    assert [effects[region].mean() for region in regions] == pytest.approx([3] * 4, abs=0.4)
    assert model.local_models()["slope[x4 is missing]"].mean() == pytest.approx(3, abs=0.4)


@BOTH_FORMS
def test_a_trend_goes_on_in_an_interval_that_widens(max_models):
    x = np.arange(1000.0)[:, None]
    model = XCSFRegressor(max_models=max_models, random_state=0)
    model.fit(x, 2 * x[:, 0] + np.random.default_rng(0).normal(0, 5, 1000))
    new = np.array([[900], [1100], [1500], [5000]])
    low, high = model.predict_interval(new)
    assert model.predict(new) == pytest.approx(2 * new[:, 0], rel=0.01)
    assert (low < 2 * new[:, 0]).all() and (2 * new[:, 0] < high).all()
    assert (np.diff(high - low) > 0).all()


@BOTH_FORMS
def test_a_sum_may_pass_every_target_within_the_inputs_range(max_models):
    X = np.random.default_rng(0).random((2000, 8))
    assert quick(max_models=max_models).fit(X, X.sum(axis=1)).predict([[0.9] * 8]) == pytest.approx(7.2, abs=0.01)


@BOTH_FORMS
def test_only_a_bound_that_the_targets_share_holds_the_predictions(max_models):
    x = np.random.default_rng(0).random((1000, 1))
    floored = quick(max_models=max_models).fit(x, np.maximum(x[:, 0] - 0.3, 0))
    low, high = floored.predict([[-5], [5]])
    assert 0 <= low < 0.3 and high == pytest.approx(4.7, rel=0.1)
    doses = np.repeat(np.arange(1.0, 11), 20)[:, None]
    assert quick(max_models=max_models).fit(doses, 2 * doses[:, 0]).predict([[15]]) == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_lists_bounds_are_exactly_the_shared_targets(seed):
    x = np.random.default_rng(seed).random((300, 1))
    model = quick(max_models=3, n_iterations=500).fit(x, (270 * x[:, 0] - 130).clip(0, 100))
    assert model.rules_text().endswith("limited to the range from 0 to 100.")


def test_a_curved_column_is_found_among_a_thousand():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (1500, 1000))
    y = X[:, 700] ** 2 + random.normal(0, 0.02, 1500)
    assert quick().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.99


@pytest.mark.parametrize("width", [16, 20])
def test_more_curved_columns_than_conditions_can_test(width):
    X = np.random.default_rng(0).uniform(-1, 1, (7000, width))
    y = (X**2).sum(axis=1)
    assert quick().fit(X[:6000], y[:6000]).score(X[6000:], y[6000:]) > 0.98


def test_a_wide_table_is_not_copied_once_for_each_column():
    X, y = make_friedman1(600, n_features=200, random_state=0)
    quick(n_iterations=100).fit(X[:70, :5], y[:70])  # loads the engine
    tracemalloc.start()
    try:
        quick(n_iterations=2000).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 40 * X.nbytes


@BOTH_FORMS
@pytest.mark.parametrize("drift", [0, 1e-4])
def test_repeated_measurements_are_held_out_together(drift, max_models):
    def truth(X, random):
        return np.sin(3 * X[:, 0]) + X[:, 1] + random.normal(0, 0.3, len(X))

    scores, shares = [], []
    for random in map(np.random.default_rng, range(6)):
        cases, new = random.random((150, 4)), random.random((2000, 4))
        X = np.repeat(cases, 6, axis=0) + random.normal(0, drift, (900, 4))
        y = np.repeat(truth(cases, random), 6) + random.normal(0, 0.03, 900)
        groups = np.repeat([f"patient {i}" for i in range(150)], 6) if drift else None
        model = quick(max_models=max_models).fit(X, y, groups=groups)
        targets = truth(new, random)
        low, high = model.predict_interval(new)
        scores.append(model.score(new, targets))
        shares.append(np.mean((low <= targets) & (targets <= high)))
    assert np.mean(scores) > 0.5
    assert np.mean(shares) == pytest.approx(0.9, abs=0.07)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_with_nearly_all_rows_is_not_held_out(seed):
    X = np.random.default_rng(0).random((400, 2))
    assert quick(random_state=seed).fit(X, waves(X), groups=np.arange(400) > 1).score(X, waves(X)) > 0.99


def test_rows_that_coincide_by_chance_are_no_group():
    random = np.random.default_rng(0)
    ages = np.column_stack([random.integers(18, 90, 3000), random.integers(2, size=3000)]).astype(float)
    assert repeated_measurements(ages, [False, True]).max() == 2999
    for levels in (4, 30):
        assert repeated_measurements(np.eye(levels)[random.integers(levels, size=1000)], [False] * levels).max() == 999
    assert repeated_measurements(np.repeat(random.random((50, 2)), 4, axis=0), [False, False]).max() == 49


@pytest.mark.parametrize(
    ("groups", "message"),
    [([1, 2], "one label for each of the 20 rows"), ([7] * 20, "two different"), ([None, *range(19)], "row 0")],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        quick().fit(np.arange(20.0)[:, None], np.arange(20.0), groups=groups)


@BOTH_FORMS
def test_weights_only_compare_rows(max_models):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 3, (1200, 5)), (random.random(1200) < 0.3) * 1.0
    weights = random.integers(200, 2000, 1200)
    first, second = (quick(max_models=max_models).fit(X, y, w).predict(X) for w in (weights, weights / 7000))
    assert (first == second).all()
    assert first.std() < 0.06


@BOTH_FORMS
def test_intervals_hold_the_zeros_of_a_target_that_is_mostly_zero(max_models):
    for random in map(np.random.default_rng, range(4)):
        X = random.random((6000, 4))
        y = np.exp(2 * X[:, 0]) * (random.random(6000) < 0.03) * random.gamma(1, 1000, 6000)
        low, high = quick(max_models=max_models, n_iterations=2000).fit(X[:3000], y[:3000]).predict_interval(X[3000:])
        assert np.mean((low <= y[3000:]) & (y[3000:] <= high)) > 0.88


@BOTH_FORMS
@pytest.mark.parametrize("seed", [1, 2])
def test_a_rare_category_among_many_is_not_just_learned_by_heart(seed, max_models):
    random = np.random.default_rng(seed)
    X = random.random((3000, 2))
    shop = np.where(np.arange(3000) < 5, 40, random.integers(40, size=3000))
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "shop": pd.Categorical(shop)})
    model = quick(max_models=max_models).fit(frame, waves(X) + 20 * (shop == 40) + random.normal(0, 0.2, 3000))
    assert np.mean(model.predict(frame.assign(shop=40)) - waves(X)) == pytest.approx(20, abs=1.5)


def test_a_hole_in_the_data_gets_no_wild_answer():
    random = np.random.default_rng(0)
    along, across = random.random(3000), random.normal(0, 0.003, 3000)
    X, y = np.column_stack([along, along + across]), np.sin(6 * along) + 300 * across * along
    predicted = quick().fit(X, y).predict(random.uniform(0.05, 0.95, (500, 2)))
    assert abs(predicted).max() < 2.5 * abs(y).max()
