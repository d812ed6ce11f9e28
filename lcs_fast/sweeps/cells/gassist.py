"""GAssist cells: repeated runs on one table, cross-validated if asked."""

import functools
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._learners import LEARNERS
from lcs_fast.gassist import GAssist, GAssistParams
from lcs_fast.gassist.data.ilas import stratify
from lcs_fast.gassist.model import ALGORITHM_VERSION
from lcs_fast.sweeps.cells.kind import CellKind
from lcs_fast.sweeps.datasets import SweptTable, swept_tables
from lcs_fast.sweeps.runs import Evidence, Plan, Result, Run, Stop, identity_of

DEFAULTS: dict[str, Any] = {"data": None, "preset": "paper", "folds": 1, "runs": 10}


@dataclass(frozen=True)
class GAssistTask:
    params: GAssistParams
    subject: SweptTable
    folds: int
    fold_seed: int  # the sweep's, so that all cells of a table are compared on the same folds

    @functools.cached_property
    def identity(self) -> str:
        return identity_of(
            gassist=ALGORITHM_VERSION, params=self.params.changed(), data=self.subject.content, folds=self.folds
        )

    @property
    def evidence(self) -> Evidence:
        return self.subject.evidence

    def _held_out(self, index: int) -> Array:
        repetition, fold = divmod(index, self.folds)
        folds = stratify(self.subject.labels, self.folds, np.random.default_rng([self.fold_seed, repetition]))
        return (folds == fold) & (self.folds > 1)

    def execute(self, seed: int, index: int, stop: Stop) -> Result:
        X, y, test = self.subject.X, self.subject.labels, self._held_out(index)
        model = GAssist(self.params, seed=seed)
        model.fit(X[~test], y[~test], self.subject.nominal, callback=lambda _: stop(), every=None)
        right = model.predict(X) == y
        result = {"train_accuracy": float(right[~test].mean()), "rules": model.n_rules, "generations": model.generation}
        if model.generation:
            result["population_rules"] = float(model.history.mean_rules.mean())
        return result | ({"test_accuracy": float(right[test].mean())} if test.any() else {})

    def estimate_seconds(self) -> float:
        model, started = GAssist(self.params, seed=0), time.perf_counter()
        model.fit(
            self.subject.X,
            self.subject.labels,
            self.subject.nominal,
            callback=lambda _: time.perf_counter() > started + 0.6,
            every=None,
        )
        seconds = time.perf_counter() - started
        return seconds if seconds < 0.6 else seconds * self.params.n_generations / max(model.generation, 1)

    def warm_up(self) -> None:
        GAssist(GAssistParams(n_generations=1)).fit([[0], [1]], [0, 1])


class GAssistCell:
    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        chosen = DEFAULTS | settings
        data, params = chosen["data"], KIND.make_params(settings)
        folds = whole_number("folds", chosen["folds"], 1, len(data.labels))
        training_rows = len(data.labels) if folds == 1 else len(data.labels) * (folds - 1) // folds
        whole_number(f"n_strata for {data.label}", params.n_strata, 1, training_rows)
        self.task, self.seed = GAssistTask(params, data, folds, seed), seed
        self.expected_runs = folds * whole_number("runs", chosen["runs"], 1, 10**6)
        self.label = {k: settings[k] for k in KIND.settings if k in settings} | {"data": data.label}

    def plan(self) -> Plan:
        results = yield [Run(self.task, self.seed, index) for index in range(self.expected_runs)]
        names = [name for name in results[0] if name != "seconds"]
        values = {name: np.array([result.get(name, np.nan) for result in results]) for name in names}
        return {name: float(np.nanmean(column)) for name, column in values.items()} | {
            "median_generations": float(np.median(values["generations"])),
            "solved": float(np.mean(values["train_accuracy"] == 1)),
        }


KIND = CellKind(
    learner=LEARNERS["gassist"],
    make_cell=GAssistCell,
    defaults=DEFAULTS,
    subject="data",
    find_subjects=swept_tables,
    length="n_generations",
    findings=(
        "train_accuracy",
        "rules",
        "generations",
        "population_rules",
        "test_accuracy",
        "median_generations",
        "solved",
    ),
    plotted=("test_accuracy", "train_accuracy"),
    axes=("n_strata", "population_size"),
)
