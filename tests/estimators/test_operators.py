"""The estimators hand a user's operators to their engines, or say why they cannot."""

import copy
import functools
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from lcs_fast import UCS, Operators, kernels, load, operators, save
from lcs_fast.estimators import GAssistClassifier, UCSClassifier, XCSFRegressor
from tests.stored.estimator_operators import CASES, COUNTING, answers
from tests.stored.recipes import FRAME, LABELS, VALUES, X

STORED = Path(__file__).parents[1] / "stored"

each_estimator = pytest.mark.parametrize("name", CASES)
each_stream = pytest.mark.parametrize("name", ["ucs", "regressor"])


@numba.njit
def idle(population, slot, random):
    pass


@numba.njit
def idle_edit(offspring, random):
    pass


@numba.njit
def shifted_cover(population, slot, x, y, random):
    kernels.random_uniform(random)
    operators.cover(population, slot, x, y, random)


@numba.njit
def first_member(population, members, random):
    return members[0], members[0]


@numba.njit
def no_crossover(population, first, second, random):
    pass


@numba.njit
def all_accurate(population, slot):
    return 1.0


@numba.njit
def even_odds(population, slot, mean_fitness):
    return 1.0


@numba.njit
def fewest_right(score):
    return score.accuracy


def unfitted(name, **changes):
    kind, arguments, own, _ = CASES[name]
    return kind(**arguments | {"operators": own, "random_state": 1} | changes)


@functools.cache
def fitted(name, **changes):
    return unfitted(name, **changes).fit(FRAME, CASES[name][3])


def streamed(model, name):
    """Go on with rows that differ enough for a regressor to evolve again."""
    y = LABELS if name == "ucs" else 3 - 5 * VALUES
    for _ in range(3):
        model.partial_fit(FRAME, y)
    return model


@pytest.fixture
def file(name, tmp_path):
    save(fitted(name), tmp_path / "model.npz")
    return tmp_path / "model.npz"


# They take effect.


@each_stream
@pytest.mark.parametrize(
    "own",
    [
        Operators(cover=shifted_cover),
        Operators(select=first_member),
        Operators(crossover=no_crossover),
        Operators(mutate=idle),
        Operators(accuracy=all_accurate),
        Operators(vote=even_odds),
    ],
    ids=repr,
)
def test_each_step_changes_the_model_and_predictions_do_not_need_it(name, own, tmp_path):
    model = fitted(name, operators=own)
    assert answers(model) != answers(fitted(name, operators=None))
    save(model, tmp_path / "model.npz")
    assert answers(load(tmp_path / "model.npz")) == answers(model)


@each_stream
def test_fields_and_columns_reach_the_engine(name):
    engine = fitted(name).engine_
    assert engine.population.fields["generation"].max() > 1
    assert engine.curve.columns["oldest"][0] > 1


def test_an_edit_shapes_every_list():
    y = (6 * X[:, 0]).astype(int)
    assert unfitted("gassist", n_lists=2).fit(X, y).n_rules_ <= 6
    assert unfitted("gassist", n_lists=2, operators=None).fit(X, y).n_rules_ > 6


def test_a_fitness_turns_refinement_off():
    model = GAssistClassifier(params={"n_generations": 20}, operators=Operators(fitness=fewest_right), random_state=1)
    assert model.fit(FRAME, LABELS).history_.accuracy[-1] < 0.5
    assert model.size_path_ is None
    assert model.params == {"n_generations": 20}


def test_every_validation_fit_has_them(monkeypatch):
    seen = []
    fit = UCS.fit

    def noting(engine, *arguments, **options):
        seen.append(engine.operators)
        return fit(engine, *arguments, **options)

    monkeypatch.setattr(UCS, "fit", noting)
    assert answers(unfitted("ucs", n_jobs=2).fit(FRAME, LABELS)) == answers(fitted("ucs"))
    assert len(seen) >= 7
    assert set(seen) == {COUNTING}


def test_they_last_through_stages_condensation_and_a_list():
    model = unfitted("regressor", n_iterations="auto", condensation=0.1, max_models=3, params={"theta_ga": 50})
    model.fit(np.random.default_rng(0).random((400, 2)), np.sin(np.arange(400)))
    assert model.engine_.operators == COUNTING


@each_stream
def test_they_last_through_a_stream_that_grows(name):
    y = CASES[name][3]
    order = np.argsort(X[:, 1], kind="stable")  # so that categories and gaps come late
    model = unfitted(name)
    for rows in np.split(np.r_[np.tile(order[:30], 10), np.tile(order, 5)], [1, 5, 300, 340, 400]):
        model.partial_fit(FRAME.iloc[rows], y[rows])
    assert model.engine_.operators == COUNTING
    assert model.engine_.population.fields["generation"].max() > 1


# They are an ordinary parameter.


