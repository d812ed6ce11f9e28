"""Environments, budgets of steps, noise on rewards, and the steps to a goal."""

import math

import gymnasium
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lcs_fast import XCS, Operators, XCSParams
from lcs_fast.problems import Maze, Multiplexer, Problem
from lcs_fast.rl import Environment
from lcs_fast.sweeps import read_sweep, replay, run_sweep
from lcs_fast.sweeps.goals import Goal, goal_findings
from lcs_fast.sweeps.grid import Grid
from tests.helpers import assert_same_state
from tests.xcs.test_operators import mutate


class Coin(gymnasium.Env):
    """One step, in which the only action earns `prize` or 3 less, by the side that the observation shows."""

    observation_space = gymnasium.spaces.Discrete(2)
    action_space = gymnasium.spaces.Discrete(1)
    prize = 10.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = int(self.np_random.integers(2))
        return self.side, {}

    def step(self, action):
        return self.side, self.prize - 3 * self.side, True, False, {}


@numba.njit
def toss(world, random):
    world.x[0] = 1 - world.x[0]


@numba.njit
def pay(world, action, random):
    return 1000.0 + 10 * action, True


def mean_error(model):
    return model.curve.error[-2:].mean()


def test_environments_and_compiled_problems_share_a_sweep(tmp_path):
    spec = {"problem": ["mx6", "CartPole-v1"], "noise": [0, 0.1], "steps": 3000, "runs": 2}
    rows = run_sweep(spec, tmp_path).rows
    assert [(row["problem"], row["noise"], row["steps"]) for row in rows[1:3]] == [
        ("mx6", 0.1, 3000),
        ("CartPole-v1", 0, 3000),
    ]
    assert rows[2]["reward"] == rows[2]["episode_steps"] > 20 and rows[2]["reward_high"] <= 500
    assert run_sweep(spec, tmp_path).computed_runs == 0 and run_sweep(spec, jobs=1).rows == rows
    runs, curves = read_sweep(tmp_path, "runs"), read_sweep(tmp_path, "curves")
    assert replay(tmp_path, runs.run[7]).macroclassifiers == runs.macroclassifiers[7]
    assert "gymnasium" in runs.versions[7] and curves.groupby("run").step.max().between(2000, 3000).all()
    shares = curves[curves.run == runs.run[0]].optimal_share
    assert shares.iloc[0] < shares.iloc[-1] == runs.optimal_share[0]


def test_a_budget_counts_every_step_of_an_environment_from_a_factory():
    taken = []

    class Counting(gymnasium.Wrapper):
        def step(self, action):
            taken.append(action)
            return super().step(action)

    task = Grid({"problem": lambda: Counting(gymnasium.make("FrozenLake-v1")), "steps": 1234}).cell(0).task
    taken.clear()
    task.train(task.new_model(0), 0, lambda _: False)
    assert len(taken) == 1234


def test_an_edit_of_a_registered_environment_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "Coin-v0", gymnasium.envs.registration.EnvSpec("Coin-v0", Coin))
    spec = {"problem": "Coin-v0", "steps": 1000, "runs": 1}
    assert [run_sweep(spec, tmp_path).computed_runs for _ in range(2)] == [1, 0]
    monkeypatch.setattr(Coin, "prize", 50.0)
    assert run_sweep(spec, tmp_path).rows[0]["reward"] > 40


@pytest.mark.parametrize(
    ("problem", "more", "deviation"),
    [
        (Coin, {"steps": 10_000}, 0.5 * 3),
        (Coin, {"steps": 10_000, "reward_range": 8}, 0.5 * 8),
        (Problem(toss, pay, n_inputs=1, n_actions=2, max_steps=1), {"steps": 5000}, 0.5 * 10),
        ("parity1", {"steps": 5000}, 0.5 * 1000),
    ],
)
def test_noise_is_a_share_of_the_rewards_range(problem, more, deviation):
    spec = {"problem": problem, "noise": 0.5, "population_size": 50, "beta": 0.02, "runs": 1, "measures": [mean_error]}
    (row,) = run_sweep(spec | more).rows
    assert row["mean_error"] == pytest.approx(deviation * np.sqrt(2 / np.pi), rel=0.12)


def test_flipped_labels_reach_the_model_and_not_the_results():
    model = XCS(XCSParams(population_size=400), 6, seed=1)
    episodes = model.learn_problem(Multiplexer(6), 30_000, label_noise=0.1)
    payoffs = model.payoffs(Multiplexer(6).sample(200)[0])
    assert payoffs.max(axis=1).mean() == pytest.approx(900, abs=50) and episodes.rewards[-2000:].mean() > 990


def test_the_results_of_a_noisy_maze_and_environment_are_without_noise():
    maze = Maze.named("woods1")
    assert set(XCS.for_problem(maze, seed=1).learn_problem(maze, 100, noise=100).rewards) <= {0, 1000}
    coin = Environment(Coin())
    assert set(coin.learn(XCS.for_problem(coin, seed=1), 50, noise=1).rewards) == {7, 10}


