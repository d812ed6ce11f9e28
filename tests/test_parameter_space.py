"""Any legal parameters give finite results and a file that loads."""

import dataclasses
import math
import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lcs_fast import UCS, XCSF, GAssist, GAssistParams, UCSParams, XCSFParams, load, problems, save
from lcs_fast._base import checks
from lcs_fast._base.parameters import optional_parameters
from tests.helpers import assert_same_state, seeds

# These only make a run longer.
SMALL = {"population_size": 40, "n_generations": 35, "initial_rules": 30, "refinement_edits": 20, "n_strata": 9}
SMALL |= {"replay": 2, "memory_size": 3000, "n_iterations": 1500}


def legal_values(field):
    check, *limits = field.metadata["check"]
    if check is checks.one_of:
        return st.sampled_from(limits[0])
    if check is checks.whole_number:
        low, high = limits[0], SMALL.get(field.name, limits[1])
        return st.sampled_from([low, high]) | st.integers(low, min(high, 50)) | st.integers(low, min(high, 1500))
    low, high = (float(end) for end in limits[0][1:-1].split(","))
    low = low if limits[0][0] == "[" else math.nextafter(low, 1)
    high = high if limits[0][-1] == "]" else math.nextafter(high, 0)
    powers = (st.integers(-320, 308) | st.integers(-13, 13)).map(lambda power: min(max(10.0**power, low), high))
    return st.sampled_from([low, high]) | powers | st.floats(low, min(high, 100))


def parameters(kind):
    fields = {field.name: legal_values(field) for field in dataclasses.fields(kind)}
    fields |= {name: st.none() | fields[name] for name in optional_parameters(kind)}
    return st.fixed_dictionaries({name: fields.pop(name) for name in SMALL if name in fields}, optional=fields)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model"


