"""Many actions, long inputs, and predictions that run away."""

import copy
import tracemalloc

import numpy as np
import pytest

from lcs_fast import XCS, XCSParams
from lcs_fast.problems import Maze
from tests.helpers import assert_same_state, python
from tests.xcs.test_step import assert_same_rules, pair, wander


@pytest.mark.parametrize("predictor", ["constant", "linear_nlms"])
def test_covering_many_actions_follows_the_twin_though_deletion_takes_members(predictor):
    model, twin = pair(6, 25, 1, population_size=50, dont_care=0.3, predictor=predictor)
    wander((model, twin), 6, 25, 0, 30)
    assert_same_rules(model, twin)
    assert model._core.counters.covers > 500


LINES_OF_TWO_STEPS = """
import sys
from lcs_fast import XCS, XCSParams

def count(*_):
    global lines
    lines += 1
    return count

for n_actions in (40, 160):
    model, lines = XCS(XCSParams(population_size=2 * n_actions, predictor="linear_nlms"), 8, n_actions, seed=1), 0
    sys.settrace(count)
    for bit in (0, 1):
        model.act([bit] * 8)
        model.cut()
    sys.settrace(None)
    print(lines)
"""


def test_a_steps_work_is_linear_in_the_actions():
    """As plain Python, the work can be counted rather than timed."""
    ended = python(LINES_OF_TWO_STEPS, NUMBA_DISABLE_JIT="1")
    few, many = map(int, ended.stdout.split())
    assert many < 5 * few


def test_predicting_holds_the_payoffs_of_few_rows_at_a_time():
    model = XCS(XCSParams.paper(population_size=2000), 4, 1000, seed=1)
    X = np.random.default_rng(0).integers(2, size=(5000, 4))
    model.warns = False
    model.learn(X[:50], X[:50, 0])
    expected = np.nan_to_num(model.payoffs(X[:500]), nan=10).argmax(axis=1)
    tracemalloc.start()
    actions = model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert actions[:500].tolist() == expected.tolist()
    assert peak < 8 * 5000 * 1000 / 5


@pytest.mark.parametrize("preset", [XCSParams.paper, XCSParams.maze])
def test_predictions_that_run_away_stop_the_run_and_name_the_discount(preset):
    maze = Maze.named("maze4")
    model = XCS.for_problem(maze, preset(predictor="linear_nlms", discount=1, population_size=1000), seed=1)
    with pytest.raises(ValueError, match=r"^the computed predictions have run away.*discount"):
        model.learn_problem(maze, 500)
    assert abs(model.population.weights).max() < 1e7
    assert_same_state(model, copy.copy(model))


def test_a_discount_of_1_is_learned_where_it_is_stable():
    model = XCS(XCSParams(predictor="linear_nlms", discount=1, population_size=100), 2, 1, seed=1)
    for _ in range(300):
        for step, x in enumerate([[0, 0], [0, 1], [1, 1]]):
            model.act(x)
            model.reward(-1000.0, done=step == 2)
    assert model.payoffs([[0, 0]]).item() == pytest.approx(-3000, rel=0.02)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("n_inputs", [60, 200])
def test_without_params_long_inputs_are_learned(n_inputs):
    X = np.random.default_rng(0).integers(2, size=(31_000, n_inputs))
    y = np.where(X[:, 0], X[:, 1], X[:, 2])
    model = XCS(n_inputs=n_inputs, seed=1)
    model.learn(X[1000:], y[1000:])
    assert (model.predict(X[:1000]) == y[:1000]).mean() > 0.95
