"""Whole runs of the compiled loop against its plain twin, and its three drivers against each other."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, XCSParams, kernels
from lcs_fast.michigan import PREDICTORS, SHAPES
from lcs_fast.problems import Maze, Multiplexer, Problem
from tests.helpers import assert_same_state, seeds
from tests.xcs.naive import PlainXCS
from tests.xcsf.naive import features

VARIANTS = {
    "default": {},
    "gradient": {"gradient": True},
    "both subsumptions": {"action_set_subsumption": True, "theta_sub": 3, "target_error": 100},
    "no subsumption": {"subsumption": False, "exploration": 0.4},
    "no averaging": {"averaging": False, "beta": 0.07},
    "condensing": {"condensation_start": 300},
    "nlms": {"predictor": "linear_nlms"},
    "rls with gradient": {"predictor": "linear_rls", "gradient": True},
}


def assert_same_rules(model, twin):
    rules = model.population
    assert rules.conditions.tolist() == [rule.condition for rule in twin.rules] and model.iteration == twin.time
    for name in ("action", "numerosity", "experience", "time_stamp", "weights", "error", "fitness", "set_size"):
        expected = [getattr(rule, name) for rule in twin.rules]
        np.testing.assert_allclose(getattr(rules, name), expected, rtol=1e-6, atol=1e-6, err_msg=name)


def pair(n_inputs, n_actions, seed, **changes):
    params = XCSParams.paper(**{"population_size": 60, "theta_ga": 5, "mutation_rate": 0.1} | changes)
    model = XCS(params, n_inputs, n_actions, seed=seed)
    model.warns = False
    return model, PlainXCS(params, n_actions, seed)


@pytest.mark.parametrize("variant", VARIANTS)
def test_single_steps_follow_the_twin(variant):
    (X, y), (model, twin) = Multiplexer(6).sample(600), pair(6, 2, 1, **VARIANTS[variant])
    model.learn(X, y)
    for x, label in zip(X, y, strict=True):
        twin.reward(1000.0 * (twin.act(x, True) == label), True)
    assert_same_rules(model, twin)
    assert model._core.counters.ga_runs > 100 and model._core.counters.departures > 50


def wander(learners, n_inputs, n_actions, seed, steps):
    """A random world of eight states, in which episodes end or are cut. The learners must choose the same actions."""
    random = np.random.default_rng(seed)
    inputs, moves = random.integers(2, size=(8, n_inputs)), random.integers(8, size=(8, n_actions))
    rewards, state, explore = 1000 * random.random((8, n_actions)), 1, True
    for _ in range(steps):
        (action,) = {learner.act(inputs[state], explore=explore) for learner in learners}
        reward, state = rewards[state, action], moves[state, action]
        cut = state != 0 and random.random() < 0.1
        for learner in learners:
            learner.reward(reward, done=state == 0)
            if cut:
                learner.cut(inputs[state])
        if cut or state == 0:
            state, explore = random.integers(1, 8), not explore


@pytest.mark.parametrize("variant", VARIANTS)
def test_chains_of_steps_follow_the_twin_though_deletion_reuses_slots_of_the_waiting_set(variant):
    model, twin = pair(5, 3, 2, **VARIANTS[variant] | {"population_size": 24})
    wander((model, twin), 5, 3, 0, 900)
    assert_same_rules(model, twin)
    assert twin.strangers > 10


@settings(max_examples=15)
@given(seeds, st.sampled_from([1, 3, 4, 63, 64, 65, 130]), st.integers(1, 5), st.sampled_from([0, 0.5, 0.97, 1]))
def test_any_length_and_number_of_actions(seed, n_inputs, n_actions, dont_care):
    model, twin = pair(n_inputs, n_actions, seed, population_size=8 * n_actions, dont_care=dont_care)
    wander((model, twin), n_inputs, n_actions, seed, 120)
    assert_same_rules(model, twin)


def test_a_compiled_maze_is_learned_as_by_hand():
    maze = Maze.named("maze4", max_steps=12)
    compiled, by_hand = (XCS.for_problem(maze, XCSParams.maze(population_size=200), seed=3) for _ in range(2))
    results, lengths = compiled.learn_problem(maze, 80), []
    starts = kernels.random_state(np.random.SeedSequence(3, spawn_key=(1,)))
    for episode in range(160):
        cell, steps = kernels.random_below(starts, len(maze.data)), 0
        while cell >= 0 and steps < 12:
            cell, steps = (
                int(maze.data[cell, 16 + by_hand.act(maze.data[cell, :16], explore=episode % 2 == 0)]),
                steps + 1,
            )
            by_hand.reward(1000.0 * (cell < 0), done=cell < 0)
        if cell >= 0:
            by_hand.cut(maze.data[cell, :16])
        lengths.append(steps)
    assert results.steps.tolist() == lengths[1::2] and {0, 1000} == set(results.rewards)
    for name in ("conditions", "weights", "fitness", "error", "numerosity", "time_stamp"):
        np.testing.assert_array_equal(getattr(compiled.population, name), getattr(by_hand.population, name))


def test_rows_are_learned_as_by_hand():
    (X, y), right = Multiplexer(6).sample(900), []
    rows, by_hand = (XCS(XCSParams(population_size=100, exploration=0), 6, seed=1) for _ in range(2))
    for x, label in zip(X, y, strict=True):
        right.append(by_hand.act(x) == label)
        by_hand.reward(1000.0 * right[-1])
    assert rows.learn(X, y).tolist() == right and rows.rules_text() == by_hand.rules_text()


@numba.njit
def stay(world, random):
    pass


@numba.njit
def earn_one(world, action, random):
    return 1, world.data[0] > 0


@pytest.mark.parametrize(("done", "value"), [(1, 1), (0, 10)])
def test_a_cut_episode_has_a_future_and_a_finished_one_has_none(done, value):
    problem = Problem(stay, earn_one, n_inputs=1, n_actions=1, max_steps=3, data=[done])
    model = XCS.for_problem(problem, XCSParams(discount=0.9, target_error=0.01, initial_prediction=0), seed=1)
    assert set(model.learn_problem(problem, 2000).steps) == {1 if done else 3}
    assert model.payoffs([[0]]).item() == pytest.approx(value, rel=1e-3)


def test_on_a_single_step_problem_exploiting_teaches_nothing():
    model = XCS(XCSParams(theta_ga=1e9, dont_care=1), 6, seed=1)
    model.learn_problem(Multiplexer(6), 50)
    assert model.population.experience.sum() == model.iteration == model.episodes == 50


@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize("condition", SHAPES)
def test_with_real_inputs_each_action_mixes_its_own_rules_and_only_its_set_learns(condition, predictor):
    params = XCSParams(population_size=150, condition=condition, predictor=predictor)
    model, random = XCS(params, 2, 3, input_range=(-1, 1), seed=1), np.random.default_rng(0)
    X = random.uniform(-1, 1, (1500, 2))
    model.learn(X, (X > 0).sum(axis=1))
    still = XCS(XCSParams(**params.changed(), theta_ga=1e18), 2, 3, input_range=(-1, 1), seed=1)
    still.population = model.population
    for x in X[:10]:
        action, rules, unit = still.act(x), still.population, (x + 1) / 2
        outputs = np.array(
            [w[0] @ features(params, unit - c) for w, c in zip(rules.weights, rules.centres, strict=True)]
        )
        sets = [(rules.distances(unit) < 1) & (rules.action == each) for each in range(3)]
        expected = [np.average(outputs[members], weights=rules.fitness[members]) for members in sets]
        np.testing.assert_allclose(still.payoffs([x])[0], expected)
        still.reward(400.0)
        rates = np.maximum(0.2, 1 / (rules.experience + 1)) * sets[action]
        np.testing.assert_allclose(still.population.error, rules.error + rates * (abs(400 - outputs) - rules.error))


def test_the_most_general_box_absorbs_those_that_it_holds():
    model = XCS(XCSParams(condition="rectangle", action_set_subsumption=True, theta_ga=1e9), 1, 1, seed=1)
    boxes = {"centres": [[0.5], [0.5], [0.7]], "stretches": [[0.1], [0.3], [0.25]], "numerosity": [2, 3, 4]}
    model.population = boxes | {"action": 0, "experience": 50, "weights": 1000}
    model.learn([0.5], [0])
    assert model.population.numerosity.tolist() == [5, 4]


@given(st.lists(st.integers(1, 150), min_size=1, max_size=6))
@settings(max_examples=8)
def test_the_chunks_do_not_matter(counts):
    maze = Maze.named("woods1")
    whole, parts = (XCS.for_problem(maze, XCSParams.maze(population_size=80), seed=1) for _ in range(2))
    steps = [parts.learn_problem(maze, count, callback=lambda _: None, every=7).steps for count in counts]
    assert whole.learn_problem(maze, sum(counts)).steps.tolist() == np.concatenate(steps).tolist()
    assert_same_state(whole, parts)
