"""XCSF learns remembered samples again after each new one."""

import copy
import dataclasses
import pickle

import numba
import numpy as np
import pytest

from lcs_fast import XCSF, Operators, XCSFParams, load, operators, problems, save
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.michigan.replay import remembered
from lcs_fast.sweeps import read_sweep, replay, run_sweep
from tests.helpers import assert_same_state, ctrl_c_when
from tests.xcsf import naive
from tests.xcsf.test_operators import WRAPPED, X, Y, learned, outcome

PARAMS = XCSFParams(population_size=200, target_error=0.05, cover_stretch=0.3, replay=2, memory_size=700)
VARIANTS = {
    "plain": {},
    "usual memory": {"memory_size": None},
    "compaction": {"condensation_start": 2500, "compaction": True},
    "pruning": {"condensation_start": 2000, "pruned_share": 0.2, "pruning_iterations": 1500},
    "alignment": {"alignment": True},
}


def error_after_a_walk(replay, shuffled=False, seed=1):
    """The mean error of a three-joint arm's Jacobian along the random walk from which it was learned."""
    arm = problems.RobotArm(3)
    random = np.random.default_rng(seed)
    velocities = random.uniform(-1, 1, (100_000, 3))
    free_walk = 0.02 * velocities.cumsum(axis=0)
    angles = np.arcsin(np.sin(free_walk))  # it bounces off the limits of ±π/2
    jacobians = arm.jacobian(angles)
    hand = np.einsum("roj,rj->ro", jacobians, velocities)
    order = random.permutation(len(angles)) if shuffled else slice(None)
    params = XCSFParams(population_size=2000, target_error=0.03, replay=replay)
    model = XCSF(params, 3, n_outputs=2, n_predictor_inputs=3, input_range=arm.input_range, seed=seed)
    model.learn(angles[order], hand[order], predictor_inputs=velocities[order])
    return abs(model.jacobian(angles[::50]) - jacobians[::50]).mean()


def test_replay_keeps_an_arm_from_forgetting_its_walk():
    assert error_after_a_walk(replay=0) > 0.1
    assert np.median([error_after_a_walk(replay=1, seed=seed) for seed in (1, 2, 3)]) < 0.035


@pytest.mark.parametrize("own_inputs", [None, 3])
@pytest.mark.parametrize(("predictor", "outputs"), [("constant", 1), ("linear_nlms", 2), ("linear_rls", 2)])
def test_replay_follows_the_twin(predictor, outputs, own_inputs):
    params = dataclasses.replace(PARAMS, predictor=predictor, theta_ga=1e18, memory_size=25)
    model = XCSF(params, 2, n_outputs=outputs, n_predictor_inputs=own_inputs, input_range=(0, 4), seed=1)
    model.population = {"centres": X[-6:], "stretches": [[2, 2]] + [[0.4, 0.4]] * 5}
    targets = np.column_stack([Y, X[:, 0]])[:60, :outputs]
    own = np.random.default_rng(1).normal(size=(60, 3)) if own_inputs else [None] * 60
    pop = model.__getstate__()
    memory = []
    expected = [naive.iterate(params, pop, memory, *sample) for sample in zip(X, targets, own, strict=False)]

    errors = model.learn(4 * X[:60], targets, predictor_inputs=own if own_inputs else None)
    state = model.__getstate__()
    np.testing.assert_allclose(errors, np.array(expected)[:, 0], rtol=1e-6)
    np.testing.assert_allclose(state["window"][:2], np.sum(expected, axis=0), rtol=1e-6)
    np.testing.assert_array_equal(state["random"], pop["random"])
    for name in model.population._arrays():
        np.testing.assert_allclose(state[name], pop[name], rtol=1e-6, atol=1e-8, err_msg=name)


def test_only_new_samples_count_and_noise_is_left_out_of_their_errors():
    model = XCSF(PARAMS, 2, seed=1)
    errors = model.learn(X, Y + 5, noise_free=Y)
    assert model.iteration == len(errors) == len(X)
    np.testing.assert_allclose(model.curve.error, errors.reshape(4, -1).mean(axis=1))
    np.testing.assert_allclose(model.curve.error, 5, atol=0.1)
    np.testing.assert_array_equal(remembered(model._memory), np.column_stack([X, Y + 5])[-700:])


