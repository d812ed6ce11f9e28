import copy

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from lcs_fast import XCS, XCSParams
from lcs_fast.rl import Environment
from tests.helpers import assert_same_state, python


class Still(gymnasium.Env):
    """One step, which earns 1 for the last action and is terminated or truncated."""

    def __init__(self, space=None, terminates=True, actions=None):
        self.observation_space, self.action_space = space or spaces.Discrete(1), actions or spaces.Discrete(2, start=5)
        self.terminates = terminates

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, np.float32(action == 6), np.bool_(self.terminates), not self.terminates, {}


@pytest.mark.parametrize(("terminates", "payoffs"), [(True, [0, 100]), (False, [100, 200])])
def test_truncation_is_not_termination(terminates, payoffs):
    environment = Environment(Still(terminates=terminates), reward_scale=100)
    model = XCS.for_problem(environment, XCSParams(discount=0.5, target_error=1), seed=1)
    assert environment.learn(model, 400).rewards[-1] == 1
    assert model.payoffs([[0]])[0] == pytest.approx(payoffs, abs=0.5)


@pytest.mark.parametrize(
    ("space", "observation", "encoded"),
    [
        (spaces.Discrete(5, start=-1), 3, [1, 0, 0]),
        (spaces.MultiDiscrete([2, 4]), np.array([1, 2]), [1, 1, 0]),
        (spaces.MultiBinary([2, 2]), np.eye(2, dtype=np.int8), [1, 0, 0, 1]),
        (spaces.Tuple([spaces.Discrete(3), spaces.MultiBinary(2)]), (1, [1, 0]), [0, 1, 1, 0]),
        (spaces.Box(-1, 2, (2, 1)), np.array([[0.5], [7]]), [0.5, 2]),
    ],
)
def test_observations_become_inputs(space, observation, encoded):
    environment = Environment(Still(space))
    assert environment.encode(observation).tolist() == encoded and environment.n_inputs == len(encoded)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Environment(gymnasium.make("Pendulum-v1")), "Discrete actions"),
        (lambda: Environment(gymnasium.make("CartPole-v1")), "unbounded"),
        (lambda: Environment(Still(spaces.Text(3))), "cannot read"),
        (lambda: Environment("FrozenLake-v1"), "gymnasium.make"),
        (lambda: Environment(Still()).encode(1), "not in Discrete"),
        (lambda: Environment(gymnasium.make("Blackjack-v1")).encode(1), "not in Tuple"),
        (lambda: Environment(gymnasium.make("MountainCar-v0")).encode(0.0), "not in Box"),
        (lambda: Environment(Still()).learn(XCS(None, 3), 1), "for_problem"),
    ],
)
def test_what_does_not_fit_is_refused(make, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        make()


def test_a_run_is_repeatable_resumes_and_is_not_moved_by_evaluation():
    first, second = (
        Environment(gymnasium.make("CartPole-v1"), input_range=(-3, 3), reward_scale=100) for _ in range(2)
    )
    whole, part = XCS.for_problem(first, seed=1), XCS.for_problem(second, seed=1)
    first.learn(whole, 12)
    assert len(second.learn(part, 99, callback=lambda _: True, every=5).steps) == 5
    results, resumed = second.evaluate(part, 3), copy.copy(part)
    second.learn(resumed, 7)
    assert_same_state(whole, resumed)
    assert results.rewards.tolist() == results.steps.tolist()


def test_an_environment_without_a_time_limit_gets_one():
    class Endless(Still):
        def step(self, action):
            return 0, 0, False, False, {}

    model = XCS(seed=1)
    assert Environment(Endless(), max_steps=7).learn(model, 2).steps.tolist() == [7, 7]
    assert Environment(Endless()).evaluate(model, 1).steps.tolist() == [1000]


def test_without_gymnasium_the_install_line_is_named():
    assert '".[rl]"' in python("import sys; sys.modules['gymnasium'] = None; import lcs_fast.rl").stderr
