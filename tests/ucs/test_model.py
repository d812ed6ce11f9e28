"""UCS as a user drives it."""

import copy
import pickle

import numba
import numpy as np
import pytest

from lcs_fast import UCS, Operators, UCSParams, load, operators, problems, save, ucs
from lcs_fast.sweeps import run_sweep
from tests.helpers import assert_same_state
from tests.ucs.tables import NOMINAL, mixed, two_causes

X, Y = mixed(0)
PRESETS = [UCSParams, UCSParams.paper, UCSParams.exstracs]


def small(preset=UCSParams, own=None, **changes):
    return UCS(preset(population_size=200, n_iterations=3000, **changes), seed=1, operators=own)


@pytest.mark.parametrize("preset", PRESETS[:2])
def test_it_learns_the_multiplexer(preset):
    bits, labels = problems.multiplexer(11)
    model = UCS(preset(population_size=1000, n_iterations=30_000), seed=1).fit(bits, labels)
    assert (model.predict(bits) == labels).all() and model.curve.error[-1] == 0


def test_scores_lead_it_to_attributes_among_many():
    bits, labels, _ = two_causes(columns=400)
    params = UCSParams.exstracs(n_iterations=5000, population_size=300)
    blind = UCS(params, seed=1).fit(bits[:500], labels[:500])
    guided = UCS(params, seed=1).fit(bits[:500], labels[:500], scores=np.arange(400) < 4)
    assert (
        np.mean(blind.predict(bits[500:]) == labels[500:]) < 0.6 < np.mean(guided.predict(bits[500:]) == labels[500:])
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_chunks_threads_and_files_change_nothing(preset, tmp_path):
    model = small(preset).fit(X, Y, NOMINAL)
    assert_same_state(model, small(preset).fit(X, Y, NOMINAL, callback=lambda _: False, every=7))
    many = np.tile(X, (120, 1))
    assert (model.votes(many) == model.votes(many, n_jobs=2)).all()
    save(model, tmp_path / "model")
    twins = [load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    model.learn(X, Y)
    for twin in twins:
        twin.learn(X[:70], Y[:70])
        twin.learn(X[70:], Y[70:])
        assert_same_state(model, twin)


def test_rules_keep_their_meaning_when_values_and_classes_are_added():
    model = small(nominal_runs=False, max_levels=8).fit(X, Y, NOMINAL)
    before = model.match_sets(X).toarray()
    labels = model.classes[model.population.action]
    wider = model._with_schema(model.schema.extended(np.array([[-9, 9, 1, 3, 1]]), (-1,), 10**6, model.params))
    assert (wider.match_sets(X).toarray() == before).all() and (wider.classes[wider.population.action] == labels).all()
    model.learn([[-9, 9, 1, 3, 1]] * 50, [-1] * 50)
    assert model.predict([[-9, 9, 1, 3, 1]]).tolist() == [-1]


def test_a_stream_may_start_with_single_rows():
    bits, labels = problems.Multiplexer(6).sample(15_000)
    model = UCS(UCSParams(population_size=400), seed=1)
    for row in range(50):
        model.learn(bits[row : row + 1], labels[row : row + 1])
    assert model.learn(bits, labels)[-500:].mean() > 0.98


def test_a_sorted_stream_keeps_levels_over_its_whole_range():
    values = np.exp(np.linspace(0, 10, 8000))[:, None]
    model = UCS(UCSParams.exstracs(population_size=50, max_levels=32), seed=1)
    model.warns = False
    for batch in np.split(values, 800):
        model.learn(batch, batch[:, 0] > 100)
    counts = np.histogram(np.log(model.schema.scales[0].values), 5, (0, 10))[0]
    assert counts.min() >= 3 and counts.sum() <= 64


def test_weights_decide_between_equal_rows():
    model = small().fit([[0], [0], [1], [1]], list("abab"), sample_weight=[9, 1, 0, 1])
    assert model.predict([[0], [1]]).tolist() == ["a", "b"]


def test_printed_rules():
    model = small(max_tests=2).fit(
        [[0, 10], [2, 20], [4, 30]], ["a", "b", "c\x1b"], [True, False], names=["kind", "size"]
    )
    tests = {"attributes": [[0, 1], [0, 0]], "low": [[1, 1], [0, 0]], "high": [[2, 1], [0, 0]]}
    model.population = tests | {"n_tests": [2, 0], "action": [1, 2], "numerosity": [5, 1]}
    assert model.population.describe(model.schema) == ["kind != 0 and 15 <= size < 25", "anything"]
    assert model.rules_text(1).endswith("×5]\n… and 1 more") and "\x1b" not in model.rules_text()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: small().predict(X), "learned nothing"),
        (lambda: small().fit(X, Y[1:]), "one label for each"),
        (lambda: small().fit(X, Y, [True]), "nominal needs one entry"),
        (lambda: small().fit(X, Y, scores=[np.nan] * 5), "scores"),
        (lambda: small().fit(np.zeros((2, 10_001)), [0, 1]), "1 to 10,000 attributes"),
        (lambda: small().fit(X, Y).predict(X[:, :2]), "5 columns"),
        (lambda: small().fit(X, Y).tracking, "tracking=True"),
        (lambda: small(own=Operators(holds=mutate)), "holds"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(ValueError, match=message):
        action()


def test_a_refused_population_leaves_the_old_one():
    model = small().fit(X, Y, NOMINAL)
    old = copy.copy(model)
    with pytest.raises(ValueError, match="low <= high < n_levels"):
        model.population = {"n_tests": [1], "attributes": [[2]], "low": [[0]], "high": [[9]], "action": [0]}
    assert_same_state(model, old)


@numba.njit
def cover(population, slot, x, y, random):
    operators.cover(population, slot, x, y, random)


@numba.njit
def crossover(population, first, second, random):
    operators.crossover(population, first, second, random)


@numba.njit
def mutate(population, slot, random):
    operators.mutate(population, slot, random)


@numba.njit
def accuracy(population, slot):
    return ucs.accuracy(population, slot)


@numba.njit
def select(population, members, random):
    return operators.select(population, members, random)


def test_operators_that_call_the_built_in_ones_change_nothing():
    own = Operators(cover=cover, crossover=crossover, mutate=mutate, accuracy=accuracy, select=select)
    for preset in (UCSParams, UCSParams.exstracs):
        assert small(preset, own).fit(X, Y, NOMINAL).rules_text() == small(preset).fit(X, Y, NOMINAL).rules_text()


@numba.njit
def spoil(population, slot, random):
    population.n_tests[slot] = 1
    population.attributes[slot, 0] = 99


def test_a_wrong_operator_is_named_and_leaves_the_model_usable():
    model = small(own=Operators(mutate=spoil))
    with pytest.raises(Exception, match=r"(?s)spoil.*an attribute that the table does not have"):
        model.fit(X, Y)
    assert len(model.predict(X)) == len(X)


def test_a_sweep_compares_presets():
    settings = {"learner": "ucs", "data": "mx6", "preset": ["default", "paper"], "n_iterations": 6000, "runs": 2}
    rows = run_sweep(settings | {"population_size": 400}).rows
    assert [(row["preset"], row["solved"]) for row in rows] == [("default", 1), ("paper", 1)]
