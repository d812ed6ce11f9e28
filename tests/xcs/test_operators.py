"""Users' operators and problems in XCS's loop."""

import copy

import numba
import numpy as np
import pytest

from lcs_fast import XCS, Operators, XCSParams, kernels, load, operators, save
from lcs_fast.problems import Multiplexer, Problem
from tests.helpers import assert_same_state

X, Y = Multiplexer(6).sample(2500)


@numba.njit
def cover(population, slot, x, y, random):
    operators.cover(population, slot, x, y, random)


@numba.njit
def select(population, members, random):
    return operators.select(population, members, random)


@numba.njit
def crossover(population, first, second, random):
    operators.crossover(population, first, second, random)


@numba.njit
def mutate(population, slot, random):
    operators.mutate(population, slot, random)


@numba.njit
def accuracy(population, slot):
    return operators.accuracy(population, slot)


@numba.njit
def vote(population, slot, mean_fitness):
    return operators.vote(population, slot, mean_fitness)


@numba.njit
def mix(population, members, x, weights):
    operators.mix(population, members, x, weights)


@numba.njit
def distance(population, slot, x):
    return operators.distance(population, slot, x)


@numba.njit
def holds(population, general, specific):
    return operators.holds(population, general, specific)


@numba.njit
def predict(population, slot, z, out):
    operators.predict(population, slot, z, out)


@numba.njit
def update(population, slot, z, y, residuals):
    return operators.update(population, slot, z, y, residuals)


WRAPPED = cover, select, crossover, mutate, accuracy, vote, mix, distance, holds, predict, update


def trained(own=None, **changes):
    model = XCS(XCSParams(population_size=100, **changes), 6, seed=1, operators=own)
    model.learn(X, Y)
    return model


@pytest.mark.parametrize("condition", ["ternary", "rectangle"])
def test_operators_that_call_the_built_in_ones_change_nothing(condition):
    changes = {"condition": condition, "action_set_subsumption": True}
    own = trained(Operators(**{function.__name__: function for function in WRAPPED}), **changes)
    built_in = trained(**changes)
    assert own.rules_text() == built_in.rules_text()
    np.testing.assert_allclose(own.payoffs(X), built_in.payoffs(X), atol=1e-9)


@numba.njit
def keep_the_address(population, slot, x, y, random):
    for i in range(2):
        operators.set_position(population, slot, i, x[i])


@numba.njit
def specialise(population, slot, random):
    i = kernels.random_below(random, len(population.input))
    if operators.position(population, slot, i) == -1:
        operators.set_position(population, slot, i, population.input[i])
    population.generation[slot] += 1


@numba.njit
def oldest(population, point):
    point[0] = population.generation[population.numerosity > 0].max()


def test_operators_read_and_write_positions_and_fields(tmp_path):
    own = Operators(
        cover=keep_the_address, mutate=specialise, observe=oldest, fields={"generation": 0}, columns=["age"]
    )
    model = trained(own)
    assert (model.population.conditions[:, :2] >= 0).all() and model.curve.columns["age"][-1] > 3
    save(model, tmp_path / "model")
    with pytest.raises(ValueError, match="saved with"):
        load(tmp_path / "model").act(X[0])
    loaded = load(tmp_path / "model", operators=own)
    assert loaded.learn(X, Y).tolist() == model.learn(X, Y).tolist()
    assert_same_state(loaded, model)


@numba.njit
def unknown_action(population, slot, random):
    population.action[slot] += 2 * (population.iteration > 500)


@numba.njit
def beyond_the_end(population, slot, random):
    operators.set_position(population, slot, 6, 1)


@numba.njit
def opposite(population, slot, x, y, random):
    operators.set_position(population, slot, 0, 1 - x[0])


