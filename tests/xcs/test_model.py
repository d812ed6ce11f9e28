"""XCS as its users meet it."""

import copy
import dataclasses
import pickle
import warnings

import numpy as np
import pytest

from lcs_fast import XCS, XCSF, NotFittedError, XCSParams, load, save
from lcs_fast.plots import plot_learning_curve
from lcs_fast.problems import Checkerboard, Maze, Multiplexer, Parity
from lcs_fast.xcs import CoveringWarning
from tests.helpers import assert_same_state, ctrl_c_when, noted_types
from tests.xcs.test_step import wander

X, Y = Multiplexer(6).sample(3000)


def trained(**changes):
    model = XCS(XCSParams(**{"population_size": 200} | changes), 6, 2, seed=1)
    model.warns = "reward" in changes
    model.learn(X, Y)
    return model


def test_the_20_bit_multiplexer_is_learned_from_rows():
    model = XCS(XCSParams(population_size=2000, dont_care=0.5, mutation_rate=0.04), n_inputs=20, n_actions=2, seed=1)
    problem = Multiplexer(20)
    right = np.concatenate([model.learn(*problem.sample(10_000, seed)) for seed in range(7)])
    assert right[:1000].mean() < 0.6 and right[-1000:].all()
    assert (problem.shortfall(model), problem.optimal_share(model)) == (0, 1)
    np.testing.assert_allclose(model.curve.reward, 1000 * right.reshape(-1, 1000).mean(axis=1))
    model.start_condensation()
    model.learn(*problem.sample(60_000, 99))
    assert model.macroclassifiers < 200 and problem.shortfall(model) == 0


@pytest.mark.parametrize("problem", [Parity(4), Parity(12, 3), Multiplexer(6, real=True), Checkerboard(2, 3)], ids=repr)
def test_the_other_labellings_are_learned(problem):
    model = XCS.for_problem(problem, seed=1)
    results = model.learn_problem(problem, 60_000)
    assert results.rewards[-2000:].mean() > 970 and problem.shortfall(model) < 0.02
    assert problem.optimal_share(model) > 0.85


def test_a_maze_is_learned_and_its_curve_shows_the_steps():
    maze = Maze.named("maze5")
    model = XCS.for_problem(maze, XCSParams.maze(), seed=1)
    steps = model.learn_problem(maze, 3000).steps
    assert maze.mean_path(model) == maze.optimum == pytest.approx(steps[-1000:].mean(), rel=0.06)
    assert model.curve.steps[0] > 10 and model.curve.steps[-20:].mean() == pytest.approx(maze.optimum, rel=0.1)


def test_rules_go_in_and_come_out():
    model = XCS(XCSParams.paper(), 6, 3)
    conditions = ["01#1##", "01#1##", "1#####", "01#1##"]
    model.population = {"conditions": conditions, "action": [1, 0, 2, 1], "prediction": [1000, 0, 5, 1000]}
    assert model.rules_text(2).splitlines() == [
        "rule        payoff  error  fitness  copies  experience",
        "01#1## → 1    1000      0    0.010       2           0",
        "01#1## → 0       0      0    0.010       1           0",
        "… and 1 more",
    ]
    rows = [[0, 1, 0, 1, 0, 0], [1, 0, 0, 0, 0, 0]]
    np.testing.assert_allclose(model.payoffs(rows), [[0, 1000, np.nan], [np.nan, np.nan, 5]])
    assert model.predict(rows).tolist() == [1, 0] and model.population.volumes().tolist() == [0.125, 0.125, 0.5]
    assert not np.isnan(model.payoffs([[0, 0, 0, 0, 0, 0]])).any()


def test_real_rules_are_printed_in_the_inputs_units():
    model = XCS(XCSParams(condition="rectangle"), 2, input_range=([0, -5], [1, 5]))
    model.population = {"centres": [[0.5, 0.9]], "stretches": [[2, 0.2]], "action": 1}
    assert model.rules_text().splitlines()[1].startswith("# [2, 5] → 1 ")


@pytest.mark.parametrize(
    ("arrays", "complaint"),
    [
        ({"conditions": ["01#"], "action": 0}, "shape"),
        ({"conditions": ["01#1#x"], "action": 0}, "0, 1 and #"),
        ({"conditions": [[0, 1, 255, 0, 0, 0]], "action": 0}, "not 0, 1 or -1"),
        ({"conditions": ["######"], "action": 2}, r"action must lie in \[0, 1\]"),
        ({"conditions": ["######"]}, "conditions and action"),
        (XCSF().population, "condition is rotating_ellipsoid"),
    ],
)
def test_an_impossible_population_is_refused(arrays, complaint):
    model = trained()
    with pytest.raises((TypeError, ValueError), match=complaint):
        model.population = arrays
    assert_same_state(model, trained())


