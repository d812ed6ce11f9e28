"""The compiled iteration against the specification."""

import numba
import numpy as np
import pytest

from lcs_fast import XCSF, XCSFParams, kernels, operators, problems
from lcs_fast.kernels.index import screen_holders
from lcs_fast.michigan import PREDICTORS, SHAPES, deletion
from tests.helpers import assert_frequencies
from tests.kernels import naive as naive_kernels
from tests.xcsf import naive


def two_outputs(X):
    return np.column_stack([np.sin(4 * X[:, 0]) * X[:, 1], X.sum(axis=1)])


def state_of(model):
    return model._core.state


def without_ga(model):
    saved, twin = model.__getstate__(), XCSF()
    saved["params"]["theta_ga"] = 1e18
    twin.__setstate__(saved)
    return twin


@pytest.mark.parametrize("variant", ["plain", "one output", "own input", "condensing"])
@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize("condition", SHAPES)
def test_learning_and_predicting_follow_the_twin(condition, predictor, variant):
    random, outputs = np.random.default_rng(0), 1 if variant == "one output" else 2
    params = XCSFParams(population_size=150, condition=condition, predictor=predictor, offset=0.7, target_error=0.05)
    X, own = random.random((1520, 3)), random.normal(size=(1520, 2)) if variant == "own input" else None
    y, model = (
        two_outputs(X)[:, :outputs],
        XCSF(params, 3, n_outputs=outputs, n_predictor_inputs=None if own is None else 2, seed=1),
    )
    model.learn(X[:1500], y[:1500], predictor_inputs=None if own is None else own[:1500])
    if variant == "condensing":
        model.start_condensation()
    model, compared = without_ga(model), 0
    for row in range(1500, 1520):
        pop, z = model.__getstate__(), None if own is None else own[row]
        distances, inputs = (naive.distances(params, pop, X[row]), {"predictor_inputs": None if own is None else [z]})
        matching = np.flatnonzero(distances < 1).tolist()
        members = (
            matching if matching and not model.condensing else naive_kernels.closest(distances, pop["numerosity"], 20)
        )
        np.testing.assert_allclose(
            model.predict([X[row]], **inputs).ravel(), naive.predict(params, pop, members, X[row], z)[0]
        )
        if matching or model.condensing:
            assert model.learn([X[row]], [y[row]], **inputs)[0] == pytest.approx(
                naive.learn(params, pop, members, X[row], y[row], z)
            )
            learned = model.__getstate__()
            for name in model.population._arrays():
                np.testing.assert_allclose(learned[name], pop[name], rtol=1e-6, atol=1e-8, err_msg=name)
            compared += 1
    assert compared > 10


def test_covering_centres_a_classifier_that_predicts_the_target():
    model = XCSF(XCSFParams(min_stretch=0.2, cover_stretch=0.1, offset=0.5), 2, seed=1)
    assert model.learn([[0.3, 0.6]], [7.0]).tolist() == [0.0]
    pop = model.population
    assert pop.centres.tolist() == [[0.3, 0.6]] and (abs(pop.stretches - 0.25) <= 0.05).all()
    assert pop.fitness[0] == pytest.approx(0.01 + 0.1 * 0.99) and model.predict([[0.3, 0.6]])[0] == 7


def test_offspring_inherit_as_specified():
    model = XCSF(XCSFParams.paper(population_size=50, theta_ga=0, mutation_rate=1), 2, seed=1)
    model.learn([[0.5, 0.5]], [3.0])
    pop = model.population
    assert (pop.experience.tolist(), pop.numerosity.tolist(), pop.time_stamp.tolist()) == ([1, 0, 0], [1] * 3, [1] * 3)
    np.testing.assert_allclose(pop.fitness[1:], 0.1 * pop.fitness[0])
    assert (pop.weights == 3).all() and (abs(np.log2(pop.stretches[1:] / pop.stretches[0])) <= 1).all()
    assert (abs(pop.centres[1:] - 0.5) <= pop.stretches[0]).all()