@pytest.mark.parametrize(
    ("own", "complaint"),
    [
        (Operators(mutate=unknown_action), "mutate=unknown_action failed: it left an action"),
        (Operators(mutate=beyond_the_end), "mutate=beyond_the_end failed: there is no such position"),
        (Operators(cover=opposite), "cover=opposite failed: the new classifier does not match"),
    ],
)
def test_a_failing_operator_is_named_and_leaves_a_sound_model(own, complaint):
    model = XCS(XCSParams(population_size=100), 6, seed=1, operators=own)
    with pytest.raises((ValueError, IndexError), match=complaint):
        model.learn(X, Y)
    assert_same_state(model, copy.copy(model))


@numba.njit
def scribble_an_action(population, slot, random):
    if population.iteration > 500:
        population.action[int(population.target[slot])] = population.value[slot]


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("target", "value"), [(0, 10**8), (0, -1), (99, 2), (100, 10**8)])
def test_a_bad_action_in_another_slot_names_the_operator(target, value, by_hand):
    """Slot 100 holds the other offspring, which has been checked by then."""
    own = Operators(mutate=scribble_an_action, fields={"target": target, "value": value})
    model = XCS(XCSParams(population_size=100), 6, seed=1, operators=own)
    with pytest.raises(ValueError, match="mutate=scribble_an_action failed: it left an action"):
        for x in X if by_hand else ():
            model.reward(1000.0 * model.act(x))
            model.predict(X[:20])
        model.learn(X, Y)
    assert np.isin(model.predict(X), [0, 1]).all()
    assert_same_state(model, copy.copy(model))


@numba.njit
def start(world, random):
    world.x[0] = kernels.random_below(random, 2)


@numba.njit
def faulty(world, action, random):
    world.state[0] += 1
    failing = kernels.random_uniform(random) < 0.01
    if failing and world.data[0] == 0:
        raise ZeroDivisionError("of my own")
    world.x[0] = world.data[1] if failing else 0
    return np.nan if failing and world.data[0] == 1 else 0.0, world.state[0] == 5


@pytest.mark.parametrize(
    ("data", "ends", "complaint"),
    [
        ([0, 0], None, "of my own"),
        ([1, 0], None, "it returned a reward that is NaN"),
        ([2, 0.5], None, "it left a value in world.x that is not 0 or 1"),
        ([2, 1.5], (0, 1), "it left a value in world.x that is NaN or lies outside"),
        ([2, np.nan], (0, 1), "it left a value in world.x that is NaN"),
    ],
)
def test_a_failing_problem_is_named_and_leaves_a_sound_model(data, ends, complaint):
    problem = Problem(start, faulty, n_inputs=1, n_actions=2, n_state=1, data=data, input_range=ends)
    model = XCS.for_problem(problem, seed=1)
    with pytest.raises((ValueError, ZeroDivisionError), match=f"problem's function step=faulty failed: {complaint}"):
        model.learn_problem(problem, 10_000)
    assert_same_state(model, copy.copy(model))
    assert len(model.learn([0, 1], [1, 0])) == 2


def test_a_problems_indices_and_later_attributes_are_checked():
    problem = Problem(start, faulty, n_inputs=1, n_actions=2, data=[2, 0])
    with pytest.raises(IndexError, match="step=faulty failed"):
        XCS().learn_problem(problem, 1)
    problem.max_steps = 0
    with pytest.raises(ValueError, match="max_steps"):
        XCS().learn_problem(problem, 1)


@numba.njit
def only_a_reward(world, action, random):
    return 1.0


@numba.njit
def scribble(world, action, random):
    world.data[0] = 1
    return 1.0, True


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (only_a_reward, r"\(reward, done\), but"),
        (scribble, "only read"),
        (start, "must be step"),
        (print, "numba.njit"),
    ],
)
def test_a_misshapen_problem_is_refused_before_the_run(step, complaint):
    with pytest.raises(TypeError, match=complaint):
        XCS().learn_problem(Problem(start, step, n_inputs=1, n_actions=2, data=[0]), 1)
