"""GAssist as users meet it."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from lcs_fast import GAssist, GAssistParams, NotFittedError, problems
from lcs_fast.sweeps import run_sweep
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import ctrl_c_when

X, Y = mixed_table(0, 300)
QUICK = GAssistParams(population_size=40, n_generations=40)


def fitted(X=X, y=Y, nominal=NOMINAL, params=QUICK, **arguments):
    return GAssist(params, seed=1).fit(X, y, nominal, **arguments)


@pytest.mark.parametrize(
    ("data", "strata", "reference"),
    [("mx6", 1, 34), ("mx6", 2, 38), ("mx11", 1, 351), ("mx11", 4, 311), ("mx11", 8, 379), ("mx11", 16, 348)],
)
def test_multiplexers_converge_about_as_fast_as_in_keel(data, strata, reference):
    (row,) = run_sweep(
        {"data": data, "n_strata": strata, "n_generations": 1000, "stop_when_perfect": True, "runs": 50}
    ).rows
    assert row["median_generations"] <= 1.3 * reference and row["solved"] > 0.95


def test_mx6_breaks_at_three_strata():
    rows = run_sweep(
        {"data": "mx6", "n_strata": [1, 2, 3], "n_generations": 1000, "stop_when_perfect": True, "runs": 50}
    ).rows
    one, two, three = (row["generations"] for row in rows)
    assert two < 2 * one < three


@pytest.mark.parametrize(
    "form", [np.asfortranarray, lambda a: np.repeat(a, 2, axis=0)[::2], np.float32, np.int32, pd.DataFrame, list]
)
def test_every_form_of_the_same_values_gives_the_same_list(form):
    whole = np.nan_to_num(X * 10).round()
    assert fitted(form(whole)).decision_list == fitted(whole).decision_list


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 2], [False, True], [-1.5, 3.0]])
def test_predictions_are_the_users_labels(labels):
    y = np.array(labels)[(Y == 0).astype(int)]
    predicted = fitted(y=y, params=GAssistParams(n_generations=100)).predict(X)
    assert predicted.dtype == y.dtype and (predicted == y).mean() > 0.85


def test_one_class_and_three_hundred_classes():
    assert str(fitted(y=["only"] * 300)) == "always only  [300 rows, 100.0% correct]"
    many = [f"class {i}" for i in range(300)]
    assert set(fitted(y=many).predict(X)) <= set(many)


def test_unseen_and_missing_values_count_as_the_most_common_one():
    model, rows = fitted(), np.tile([-1.0, 0, 0, 0, 2.5], (3, 1))
    rows[:, 1] = pd.Series(X[:, 1]).mode()[0], np.nan, 17
    assert len(set(model.decision_list.apply(rows))) == 1
    empty = np.column_stack([X, np.full((300, 2), np.nan)])
    assert (
        fitted(empty, Y, [*NOMINAL, True, False], GAssistParams(n_generations=100)).predict(empty) == Y
    ).mean() > 0.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": X[:0], "y": Y[:0]}, "at least one row"),
        ({"X": X[:1], "y": Y[:1]}, "n_strata=2 is more than the 1"),
        ({"X": np.where(X == 2.5, np.inf, X)}, "column 4 is infinite"),
        ({"y": np.where(np.arange(300) == 12, np.nan, Y)}, "y at row 12"),
        ({"y": [None, *Y[1:]]}, "y at row 0"),
        ({"y": Y[1:]}, "one label for each"),
        ({"nominal": [True]}, "nominal needs one entry"),
        ({"nominal": [False, [0, 1], False, True, False]}, "x1 at row .* undeclared value 2"),
        ({"class_weight": {0: -1}}, r"class_weight\[0\]"),
    ],
)
def test_bad_input_is_named_and_keeps_the_model(arguments, message):
    model = fitted()
    with pytest.raises(ValueError, match=message):
        model.fit(**{"X": X, "y": Y, "nominal": NOMINAL} | arguments)
    assert model.decision_list == fitted().decision_list


def test_bad_parameters_and_early_use():
    with pytest.raises(ValueError, match=r"mutation_rate must be a number in \[0, 1\]"):
        GAssistParams.keel(mutation_rate=2)
    with pytest.raises(ValueError, match="GB of memory"):
        fitted(params=GAssistParams(population_size=10**6, initial_rules=10**4))
    with pytest.raises(NotFittedError):
        GAssist().predict(X)


def test_callbacks_threads_and_pickling_change_nothing():
    seen, expected = [], fitted()
    assert (
        fitted(callback=lambda model: seen.append(model.generation), every=15).decision_list == expected.decision_list
    )
    assert seen == [15, 30] and len(expected.history.accuracy) == 40 and (np.diff(expected.history.seconds) > 0).all()
    with ThreadPoolExecutor(2) as pool:
        for other in [*pool.map(fitted, [X, X]), pickle.loads(pickle.dumps(expected))]:
            assert other.decision_list == expected.decision_list
    assert GAssist().seed != GAssist().seed


def test_scoring_threads_give_the_same_result_on_a_large_table():
    table = problems.multiplexer(20, samples=150_001)
    one, three = (
        fitted(*table, [True] * 20, GAssistParams(population_size=30, n_generations=12), n_jobs=n) for n in (1, 3)
    )
    assert one.decision_list == three.decision_list and (one.history.accuracy == three.history.accuracy).all()
    assert one.history.accuracy[-1] == (one.predict(table[0]) == table[1]).mean()


def test_a_callback_and_ctrl_c_leave_the_best_list_so_far():
    endless = GAssistParams(population_size=40, n_generations=10**6)
    model = GAssist(endless, seed=1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_when(lambda: model.generation > 50):
        model.fit(X, Y, NOMINAL)
    assert (model.predict(X) == Y).mean() > 0.8
    assert fitted(params=endless, callback=lambda model: model.generation == 7 and model.n_rules).generation == 7


@pytest.mark.parametrize("default_rule", ["disabled", "auto"])
def test_the_cap_on_rules_holds(default_rule):
    model = fitted(*problems.led(), [True] * 7, GAssistParams(n_generations=40, max_rules=4, default_rule=default_rule))
    assert len(model.decision_list.rules) in (3, 4)
