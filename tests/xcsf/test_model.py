"""XCSF as users meet it."""

import dataclasses
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pandas as pd
import pytest

from lcs_fast import XCSF, NotFittedError, XCSFParams, problems
from lcs_fast.xcsf import CoveringWarning
from tests.helpers import assert_same_state, ctrl_c_when, noted_types

X = np.random.default_rng(0).integers(0, 65, (2500, 2)) / 64
Y = (X[:, 0] * X[:, 1] * 64).round()
PARAMS = XCSFParams(population_size=300)


def trained(X=X, y=Y, **arguments):
    model = XCSF(PARAMS, 2, seed=1, **arguments)
    model.learn(X, y)
    return model


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, lambda a: np.repeat(a, 2, axis=0)[::2], read_only, np.float32, pd.DataFrame, np.ndarray.tolist],
)
def test_every_form_of_the_same_values_gives_the_same_model(form):
    assert_same_state(trained(form(X), form(Y)), trained())


def test_integers_in_a_declared_range_are_scaled():
    model = trained((64 * X).astype(np.int8), Y.astype(int), input_range=(0, 64))
    assert (model.predict(64 * X) == trained().predict(X)).all()


def changed(array, index, value):
    copy = array.copy()
    copy[index] = value
    return copy


@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        (X, changed(Y, 2000, np.nan), "y at row 2000"),
        (X, changed(Y, 7, np.inf), "y at row 7"),
        (X, changed(Y, 7, 1e200), "y at row 7"),
        (changed(X, (9, 1), np.nan), Y, "X at row 9, column 1"),
        (changed(X, (9, 1), 1.01), Y, "row 9, column 1 lies outside input_range"),
        (X[:, :1], Y, r"shape \(rows, 2\)"),
        (X, Y[1:], "2500 rows but y has 2499"),
        (X, X, r"y must have shape \(rows, 1\)"),
        ([["a", "b"]], [1], "array of numbers"),
    ],
)
def test_bad_data_is_named_and_changes_nothing(inputs, targets, message):
    model = trained()
    with pytest.raises(ValueError, match=message):
        model.learn(inputs, targets)
    assert_same_state(model, trained())


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ({"beta": -1}, r"beta must be a number in \(0, 1\]"),
        ({"beta": float("nan")}, "beta must"),
        ({"population_size": 0}, "population_size must be a whole number from 2"),
        ({"population_size": 10.5}, "population_size must"),
        ({"populaton_size": 5}, "did you mean 'population_size'"),
        ({"condition": "circle"}, "condition must be one of rectangle"),
        ({"subsumption": "no"}, "subsumption must"),
        ({"population_size": 10**9}, "GB of memory"),
    ],
)
def test_bad_parameters_are_named(parameter, message):
    with pytest.raises((ValueError, TypeError), match=message):
        XCSF(XCSFParams(**parameter), 50)


def test_predictions_are_finite_anywhere_repeatable_and_change_nothing():
    model, points = trained(), np.vstack([X, X + 5, [[1e308, -1e308]]])
    expected = model.predict(points)
    with ThreadPoolExecutor(4) as pool:
        in_batches = np.concatenate(list(pool.map(model.predict, np.array_split(points, 37))))
    assert np.isfinite(expected).all() and (in_batches == expected).all()
    assert (model.predict(np.tile(points, (5, 1)), n_jobs=2) == np.tile(expected, 5)).all()
    assert_same_state(model, trained())


def test_predicting_before_learning():
    with pytest.raises(NotFittedError):
        XCSF().predict([0.5])


def test_one_seed_gives_one_model_whatever_the_chunks_and_threads():
    global_states = pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002
    first, second = XCSF(PARAMS, 2, seed=1), XCSF(PARAMS, 2, seed=1)
    for rows in np.array_split(np.arange(len(X)), 13):
        first.learn(X[rows], Y[rows])
        second.learn(X[rows], Y[rows])
    with ThreadPoolExecutor(2) as pool:
        for other in [second, *pool.map(trained, [X, X])]:
            assert_same_state(first, other)
    assert global_states == pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002


def test_unseeded_models_differ_and_record_their_seeds():
    first, second = XCSF(PARAMS, 2), XCSF(PARAMS, 2)
    errors = first.learn(X, Y)
    assert (errors != second.learn(X, Y)).any() and (errors == XCSF(PARAMS, 2, seed=first.seed).learn(X, Y)).all()


