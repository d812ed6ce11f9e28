"""A user's operators do what they say, and wrapped built-in ones change nothing."""

import copy
import dataclasses
from pathlib import Path

import numba
import numpy as np
import pytest

from benchmarks.suite.wrapped import XCSF_OPERATORS
from lcs_fast import XCSF, Operators, XCSFParams, operators, problems
from lcs_fast.kernels import random_uniform
from lcs_fast.michigan import PREDICTORS, SHAPES
from lcs_fast.xcsf.loop import learn_rows
from tests.helpers import assert_frequencies, python

X = np.random.default_rng(0).random((4000, 2))
Y = problems.crossed_ridge(X)
SMALL = XCSFParams(population_size=200, target_error=0.05, cover_stretch=0.3)
WRAPPED = {role: step for steps in XCSF_OPERATORS.values() for role, step in steps.items()}


def learned(params=SMALL, y=Y, **steps):
    model = XCSF(params, 2, n_outputs=np.size(y[0]), seed=1, operators=Operators(**steps))
    model.learn(X, y)
    return model


def outcome(model):
    return model.__getstate__() | {"operators": None, "predictions": model.predict(3 * X[:200] - 1)}


@pytest.mark.parametrize("name", XCSF_OPERATORS)
def test_a_wrapped_operator_changes_nothing(name):
    for params in (SMALL, XCSFParams.paper(population_size=200, target_error=0.1)):
        np.testing.assert_equal(outcome(learned(params, **XCSF_OPERATORS[name])), outcome(learned(params)))


@pytest.mark.parametrize("condition", SHAPES)
@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize(
    "changes",
    [{"tournament_fraction": 0, "compaction": True}, {"pruned_share": 0.2, "pruning_iterations": 500}],
)
def test_nor_do_all_of_them_together(condition, predictor, changes):
    params = dataclasses.replace(SMALL, condition=condition, predictor=predictor, condensation_start=3000, **changes)
    both = np.column_stack([Y, X[:, 0]])
    np.testing.assert_equal(outcome(learned(params, both, **WRAPPED)), outcome(learned(params, both)))


@numba.njit
def count_generations(population, slot, random):
    population.generation[slot] += 1
    operators.mutate(population, slot, random)


@numba.njit
def tag_with_x(population, slot, x, y, random):
    operators.cover(population, slot, x, y, random)
    population.founder[slot] = x[0]


@numba.njit
def census(population, point):
    point[0], point[1] = population.numerosity.sum(), population.generation[population.numerosity > 0].max()


def test_offspring_inherit_fields_and_an_observer_fills_columns():
    fields, columns = {"generation": 10, "founder": -1}, ["copies", "oldest line"]
    model = learned(mutate=count_generations, cover=tag_with_x, observe=census, fields=fields, columns=columns)
    own, curve = model.population.fields, model.curve
    assert np.isin(own["founder"], X[:, 0]).all()
    assert 10 <= own["generation"].min() < 15 < own["generation"].max() == curve.columns["oldest line"][-1]
    assert curve.columns["copies"].tolist() == [200] * 4
    np.testing.assert_equal(model.population.centres, learned().population.centres)


@numba.njit
def only_the_first(population, members, x, weights):
    weights[0] = 2.0


def test_mixing_decides_the_prediction():
    model = learned(XCSFParams.paper(population_size=200), mix=only_the_first)
    population = model.population
    first = [np.flatnonzero(population.distances(x) < 1)[0] for x in X[-20:]]
    assert model.predict(X[-20:], n_jobs=2).tolist() == population.weights[first, 0, 0].tolist()


@numba.njit
def running_mean(population, slot, z, out):
    out[0] = population.weights[slot, 0, 0]


@numba.njit
def count_and_average(population, slot, z, y, residuals):
    model = population.weights[slot, 0]
    residuals[0] = y[0] - model[0]
    model[1] += 1
    model[0] += residuals[0] / model[1]
    return abs(y[0] - model[0])


def test_a_predictor_of_ones_own():
    params = XCSFParams.paper(population_size=2, min_stretch=2, theta_ga=1e9)
    model = learned(params, predict=running_mean, update=count_and_average, n_weights=2)
    assert model.population.weights[0, 0].tolist() == pytest.approx([Y.mean(), len(Y)])
    assert model.predict(X[:1]) == pytest.approx(Y.mean())