def test_an_empty_edit_changes_nothing_and_a_real_one_forgets_the_waiting_set():
    model = trained()
    model.act(X[0])
    before = copy.copy(model)
    model.population = model.population
    assert_same_state(model, before)
    model.population = rules = model.population.subset(model.population.numerosity > 2)
    model.reward(1000.0)
    assert model.population.experience.tolist() == rules.experience.tolist()


def spoilt(array, value):
    changed = array.astype(float)
    changed.flat[-1] = value
    return changed


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda m: m.learn(spoilt(X, 2), Y), "row 2999, column 5 is not 0 or 1"),
        (lambda m: m.learn(spoilt(X, 0.5), Y), "rectangle"),
        (lambda m: m.learn(spoilt(X, np.nan), Y), "not finite"),
        (lambda m: m.learn(X[:, :5], Y), r"shape \(rows, 6\)"),
        (lambda m: m.learn(X, spoilt(Y, 2)), "not an action from 0 to 1"),
        (lambda m: m.learn(X, spoilt(Y, -1)), "not an action"),
        (lambda m: m.learn(X, spoilt(Y, 0.5)), "not an action"),
        (lambda m: m.learn(X[:1], ["yes"]), "numbers"),
        (lambda m: m.learn(X, Y[1:]), "3000 rows but y has 2999"),
        (lambda m: m.learn(X, Y, every=0), "every"),
        (lambda m: m.learn(X, Y, callback=3), "callback"),
        (lambda m: m.predict(spoilt(X, -1)), "not 0 or 1"),
        (lambda m: m.act([0, 1, 0, 1, 0, 2]), "not 0 or 1"),
        (lambda m: m.act([0, 1]), r"shape \(6,\)"),
        (lambda m: m.act(X[0], explore="no"), "explore"),
        (lambda m: m.reward(1000.0), "no action to reward"),
        (lambda m: m.cut(X[0]), "must follow"),
        (lambda m: m.learn_problem(Multiplexer(11), 5), "11 inputs"),
        (lambda m: m.learn_problem(Multiplexer(6, real=True), 5), "real inputs"),
        (lambda m: m.learn_problem("mx6", 5), "must be a Problem"),
        (lambda m: m.learn_problem(Multiplexer(6), -1), "episodes"),
        (lambda m: m.learn_problem(Multiplexer(6), 10**12), "memory"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, complaint):
    model = trained()
    with pytest.raises((TypeError, ValueError, RuntimeError, MemoryError), match=complaint):
        call(model)
    assert_same_state(model, trained())


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda m: m.reward(np.nan), "reward must be a number"),
        (lambda m: m.reward(np.inf, done=False), "reward must be a number"),
        (lambda m: m.reward("1"), "reward must be a number"),
        (lambda m: m.act(X[1]), "no reward yet"),
        (lambda m: m.learn(X, Y), "under way"),
    ],
)
def test_an_action_waits_for_a_sound_reward(call, complaint):
    model = trained()
    model.act(X[0])
    before = copy.copy(model)
    with pytest.raises((ValueError, RuntimeError), match=complaint):
        call(model)
    assert_same_state(model, before)
    model.reward(np.float32(5))
    assert model.iteration == 3001


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"params": XCSParams(population_size=15), "n_actions": 8}, "twice the 8 actions"),
        ({"n_actions": 0}, "n_actions"),
        ({"input_range": (0, 5)}, "input_range is for real inputs"),
        ({"params": XCSParams(population_size=10**9), "n_inputs": 10_000}, "memory"),
        ({"params": {}}, "XCSParams"),
    ],
)
def test_an_impossible_model_is_refused(arguments, complaint):
    with pytest.raises((TypeError, ValueError, MemoryError), match=complaint):
        XCS(**arguments)


def test_a_new_model_cannot_predict_and_no_rows_are_no_work():
    model = XCS(None, 6)
    assert len(model.learn(X[:0], Y[:0])) == len(model.learn_problem(Multiplexer(6), 0).steps) == 0
    assert model.rules_text().split()[0] == "rule"
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize("convert", [lambda a: a.astype(bool), np.asfortranarray, np.ndarray.tolist, np.float32])
def test_any_kind_of_array_gives_the_same(convert):
    model = XCS(XCSParams(population_size=200), 6, seed=1)
    model.learn(convert(X), convert(Y))
    assert_same_state(model, trained())
    assert model.payoffs(convert(X), n_jobs=2).tobytes() == trained().payoffs(X).tobytes()