@each_estimator
def test_clones_copies_and_pickles_take_them_along(name):
    model = fitted(name)
    _, _, own, y = CASES[name]
    assert model.get_params()["operators"] is own
    assert "operators=Operators(" in repr(model)
    assert answers(clone(model).fit(FRAME, y)) == answers(model)
    for twin in (copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert twin.operators == own
        assert answers(twin) == answers(model)
        assert name == "gassist" or twin.engine_.operators == own


@each_estimator
def test_a_grid_search_compares_them(name):
    _, _, own, y = CASES[name]
    search = GridSearchCV(unfitted(name), {"operators": [None, own]}, cv=2, error_score="raise").fit(FRAME, y)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


@each_estimator
def test_without_them_nothing_is_stored(name):
    model = fitted(name, operators=None)
    assert "operators" not in model.export_state()["params"]
    assert answers(fitted(name, operators=Operators())) == answers(model)


@pytest.mark.parametrize("path", ["v2/classifier.pickle", "regressor4/stream.pickle", "ucs1/classifier.pickle"])
def test_an_old_pickle_has_none(path):
    model = pickle.loads((STORED / path).read_bytes())
    assert clone(model).operators is None
    assert model.needed_operators == {}


# Refusals, which come before the table is even read.


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GAssistClassifier(operators=COUNTING), "GAssistClassifier has no operator mutate; it takes fitness, edit"),
        (UCSClassifier(operators=Operators(edit=idle_edit)), "UCSClassifier has no operator edit"),
        (XCSFRegressor(operators=Operators(fitness=fewest_right)), "XCSFRegressor has no operator fitness"),
        (UCSClassifier(operators=Operators(mix=operators.mix)), "operator mix: .* engine UCS"),
        (XCSFRegressor(operators=Operators(mix=operators.mix)), "operator mix: .* engine XCSF"),
        (XCSFRegressor(operators=Operators(distance=operators.distance)), "operator distance: .* shapes"),
        (XCSFRegressor(operators=Operators(holds=operators.holds)), "operator holds: .* shapes"),
        (XCSFRegressor(operators=Operators(predict=operators.predict, update=operators.update)), "operator predict"),
        (XCSFRegressor(operators=Operators(n_weights=9)), "operator n_weights: .* least squares"),
        (GAssistClassifier(operators=Operators(fitness=fewest_right), max_conditions=3), "undo the operator fitness"),
        (GAssistClassifier(operators=Operators(fitness=fewest_right), params={"refinement_edits": 5}), "would undo"),
    ],
)
def test_a_role_that_cannot_work_is_refused(model, message):
    for learn in (model.fit, getattr(model, "partial_fit", model.fit)):
        with pytest.raises(ValueError, match=message):
            learn(None, None)


@each_estimator
def test_only_operators_will_do(name):
    with pytest.raises(ValueError, match=r"operators must be lcs_fast\.Operators, not dict"):
        unfitted(name, operators={"mutate": idle}).fit(None, None)


@each_stream
@pytest.mark.parametrize(("first", "then"), [(COUNTING, None), (None, COUNTING), (COUNTING, Operators(mutate=idle))])
def test_a_stream_cannot_change_them(name, first, then):
    model = copy.deepcopy(fitted(name, operators=first)).set_params(operators=then)
    with pytest.raises(ValueError, match="partial_fit must go on with the model's operators"):
        streamed(model, name)
    assert answers(model.fit(FRAME, CASES[name][3])) == answers(fitted(name, operators=then))


# Files.


@each_estimator
def test_without_them_a_loaded_model_predicts_and_refuses_to_learn(name, file):
    y = CASES[name][3]
    save(load(file), file)
    for model in (load(file), pickle.loads(pickle.dumps(load(file)))):
        assert model.needed_operators == fitted(name).needed_operators != {}
        assert answers(model) == answers(fitted(name))
        assert model.summary() == fitted(name).summary()
        for learn in (model.fit, clone(model).fit, getattr(model, "partial_fit", model.fit)):
            with pytest.raises(ValueError, match=r"saved with the operators .* lcs_fast\.load"):
                learn(FRAME, y)
    assert model.set_params(operators=None).fit(FRAME, y).needed_operators == {}


@each_stream
def test_with_them_a_loaded_model_goes_on_as_the_original(name, file):
    wanted = streamed(copy.deepcopy(fitted(name)), name)
    assert wanted.engine_.iteration > fitted(name).engine_.iteration
    for model in (load(file, operators=COUNTING), load(file).set_params(operators=COUNTING)):
        assert answers(streamed(model, name)) == answers(wanted)


@each_estimator
def test_load_takes_only_the_same_names(name, file):
    own = CASES[name][2]
    assert load(file, operators=own).operators is own
    other = Operators(edit=idle_edit) if name == "gassist" else replace(own, mutate=idle)
    with pytest.raises(ValueError, match=r"saved with Operators.*, not Operators"):
        load(file, operators=other)
    save(fitted(name, operators=None), file)
    with pytest.raises(ValueError, match="saved with no operators"):
        load(file, operators=own)


@each_estimator
def test_a_file_names_those_of_the_fit(name, file):
    save(copy.copy(fitted(name)).set_params(operators=None), file)
    assert load(file).needed_operators == fitted(name).needed_operators


@each_stream
@pytest.mark.parametrize("record", [None, {}, {"mix": "mine"}, {"mutate": 1}])
def test_a_damaged_record_is_refused(name, record):
    state = fitted(name).export_state()
    state["params"]["operators"] = record
    with pytest.raises(ValueError, match="operators"):
        CASES[name][0].import_state(state)


@each_estimator
def test_the_commands_read_the_file(name, file, cli, tmp_path):
    code, _, messages = cli("show", file, "--plot", tmp_path / "model.png")
    assert code == 0
    assert "operators of your own" in messages
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    code, output, _ = cli("predict", file, tmp_path / "rows.csv")
    assert code == 0
    assert len(output.splitlines()) >= len(FRAME)


@each_estimator
def test_stored_files_open(name):
    folder = STORED / "estimator_operators1"
    wanted = json.loads((folder / "expected.json").read_text())[name]
    for own in (None, CASES[name][2]):
        assert answers(load(folder / f"{name}.npz", operators=own)) == pytest.approx(wanted, rel=1e-4)
