"""A fit: scout the table, evolve a population while that pays on held-out rows, and fit its models together."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.base import Reporter
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.batch import BatchFit, Matched
from lcs_fast.estimators.regression.checking import Check, best_check, interval_scores
from lcs_fast.estimators.regression.inputs import Inputs
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Passes, Rows, shuffled_rows
from lcs_fast.estimators.regression.scouting import Findings
from lcs_fast.estimators.regression.settings import Settings, target_for
from lcs_fast.estimators.regression.strays import without_strays
from lcs_fast.estimators.regression.targets import TargetScale

_FIRST_STAGE = 20_000  # iterations; each later stage doubles their number
_WORTH_A_STAGE = 0.01  # as a share of the held-out error
_USUAL_WORK = 30_000  # gains that an iteration updates
_NO_ERROR = 1e-7
_CHECKS, _PATIENCE = 20, 4  # of `early_stopping`
_PIECE = 4096  # iterations between reports


class Stage(NamedTuple):
    check: Check
    scores: Array  # for intervals
    engine_state: dict[str, Any]


class Fit:
    """Once it is made, `mixture` is a model that can predict. `run` improves it."""

    def __init__(
        self, given: Rows, is_vector: bool, columns: tuple[Column, ...], settings: Settings, seed: int, verbose: Any
    ) -> None:
        self.given, self.columns, self.settings, self.reporter = given, columns, settings, Reporter(verbose)
        self.random, self.errors = np.random.default_rng(seed), list[float]()
        rows = shuffled_rows(given, columns, self.random)
        self.user_rows = without_strays(rows, callers_level=5) if settings.drop_outliers else rows
        targets = TargetScale.fit(self.user_rows, is_vector, settings.extrapolate)
        self.rows = targets.scaled(self.user_rows)
        self.teaching, self.held = self.rows.split(settings.validation_fraction)
        self.findings = Findings.scouted(self.teaching, columns, self.random)
        self.noise = self.findings.noise
        self.teaching_inputs = inputs = self._inputs(self.teaching)
        self.reporter.say(f"{len(self.findings.modelled):,} of {len(columns):,} columns matter")
        self.mixture = Mixture(settings.new_engine(inputs, targets, len(self.rows), self.noise, seed), inputs, targets)
        self.order = Passes(self.teaching.weights, self.random)
        self._learn_until(1)

    def run(self) -> None:
        settings, engine = self.settings, self.mixture.engine
        if settings.n_iterations is None:
            best = self._evolve(_doubling_stages(len(self.teaching)), 1, _WORTH_A_STAGE)
        elif settings.early_stopping:
            best = self._evolve([settings.n_iterations * i // _CHECKS for i in range(1, _CHECKS + 1)], _PATIENCE, 0)
        else:
            best = self._evolve([settings.n_iterations], 1, 0)
        engine.__setstate__(best.engine_state)
        if condensing := round(settings.condensation * (settings.n_iterations or engine.iteration)):
            engine.start_condensation()
            self._learn_until(engine.iteration + condensing)
            best = self._check()
        self._finish(best)

    def _evolve(self, ends: list[int], patience: int, worth: float) -> Stage:
        stages, engine = list[Stage](), self.mixture.engine
        for end in ends:
            if stages and self.settings.follows_noise and stages[-1].check.noise < self.noise:
                self.noise, state = stages[-1].check.noise, stages[-1].engine_state
                engine.__setstate__(state | {"params": state["params"] | {"target_error": target_for(self.noise)}})
            self._learn_until(end)
            stages.append(self._check())
            self.errors.append(stages[-1].check.error)
            self.reporter.say(f"{self._progress()}, relative validation error {self.errors[-1]:.4f}")
            earlier, recent = self.errors[:-patience], self.errors[-patience:]
            if earlier and min(recent) >= (1 - worth * self._dearness()) * min(earlier) - _NO_ERROR * bool(worth):
                break
        return min(stages, key=lambda stage: stage.check.error)

    def _dearness(self) -> float:
        """A stage must gain more where an iteration costs more than usual, as with large sets of wide models."""
        sizes, features = self.mixture.engine.curve.match_set, len(self.mixture.inputs.terms) + 1
        return max(sizes[-1] * features**2 / _USUAL_WORK, 1) if sizes is not None and len(sizes) else 1

    def _learn_until(self, end: int) -> None:
        while (left := end - self.mixture.engine.iteration) > 0:
            self.mixture.learn(self.teaching[self.order.take(min(left, _PIECE))])
            if left > _PIECE and self.reporter.due():
                self.reporter.say(self._progress())

    def _progress(self) -> str:
        return f"iteration {self.mixture.engine.iteration:,}: {self.mixture.engine.macroclassifiers:,} local models"

    def _check(self) -> Stage:
        inputs = self.mixture.inputs
        fit, held = self._batch_fit(self.teaching, inputs), self._matched(self.held, inputs)
        check = best_check(fit, held, self.settings.drop_outliers)
        return Stage(check, interval_scores(fit, held, check), self.mixture.engine.__getstate__())

    def _finish(self, stage: Stage) -> None:
        """The held-out rows have done their job, and join the others."""
        mixture, check = self.mixture, stage.check
        inputs = mixture.inputs.with_terms_of(self._inputs(self.rows))
        fit = self._batch_fit(self.rows, inputs)
        next(itertools.islice(fit.steps(check.capped), check.steps, None))
        fit.install(mixture.engine)
        mixture.inputs, mixture.scores, mixture.usual_error = inputs, stage.scores, check.noise
        self.reporter.say(f"fitted {mixture.engine.macroclassifiers:,} local models together, in {check.steps} steps")

    def _inputs(self, teaching: Rows) -> Inputs:
        settings = self.settings
        return self.findings.inputs(self.rows, teaching, self.columns, settings.most_terms, settings.extrapolate)

    def _matched(self, rows: Rows, inputs: Inputs) -> Matched:
        return Matched.of(self.mixture.engine, inputs, rows, self.mixture.targets.scaled_limits())

    def _batch_fit(self, rows: Rows, inputs: Inputs) -> BatchFit:
        return BatchFit(self.mixture.engine, self._matched(rows, inputs), target_for(self.noise))


def _doubling_stages(rows: int) -> list[int]:
    """Up to 100 passes over a small table, and three over a large one."""
    most = min(100 * rows, max(4 * _FIRST_STAGE, 3 * rows), 64 * _FIRST_STAGE)
    return [most >> halvings for halvings in reversed(range(max((most // _FIRST_STAGE).bit_length(), 1)))]
