"""Tasks with chains of steps, learned with no settings."""

import copy

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, Operators, XCSParams, kernels, operators
from lcs_fast.michigan import DONT_CARE
from lcs_fast.problems import Maze, Multiplexer, Problem
from lcs_fast.xcs import CoveringWarning, Transitions
from lcs_fast.xcs.merging import merged_conditions
from lcs_fast.xcs.relevance import relevant_bits
from tests.helpers import assert_same_state, seeds
from tests.xcs.worlds import cliff, lake


def trained(problem, episodes, params=None):
    model = XCS.for_problem(problem, params, seed=1)
    return model, model.learn_problem(problem, episodes)


@pytest.mark.parametrize("per_episode", [False, True])
@pytest.mark.parametrize(("world", "episodes", "best"), [(lake, 2000, 1), (cliff, 600, -13)])
def test_random_bits_are_ignored(world, episodes, best, per_episode):
    problem = world(random_bits=10, per_episode=per_episode)
    model, _ = trained(problem, episodes)
    model.start_condensation()
    assert (model.population.conditions[:, -10:] == DONT_CARE).all()
    assert (model.learn_problem(problem, 50).rewards == best).all()


def test_chance_is_averaged_out():
    _, episodes = trained(lake(is_slippery=True), 2500)
    assert episodes.rewards[-1000:].mean() > 0.66


@pytest.mark.parametrize("scale", [2.0**-10, 2.0**10])
def test_the_scale_of_the_rewards_changes_nothing(scale):
    (plain, steps), (scaled, scaled_steps) = (trained(cliff(scale=factor), 100) for factor in (1, scale))
    np.testing.assert_array_equal(steps.steps, scaled_steps.steps)
    np.testing.assert_allclose(scaled.population.prediction, scale * plain.population.prediction)


@pytest.mark.parametrize("name", ["woods1", "maze6", "woods14"])
def test_a_maze_is_solved_and_stays_so_when_its_rules_are_merged(name):
    maze = Maze.named(name)
    model, _ = trained(maze, 1500)
    specific = model.macroclassifiers
    assert maze.mean_path(model) == maze.optimum
    model.start_condensation()
    model.learn_problem(maze, 300)
    assert maze.mean_path(model) == maze.optimum
    assert model.macroclassifiers < (0.6 if name == "woods1" else 1.001) * specific


def test_condensation_can_be_scheduled():
    maze = Maze.named("woods1")
    model, _ = trained(maze, 1000, XCSParams(condensation_start=3000))
    assert model.condensing and (model.population.conditions == DONT_CARE).any()


@settings(max_examples=30)
@given(seeds, st.integers(1, 6))
def test_merging_changes_no_prediction_for_a_known_input(seed, n_inputs):
    random = np.random.default_rng(seed)
    X = random.integers(2, size=(30, n_inputs))
    model = XCS(n_inputs=n_inputs)
    rules = {"action": random.integers(2, size=30), "prediction": random.integers(1, 4, size=30)}
    model.population = rules | {"conditions": X, "error": random.random(30) < 0.1}
    before = model.payoffs(X)
    rules = model.population
    merged = merged_conditions(rules, target_error=0.5, discount=0.9)
    model.population = {"conditions": merged, "action": rules.action, "prediction": rules.prediction}
    np.testing.assert_allclose(model.payoffs(X), before)


def fresh_bits(reward, rows=2000):
    """A log in which every input is drawn anew."""
    random = np.random.default_rng(0)
    X, X_next = random.integers(2, size=(2, rows, 7))
    actions = random.integers(2, size=rows)
    return Transitions(X, actions, reward(X, actions, random), X_next, random.random(rows) < 0.1)


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        (lambda X, actions, random: X[:, 2] == actions, [2]),
        (lambda X, actions, random: X[:, 1:5].sum(axis=1) % 2 == actions, [1, 2, 3, 4]),
        (lambda X, actions, random: X[:, 0] * X[:, 6] + random.normal(size=len(X)), [0, 6]),
        (lambda X, actions, random: random.normal(size=len(X)), []),
    ],
)
def test_the_bits_that_decide_the_reward_are_found(reward, expected):
    assert np.flatnonzero(relevant_bits(fresh_bits(reward), 6400)).tolist() == expected


