"""Replay, learning from a log, and the specific rules of `generalise_late`, beside their plain twins."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, XCSParams, load, save
from lcs_fast.problems import Multiplexer
from lcs_fast.rl import Environment
from tests.helpers import assert_same_state, seeds
from tests.xcs.naive_replay import PlainLateXCS, PlainReplayingXCS
from tests.xcs.test_step import assert_same_rules, wander
from tests.xcs.worlds import cliff, lake


@settings(max_examples=8)
@given(seeds, st.integers(1, 3), st.sampled_from([7, 1000]), st.sampled_from([0, 0.05]))
def test_replay_follows_the_twin(seed, replay, memory_size, annealing):
    params = XCSParams.paper(
        population_size=40, theta_ga=5, replay=replay, memory_size=memory_size, annealing=annealing
    )
    model = XCS(params, 5, 3, seed=seed)
    twin = PlainReplayingXCS(params, 3, seed)
    wander((model, twin), 5, 3, seed, 150)
    assert_same_rules(model, twin)


@settings(max_examples=8)
@given(seeds, st.integers(0, 3), st.sampled_from([3, 65]))
def test_specific_rules_follow_the_twin(seed, replay, n_inputs):
    params = XCSParams(generalise_late=True, replay=replay, memory_size=1000, annealing=0.1)
    model = XCS(params, n_inputs, 3, seed=seed)
    twin = PlainLateXCS(model.params, 3, seed)
    wander((model, twin), n_inputs, 3, seed, 200)
    assert_same_rules(model, twin)


def test_replay_learns_from_fewer_rows():
    X, y = Multiplexer(11).sample(3000)
    right = [XCS(XCSParams(population_size=800, replay=k), 11, seed=1).learn(X, y)[-500:].mean() for k in (0, 8)]
    assert right[0] < 0.9 < 0.97 < right[1]


def test_the_memory_holds_the_latest_steps_in_order():
    model = XCS(XCSParams(replay=1, memory_size=2), 2, 3, seed=1)
    actions = []
    for x, reward, done in (([0, 0], 5, False), ([0, 1], 6, False), ([1, 1], 7, True)):
        actions.append(model.act(x))
        model.reward(reward, done=done)
    log = model.transitions
    assert log.X.tolist() == [[0, 1], [1, 1]] and log.X_next[0].tolist() == [1, 1]
    assert (log.actions.tolist(), log.rewards.tolist(), log.done.tolist()) == (actions[1:], [6, 7], [False, True])
    assert len(XCS().transitions.X) == 0


def test_a_run_does_not_depend_on_its_chunks_or_on_being_stored(tmp_path):
    problem = lake(random_bits=3, is_slippery=True)
    whole = XCS.for_problem(problem, XCSParams(memory_size=3000), seed=1)
    part = copy.copy(whole)
    whole.learn_problem(problem, 300)
    for _ in range(10):
        part.learn_problem(problem, 15, callback=lambda _: False, every=2)
        save(part, tmp_path / "model.npz")
        part = load(tmp_path / "model.npz")
        part.learn_problem(problem, 15)
        part = pickle.loads(pickle.dumps(part))
    assert_same_state(whole, part)
    assert len(whole.transitions.X) == 3000


@pytest.mark.parametrize(("column", "value"), [(0, 4), (0, -1), (1, np.nan), (2, 2), (3, 5)])
def test_a_damaged_memory_is_refused(column, value):
    model = XCS.for_problem(lake(), seed=1)
    model.learn_problem(lake(), 2)
    state = model.export_state()
    state["memory"]["rows"][0, column] = value
    with pytest.raises(ValueError, match="replay memory"):
        XCS.import_state(state)


def random_log(environment, steps):
    env = environment.env
    env.action_space.seed(0)
    observation = env.reset(seed=0)[0]
    rows = []
    for _ in range(steps):
        action = env.action_space.sample()
        following, reward, terminated, truncated, _ = env.step(action)
        rows.append((environment.encode(observation), action, reward, environment.encode(following), terminated))
        observation = env.reset()[0] if terminated or truncated else following
    return [np.array(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(("name", "best"), [("FrozenLake-v1", 1), ("CliffWalking-v1", -13)])
def test_the_best_path_is_learned_from_a_log_of_random_steps(name, best):
    environment = Environment(gymnasium.make(name, is_slippery=False))
    model = XCS.for_problem(environment, seed=1)
    model.learn_transitions(*random_log(environment, 20_000))
    assert environment.evaluate(model, 1).rewards.tolist() == [best] and model.iteration == 20_000


def test_an_action_that_a_log_lacks_is_not_preferred():
    model = XCS(XCSParams(generalise_late=True), 1, 3, seed=1)
    model.learn_transitions([0, 1, 1] * 50, [1, 1, 2] * 50, [-1, -5, -3] * 50, [1, 0, 0] * 50, [False, True, True] * 50)
    assert model.predict([0, 1]).tolist() == [1, 2]
    assert model.payoffs([0])[0, 1] == pytest.approx(-1 - 0.99 * 3, abs=0.01)


def test_a_log_can_come_in_pieces_and_from_another_model():
    teacher = XCS.for_problem(cliff(random_bits=2), seed=1)
    teacher.learn_problem(cliff(random_bits=2), 10)
    log = teacher.transitions
    whole, part = (XCS(teacher.params, 8, 4, seed=2) for _ in range(2))
    whole.learn_transitions(*log)
    for rows in np.array_split(np.arange(len(log.X)), 7):
        part.learn_transitions(*(column[rows] for column in log))
    assert_same_state(whole, part)


def test_the_textbook_learns_from_a_log_without_a_memory():
    X, y = Multiplexer(6).sample(15_000)
    actions = np.random.default_rng(0).integers(2, size=len(X))
    model = XCS(XCSParams.paper(population_size=400), 6, seed=1)
    model.learn_transitions(X, actions, 1000 * (actions == y), np.full(X.shape, np.nan), np.ones(len(X), bool))
    assert Multiplexer(6).shortfall(model) == 0 and len(model.transitions.X) == 0


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"X": [[0, 2]]}, "X at row 0, column 1"),
        ({"X_next": [[0, np.nan]]}, "X_next"),
        ({"X_next": [[0, 1], [0, 1]]}, "X has 1 rows but X_next has 2"),
        ({"actions": [2]}, "not an action"),
        ({"rewards": [np.inf]}, "rewards"),
        ({"done": [0.5]}, "not true or false"),
    ],
)
def test_a_bad_log_is_refused_before_anything_is_learned(changes, complaint):
    model = XCS(n_inputs=2)
    log = {"X": [[0, 1]], "actions": [1], "rewards": [1], "X_next": [[1, 1]], "done": [False]}
    with pytest.raises(ValueError, match=complaint):
        model.learn_transitions(**log | changes)
    assert model.iteration == model.macroclassifiers == 0
