"""Runs of a scikit-learn estimator on a table: one of lcs_fast's, or any other as a baseline."""

import contextlib
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import stratify
from lcs_fast._base.version import BUILD
from lcs_fast.model import Model
from lcs_fast.registry import Learner
from lcs_fast.sweeps.runs import Result, Stop, never
from lcs_fast.sweeps.subjects.base import RESERVED, SEARCH_DEFAULTS, CellKind, Settings
from lcs_fast.sweeps.subjects.table import TableKind, TableTask
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode import name_of

_TRIAL_ROWS = 200
_SETTINGS = ("learner", "data", "folds", "runs", "mode", "measures")
_OF_CURVES = ("goal", "hold")
# An estimator's argument of such a name can only be given in the learner's own settings.
_SWEEPS_OWN = (*_SETTINGS, *_OF_CURVES, "steps", *SEARCH_DEFAULTS, *RESERVED)


def _baselines() -> Any:
    """Import what is known of estimators only now, since it needs the extra `full`."""
    from lcs_fast.estimators import baselines

    return baselines


class EstimatorLearner(Learner):
    """What a sweep knows of an estimator beside the object itself. Its `arguments` are settings."""

    name = "estimator"
    subject = "data"
    findings = {"size": lambda model: _baselines().size_of(model)}

    def __init__(self, label: str, classifies: bool, arguments: Sequence[str], has_curve: bool = True) -> None:
        self.has_curve = has_curve
        self.label = label
        self.classifies = classifies
        self.arguments = [name for name in arguments if name not in _SWEEPS_OWN]
        self.hidden_arguments = [name for name in arguments if name in _SWEEPS_OWN]

    @property
    def title(self) -> str:
        return self.label

    def advice(self, name: str) -> str:
        """Return how to give the estimator an argument that cannot be a setting."""
        return f"to give {name} to an estimator, list it under learner as {{ learner = ..., {name} = ... }}"

    def parameter_fields(self) -> dict[str, Any]:
        return {}

    def make_params(self, settings: Mapping[str, Any]) -> Any:
        """Return the arguments that a cell sets. Operators are not among them, since they move no seed."""
        given = [name for name in self.arguments if name in settings and name != "operators"]
        for name in given:
            if not isinstance(settings[name], int | float | str | None):
                raise ValueError(f"{name} must be a number, text, true or false; {self.advice(name)}")
        return SimpleNamespace(**{name: settings[name] for name in given})

    def limits(self, params: Any) -> dict[str, tuple[float, float]]:
        return {"size": (0, np.inf)}


class EstimatorTask(TableTask):
    @property
    def python_seconds(self) -> float:  # type: ignore[override]
        """Fits take turns on threads, so slow ones are worth a worker process."""
        return self.swept.latest_seconds

    @property
    def recipe(self) -> Result:
        return super().recipe | {"learner": self.swept.label, "learner_from": self.swept.estimator.name}

    def subject_identity(self) -> Result:
        return super().subject_identity() | {"class": name_of(type(self.swept.estimator.value))}

    def table_evidence(self) -> dict[str, str]:
        estimator = self.swept.estimator.value
        # Unlike the engines, lcs_fast's estimators have no version that says when their results change.
        has_ours = any(name_of(type(part)).startswith("lcs_fast.") for part in [estimator, *_parts(estimator)])
        return super().table_evidence() | ({"build": BUILD} if has_ours else {})

    def new_model(self, seed: int) -> Any:
        operators = {"operators": self.operators.value} if self.operators else {}
        return _baselines().configured(self.swept.estimator.value, vars(self.params) | operators, seed)

    def check(self) -> None:
        _baselines().check_arguments(self.new_model(0))

    def inputs(self, model: Any, training: Array) -> Any:
        if _baselines().is_built_in(model):
            return self.subject.frame()
        if _baselines().takes_missing_values(model):
            return self.subject.with_indicators()
        return self.subject.filled(training)

    def run(self, seed: int, index: int, stop: Stop = never) -> tuple[Model, Result]:
        with _baselines().alone(self.swept.estimator.value, seed):
            if stop():  # while it waited for its turn
                return self.new_model(seed), {}
            started = time.thread_time()
            outcome = super().run(seed, index, stop)
            self.swept.latest_seconds = time.thread_time() - started
        return outcome

    def fit(self, model: Any, X: Any, y: Array, callback: Callable[[Any], bool]) -> None:
        model.fit(X, y)

    def curve(self, model: Any, record: Any) -> dict[str, Array]:
        return super().curve(model, record) if isinstance(model, Model) else {}

    def warm_up(self) -> None:
        with contextlib.suppress(Exception, SystemExit):  # the runs will report it, unless the rows were too few
            self._trial_seconds()

    def estimate_seconds(self) -> float:
        return self._trial_seconds()

    def _trial_seconds(self) -> float:
        """Fit a few rows, and return what all would take at that rate."""
        table = self.subject
        shares = -(-len(table.y) // _TRIAL_ROWS)
        rows = stratify(table.labels, shares, np.random.default_rng(0)) == 0
        model = self.new_model(0)
        X = self.inputs(model, rows)[rows]

        def fit() -> float:
            with _baselines().alone(model, 0), warnings.catch_warnings(action="ignore"):
                started = time.thread_time()
                model.fit(X, table.y[rows]).predict(X)
                return time.thread_time() - started

        return shares * interruptibly(fit)


def _parts(estimator: Any) -> list[Any]:
    """Return the values of an estimator's arguments, and of those of the estimators within it."""
    return list(estimator.get_params().values())


class EstimatorKind(TableKind):
    task_class = EstimatorTask
    learner: EstimatorLearner

    def __init__(self, learner: EstimatorLearner) -> None:
        super().__init__(learner)
        self.learns = "classes" if learner.classifies else "a quantity"
        self.settings = (*_SETTINGS, *(_OF_CURVES if learner.has_curve else ()), *learner.arguments)
        self.nullable = learner.arguments

    def advice(self, name: str) -> str:
        return self.learner.advice(name) if name in self.learner.hidden_arguments else ""

    def searches_unasked(self, settings: Settings) -> bool:
        if settings.get("mode") == "bisect":
            raise ValueError("a search needs an engine as its learner: for an estimator, list the values to try")
        return False

    def replay_params(self, identity: Result) -> Result:
        return identity["params"]

    def replay_settings(self, identity: Result, recipe: Result) -> Result:
        return super().replay_settings(identity, recipe) | {"learner": recipe.get("learner_from")}

    def subject_settings(self, identity: Result, recipe: Result) -> Result:
        return {"learner": recipe.get("learner")} | CellKind.subject_settings(self, identity, recipe)