def test_identical_offspring_merge_and_accurate_parents_subsume():
    clones = XCSF(XCSFParams.paper(population_size=50, theta_ga=0, mutation_rate=0), 1, seed=1)
    clones.learn([0.5] * 10, [1.0] * 10)
    assert clones.population.numerosity.tolist() == [21]
    sizes = []
    for subsumption in (True, False):
        model = XCSF(XCSFParams.paper(population_size=400, subsumption=subsumption, mutation_rate=0.3), 2, seed=1)
        model.learn_function(lambda X: 0 * X[:, 0], 10_000)
        sizes.append(model.macroclassifiers)
    assert sizes[0] < 0.8 * sizes[1]


@pytest.mark.parametrize("condition", SHAPES)
@pytest.mark.parametrize("size", [2, 3, 130])
def test_bookkeeping_stays_exact(condition, size):
    model = XCSF(XCSFParams(population_size=size, condition=condition, theta_ga=5, mutation_rate=0.1), 2, seed=2)
    model.warns = False
    model.learn_function(problems.crossed_ridge, 20_500)
    state, pop, rebuilt = state_of(model), model.population, state_of(without_ga(model))
    assert state.counters.copies == pop.numerosity.sum() <= size
    assert state.counters.fitness_sum == pytest.approx(pop.fitness.sum())
    assert (
        len(np.unique(np.hstack([pop.centres, pop.stretches, pop.angles]), axis=0))
        == len(pop)
        == model.macroclassifiers
    )
    assert (state.wheel == rebuilt.wheel).all() and (state.index.live == rebuilt.index.live).all()
    assert (state.slots.taken == rebuilt.slots.taken).all()
    assert ((pop.centres >= 0) & (pop.centres <= 1)).all() and ((pop.angles >= 0) & (pop.angles <= 2 * np.pi)).all()


@numba.njit
def _victims(state, work, wheel_mean, mean, count):
    deletion.rebuild_wheel(state.classifiers, work, state.wheel, 300, wheel_mean)
    victims = np.empty(count, np.int64)
    for draw in range(count):
        victims[draw] = deletion.draw_victim(state, work, mean, -1)
    return victims


@pytest.mark.parametrize("excess", [1, 1 / 0.7, 1e9], ids=["exact votes", "rejection", "rejection gives up"])
def test_deletion_frequencies(excess):
    """`excess` is how far the mean fitness that the wheel assumes lies above the true one."""
    model = XCSF(XCSFParams.paper(population_size=300, theta_ga=400, nu=1.5), 2, seed=3)
    model.learn_function(problems.linear, 30_000)
    state, odds = state_of(model), np.zeros(300)
    pop, mean = state.classifiers, 0.7 * state.counters.wheel_mean
    pop.fitness[::7] *= 0.05  # evolution leaves too few weak classifiers to test
    for i in np.flatnonzero(pop.numerosity):
        odds[i] = naive_kernels.vote(
            pop.set_size[i], pop.numerosity[i], pop.fitness[i], pop.experience[i], mean, 20, 0.1
        )
    assert (pop.fitness / np.maximum(pop.numerosity, 1) < 0.1 * mean)[pop.experience >= 20].any()
    assert_frequencies(_victims(state, model._core.work, excess * mean, mean, 300_000), odds)
    assert (state.counters.wheel_mean == mean) == (excess == 1e9)


@numba.njit
def _generality(shape, pop, index, a, b):
    boxes = pop.conditions
    kernels.index_insert(index, shape, boxes.centres, boxes.stretches, boxes.rotations, a)
    offered = screen_holders(index, shape, boxes.centres, boxes.stretches, b, np.array([a]), np.array([-1]))
    holds = operators.holds(pop, a, b)
    return holds, holds and offered == 1


@pytest.mark.parametrize("shape", range(4))
def test_generality_agrees_with_trying_the_corners(shape):
    model, random = (
        XCSF(XCSFParams(population_size=40, condition=list(SHAPES)[shape]), 3),
        np.random.default_rng(shape),
    )
    classifiers = state_of(model).classifiers
    pop = classifiers.conditions
    pop.centres[:], pop.stretches[:] = (
        random.random((42, 3)),
        random.uniform(0.5, 1, (42, 3)) * 10 ** random.uniform(-1, 0.5, (42, 1)),
    )
    if shape >= 2:
        pop.rotations[:] = [naive_kernels.rotation(angles, 3) for angles in random.uniform(0, 7, (42, 3))]
    conditions = pop.centres, pop.stretches, pop.rotations
    expected = [naive_kernels.more_general(shape, *conditions, a, b) for a in range(25) for b in range(25)]
    assert [_generality(shape, classifiers, state_of(model).index, a, b) for a in range(25) for b in range(25)] == [
        (e, e) for e in expected
    ]
    assert 50 < sum(expected) < 500