@pytest.mark.parametrize("pause", [0, 1234, 9000, 9001])
@pytest.mark.parametrize("preset", [XCSFParams, XCSFParams.lean])
def test_pickling_resumes_bit_for_bit(preset, pause):
    whole, parts = (XCSF(preset(population_size=300, condensation_start=9000), 2, seed=1) for _ in range(2))
    whole.learn_function(problems.crossed_ridge, 12_000)
    parts.learn_function(problems.crossed_ridge, pause)
    parts = pickle.loads(pickle.dumps(parts))
    parts.learn_function(problems.crossed_ridge, 12_000 - pause)
    assert whole.condensing
    assert_same_state(whole, parts)


def test_reports_visit_every_row_and_can_stop_the_run():
    model, seen = XCSF(PARAMS, 2, seed=1), []
    errors = model.learn(X, Y, callback=lambda model: seen.append(model.iteration), every=1000)
    assert (seen, len(errors), model.iteration) == ([1000, 2000], 2500, 2500)
    np.testing.assert_allclose(model.curve.error, errors[:2000].reshape(2, -1).mean(axis=1))
    assert len(model.learn(X, Y, callback=lambda _: True, every=1000)) == 500
    assert model.curve.macroclassifiers[-1] == len(model.population)
    assert model.curve.volume[-1] == pytest.approx(model.population.mean_volume())


def test_ctrl_c_leaves_the_model_that_a_shorter_run_would_give():
    model, shorter = trained(), trained()
    with pytest.raises(KeyboardInterrupt), ctrl_c_when(lambda: model.iteration > 20_000):
        model.learn_function(problems.crossed_ridge, 10**12)
    shorter.learn_function(problems.crossed_ridge, model.iteration - shorter.iteration)
    assert_same_state(model, shorter)


def test_njit_and_vectorised_functions_give_the_same_model():
    models = [XCSF(PARAMS, 2, n_outputs=2, input_range=(-1, [1, 3]), seed=1) for _ in range(2)]
    models[0].learn_function(numba.njit(lambda x: (x[0] * x[1], x[1])), 9000)
    models[1].learn_function(lambda X: np.column_stack([X[:, 0] * X[:, 1], X[:, 1]]), 9000)
    assert_same_state(*models)
    np.testing.assert_allclose(models[0].predict([[0.5, 2.0]]), [[1, 2]], atol=0.1)


@pytest.mark.parametrize("function", [lambda X: X, lambda X: X[:5, 0], lambda X: X[:, 0] * np.nan, lambda X: 1.0])
def test_a_bad_function_is_named(function):
    model = XCSF(PARAMS, 2)
    with pytest.raises(ValueError, match="the function"):
        model.learn_function(function, 100)
    assert model.iteration == 0


def test_endless_covering_names_the_setting_that_ends_it(recwarn):
    XCSF(XCSFParams.paper(population_size=200, min_stretch=1), 256, seed=1).learn_function(problems.linear, 1000)
    assert not recwarn
    with pytest.warns(CoveringWarning, match="min_stretch"):
        XCSF(XCSFParams.paper(), 256, seed=1).learn_function(problems.linear, 1000)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("n_inputs", [14, 30])
def test_without_params_many_inputs_are_matched(n_inputs):
    model = XCSF(n_inputs=n_inputs, seed=1)
    model.learn_function(problems.linear, 2000)
    assert model.curve.covers[-1] < 100


def test_stretches_stay_finite_in_a_long_random_walk():
    model = XCSF(XCSFParams.paper(population_size=4, mutation_rate=1, theta_ga=0, subsumption=False), 1, seed=1)
    model.learn_function(lambda X: 0 * X, 300_000)
    assert 0 < model.population.stretches.min() <= model.population.stretches.max() <= 1e9


@pytest.mark.parametrize("condition", ["rectangle", "rotating_rectangle", "rotating_ellipsoid"])
def test_the_population_is_read_only_and_its_volumes_are_match_probabilities(condition):
    model = XCSF(XCSFParams(population_size=60, condition=condition), 3, seed=1)
    model.learn_function(problems.radial_sine, 1000)
    pop = model.population
    matched = np.mean([pop.distances(x) < 1 for x in np.random.default_rng(1).random((4000, 3))], axis=0)
    np.testing.assert_allclose(pop.volumes(clipped=True), matched, atol=0.06)
    with pytest.raises(ValueError, match="read-only"):
        pop.fitness[0] = 1


