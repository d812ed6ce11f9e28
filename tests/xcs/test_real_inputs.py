"""Chains of steps over real inputs, whose range and rules' size come from the states visited."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformObservation, TransformReward
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, XCSParams
from lcs_fast.michigan import PREDICTORS, SHAPES
from lcs_fast.michigan.state import RLS_FORGETTING
from lcs_fast.rl import Environment
from lcs_fast.xcs import CoveringWarning, Transitions
from tests.helpers import assert_same_state, seeds


def trained(env, steps, params=None, seed=1):
    environment = Environment(env)
    model = XCS.for_problem(environment, params, seed=seed)
    environment.learn(model, steps=steps)
    return environment, model


def test_a_pole_is_balanced_with_no_settings():
    environment, model = trained(gymnasium.make("CartPole-v1"), 20_000)
    assert environment.evaluate(model, 5).rewards.mean() > 200


@pytest.mark.long
@pytest.mark.parametrize(("name", "least"), [("CartPole-v1", 450), ("MountainCar-v0", -140), ("Acrobot-v1", -150)])
def test_the_classic_control_tasks_are_solved(name, least):
    # Single runs differ widely, so the median of three is judged.
    runs = (trained(gymnasium.make(name), 100_000, seed=seed) for seed in (1, 2, 3))
    assert np.median([environment.evaluate(model, 20).rewards.mean() for environment, model in runs]) > least


def test_the_units_of_rewards_and_observations_change_no_action():
    plain = gymnasium.make("CartPole-v1")
    scaled = TransformReward(gymnasium.make("CartPole-v1"), lambda reward: reward / 1024)
    first, second = (trained(env, 1500)[1] for env in (plain, scaled))
    np.testing.assert_array_equal(first.transitions.actions, second.transitions.actions)

    log = first.transitions
    first, second = (XCS(first.params, 4, seed=1) for _ in range(2))
    first.learn_transitions(*log)
    second.learn_transitions(*log._replace(X=1024 * log.X + 5000, X_next=1024 * log.X_next + 5000))
    np.testing.assert_allclose(np.array(second.input_range), 1024 * np.array(first.input_range) + 5000)


def test_the_range_holds_the_visited_states_and_a_constant_input_is_ignored():
    space = gymnasium.spaces.Box(-np.inf, np.inf, (5,))
    env = TransformObservation(gymnasium.make("CartPole-v1"), lambda x: np.append(x, 3), space)
    _, model = trained(env, 300)
    low, high = model.input_range
    first = model.transitions.X[:256]
    assert (low < first.min(axis=0)).all() and (first.max(axis=0) < high).all()
    assert (high - low)[:4] == pytest.approx(1.5 * np.ptp(first, axis=0)[:4], rel=0.4)
    assert (model.population.stretches[:, 4] == 1).all() and (model.population.stretches[:, :4] < 0.1).all()


def walk(low, rows):
    """Return a log of steps between random points from `low` to `low + 1`."""
    random = np.random.default_rng(0)
    X, X_next = low + random.random((2, rows, 1))
    return Transitions(X, random.integers(2, size=rows), X[:, 0], X_next, np.zeros(rows, bool))


def observer(**changes):
    return XCS(XCSParams(observed_range=True, generalise_late=True, replay=1, **changes), seed=1)


def assert_range_is_around(model, low):
    assert np.ravel(model.input_range) == pytest.approx([low - 0.25, low + 1.25], abs=0.3)


def test_an_outlier_does_not_widen_the_range():
    log = walk(5, 2000)
    log.X[100] = 999
    model = observer()
    model.learn_transitions(*log)
    assert_range_is_around(model, 5)


def test_a_short_log_and_early_condensation_still_get_a_range():
    model = observer()
    model.start_condensation()
    model.learn_transitions(*walk(50, 100))
    assert_range_is_around(model, 50)


def test_the_range_follows_the_states_after_the_memory_is_full():
    model = observer(memory_size=300)
    model.learn_transitions(*walk(0, 1000))
    model.learn_transitions(*walk(50, 1000))
    low, high = model.input_range
    assert low < 50 < 51 < high


def test_evolved_rules_are_evolved_again_when_the_range_grows():
    X = np.random.default_rng(0).random((8300, 3))
    X[6000:, 2] *= 2
    right = XCS(XCSParams(observed_range=True, population_size=800), 3, seed=1).learn(X, (X[:, :2] > 0.5).sum(1) % 2)
    assert right[-100:].mean() > 0.9


def test_local_models_forget_less_as_the_memory_grows_unless_their_forgetting_is_given():
    model = observer(settling=100, memory_size=500)
    model.learn_transitions(*walk(0, 1000))
    assert model._core.classifiers.live_params[RLS_FORGETTING] == pytest.approx(1 - 0.05 / 25)
    assert observer().params.settling > 0 == observer(rls_forgetting=0.95).params.settling


def test_too_small_a_population_is_warned_of():
    with pytest.warns(CoveringWarning, match="raise population_size"):
        observer(population_size=10).learn_transitions(*walk(0, 1000))


def test_a_range_that_is_given_holds():
    environment = Environment(gymnasium.make("CartPole-v1"), input_range=(-30, 30))
    model = XCS.for_problem(environment, seed=1)
    environment.learn(model, steps=600)
    assert np.ptp(model.input_range, axis=0).tolist() == [60] * 4
    assert model.population.stretches[:, 2].max() < 0.002


def test_an_input_beyond_an_observed_range_is_clipped_and_a_bad_one_refused():
    model = XCS(XCSParams(observed_range=True), 2, seed=1)
    model.learn([[-5, 1e9], [0.5, 0.5]], [0, 1])
    np.testing.assert_array_equal(model.payoffs([-5, 1e9]), model.payoffs([0, 1]))
    before = copy.copy(model)
    for bad in (np.nan, np.inf, 1e200):
        with pytest.raises(ValueError, match=r"^x at row 0, column 1"):
            model.act([0, bad])
    assert_same_state(model, before)


@pytest.mark.parametrize(
    "changes", [*({"condition": name} for name in SHAPES), *({"predictor": k} for k in PREDICTORS)]
)
def test_every_shape_and_predictor_resumes_and_stays_within_what_the_rewards_allow(changes):
    environment, whole = trained(gymnasium.make("CartPole-v1"), 200, XCSParams(population_size=60, **changes))
    part = copy.copy(whole)
    for model in (whole, part):
        environment.learn(model, steps=400)
    assert_same_state(whole, part)
    assert whole._agent.seen.highest <= 50.001


def plain_update(weights, gains, features, target, forgetting, bound):
    """RLS that forgets only along the features whose gain is at most the bound."""
    factors = np.where(gains.diagonal() <= bound, forgetting**-0.5, 1)
    gains = gains * np.outer(factors, factors)
    step = gains @ features / (1 + features @ gains @ features)
    return weights + step * (target - weights @ features), gains - np.outer(step, features @ gains)


@settings(max_examples=10)
@given(seeds, st.sampled_from([0, 0.6]))
def test_local_models_follow_their_twin(seed, advantage):
    """Each action has two rules that match everything and have the same weights, so that they stay equal."""
    random = np.random.default_rng(seed)
    model = XCS(XCSParams(generalise_late=True, condition="rectangle", replay=0, advantage=advantage), 2, seed=1)
    model.population = {"centres": np.full((4, 2), 0.5), "stretches": [[1, 1], [2, 2]] * 2, "action": [0, 0, 1, 1]}
    twins = [(np.zeros(3), 10 * np.eye(3))] * 2
    lowest = highest = 0
    for _ in range(60):
        x, x_next = np.column_stack([random.random(2), [0.5, 0.5]])
        action = random.integers(2)
        reward = random.normal()
        model.learn_transitions(x, action, reward, x_next, False)

        lowest = min(lowest, reward)
        highest = max(highest, reward)
        now, later = ([weights @ [1, *(point - 0.5)] for weights, _ in twins] for point in (x, x_next))
        target = reward + 0.98 * np.clip(max(later), 50 * lowest, 50 * highest) - advantage * (max(now) - now[action])
        twins[action] = plain_update(*twins[action], np.array([1, *(x - 0.5)]), target, 0.95, 10)
    rules = model.population
    np.testing.assert_allclose(rules.weights[::2, 0], [weights for weights, _ in twins], atol=1e-9)
    assert rules.gains[:, 2, 2].max() < 11
