"""The target error, the learning rate and the first predictions follow the payoffs and their noise."""

import copy

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import XCS, Operators, XCSParams
from lcs_fast.michigan.state import BETA, INITIAL_PREDICTION, TARGET_ERROR
from lcs_fast.problems import Multiplexer
from tests.helpers import assert_same_state, seeds


def rewarded(bits, steps, reward, params, operators=None):
    """Return a model that has learned from random actions. `reward(right, random)` gives what they earn."""
    random = np.random.default_rng(0)
    X, y = Multiplexer(bits).sample(steps, seed=1)
    actions = random.integers(2, size=steps)
    model = XCS(params, bits, seed=1, operators=operators)
    model.learn_transitions(X, actions, reward(actions == y, random), X, np.ones(steps, bool))
    return model


@pytest.mark.parametrize(("wrong", "right"), [(0, 1), (0, 10), (0, 20), (0, 1e-6), (-1, 0), (1e6, 1e6 + 1)])
def test_no_scale_or_shift_of_the_rewards_matters(wrong, right):
    model = XCS(XCSParams(population_size=800), 11, seed=1)
    for x, label in zip(*Multiplexer(11).sample(25_000), strict=True):
        model.reward(right if model.act(x) == label else wrong)
    assert Multiplexer(11).shortfall(model) == 0


def test_one_huge_reward_does_not_make_every_rule_accurate():
    def reward(right, random):
        return right + 1000.0 * (np.arange(len(right)) == 3000)

    assert Multiplexer(11).shortfall(rewarded(11, 40_000, reward, XCSParams(population_size=800))) == 0


@pytest.mark.parametrize(
    "reward",
    [
        lambda right, random: right + random.normal(0, 0.3, len(right)),
        lambda right, random: 1.0 * (right ^ (random.random(len(right)) < 0.1)),
    ],
    ids=["noisy payoffs", "flipped labels"],
)
def test_noise_is_not_taken_for_inaccuracy(reward):
    model = rewarded(20, 200_000, reward, XCSParams(population_size=2000))
    assert Multiplexer(20).shortfall(model) < 0.001 and model.macroclassifiers < 550


def test_a_copy_between_an_action_and_its_reward_goes_on_alike():
    random = np.random.default_rng(0)
    whole = XCS(XCSParams(population_size=50), 2, seed=1)
    part = copy.copy(whole)
    for x in random.integers(2, size=(20, 2)):
        reward = random.normal()
        whole.act(x)
        part.act(x)
        part = copy.copy(part)
        whole.reward(reward)
        part.reward(reward)
    assert_same_state(whole, part)


def test_tiny_payoffs_are_printed():
    model = rewarded(6, 5000, lambda right, random: 1e-9 * right, XCSParams(population_size=400))
    assert " 1e-09 " in model.rules_text()


def test_numbers_that_are_given_hold():
    params = XCSParams(population_size=400, target_error=0.3, initial_prediction=7)
    model = rewarded(6, 3000, lambda right, random: right + random.normal(size=len(right)), params)
    assert model._core.classifiers.live_params[:3].tolist() == [0.3, 0.2, 7]


@numba.njit
def note_the_target(population, columns):
    columns[0] = population.params.target_error


def test_an_operator_sees_the_present_target_error():
    operators = Operators(observe=note_the_target, columns=["target"])
    model = rewarded(6, 1000, lambda right, random: 5.0 * right, XCSParams(), operators)
    assert model.curve.columns["target"] == pytest.approx([0.05], rel=0.05)


class PlainFollower:
    """The twin of `follow_payoff`, for a population of at most 1,000."""

    def __init__(self):
        self.count = self.mean = self.deviation = self.lead = self.noise = self.target_error = 0

    def follow(self, rules, predictions, payoff):
        self.count += 1
        rate = 1 / min(self.count, 2000)
        self.mean += rate * (payoff - self.mean)
        self.deviation += rate * (abs(payoff - self.mean) - self.deviation)
        second, best = sorted(predictions)[-2:]
        self.lead += rate * (best - second - self.lead)
        if self.count % 500 == 0:
            old = rules().experience > 50
            error = np.average(rules().error[old], weights=rules().fitness[old])
            self.noise = min(np.clip(self.lead / 2, error, 1.6 * error), 1.1 * self.target_error)
        self.target_error = max(0.02 * self.deviation, self.noise, 1e-200)
        return self.target_error, np.clip(max(0.02 * self.deviation, 1e-200) / self.target_error, 0.02, 0.2), self.mean


@settings(max_examples=3)
@given(seeds, st.sampled_from([0.05, 1]))
def test_the_parameters_follow_their_twin(seed, noise):
    random = np.random.default_rng(seed)
    model = XCS(XCSParams(population_size=100), 2, 3, seed=seed)
    twin = PlainFollower()
    for x in random.integers(2, size=(1600, 2)):
        payoff = (model.act(x) == x[0]) + noise * random.normal()
        expected = twin.follow(lambda: model.population, model.payoffs(x), payoff)
        model.reward(payoff)
        assert model._core.classifiers.live_params[[TARGET_ERROR, BETA, INITIAL_PREDICTION]] == pytest.approx(expected)