def test_the_unit_ball_has_its_volume_in_four_dimensions():
    model = XCSF(XCSFParams(min_stretch=1, cover_stretch=0), 4)
    model.learn([[0.5] * 4], [0])
    assert model.population.volumes()[0] == pytest.approx(np.pi**2 / 2)


def test_a_function_may_reuse_its_array():
    out = np.empty(8192)

    def function(points):
        return np.sin(5 * points[:, 0], out=out)

    plain, called = (XCSF(XCSFParams(population_size=50), 1, seed=1) for _ in range(2))
    plain.learn_function(function, 2000)
    called.learn_function(function, 2000, callback=lambda model: function(np.zeros((8192, 1))) is None)
    assert_same_state(plain, called)


@pytest.mark.parametrize(("params", "outputs"), [(PARAMS, 1), (PARAMS, 2), (XCSFParams.paper(population_size=300), 1)])
def test_errors_against_noise_free_values_are_those_of_the_predictions(params, outputs):
    clean = np.tile(Y[:, None], outputs)
    noisy = clean + np.random.default_rng(1).normal(0, 3, clean.shape)
    judged, plain = (XCSF(params, 2, n_outputs=outputs, seed=1) for _ in range(2))
    errors = judged.learn(X, noisy, noise_free=clean)
    assert judged.curve.error == pytest.approx(errors[:2000].reshape(2, -1).mean(axis=1))
    plain.learn(X[:2490], noisy[:2490])
    for row in range(2490, 2500):
        assert errors[row] == pytest.approx(abs(plain.predict(X[[row]])[0] - clean[row]).sum())
        plain.learn(X[[row]], noisy[[row]])
    assert np.array_equal(judged.predict(X), plain.predict(X))
    with pytest.raises(ValueError, match="noise_free has 3"):
        judged.learn(X, noisy, noise_free=clean[:3])


def test_the_compiled_code_gets_the_same_types_from_any_model_and_any_array(monkeypatch):
    """It is called without Numba's check of them."""
    kinds = noted_types(monkeypatch)
    inputs = np.random.default_rng(0).random((2100, 2))
    read_only = np.broadcast_to(inputs, inputs.shape)
    cases = [
        (XCSFParams.lean, {"compaction": True}, inputs),
        (XCSFParams.aligned, {"rls_forgetting": 0.5, "offset": 0}, np.asfortranarray(inputs)),
        (XCSFParams, {"predictor": "quadratic_rls", "tournament_fraction": 1}, inputs.astype(np.float32)),
        (XCSFParams.paper, {}, read_only),
    ]
    for preset, changes, rows in cases:
        for own, ends in ((None, (0, 1)), (2, (-1, 2))):
            params = preset(population_size=50, condensation_start=2080, **changes)
            model = XCSF(params, 2, n_outputs=2, n_predictor_inputs=own, input_range=ends, seed=1)
            model.warns = False
            options = {"predictor_inputs": rows} if own else {}
            model.learn(rows, rows, noise_free=rows, **options)
            for each in (model, pickle.loads(pickle.dumps(model))):
                each.warns = False
                each.learn(rows, rows, **options)
                each.predict(rows, **options)
                each.jacobian(rows, **options)
                each.match_sets(rows)
                lone = {name: values[0] for name, values in options.items()}
                each.learn(rows[0], rows[0].tolist(), **lone)
                each.predict(rows[0], **lone)
    assert len(kinds) == 8 and {len(types) for types in kinds.values()} == {1}


def test_match_sets_are_the_classifiers_that_match():
    model = XCSF(XCSFParams.paper(), input_range=(0, 10))
    model.population = {"centres": [[0.2], [0.5]], "stretches": 0.2}
    assert model.match_sets([1, 3.5, 6]).toarray().tolist() == [[1, 0], [1, 1], [0, 1]]


def test_help_explains_every_parameter():
    assert all(field.name in XCSFParams.__doc__ for field in dataclasses.fields(XCSFParams))