def test_the_compiled_code_gets_the_same_types_from_any_model(monkeypatch):
    """It is called without Numba's check of them."""
    kinds = noted_types(monkeypatch)
    for condition in ("ternary", "rectangle", "rotating_ellipsoid"):
        for changes in ({}, {"predictor": "linear_rls", "rls_forgetting": 0.5, "tournament_fraction": 1, "offset": 0}):
            model = trained(condition=condition, condensation_start=5, **changes)
            for each in (model, copy.copy(model)):
                each.act(X[0].astype(bool), explore=np.True_)
                each.reward(1, done=False)
                each.cut(X[1].tolist())
                each.learn(np.broadcast_to(X.astype(float), X.shape), Y)
                each.predict(X)
            copy.copy(model).payoffs(X[0])
    assert len(kinds) == 8 and all(len(types) == 1 for types in kinds.values())


@pytest.mark.parametrize("changes", [{}, {"condition": "rotating_rectangle", "predictor": "linear_rls"}])
@pytest.mark.parametrize("moment", ["idle", "acted", "rewarded"])
def test_a_saved_model_resumes_bit_for_bit(changes, moment, tmp_path):
    model = trained(population_size=40, theta_ga=3, action_set_subsumption=True, **changes)
    if moment != "idle":
        model.act(X[0])
    if moment == "rewarded":
        model.reward(3.0, done=False)
    save(model, tmp_path / "model.npz")
    models = model, load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))
    for each in models:
        each.warns = False
        if moment == "acted":
            each.reward(3.0, done=False)
    wander(models, 6, 2, 0, 200)
    for each in models:
        each.cut()
        each.learn_problem(Multiplexer(6), 1500)
        assert_same_state(each, model)


@pytest.mark.parametrize(
    "damage",
    [
        lambda s: s | {"action_set": s["action_set"] + 10_000},
        lambda s: s | {"action_set": s["action_set"][1:]},
        lambda s: s | {"action": s["action"] + 1},
        lambda s: s | {"conditions": s["conditions"] + 1},
        lambda s: s | {"input": s["input"] + 5},
        lambda s: s | {"step": s["step"] | {"phase": 7}},
        lambda s: s | {"step": s["step"] | {"reward": np.nan}},
        lambda s: s | {"version": 99},
    ],
)
def test_a_damaged_state_is_refused(damage):
    model = trained()
    model.act(X[0])
    with pytest.raises(ValueError):
        XCS().__setstate__(damage(model.__getstate__()))


def test_callbacks_come_at_multiples_and_can_stop_a_run():
    model, seen = XCS(XCSParams(population_size=200), 6, seed=1), []
    model.learn(X[:50], Y[:50])
    assert len(model.learn(X, Y, callback=lambda m: seen.append(m.iteration) or m.iteration == 300, every=100)) == 250
    stop = lambda m: seen.append(m.episodes) or m.episodes == 40  # noqa: E731
    assert len(model.learn_problem(Multiplexer(6), 99, callback=stop, every=20).rewards) == 40
    assert seen == [100, 200, 300, 20, 40]
    with pytest.raises(RuntimeError, match="already learning"):
        model.learn(X, Y, callback=lambda m: m.act(X[0]), every=1)


def test_after_ctrl_c_a_run_goes_on_as_if_nothing_had_happened():
    maze = Maze.named("maze4")
    stopped, whole = (XCS.for_problem(maze, XCSParams.maze(population_size=300), seed=1) for _ in range(2))
    with pytest.raises(KeyboardInterrupt), ctrl_c_when(lambda: stopped.episodes > 100):
        stopped.learn_problem(maze, 10**7)
    whole.learn_problem(maze, stopped.episodes + 50)
    stopped.learn_problem(maze, 50)
    assert_same_state(stopped, whole)


def test_hopeless_settings_are_warned_of_once_at_the_callers_line():
    model = XCS(XCSParams.paper(population_size=100), 70, seed=1)
    with pytest.warns(CoveringWarning, match="dont_care") as caught:
        for _ in range(2):
            model.learn(*Multiplexer(70).sample(2000))
    with pytest.warns(RuntimeWarning, match="target_error is 10") as more:
        trained(reward=1, target_error=10)
    assert [warning.filename for warning in (*caught, *more)] == [__file__] * 2
    with warnings.catch_warnings(action="error"):
        trained(reward=1)


def test_the_curves_plot_shows_what_the_run_can_tell():
    explorer, animat = XCS(None, 6, seed=1), XCS.for_problem(Maze.named("woods1"), XCSParams.maze(), seed=1)
    for x, label in zip(X[:1000], Y, strict=False):
        explorer.reward(1000 * (explorer.act(x) == label))
    animat.learn_problem(Maze.named("woods1"), 300)
    labels = [plot_learning_curve(model).get_ylabel().split()[0] for model in (trained(), animat, explorer)]
    assert labels == ["reward", "steps", "error"]


def test_every_parameter_is_documented():
    assert all(field.name in XCSParams.__doc__ for field in dataclasses.fields(XCSParams))
