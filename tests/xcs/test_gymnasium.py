import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TimeLimit, TransformObservation, TransformReward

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


class Choice(gymnasium.Env):
    """One step, which earns 1 for saying whether a position from 0 to 19 is in the upper half."""

    action_space = spaces.Discrete(2)

    def __init__(self, space, observe):
        self.observation_space = space
        self.observe = observe

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = int(self.np_random.integers(20))
        return self.observe(self.position), {}

    def step(self, action):
        return self.observe(self.position), float(action == (self.position >= 10)), True, False, {}


class Corridor(Choice):
    """A walk to position 10, which earns 1. The way there is left from above and right from below."""

    def step(self, action):
        self.position = min(max(self.position + 2 * action - 1, 0), 19)
        return self.observe(self.position), float(self.position == 10), self.position == 10, False, {}


class Counted(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        return super().step(action)


class Endless(Still):
    def step(self, action):
        return 0, 1, False, False, {}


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
        (spaces.Box(-1, 2, (2, 1)), np.array([[0.5], [7]]), [0.5, 7]),
        (spaces.Discrete(2**40), 2.0**39 + 1, [1, *[0] * 38, 1]),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(4)), {"b": 2, "a": 0}, [0, 1, 0]),
        (spaces.Tuple([spaces.Discrete(9), spaces.Dict(a=spaces.Box(0, 1, (2,)))]), (7, {"a": [0.5, 1]}), [7, 0.5, 1]),
    ],
)
def test_observations_become_inputs(space, observation, encoded):
    environment = Environment(Still(space))
    assert environment.encode(observation).tolist() == encoded and environment.n_inputs == len(encoded)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Environment(gymnasium.make("Pendulum-v1")), "Discrete actions"),
        (lambda: Environment(Still(), input_range=(0, 1)), "for Box observations"),
        (lambda: Environment(Still()).learn(XCS()), "either episodes or steps"),
        (lambda: Environment(Still()).learn(XCS(), 1, steps=1), "either episodes or steps"),
        (lambda: Environment(Still()).learn(XCS(), steps=-1), "steps must be"),
        (lambda: Environment(Still()).learn(XCS(), 1, progress=print), "progress must be"),
        (lambda: Environment(Still(spaces.Discrete(2))).encode(0.5), "not in Discrete"),
        (lambda: Environment(Still(spaces.Dict(a=spaces.Discrete(2)))).encode({"b": 0}), "not in Dict"),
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
    model = XCS(seed=1)
    assert Environment(Endless(), max_steps=7).learn(model, 2).steps.tolist() == [7, 7]
    assert Environment(Endless()).evaluate(model, 1).steps.tolist() == [1000]


def test_the_time_limit_of_an_unregistered_environment_holds():
    environment = Environment(Counted(TimeLimit(Endless(), 2500)))
    assert environment.learn(XCS.for_problem(environment, seed=1), 1).steps.tolist() == [2500]
    assert Environment(gymnasium.make("CartPole-v1")).max_steps == 500


@pytest.mark.parametrize(("steps", "results"), [(0, 0), (3, 0), (13, 0), (14, 1), (20, 1), (27, 1), (28, 2)])
def test_a_budget_of_steps_is_spent_exactly(steps, results):
    environment = Environment(Counted(Endless()), max_steps=7)
    model = XCS.for_problem(environment, seed=1)
    assert environment.learn(model, steps=steps).steps.tolist() == [7] * results
    assert environment.env.steps == steps
    assert model.iteration == 7 * results + min(steps - 14 * results, 7)


def test_an_episode_that_the_budget_cuts_is_not_in_the_curve():
    environment = Environment(Endless(), max_steps=100)
    model = XCS.for_problem(environment, seed=1)
    environment.learn(model, steps=150)
    environment.learn(model, 10)
    assert model.curve.reward.tolist() == [100]


@pytest.mark.parametrize(("budget", "count"), [({"steps": 30}, "30/30"), ({"episodes": 2}, "2/2")])
def test_the_bar_shows_the_recent_return_on_standard_error(budget, count, capsys):
    environment = Environment(Endless(), max_steps=7, reward_scale=100)
    environment.learn(XCS(seed=1), **budget)
    assert "return" not in capsys.readouterr().err
    environment.learn(XCS(seed=1), **budget, progress=True)
    out, err = capsys.readouterr()
    assert count in err and "return 7" in err and not out