@numba.njit
def odd_vote(population, slot, mean_fitness):
    return population.odds[slot] * (mean_fitness / 0.5) ** (1 + 10 * slot)


def test_a_replaced_vote_is_drawn_exactly():
    """The wheel's votes are for a higher mean, which favours the later slots up to five times."""
    odds, own = np.array([1.0, 2, 0, 3, 1]), Operators(vote=odd_vote, fields={"odds": 1})
    given = {"centres": np.linspace(0, 0.4, 5)[:, None], "stretches": 0.01, "fitness": 0.5, "fields": {"odds": odds}}
    victims = []
    for seed in range(500):
        model = XCSF(XCSFParams.paper(population_size=5), seed=seed, operators=own)
        model.population = given
        model.learn([[0.9]], [0.0])
        victims.append(model.population.centres.argmax())
    assert_frequencies(victims, odds)


@numba.njit
def vote_by_stamp_and_field(population, slot, mean_fitness):
    return (1 + population.time_stamp[slot] % 7) * (1 + population.pressure[slot])


@numba.njit(inline="always")
def press(population, point):
    point[0] = population.iteration
    for slot in range(len(population.pressure)):
        population.pressure[slot] = (slot + population.iteration // 1000) % 2 * 100


def test_a_vote_may_read_time_stamps_and_what_the_observer_wrote():
    steps = {"vote": vote_by_stamp_and_field, "observe": press, "fields": {"pressure": 0}, "columns": "now"}
    model = XCSF(SMALL, 2, seed=1, operators=Operators(**steps))
    for rows in np.array_split(np.arange(len(X)), 15):
        model = copy.deepcopy(model)  # which computes every vote anew
        model.learn(X[rows], Y[rows])
    np.testing.assert_equal(outcome(model), outcome(learned(**steps)))
    assert model.curve.columns["now"].tolist() == [1000, 2000, 3000, 4000]


@numba.njit
def jump_anywhere(population, slot, random):
    population.centres[slot, 0] = 4 * random_uniform(random) - 2
    population.angles[slot] = 1.0


def test_centres_are_kept_in_the_cube_and_rotations_follow_the_angles():
    population = learned(mutate=jump_anywhere).population
    assert (population.centres.min(), population.centres.max()) == (0, 1)
    np.testing.assert_allclose(population.rotations[:, 0, 0], np.cos(population.angles[:, 0]))


NEW_OPERATOR = """
import numba
from lcs_fast import XCSF, Operators, XCSFParams, operators, problems

@numba.njit
def twice(population, slot, random):
    for _ in range(2):
        operators.mutate(population, slot, random)

model = XCSF(XCSFParams(population_size=30), 2, seed=1, operators=Operators(mutate=twice, fields={"unused": 1}))
model.learn_function(problems.crossed_ridge, 300)
print(model.predict([[0.5, 0.5]]).round(8), model.macroclassifiers)
"""


def test_a_new_operator_adds_nothing_to_the_cache_and_runs_as_plain_python_too():
    learned().predict(X[:1])
    folder = Path(numba.config.CACHE_DIR or Path(operators.__file__).parent)

    def cached():
        return {path: path.stat().st_mtime_ns for path in folder.rglob(f"*{learn_rows.function.__name__}*")}

    before, compiled = cached(), python(NEW_OPERATOR)
    assert (compiled.returncode, compiled.stderr) == (0, "")
    assert cached() == before != {}
    assert python(NEW_OPERATOR, NUMBA_DISABLE_JIT="1").stdout == compiled.stdout


@numba.njit
def note_the_input(population, slot, x, y, random):
    operators.cover(population, slot, x, y, random)
    population.input[slot] = x[0]


@numba.njit
def count_actions(population, slot, random):
    operators.mutate(population, slot, random)
    population.action[slot] += 0.5


def test_fields_may_have_the_names_that_only_xcs_uses():
    model = learned(cover=note_the_input, mutate=count_actions, fields={"input": -1, "action": 0})
    own = model.population.fields
    assert np.isin(own["input"], X[:, 0]).all() and own["action"].max() > 1
    assert (model.predict(X) == learned().predict(X)).all()