def test_crossover_and_mutation_have_their_distributions():
    @numba.njit
    def vary(pop, random):
        operators.crossover(pop, 0, 1, random)
        operators.mutate(pop, 2, random)

    model = XCSF(XCSFParams(population_size=4, mutation_rate=0.5), 2, seed=1)
    pop, swapped, factors, steps, turns = state_of(model).classifiers.conditions, [], [], [], []
    for _ in range(3000):
        pop.centres[:3], pop.stretches[:3], pop.angles[:3] = ([[0], [1], [0.5]], [[1], [2], [0.1]], [[0], [1], [3]])
        pop.rotations[2] = naive_kernels.rotation([3], 2)
        vary(state_of(model).classifiers, state_of(model).random)
        assert (pop.centres[0] + pop.centres[1] == 1).all()
        swapped.append(int(pop.centres[0].sum() + pop.stretches[0].sum() - 2 + pop.angles[0, 0]))
        steps.append(naive_kernels.rotation([3], 2)[:, 0] @ (pop.centres[2] - 0.5) / 0.1)
        factors.append(pop.stretches[2, 0] / 0.1)
        turns.append((pop.angles[2, 0] - 3) / (np.pi / 4))
    assert_frequencies(swapped, [1, 5, 10, 10, 5, 1])
    assert_frequencies(np.digitize(factors, [0.5, 0.75, 1, 1 + 1e-9, 1.5, 2]), [0, 1, 1, 4, 1, 1, 0])
    for values in (steps, turns):
        assert_frequencies(np.digitize(values, [-1, -0.5, -1e-9, 1e-9, 0.5, 1]), [0, 1, 1, 4, 1, 1, 0])


def test_condensation_resets_gains_and_compaction_follows_its_twin():
    model = XCSF(XCSFParams(population_size=300, compaction=True), 2, seed=1)
    model.learn_function(problems.crossed_ridge, 5000)
    pop = model.__getstate__()
    waiting, survivors = (
        sorted(range(model.macroclassifiers), key=lambda i: (pop["experience"][i] < 20, pop["error"][i])),
        {},
    )
    while waiting:
        first = waiting.pop(0)
        absorbed = [i for i in waiting if naive.distances(model.params, pop, pop["centres"][first])[i] < 1]
        survivors[first], waiting = (
            pop["numerosity"][[first, *absorbed]].sum(),
            [i for i in waiting if i not in absorbed],
        )
    model.start_condensation()
    assert model.population.numerosity.tolist() == [survivors[i] for i in sorted(survivors)]
    assert (model.__getstate__()["gains"] == pop["gains"][sorted(survivors)] + 1000 * np.eye(3)).all()


def test_pruning_credits_what_the_mixture_would_lose_and_removes_the_least_useful():
    params = XCSFParams.lean(population_size=200, pruning_iterations=10_000)
    model = XCSF(params, 2, seed=1)
    model.learn_function(problems.linear, 5000)
    model.start_condensation()
    pop, x = model.__getstate__(), np.array([0.4, 0.5])
    members = np.flatnonzero(naive.distances(params, pop, x) < 1).tolist()
    error = [abs(naive.predict(params, pop, [m for m in members if m != i], x)[0][0] - 0.9) for i in [*members, -1]]
    model.learn([x], [0.9])
    np.testing.assert_allclose(model.__getstate__()["benefit"][members], np.subtract(error[:-1], error[-1]), atol=1e-9)

    model.learn_function(problems.linear, 497)  # the next iteration but one removes a classifier
    before = model.__getstate__()
    model.learn([x], [0.9])
    assert set(before["slots"]) - set(model.__getstate__()["slots"]) == {before["slots"][before["benefit"].argmin()]}
    model.learn_function(problems.linear, 10_000)
    assert model.macroclassifiers == int(params.pruned_share * 200)
