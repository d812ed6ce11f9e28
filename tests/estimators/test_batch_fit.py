"""The regressor's sparse algebra beside plain loops."""

import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCSF, XCSFParams
from lcs_fast.estimators.regression.batch import BatchFit, MatchedRows
from lcs_fast.estimators.regression.features import Feature, Features
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.input_encoding import InputEncoding
from lcs_fast.estimators.regression.least_squares import products, sparse_model
from lcs_fast.estimators.regression.match_sets import MatchSets
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.rules import Attribute


def learned(seed, condition, predictor):
    random = np.random.default_rng(seed)
    X, Z = random.random((2, 150, 2))
    y = np.column_stack([np.sin(4 * X[:, 0]) * Z[:, 0], X[:, 1]])
    params = XCSFParams(population_size=40, condition=condition, predictor=predictor, offset=2.0, min_stretch=0.2)
    engine = XCSF(params, 2, n_outputs=2, n_predictor_inputs=2, seed=seed)
    engine.learn(X, y, predictor_inputs=Z)
    columns = tuple(Feature(index, "number", np.arange(2), np.arange(2)) for index in range(4))
    inputs = InputEncoding(columns[:2], columns[2:], (), y[:0], np.zeros((256, 4)))
    unscaled = TargetScale(np.zeros(2), np.ones(2), np.full(2, -1e9), np.full(2, 1e9), is_vector=False)
    mixture = Mixture(engine, inputs, unscaled, np.zeros((2, 2)), y[:0])
    return engine, X, Z, MatchedRows(mixture, Rows(np.hstack([X, Z]), y, random.uniform(0.5, 1.5, len(y))))


def as_matrix(sets):
    return sets.means_by_row(np.eye(sets.n_models), np.ones(sets.n_models)) > 0


KINDS = (
    st.integers(0, 1000),
    st.sampled_from(["rectangle", "ellipsoid", "rotating_ellipsoid"]),
    st.sampled_from(["constant", "linear_nlms", "linear_rls", "quadratic_rls"]),
)


@settings(max_examples=15)
@given(*KINDS)
def test_match_sets_are_the_conditions_that_hold(seed, condition, predictor):
    engine, X, _, rows = learned(seed, condition, predictor)
    for x, found in zip(X, as_matrix(rows.sets), strict=True):
        holding = engine.population.distances(x) < 1
        assert (found == holding).all() if holding.any() else found.any()


@settings(max_examples=15)
@given(*KINDS)
def test_a_step_fits_each_model_to_the_mixtures_residuals(seed, condition, predictor):
    engine, X, Z, rows = learned(seed, condition, predictor)
    fit, sets = BatchFit(engine, rows, robust=False), as_matrix(rows.sets)
    before, after = itertools.islice(fit.steps(), 2)
    residuals = rows.residuals(before)
    for model, inside in enumerate(sets.T):
        features, weighted = rows.basis[inside], (rows.basis * rows.weights[:, None])[inside]
        penalty = np.diag([0.001] + [0.01] * (features.shape[1] - 1))
        plain = np.linalg.solve(weighted.T @ features + penalty, weighted.T @ residuals[inside]).T
        np.testing.assert_allclose(after.models[model] - before.models[model], plain / 4, atol=1e-3)
    fit.install(after)
    predicted = engine.predict(X, predictor_inputs=Z)
    np.testing.assert_allclose(rows.targets - predicted, rows.residuals(after), atol=1e-4)


@given(st.integers(0, 1000), st.floats(0.01, 30))
def test_terms_are_dropped_as_by_refitting_without_each(seed, price):
    random = np.random.default_rng(seed)
    features = np.column_stack([np.ones(40), random.normal(size=(40, 5))])
    y, kept = features @ random.normal(0, 0.5, 6) + random.normal(size=40), list(range(6))

    def error(columns):
        return np.linalg.lstsq(features[:, columns], y)[1][0]

    while len(kept) > 1:
        shorter = min(([j for j in kept if j != out] for out in kept[1:]), key=error)
        if error(shorter) - error(kept) > price:
            break
        kept = shorter
    model = sparse_model(products(np.column_stack([features, y]), np.ones(40)), 40, price)
    assert np.flatnonzero(model).tolist() == kept
    assert model[kept] == pytest.approx(np.linalg.lstsq(features[:, kept], y)[0], abs=1e-5)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9))
def test_the_best_interval_is_that_of_trying_all(gains):
    gains, bins = np.array(gains, float), len(gains) - 1
    test = Grid(mock.Mock(), Attribute("x", 0), np.arange(bins, dtype=float)).best_test(gains, 0)
    best = max(gains[start:stop].sum() for start in range(bins + 1) for stop in range(start, bins + 1))
    assert gains[test].sum() == best + max(gains[-1], 0)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([1, 50, 8193]), st.integers(1, 35), st.sampled_from(["f4", "f8"]))
def test_match_sets_in_blocks_add_up_as_one_matrix_does(seed, n_rows, width, dtype):
    engine = learned(seed, "rectangle", "constant")[0]
    random = np.random.default_rng(seed)
    points = random.random((n_rows, 2))
    sets = MatchSets(engine, points)
    whole = engine.match_sets(points).toarray().astype(float)
    by_row = random.random((n_rows, width)).astype(dtype)
    by_model = random.random((sets.n_models, width))
    weights = random.uniform(0.1, 1, sets.n_models).astype(dtype)
    tolerance = 1000 * np.finfo(dtype).eps
    np.testing.assert_allclose(sets.sums_by_model(by_row), whole.T @ by_row, tolerance)
    means = (whole * weights) @ by_model / (whole @ weights)[:, None]
    np.testing.assert_allclose(sets.means_by_row(by_model, weights), means, tolerance)


@given(st.integers(0, 1000), st.lists(st.integers(1, 70), max_size=5), st.integers(1, 30), st.sampled_from("CF"))
def test_features_together_equal_each_alone(seed, knot_counts, n_rows, order):
    random = np.random.default_rng(seed)
    cells = [*range(-3, 43), *random.uniform(-3, 43, 40), *[np.nan] * 9, -1e300, 1e300]
    table = np.array(random.choice(cells, (n_rows, 3)), order=order)
    features = [
        Feature(random.integers(3), "number", np.sort(random.integers(40, size=count)), random.random(count), count)
        for count in knot_counts
    ]
    alone = np.reshape([feature(table[:, feature.column]) for feature in features], (-1, n_rows)).T
    np.testing.assert_allclose(Features(features)(table), alone, 1e-14)