@pytest.mark.parametrize("variant", VARIANTS)
def test_chunks_lone_samples_files_and_pickles_change_nothing(variant, tmp_path):
    params = dataclasses.replace(PARAMS, **VARIANTS[variant])
    model = XCSF(params, 2, seed=1)
    model = pickle.loads(pickle.dumps(model))
    model.learn(X[:300], Y[:300], callback=lambda _: None, every=7)
    save(model, tmp_path / "model")
    model = load(tmp_path / "model")
    for row in range(300, 2700):
        model.learn(X[row], Y[row])
    model = pickle.loads(pickle.dumps(model))
    model.learn(X[2700:], Y[2700:])
    assert_same_state(model, learned(params))


def test_pruning_keeps_its_pace():
    model = learned(dataclasses.replace(PARAMS, pruned_share=0.1, pruning_iterations=2000))
    model.start_condensation()
    before = model.macroclassifiers
    model.learn(X[:500], Y[:500])
    assert before - model.macroclassifiers == 50


def test_alignment_sees_only_new_samples():
    model = learned(dataclasses.replace(PARAMS, alignment=True))
    np.testing.assert_array_equal(model.__getstate__()["alignment"]["memory"], np.column_stack([X, Y]))


def test_wrapped_operators_change_nothing():
    np.testing.assert_equal(outcome(learned(PARAMS, **WRAPPED)), outcome(learned(PARAMS)))


@numba.njit
def refuse_large_targets(population, slot, x, y, random):
    if y[0] > 100:
        raise ValueError("too large")
    operators.cover(population, slot, x, y, random)


def test_a_sample_on_which_an_operator_fails_is_not_remembered():
    model = XCSF(PARAMS, 2, seed=1, operators=Operators(cover=refuse_large_targets))
    model.learn([0, 0], 1.0)
    with pytest.raises(ValueError, match="too large"):
        model.learn([1, 1], 1000.0)
    assert remembered(model._memory).tolist() == [[0, 0, 1]]


def test_ctrl_c_leaves_the_model_that_a_shorter_run_would_give():
    model = XCSF(dataclasses.replace(PARAMS, replay=1000), 2, seed=1)
    shorter = copy.copy(model)
    with pytest.raises(KeyboardInterrupt), ctrl_c_when(lambda: model.iteration > 100):
        model.learn_function(problems.crossed_ridge, 10**12)
    assert model.iteration < 2000
    shorter.learn_function(problems.crossed_ridge, model.iteration)
    assert_same_state(model, shorter)


def test_only_another_range_empties_the_memory():
    model = learned(PARAMS)
    model.population = model.population
    model.input_range = 0, 1
    assert len(remembered(model._memory)) == 700
    model.input_range = 0, 2
    model.learn([1, 2], 3.0)
    assert remembered(model._memory).tolist() == [[0.5, 1, 3]]
    assert_same_state(model, copy.copy(model))


def test_without_replay_nothing_is_remembered():
    assert learned(dataclasses.replace(PARAMS, replay=0)).__getstate__()["memory"] is None


@pytest.mark.parametrize(("column", "value"), [(0, -0.1), (1, 1.1), (2, 1e101), (3, -1e13)])
def test_a_stored_sample_that_learning_would_refuse_is_refused(column, value):
    model = XCSF(PARAMS, 2, n_predictor_inputs=1, seed=1)
    model.learn(X[:5], Y[:5], predictor_inputs=Y[:5])
    state = model.__getstate__()
    state["memory"]["rows"][3, column] = value
    with pytest.raises(ValueError, match="replay memory"):
        XCSF.import_state(state)


def test_a_sweep_varies_it(tmp_path):
    run_sweep({"n_min": 5, "population_size": 60, "iterations": 3000, "runs": 1, "replay": [0, 1]}, tmp_path, jobs=1)
    models = [replay(tmp_path, run) for run in read_sweep(tmp_path, "stored").run]
    assert sorted(len(remembered(model._memory)) for model in models) == [0, 3000]


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_the_regressor_refuses_to_remember_rows(method):
    with pytest.raises(ValueError, match="training rows"):
        getattr(XCSFRegressor().set_params(params__replay=1), method)(X, Y)
