"""Several learners in one sweep: engines, estimators and baselines on the same folds."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from lcs_fast import Operators, operators
from lcs_fast.estimators import baselines
from lcs_fast.report import write_report
from lcs_fast.sweeps import Dataset, estimate_sweep, read_sweep, replay, run_sweep

X = np.random.default_rng(0).random((90, 3))
CLASSES = Dataset("diagonal", X, np.where(X[:, 0] > X[:, 1], "above", "below"))
QUANTITY = Dataset("plane", X, X[:, 0] - 2 * X[:, 1] + 0.1 * X[:, 2] ** 2)
FOREST = "sklearn.ensemble:RandomForestClassifier"
SHORT = {"folds": 3, "runs": 1, "n_generations": 10, "n_iterations": 2000, "n_estimators": 5, "steps": 3000}
MIXED = SHORT | {"learner": ["gassist", "ucs", "xcs", "GAssistClassifier", FOREST], "data": CLASSES}


def without_time(rows):
    return [{name: value for name, value in row.items() if not name.startswith("seconds")} for row in rows]


def first_inputs(model, X, y):
    return np.asarray(X, float)[:, 0].sum()


def test_all_learners_get_the_same_folds_and_give_a_score_a_size_and_a_time(tmp_path):
    rows = run_sweep(MIXED | {"measures": [first_inputs]}, tmp_path).rows
    assert [row["learner"] for row in rows] == MIXED["learner"]
    assert all(row["test_accuracy"] > 0.7 and row["size"] > 1 and row["seconds"] > 0 for row in rows)
    assert rows[0]["size"] == rows[0]["rules"] and "n_generations" not in rows[1] and rows[4]["n_estimators"] == 5
    runs = read_sweep(tmp_path, "runs").query("learner != 'xcs'")  # which gets its inputs scaled
    assert runs.first_inputs.to_numpy().reshape(4, 3) == pytest.approx(np.tile(runs.first_inputs[:3], (4, 1)))
    assert runs.first_inputs.nunique() < 7 and runs["size"].notna().all()
    assert "Model size" in write_report(tmp_path).read_text("utf-8")


def test_it_resumes_and_gives_the_same_with_any_jobs_and_in_workers(tmp_path):
    assert estimate_sweep(MIXED).remaining_runs == 15
    rows = run_sweep(MIXED, tmp_path, jobs=3).rows
    again = run_sweep(MIXED, tmp_path)
    assert again.computed_runs == 0 and again.rows == rows
    assert without_time(run_sweep(MIXED, jobs=1).rows) == without_time(rows)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert without_time(run_sweep(MIXED, executor=pool).rows) == without_time(rows)
    alone = {"data": CLASSES, "folds": 3, "runs": 1, "n_generations": 10}
    assert run_sweep(alone, tmp_path).computed_runs == 0


def test_each_learners_run_is_replayed(tmp_path):
    run_sweep(MIXED, tmp_path)
    runs = read_sweep(tmp_path, "runs").set_index("learner").iloc[::3]
    assert replay(tmp_path, runs.run["xcs"], data=CLASSES).macroclassifiers == runs["size"]["xcs"]
    assert replay(tmp_path, runs.run["GAssistClassifier"], data=CLASSES).params == {"n_generations": 10}
    with pytest.raises(ValueError, match="give it as learner"):
        replay(tmp_path, runs.run[FOREST], data=CLASSES)
    forest = replay(tmp_path, runs.run[FOREST], data=CLASSES, learner=FOREST)
    assert sum(tree.get_n_leaves() for tree in forest.estimators_) == runs["size"][FOREST]
    assert set(read_sweep(tmp_path, "stored").learner) == set(MIXED["learner"])


def test_a_quantity_is_scored_by_r2():
    spec = {"learner": ["xcsf", Ridge(alpha=0.01), "sklearn.dummy:DummyRegressor"], "data": QUANTITY, "folds": 3}
    measures = {"own_r2": lambda model, X, y: r2_score(y, model.predict(X))}
    rows = run_sweep(spec | {"runs": 1, "n_iterations": 3000, "population_size": 100, "measures": measures}).rows
    assert [row["test_r2"] for row in rows] == pytest.approx([row["own_r2"] for row in rows])
    assert min(rows[0]["test_r2"], rows[1]["test_r2"]) > 0.98 and rows[2]["test_r2"] <= 0
    assert all(row["test_r2_high"] <= 1 and row["test_rmse_low"] >= 0 for row in rows)
    assert rows[1]["size"] == 3 and "size" not in rows[2]


def test_a_baseline_learns_a_file_with_text_and_gaps_and_so_does_a_frame(tmp_path):
    colour = np.array(["red", "green", "blue"])[np.arange(90) % 3]
    frame = pd.DataFrame({"colour": colour, "size": np.where(X[:, 1] < 0.1, np.nan, X[:, 0])})
    frame.assign(label=colour == "green").to_csv(tmp_path / "table.csv", index=False)
    data = [tmp_path / "table.csv", Dataset("frame", frame, colour == "green")]
    learners = [LogisticRegression(C=100), make_pipeline(StandardScaler(), KNeighborsClassifier(1)), "UCSClassifier"]
    rows = run_sweep({"data": data, "learner": learners, "folds": 3, "runs": 1, "n_iterations": 3000}).rows
    assert [row.get("failure") or row["test_accuracy"] > 0.95 for row in rows] == [True] * 6


def test_a_search_with_unseeded_folds_is_repeatable_and_leaves_the_global_generator_alone():
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1, 2, 3, 4]}, cv=KFold(3, shuffle=True))
    spec = {"data": CLASSES, "learner": search, "runs": 2, "measures": {"best": lambda model: model.best_score_}}
    before = check_random_state(None).get_state()[1:3]
    assert without_time(run_sweep(spec).rows) == without_time(run_sweep(spec).rows)
    np.testing.assert_equal(check_random_state(None).get_state()[1:3], before)


def test_none_is_a_value_that_a_reports_spec_keeps(tmp_path):
    spec = {"data": "mx6", "learner": FOREST, "n_estimators": 2, "max_depth": [1, None], "max_features": None}
    rows = run_sweep(spec | {"runs": 1}, tmp_path).rows
    write_report(tmp_path)
    assert without_time(run_sweep(tmp_path / "report-tables/spec.toml").rows) == without_time(rows)


def test_a_learner_has_settings_of_its_own():
    learners = {
        "stump": {"learner": DecisionTreeClassifier, "max_depth": 1, "criterion": "entropy"},
        "tree": DecisionTreeClassifier(),
        "brief": {"learner": "gassist", "n_generations": 2},
    }
    rows = run_sweep({"data": CLASSES, "learner": learners, "max_depth": 2, "n_generations": 9, "runs": 1}).rows
    assert [row["learner"] for row in rows] == list(learners)
    assert (rows[0]["size"], rows[1]["size"], rows[2]["generations"]) == (2, 4, 2)


def test_an_estimator_with_other_arguments_or_code_is_computed_again(tmp_path):
    def majority(label):
        class Constant(ClassifierMixin, BaseEstimator):
            def fit(self, X, y):
                return self

            def predict(self, X):
                return np.full(len(X), label)

        return Constant()

    def computed(learner):
        return run_sweep({"data": CLASSES, "learner": {"mine": learner}, "runs": 1}, tmp_path).computed_runs

    assert [computed(DecisionTreeClassifier(max_depth=depth)) for depth in (1, 2, 1)] == [1, 1, 0]
    assert [computed(majority(label)) for label in ("above", "below", "above")] == [1, 1, 0]


@numba.njit
def mutate_again(offspring, random):
    operators.mutate_list(offspring, random)


def test_operators_reach_an_estimator_and_pass_a_baseline_by():
    spec = {"data": CLASSES, "learner": ["GAssistClassifier", DecisionTreeClassifier], "n_generations": 5, "runs": 1}
    measures = {"edited": lambda model: getattr(model, "operators", None) is not None}
    result = run_sweep(spec | {"operators": [None, Operators(edit=mutate_again)], "measures": measures})
    assert [row["edited"] for row in result.rows] == [0, 1, 0, 0] and result.computed_runs == 3


@pytest.mark.parametrize(
    ("estimator", "size"),
    [
        (RandomForestClassifier(3, max_depth=1), 6),
        (GradientBoostingClassifier(n_estimators=4, max_depth=1), 8),
        (HistGradientBoostingClassifier(max_iter=5, max_depth=1), 10),
        (make_pipeline(StandardScaler(), KNeighborsClassifier()), 90),
    ],
)
def test_a_baselines_size(estimator, size):
    assert baselines.size_of(estimator.fit(CLASSES.X, CLASSES.y)) == size


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"learner": "gasist"}, "did you mean 'gassist'"),
        ({"learner": ["ucs", Ridge()]}, "ucs learns classes and Ridge learns a quantity"),
        ({"learner": Ridge()}, "diagonal: the target of a regressor"),
        ({"learner": "ucs", "data": QUANTITY}, "plane: its target has 90 numbers"),
        ({"learner": "sklearn.cluster:KMeans"}, "neither a classifier nor a regressor"),
        ({"learner": "os:path"}, "gives no scikit-learn estimator"),
        ({"learner": "sklearn.tree:Oak"}, "cannot load the learner"),
        ({"learner": FOREST, "n_estimators": -1}, "n_estimators"),
        ({"learner": FOREST, "criterion": "entropy"}, r"list it under learner as \{ learner = ..., criterion"),
        ({"learner": FOREST, "goal": "accuracy > 0.9"}, "goal is a setting of gassist"),
        ({"learner": FOREST, "mode": "bisect"}, "a search needs an engine"),
        ({"learner": FOREST, "n_trees": 5}, "unknown setting 'n_trees'"),
        ({"learner": FOREST, "n_strata": 5}, "n_strata is a setting of gassist"),
        ({"learner": [{"learner": "ucs", "n_strata": 5}, "gassist"]}, "and this sweep runs ucs$"),
        ({"learner": [{"learner": "ucs", "beta": [0.1, 0.2]}]}, "takes one value"),
        ({"learner": [{"name": "ucs"}]}, "must also say for which learner"),
        ({"learner": FOREST, "data": "no_such.csv"}, "is none of those"),
    ],
)
def test_an_impossible_comparison_is_refused_before_any_run(settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        run_sweep({"data": CLASSES} | settings)


def test_a_learner_of_tables_refuses_a_problem():
    with pytest.raises(ValueError, match="ucs learns from the setting data"):
        run_sweep({"learner": ["xcs", "ucs"], "problem": "mx6"})
    with pytest.raises(ValueError, match="learns tables"):
        run_sweep({"learner": FOREST, "problem": "mx6"})


def test_the_command_compares_learners(cli, tmp_path):
    flags = "--data", "mx6,sklearn.datasets:load_iris", "--folds", 2, "--runs", 1, "--out", tmp_path
    code, printed, _ = cli("sweep", "--learner", f"gassist,{FOREST}", "--set", "n_generations=5", *flags)
    assert code == 0 and printed.split()[:2] == ["learner", "data"] and "population_rules" not in printed
    assert (tmp_path / "results.png").exists()
    assert cli("run", "--learner", FOREST, "--data", "mx6", "--save", tmp_path / "forest.npz")[0] == 2
    assert "ambiguous" in cli("sweep", "--learner", "gassist,ucs", "--iterations", 5, *flags)[2]
