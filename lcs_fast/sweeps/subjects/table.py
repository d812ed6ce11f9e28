"""Runs on a labelled table, cross-validated if asked.

The engine is made by `engine(params, seed=, operators=)`, and needs `fit(X, y, nominal, callback=, every=)` and
`predict(X)`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.labels import encode_labels, stratify
from lcs_fast.problems import GENERATED_TABLES, Dataset, generated_dataset
from lcs_fast.registry import Learner
from lcs_fast.rules import check_table
from lcs_fast.sweeps.axes import listed
from lcs_fast.sweeps.runs import Result, digest, distinct_labels
from lcs_fast.sweeps.subjects.base import CellKind, Settings
from lcs_fast.sweeps.subjects.task import Task


class Table:
    """A `Dataset`, checked and digested as it stood when the sweep began."""

    def __init__(self, label: str, dataset: Dataset) -> None:
        self.label = label
        classes, self.labels = encode_labels(dataset.y, len(dataset.X))
        self.X = check_table(dataset.X)
        self.y = np.array(classes)[self.labels]
        self.nominal = dataset.nominal

        kinds = [False] * self.X.shape[1] if self.nominal is None else self.nominal
        is_nominal = bytes(bool(np.ndim(kind) or kind) for kind in kinds)
        numbers = np.nan_to_num(self.X.astype("<f8"), nan=np.inf)
        # Stored runs are reused for the same content under any name.
        self.content = digest(numbers.tobytes() + self.labels.astype("<i8").tobytes() + is_nominal)
        declared = [(column, np.unique(kind).tolist()) for column, kind in enumerate(kinds) if np.ndim(kind)]
        self.evidence = {"declared": digest(repr(declared).encode())} if declared else {}


def _swept_tables(given: Any) -> list[Table]:
    datasets = [item if isinstance(item, Dataset) else generated_dataset(str(item)) for item in listed("data", given)]
    return list(map(Table, distinct_labels([str(dataset.name) for dataset in datasets]), datasets))


class TableTask(Task):
    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        super().__init__(kind, settings, sweep_seed)
        table = self.subject
        self.params = self.learner.make_params(settings)
        self.evidence = self._evidence(table.label, table.content, **table.evidence)
        self.folds = whole_number("folds", settings.get("folds", 1), 1, len(table.y))
        self.runs *= self.folds
        if self.folds > 1:
            self.overlap = 1 / (self.folds - 1)  # test rows over training rows (Nadeau and Bengio 2003)
        else:
            self.measured.remove("test_accuracy")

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

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Array:
        table = self.subject
        training = ~self._held_out(index)
        model.fit(table.X[training], table.y[training], table.nominal, callback=callback, every=None)
        return training

    def share_done(self, model: Any) -> float:
        steps, *_ = model.learning_curve().columns.values()
        return max(steps, default=0) / getattr(self.params, self.learner.length, 1)

    def score(self, model: Any, index: int, training: Array) -> Result:
        table = self.subject
        right = model.predict(table.X) == table.y
        result = {"train_accuracy": float(right[training].mean())}
        if self.folds > 1:
            result["test_accuracy"] = float(right[~training].mean())
        return result

    def test_data(self, model: Any, index: int) -> tuple[Array, Array]:
        table = self.subject
        rows = self._held_out(index) if self.folds > 1 else np.arange(len(table.y))
        return table.X[rows], table.y[rows]

    def conclusions(self, means: Result, numbers: list[Result]) -> Result:
        return {f"median_{name}": float(np.median([run[name] for run in numbers])) for name in self.learner.medians}

    def _held_out(self, index: int) -> Array:
        if self.folds == 1:
            return np.zeros(len(self.subject.y), bool)
        repetition, fold = divmod(index, self.folds)
        random = np.random.default_rng([self.sweep_seed, repetition])  # so that all cells have the same folds
        return stratify(self.subject.labels, self.folds, random) == fold


class TableKind(CellKind):
    subject = "data"
    task_class = TableTask
    defaults = {"data": None, "folds": 1}
    own_axes = {"data": _swept_tables}
    limits = {"train_accuracy": (0, 1), "test_accuracy": (0, 1)}
    successes = ("solved",)
    plotted = ("test_accuracy", "train_accuracy")

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.length = learner.length
        self.harder_when_larger = learner.harder_when_larger
        self.axes = (*learner.harder_when_larger, "population_size")
        scores = ("train_accuracy", *learner.findings, "test_accuracy")
        self.measured = (*scores, "solved")
        self.spread = ("train_accuracy", "test_accuracy", *learner.findings, "solved")
        self.findings = (*scores, *(f"median_{name}" for name in learner.medians), "solved")

    def numbers(self, result: Result) -> Result:
        return super().numbers(result | {"solved": float(result["train_accuracy"] == 1)})

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        if identity["folds"] > 1 and "sweep_seed" not in recipe:
            raise ValueError("an earlier lcs_fast stored this run without its fold: repeat its sweep, which notes that")
        name = str(recipe.get("data"))
        return {"data": name if GENERATED_TABLES.fullmatch(name) else None}