def test_a_budget_of_steps_ends_with_the_pair_of_episodes_that_spends_it():
    maze = Maze.named("woods1")
    by_steps, by_episodes = (XCS.for_problem(maze, XCSParams.maze(), seed=1) for _ in range(2))
    count = len(by_steps.learn_problem(maze, steps=5000, noise=10, callback=lambda _: False, every=7).steps)
    before = by_episodes.learn_problem(maze, count - 1, noise=10).steps.sum()
    assert by_episodes.iteration + before < 5000
    last = by_episodes.learn_problem(maze, 1, noise=10).steps.sum()
    assert by_episodes.iteration + before + last >= 5000
    assert_same_state(by_steps, by_episodes)


def test_the_baseline_of_a_mutation_evolves_as_the_mutation_does():
    grid = Grid({"problem": "CartPole-v1", "operators": [None, Operators(mutate=mutate)]})
    assert grid.cell(0).task.params == grid.cell(1).task.params


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"problem": "Nothing-v1"}, "Gymnasium cannot make Nothing-v1"),
        ({"problem": "Pendulum-v1"}, "needs Discrete actions"),
        ({"problem": Coin()}, "a function that makes an environment"),
        ({"problem": lambda: 3}, "gives no environment"),
        ({"problem": "mx6", "steps": 2000, "episodes": 2000}, "either episodes or steps"),
        ({"problem": "woods1", "label_noise": 0.1}, "no labels to flip"),
        ({"problem": Coin, "hold": 100}, "hold needs a goal"),
        ({"problem": "mx6", "noise": -1}, "noise"),
        ({"problem": "mx6", "goal": "rewrd > 900"}, "did you mean 'reward'"),
        ({"problem": "mx6", "goal": "soon"}, "goal must be"),
        ({"problem": "mx6", "population_size": 100, "criterion": "reward > 900"}, "give it as goal"),
    ],
)
def test_an_impossible_sweep_is_refused_before_any_run(spec, complaint):
    with pytest.raises(ValueError, match=complaint):
        run_sweep(spec)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.booleans(), max_size=12), st.none() | st.integers(0, 50))
def test_the_goal_is_met_where_it_is_first_held(met, hold):
    steps = [10 * (point + 1) for point in range(len(met))]
    expected = {"steps_to_goal": max(steps, default=0), "censored": 1}
    for first in reversed(range(len(met))):
        last = len(met) - 1 if hold is None else first + math.ceil(hold / 10)
        if last < len(met) and all(met[first : last + 1]):
            expected = {"steps_to_goal": steps[first], "censored": 0}
    goal = Goal.of({"goal": "score >= 1"} | ({} if hold is None else {"hold": hold}), "")
    assert goal.judge({"step": np.array(steps, int), "score": np.array(met, float)}, XCSParams()) == expected


def test_censored_runs_stay_in_the_median_and_its_interval():
    def findings(*steps):
        found, interval = goal_findings([{"steps_to_goal": min(n, 100), "censored": int(n > 100)} for n in steps])
        return tuple((found | interval).values())

    assert findings(10, 20, 30, 999, 999) == (30, 0.4, None, None)
    assert findings(10, 20, 30, 999, 999, 999) == (None, 0.5, 10, None)
    assert findings(*range(20)) == (9.5, 0, *stats.quantile_test(range(20)).confidence_interval())


@pytest.mark.parametrize(
    ("spec", "goal", "column"),
    [
        ({"n_min": 5, "population_size": 200, "iterations": 20_000}, "error < 0.02", "iteration"),
        ({"data": "mx6", "n_generations": 100, "n_strata": 1}, "accuracy >= 0.9", "generation"),
        ({"data": "mx6", "learner": "ucs", "n_iterations": 10_000}, "accuracy >= 0.99", "iteration"),
        ({"problem": "mx6", "steps": 10_000, "population_size": 400}, "optimal_share >= 0.9", "step"),
        ({"problem": "woods1", "episodes": 2000, "population_size": 800}, "shortfall < 0.2", "iteration"),
    ],
)
def test_every_learner_gives_the_steps_that_its_curve_shows(spec, goal, column, tmp_path):
    assert "censored" in run_sweep(spec | {"runs": 1}, tmp_path).rows[0]
    usual_seed = read_sweep(tmp_path, "runs").seed[0]
    (row,) = run_sweep(spec | {"goal": goal, "runs": 1}, tmp_path).rows
    curve = read_sweep(tmp_path, "curves")
    held = curve.eval(goal)[::-1].cummin()
    assert row["censored"] == 0 and row["steps_to_goal"] == curve[column][held].min()
    run = read_sweep(tmp_path, "runs").iloc[0]
    assert run.seed == usual_seed and replay(tmp_path, run.run).seed == run.seed
