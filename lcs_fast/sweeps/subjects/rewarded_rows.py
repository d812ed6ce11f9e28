"""Runs on a table of classes by a learner of rewards, for which a row's label is the one action that pays.

Beside what a problem asks of the engine, it needs `learn(X, labels, callback=, every=)`, `predict(X)`,
the parameter `reward`, and a column of that name in its curve.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast.michigan import CURVE_WINDOW
from lcs_fast.registry import Learner
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.subjects.base import CellKind, Settings
from lcs_fast.sweeps.subjects.table import TableKind, TableTask
from lcs_fast.sweeps.usercode import Code

_LEAST_BATCH = 10_000  # rows in one call of the engine


class RewardedRowsTask(TableTask):
    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        table = settings["data"]
        self.steps = whole_number("steps", settings.get("steps", kind.defaults["steps"]), CURVE_WINDOW, 10**9)
        # The table as the engine sees a problem.
        self.outline = SimpleNamespace(
            n_inputs=table.with_indicators().shape[1],
            n_actions=int(table.labels.max()) + 1,
            input_range=None if table.is_binary else (np.zeros(1), np.ones(1)),
            has_range=True,
            max_steps=1,
        )
        super().__init__(kind, settings, sweep_seed)

    def make_params(self, settings: Settings) -> Any:
        return super().make_params({**settings, "problem": Code(self.outline)})

    def subject_identity(self) -> Result:
        return super().subject_identity() | {"steps": self.steps}

    def new_model(self, seed: int) -> Any:
        return self.learner.engine.for_problem(self.outline, self.params, seed=seed, operators=self.operators.value)

    def inputs(self, model: Any, training: Array) -> Array:
        """Return the rows scaled to the training rows' range, and clipped to it."""
        X = self.subject.filled(training)
        low = X[training].min(axis=0)
        width = np.ptp(X[training], axis=0)
        return ((X - low) / np.where(width, width, 1)).clip(0, 1)

    @property
    def targets(self) -> Array:
        return self.subject.labels

    def fit(self, model: Any, X: Array, y: Array, callback: Callable[[Any], bool]) -> None:
        """Learn the rows in shuffled passes."""
        random = np.random.default_rng(model.seed)
        passes = np.tile(np.arange(len(y)), (1 + _LEAST_BATCH // len(y), 1))
        while model.iteration < self.steps:
            rows = random.permuted(passes, axis=1).ravel()[: self.steps - model.iteration]
            model.learn(X[rows], y[rows], callback=callback, every=None)
            if callback(model):
                return

    def curve(self, model: Any, record: Any) -> dict[str, Array]:
        columns = super().curve(model, record)
        return columns | {"accuracy": columns["reward"] / self.params.reward}

    def share_done(self, model: Any) -> float:
        return model.iteration / self.steps


class RewardedRowsKind(TableKind):
    task_class = RewardedRowsTask
    defaults = {**TableKind.defaults, "steps": 100_000}

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.length = "steps"
        self.searched = None
