"""Runs on a table, cross-validated if asked.

The notes of `Learner` say what the engine needs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.labels import stratify
from lcs_fast.problems import GENERATED_TABLES
from lcs_fast.registry import Learner
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.subjects.base import CellKind, Settings
from lcs_fast.sweeps.subjects.table_settings import swept_tables
from lcs_fast.sweeps.subjects.task import Task

_OF_CLASSES = ("train_accuracy", "test_accuracy", "solved")
_OF_A_QUANTITY = ("train_r2", "test_r2", "train_rmse", "test_rmse")


class TableTask(Task):
    usual_goal = "accuracy >= 1"

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        super().__init__(kind, settings, sweep_seed)
        table = self.subject
        self.classifies = kind.learns == "classes"
        self.params = self.make_params(settings)
        self.evidence = self._evidence(table.label, table.content, **self.table_evidence())
        # R² needs two rows in a fold.
        most_folds = len(table.y) if self.classifies else len(table.y) // 2
        self.folds = whole_number("folds", settings.get("folds", 1), 1, most_folds)
        self.runs *= self.folds
        unknown = _OF_A_QUANTITY if self.classifies else _OF_CLASSES
        self.measured = [name for name in self.measured if name not in unknown]
        if self.folds > 1:
            self.overlap = 1 / (self.folds - 1)  # test rows over training rows (Nadeau and Bengio 2003)
        else:
            self.measured = [name for name in self.measured if not name.startswith("test_")]

    def make_params(self, settings: Settings) -> Any:
        return self.learner.make_params(settings)

    def table_evidence(self) -> dict[str, str]:
        """Return what a stored run must share beside the table's content."""
        return self.subject.evidence

    @property
    def recipe(self) -> Result:
        return {"data": self.subject.label} | super().recipe

    def subject_identity(self) -> Result:
        return {"data": self.subject.content, "folds": self.folds}

    def model_key(self) -> tuple[Any, ...]:
        return super().model_key(), self.folds

    def new_model(self, seed: int) -> Any:
        return self.learner.engine(self.params, seed=seed, operators=self.operators.value)

    def try_model(self, model: Any) -> None:
        table = self.subject
        n_rows = len(table.y) * max(self.folds - 1, 1) // self.folds
        self.learner.check_on_table(self.params, self.operators.value, table.label, n_rows)

    def warm_up(self) -> None:
        if self.swept.is_compared:  # no run's time may include compilation, even of a late stage
            self.learner.warm_up()
        super().warm_up()

    def inputs(self, model: Any, training: Array) -> Any:
        """Return all rows as the model takes them. Whatever that needs to know comes from the training rows."""
        return self.subject.X

    @property
    def targets(self) -> Array:
        """The target of each row, as the model takes it."""
        return self.subject.y

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Any:
        training = ~self._held_out(index)
        X = self.inputs(model, training)
        self.fit(model, X[training], self.targets[training], callback)
        return X, training

    def fit(self, model: Any, X: Any, y: Array, callback: Callable[[Any], bool]) -> None:
        model.fit(X, y, self.subject.nominal, callback=callback, every=None)

    def share_done(self, model: Any) -> float:
        steps, *_ = model.learning_curve().columns.values()
        return max(steps, default=0) / getattr(self.params, self.learner.length, 1)

    def score(self, model: Any, index: int, record: Any) -> Result:
        X, training = record
        predicted = np.ravel(model.predict(X))
        parts = {"train": training, "test": ~training} if self.folds > 1 else {"train": training}
        scores = _accuracy if self.classifies else _fit_to_quantity
        return {
            f"{part}_{name}": float(value)
            for part, rows in parts.items()
            for name, value in scores(self.targets[rows], predicted[rows]).items()
        }

    def test_data(self, model: Any, index: int) -> tuple[Any, Array]:
        training = ~self._held_out(index)
        rows = ~training if self.folds > 1 else training
        return self.inputs(model, training)[rows], self.targets[rows]

    def conclusions(self, means: Result, numbers: list[Result]) -> Result:
        return {f"median_{name}": float(np.median([run[name] for run in numbers])) for name in self.learner.medians}

    def _held_out(self, index: int) -> Array:
        if self.folds == 1:
            return np.zeros(len(self.subject.y), bool)
        repetition, fold = divmod(index, self.folds)
        random = np.random.default_rng([self.sweep_seed, repetition])  # so that all cells have the same folds
        return stratify(self.subject.labels, self.folds, random) == fold


def _accuracy(y: Array, predicted: Array) -> Result:
    return {"accuracy": np.mean(predicted == y)}


def _fit_to_quantity(y: Array, predicted: Array) -> Result:
    from sklearn.metrics import r2_score, root_mean_squared_error  # only estimators learn a quantity

    return {"r2": r2_score(y, predicted), "rmse": root_mean_squared_error(y, predicted)}


class TableKind(CellKind):
    subject = "data"
    learns = "classes"
    task_class = TableTask
    defaults = {"data": None, "folds": 1}
    limits = {
        **dict.fromkeys(("train_accuracy", "test_accuracy"), (0, 1)),
        **dict.fromkeys(("train_r2", "test_r2"), (-np.inf, 1)),
        **dict.fromkeys(("train_rmse", "test_rmse"), (0, np.inf)),
    }
    successes = ("solved",)
    details = ("train_rmse",)
    plotted = ("test_accuracy", "test_r2", "train_r2", "train_accuracy")

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.resolvers["data"] = lambda given: swept_tables(given, classifies=self.learns == "classes")
        self.length = learner.length
        self.harder_when_larger = learner.harder_when_larger
        self.axes = (*learner.harder_when_larger, "population_size")
        scores = ("train_accuracy", *_OF_A_QUANTITY, *learner.findings, "test_accuracy")
        self.measured = (*scores, "solved")
        self.spread = ("train_accuracy", "test_accuracy", *_OF_A_QUANTITY, *learner.findings, "solved")
        self.findings = (*scores, *(f"median_{name}" for name in learner.medians), "solved")

    def numbers(self, result: Result, is_compared: bool = False) -> Result:
        solved = {"solved": float(result["train_accuracy"] == 1)} if "train_accuracy" in result else {}
        return super().numbers(result | solved, is_compared)

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        if identity["folds"] > 1 and "sweep_seed" not in recipe:
            raise ValueError("an earlier lcs_fast stored this run without its fold: repeat its sweep, which notes that")
        name = str(recipe.get("data"))
        return {"data": name if GENERATED_TABLES.fullmatch(name) else None}