@pytest.mark.parametrize(("task", "least"), [(Choice, 0.9), (Corridor, 0.95)])
@pytest.mark.parametrize(
    ("space", "observe"),
    [
        (spaces.Box(0, np.inf, (1,), np.int64), lambda position: np.array([position])),
        (spaces.Box(0, 1, (1,)), lambda position: np.array([position * 255 / 19])),
        (spaces.Box(np.float32([0, 3]), np.float32([19, 3])), lambda position: np.array([position, 3])),
    ],
    ids=["unbounded", "beyond its bounds", "low equals high"],
)
def test_the_range_comes_from_what_is_observed(task, least, space, observe):
    environment = Environment(TimeLimit(task(space, observe), 30))
    model = XCS.for_problem(environment, seed=1)
    environment.learn(model, steps=6000)
    assert environment.evaluate(model, 200).rewards.mean() >= least
    assert "x1" not in environment.policy_text(model)


def test_parameters_of_ones_own_leave_the_rest_to_be_chosen():
    environment = Environment(gymnasium.make("CartPole-v1"))
    model = XCS.for_problem(environment, XCSParams(discount=0.99), seed=1)
    environment.learn(model, steps=1000)
    assert not environment.has_range and model.params.observed_range and model.params.condition == "rectangle"


def test_observations_are_clipped_to_a_range_that_is_given_or_fixed():
    env = Choice(spaces.Box(np.float32([0, 3]), np.float32([5, 3])), lambda position: np.array([position, 3]))
    for environment, params, highest in [
        (Environment(env), XCSParams.paper(replay=1), 5),
        (Environment(env, input_range=(0, 8)), XCSParams(), 8),
        (Environment(env), XCSParams(), 19),
    ]:
        model = XCS.for_problem(environment, params, seed=1)
        environment.learn(model, steps=200)
        assert model.transitions.X[:, 0].max() == highest


@pytest.mark.parametrize("space", [spaces.Box(0, np.inf, (1,), np.int64), spaces.Box(-3e38, 1, (1,))])
def test_a_model_with_a_fixed_range_refuses_unbounded_observations(space):
    environment = Environment(Counted(Still(space)))
    for model in (XCS.for_problem(environment, XCSParams.paper()), XCS(XCSParams(condition="rectangle"))):
        with pytest.raises(ValueError, match=r"unbounded.*input_range.*observed_range=True"):
            environment.learn(model, 1)
    assert environment.env.steps == 0


@pytest.mark.parametrize("name", ["FrozenLake-v1", "MountainCar-v0"])
@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda env: TransformReward(env, lambda _: np.nan), "reward of nan"),
        (lambda env: TransformObservation(env, lambda x: x * np.nan if env.steps else x, None), "observation.*nan"),
    ],
)
def test_nan_is_refused_and_leaves_the_model_usable(name, spoil, complaint):
    sound = Environment(gymnasium.make(name))
    model = XCS.for_problem(sound, seed=1)
    sound.learn(model, steps=50)
    for run in (Environment.learn, Environment.evaluate):
        with pytest.raises(ValueError, match=complaint):
            run(Environment(spoil(Counted(gymnasium.make(name)))), model, 1)
    sound.learn(model, steps=50)
    assert np.isfinite(model.population.weights).all()


def test_a_pickle_of_the_release_still_works():
    former = Environment.__new__(Environment)
    vars(former).update(env=Still(spaces.Box(0, 1, (1,))), reward_scale=1.0, max_steps=9, n_actions=2, n_inputs=1)
    former.input_range = np.zeros(1), np.ones(1)
    saved = pickle.dumps(former, protocol=0).replace(b"lcs_fast.rl.environment", b"lcs_fast.rl")
    environment = pickle.loads(saved)
    assert environment.encode([7]).tolist() == [1]
    assert len(environment.learn(XCS.for_problem(environment, seed=1), 2).steps) == 2


def test_without_gymnasium_the_install_line_is_named():
    assert '".[rl]"' in python("import sys; sys.modules['gymnasium'] = None; import lcs_fast.rl").stderr