def test_a_bit_that_lasts_an_episode_is_kept_while_there_is_room():
    log = fresh_bits(lambda X, actions, random: np.zeros(len(X)))
    log.X_next[:, :3] = log.X[:, :3]
    assert relevant_bits(log, 16).sum() == 3 and relevant_bits(log, 15).sum() == 0


def test_single_steps_that_were_not_declared_so_are_learned_by_evolution():
    multiplexer = Multiplexer(20)
    sizes = {name: getattr(multiplexer, name) for name in ("n_inputs", "n_actions", "n_state", "data")}
    model, _ = trained(Problem(multiplexer.start, multiplexer.step, **sizes), 15_000)
    assert model.params.generalise_late and multiplexer.shortfall(model) < 0.01


@numba.njit
def random_switches(world, random):
    for i in range(len(world.x)):
        world.x[i] = kernels.random_below(random, 2)


@numba.njit
def flip(world, action, random):
    world.x[action] = 1 - world.x[action]
    done = world.x[:3].sum() == 3
    return 1.0 * done, done


def test_rules_evolve_where_specific_ones_would_not_fit():
    switches = Problem(random_switches, flip, n_inputs=12, n_actions=12)
    with pytest.warns(CoveringWarning, match="raise population_size"):
        model, episodes = trained(switches, 2000, XCSParams(population_size=3000))
    assert model.curve.ga_runs[-1] > 0 and episodes.steps[-200:].mean() < 2.5


@pytest.mark.parametrize("changes", [{"memory_size": 500}, {"condensation_start": 300}])
def test_a_bit_that_comes_to_matter_is_tested_again(changes):
    model = XCS(XCSParams(generalise_late=True, **changes), 7, seed=1)
    model.learn_transitions(*fresh_bits(lambda X, actions, random: X[:, 2] == actions, rows=1000))
    assert np.flatnonzero((model.population.conditions != DONT_CARE).any(axis=0)).tolist() == [2]
    model.learn_transitions(*fresh_bits(lambda X, actions, random: X[:, 5] == actions))
    assert (model.population.conditions[:, 5] != DONT_CARE).any()


def test_a_small_memory_drops_no_bits():
    _, episodes = trained(lake(), 500, XCSParams(memory_size=50))
    assert episodes.rewards[-20:].all()


def test_a_review_keeps_the_rules_that_a_user_has_assigned():
    problem = lake(random_bits=4)
    model = XCS.for_problem(problem, seed=1)
    model.population = {"conditions": ["1111#1##"], "action": [3], "prediction": [7]}
    model.learn_problem(problem, 200)
    assert model.population.prediction[0] == 7


def test_an_interrupted_review_changes_nothing(monkeypatch):
    problem = lake(random_bits=4)
    model = XCS.for_problem(problem, seed=1)
    whole = copy.copy(model)
    whole.learn_problem(problem, 60)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("lcs_fast.xcs.experience.InputSpace", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.learn_problem(problem, 60)
    model.learn_problem(problem, 60 - model.episodes)
    assert_same_state(model, whole)


def test_what_a_user_gives_holds_and_the_rest_is_chosen():
    maze = Maze.named("woods1")
    chosen = XCS.for_problem(maze, XCSParams(discount=0.71, replay=0)).params
    assert (chosen.generalise_late, chosen.discount, chosen.replay, chosen.target_error) == (True, 0.71, 0, None)
    assert not XCS.for_problem(Multiplexer(6)).params.generalise_late
    assert XCS.for_problem(maze, XCSParams.paper()).params == XCSParams.paper(condition="ternary")


@pytest.mark.parametrize(
    "wish",
    [
        {"params": XCSParams(theta_ga=25)},
        {"params": XCSParams(dont_care=0.3)},
        {"operators": Operators(mutate=operators.mutate)},
        {"operators": Operators(cover=operators.cover)},
    ],
)
def test_whoever_sets_up_the_ga_gets_it_from_the_start(wish):
    params = XCS.for_problem(Maze.named("woods1"), **wish).params
    assert not params.generalise_late and params.discount == 0.71