@settings(max_examples=120)
@given(parameters(XCSFParams), st.integers(1, 4), st.sampled_from([0, 1e-200, 1, 1e100]), st.data(), seeds)
def test_xcsf(file, values, n, scale, data, seed):
    assume(values.get("min_stretch", 1) + values.get("cover_stretch", 1) > 0)
    assume(not values.get("alignment") or values.get("condition", "rotating").startswith("rotating"))
    random = np.random.default_rng(seed)
    X = random.random((2100, n))
    X = data.draw(st.sampled_from([X, X.round(), X[:, [0] * n], X * 1e-150]))
    y = scale * np.sin(9 * X[:, : data.draw(st.integers(1, n))])
    own = data.draw(st.sampled_from([None, None, X, 1e12 * X]))
    model = XCSF(
        XCSFParams(**values), n, n_outputs=y.shape[1], n_predictor_inputs=None if own is None else n, seed=seed
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(matched no classifier|local models are unstable)")
        errors = model.learn(X, y, predictor_inputs=own)
        save(model, file)
        twin = load(file)
        assert_same_state(model, twin)
        for each in (model, twin):
            each.start_condensation()
            each.learn(X[:50], y[:50], predictor_inputs=None if own is None else own[:50])
    assert_same_state(model, twin)
    found = errors, model.curve.error, model.predict(3 * X - 1, predictor_inputs=own), model.population.volumes(True)
    assert all(np.isfinite(values).all() for values in found)


@settings(max_examples=80)
@given(parameters(GAssistParams), st.integers(2, 4), st.sampled_from([1e-300, 1, 1e299]), seeds)
def test_gassist(file, values, classes, scale, seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([scale * random.random((60, 2)), random.integers(3, size=60)])
    y = np.where(X[:, 0] > scale / 2, 0, random.integers(classes, size=60))
    X[random.random(X.shape) < 0.1] = np.nan
    assume(values.get("validation_folds") != 1 and (values["refinement_edits"] or not values.get("max_conditions")))
    model = GAssist(GAssistParams(**values), seed=seed).fit(X, y, [False, False, True])
    save(model, file)
    assert load(file).decision_list == model.decision_list
    assert np.isfinite(model.history.accuracy).all() and np.isfinite(model.decision_list.predict_proba(X)).all()


@settings(max_examples=80)
@given(parameters(UCSParams), st.integers(1, 4), st.sampled_from([1e-300, 1, 1e299]), seeds)
def test_ucs(file, values, classes, scale, seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([scale * random.random((60, 2)), random.integers(3, size=60), np.ones(60)])
    y = np.where(X[:, 0] > scale / 2, 0, random.integers(classes, size=60))
    X[random.random(X.shape) < 0.1] = np.nan
    model = UCS(UCSParams(**values), seed=seed)
    model.warns = False
    model.fit(X, y, [False, False, True, False], scores=random.normal(size=4) if seed % 2 else None)
    save(model, file)
    twin = load(file)
    twin.warns = False
    for each in (model, twin):
        each.learn(2 * X, y + 1)
    assert_same_state(model, twin)
    assert np.isfinite(model.votes(X)).all() and model.rules_text()


def test_a_fitness_that_rounds_to_0_leaves_the_model_finite(file):
    model = XCSF(XCSFParams(population_size=400, beta=1, nu=50), 2, seed=1)
    model.learn_function(problems.crossed_ridge, 30_000)
    save(model, file)
    assert (model.population.fitness == 0).any() and model.curve.error.max() < 1
    assert np.isfinite(load(file).predict(np.random.default_rng(0).random((5000, 2)))).all()


@pytest.mark.parametrize("predictor", ["linear_rls", "quadratic_rls"])
@pytest.mark.parametrize("columns", [[0, 1], [0, 0]], ids=["free", "equal"])
@pytest.mark.parametrize(
    "values", [{"rls_forgetting": 1e-6}, {"rls_forgetting": 0.5}, {"offset": 1e6, "rls_scale": 1e12}], ids=str
)
def test_least_squares_stay_stable(predictor, columns, values):
    X = np.random.default_rng(0).random((10_000, 2))[:, columns]
    y, model = (
        problems.crossed_ridge(X),
        XCSF(XCSFParams(population_size=200, predictor=predictor, **values), 2, seed=1),
    )
    assert model.learn(X, y).max() < 1000 and abs(model.predict(X) - y).mean() < 1


def test_models_that_diverge_anyway_name_their_settings():
    X = np.random.default_rng(0).random((3000, 2))
    model = XCSF(XCSFParams(population_size=50, predictor="linear_nlms", offset=0), 2, n_predictor_inputs=1, seed=1)
    with pytest.warns(RuntimeWarning, match="unstable with offset=0") as caught:
        model.learn(X, X[:, 0], predictor_inputs=np.where(X[:, 1] > 0.5, 1e-9, 1e9))
    assert [warning.filename for warning in caught] == [__file__]


def test_volumes_in_many_dimensions_are_numbers():
    params = XCSFParams(population_size=2, condition="ellipsoid", predictor="constant", min_stretch=30)
    model = XCSF(params, 600, seed=1)
    model.learn(np.full((1000, 600), 0.5), np.zeros(1000))
    assert model.curve.volume[0] > 1 and model.population.mean_volume() > 1 == model.population.mean_volume(True)


def test_a_model_that_would_not_load_leaves_the_old_file(file):
    model = XCSF(XCSFParams(population_size=9), seed=1)
    save(model, file)
    model.seed = "none"
    with pytest.raises(ValueError, match="was not saved"):
        save(model, file)
    assert load(file).seed == 1 and list(file.parent.iterdir()) == [file]


def test_masked_cells_are_missing_to_the_engines():
    X, y = np.arange(8.0)[:, None] / 8, np.arange(8) // 4
    hidden = np.ma.masked_equal(np.where(X == 0, -9999, X), -9999)
    for learn in (XCSF().learn, GAssist().fit):
        with pytest.raises(ValueError, match=r"y at row 0.*mask"):
            learn(X, hidden)
    lists = [
        GAssist(GAssistParams(n_generations=3), seed=1).fit(A, y).decision_list for A in (hidden, hidden.filled(np.nan))
    ]
    assert lists[0] == lists[1]
