"""A fit: choose the columns, evolve a population, fit its models together, and check the result on every row."""

import itertools
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.base import Reporter
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.groups import row_groups
from lcs_fast.estimators.regression import outliers
from lcs_fast.estimators.regression.batch import BatchFit, Coefficients, Matched
from lcs_fast.estimators.regression.checking import Check, best_check
from lcs_fast.estimators.regression.corrections import Correction, Region
from lcs_fast.estimators.regression.inputs import Inputs
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.residuals import wrong_regions
from lcs_fast.estimators.regression.rows import Passes, Rows, count_held_out, shuffled_by_group
from lcs_fast.estimators.regression.scouting import Findings
from lcs_fast.estimators.regression.settings import Settings, target_for
from lcs_fast.estimators.regression.summaries import range_of, summarise
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.gassist.data.weights import without_dominant_groups

_FIRST_STAGE = 20_000  # iterations; each later stage doubles their number
_WORTH_A_STAGE = 0.01  # as a share of the held-out error
_USUAL_WORK = 30_000  # gains that an iteration updates
_NO_ERROR = 1e-7
_CHECKS, _PATIENCE = 20, 4  # of `early_stopping`
_PIECE = 4096  # iterations between reports
_MOST_CHECKED = 100_000  # rows in the batch fits that choose the iterations and the steps
_MOST_REFITS = 2  # with corrections for the rows that are still wrong


class Stage(NamedTuple):
    check: Check
    engine_state: dict[str, Any]


class Fit:
    """Once it is made, `mixture` is a model that can predict. `run` improves it.

    `given` has the user's rows, and `user_rows` those that count, shuffled. The other sets have scaled targets, and
    in `rows` and `teaching` the repeated measurements of a case are one row.
    """

    def __init__(
        self,
        given: Rows,
        groups: Any,
        is_vector: bool,
        columns: tuple[Column, ...],
        settings: Settings,
        seed: int,
        verbose: Any,
    ) -> None:
        self.given = given
        self.columns = columns
        self.settings = settings
        self.reporter = Reporter(verbose)
        self.errors: list[float] = []
        self.regions: tuple[Region, ...] = ()  # that get a correction
        random = np.random.default_rng(seed)
        self.scale = targets = self._divide_rows(groups, is_vector, random)
        self.findings = Findings.scouted(self.teaching, columns, random)
        self.tested_numbers = {index for index in self.findings.tested if columns[index].categories is None}
        self.noise = self.findings.noise
        self.teaching_inputs = inputs = self._inputs(self.teaching)
        self.reporter.say(f"{len(self.findings.modelled):,} of {len(columns):,} columns matter")
        engine = settings.new_engine(inputs, targets, len(self.rows), self.noise, seed)
        self.mixture = Mixture(engine, inputs, targets, span=np.zeros((2, engine.n_outputs)))
        self.mixture.note_targets(self.rows)
        self.order = Passes(self.teaching.weights, random)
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
        check = best.check
        if condensing := round(settings.condensation * (settings.n_iterations or engine.iteration)):
            engine.start_condensation()
            self._learn_until(engine.iteration + condensing)
            check = self._check()
        self._finish(check)

    def _divide_rows(self, given_groups: Any, is_vector: bool, random: np.random.Generator) -> TargetScale:
        nominal = [column.categories is not None for column in self.columns]
        cases = row_groups(self.given.table, nominal)
        groups = cases if given_groups is None else row_groups(self.given.table, nominal, given_groups)
        groups = without_dominant_groups(groups, np.zeros(len(groups), int))
        order = shuffled_by_group(groups, random)
        order = order[self.given.weights[order] > 0]
        if self.settings.drop_outliers:
            order = order[~outliers.mistakes(self.given[order].normalised(), callers_level=5)]
        self.user_rows = self.given[order].normalised()
        targets = TargetScale.fit(self.user_rows, is_vector, self.settings.extrapolate)
        scaled, cases = targets.scaled(self.user_rows), cases[order]
        n_held = count_held_out(groups[order], self.settings.validation_fraction)
        self.rows = scaled.averaged(cases)
        self.groups = groups[order][np.sort(np.unique(cases, return_index=True)[1])]
        self.teaching = scaled[n_held:].averaged(cases[n_held:])
        held = scaled[: n_held or len(scaled)]
        # One far-off input among the held-out rows must not decide how closely all others are fitted.
        self.held = replace(held, table=held.table.clip(*range_of(self.teaching.table)))
        return targets

    def _evolve(self, ends: list[int], patience: int, worth: float) -> Stage:
        stages, engine = list[Stage](), self.mixture.engine
        for end in ends:
            if stages and self.settings.follows_noise and stages[-1].check.noise < self.noise:
                self.noise = stages[-1].check.noise
                self.mixture.aim_at(target_for(self.noise))
            self._learn_until(end)
            stages.append(Stage(self._check(), engine.__getstate__()))
            self.errors.append(stages[-1].check.error)
            self.reporter.say(f"{self._progress()}, relative validation error {self.errors[-1]:.4f}")
            earlier, recent = self.errors[:-patience], self.errors[-patience:]
            if earlier and min(recent) >= (1 - worth * self._relative_cost()) * min(earlier) - _NO_ERROR * bool(worth):
                break
        return min(stages, key=lambda stage: stage.check.error)

    def _relative_cost(self) -> float:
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

    def _check(self) -> Check:
        inputs = self.teaching_inputs
        return best_check(self._batch_fit(self.teaching[:_MOST_CHECKED], inputs), self._matched(self.held, inputs))

    def _finish(self, check: Check) -> None:
        """Fit the models to all rows, and again with a correction for any region that they still get wrong."""
        inputs = replace(self._inputs(self.rows), axes=self.teaching_inputs.axes)
        for refits in range(_MOST_REFITS + 1):
            fit = self._batch_fit(self.rows, inputs)
            steps = list(itertools.islice(fit.steps(), check.steps + 1))
            self.residuals = fit.rows.residuals(steps[-1])
            wrong = self._wrong_regions(fit.rows.residuals(steps[:3][-1])) if refits < _MOST_REFITS else []
            if not wrong:
                self._install(fit, steps[-1], inputs, check)
                break
            del fit  # its match sets are large
            self.regions += tuple(wrong)
            self.reporter.say(f"fitting again, with corrections for {len(self.regions)} region(s)")
            check = self._check()

    def _wrong_regions(self, early_residuals: Array) -> list[Region]:
        """Local models can learn a few rows by heart, so rare flags and categories are sought in an early step too."""
        tested = self.findings.tested
        regions = wrong_regions(self.rows, self.residuals, self.groups, self.columns, tested)
        if not regions:
            rare = wrong_regions(
                self.rows, early_residuals, self.groups, self.columns, range(len(self.columns)), self.tested_numbers
            )
            regions = [region for region in rare if len(region) == 1 and region not in self.regions]
        return regions

    def _install(self, fit: BatchFit, fitted: Coefficients, inputs: Inputs, check: Check) -> None:
        mixture = self.mixture
        fit.install(mixture.engine, fitted)
        shares = self.rows.mean(fit.rows.indicators).tolist() if self.regions else []
        inputs = replace(inputs, corrections=tuple(map(Correction, self.regions, fitted.effects, shares)))
        mixture.inputs = replace(inputs, typical=summarise(self.rows.table, self.columns, inputs.used_columns))
        mixture.note_targets(self.rows)
        mixture.scores, mixture.usual_error = check.scores, check.noise
        if not self.settings.drop_outliers:
            residuals = fit.rows.targets - fit.rows.predictions(fitted)
            mixture.targets = self.scale.centred(residuals, self.rows)
            outliers.name_unexplained(self.rows, residuals, self.scale, callers_level=6)
        self.reporter.say(f"fitted {mixture.engine.macroclassifiers:,} local models together, in {check.steps} steps")

    def _inputs(self, teaching: Rows) -> Inputs:
        settings = self.settings
        return self.findings.inputs(self.rows, teaching, self.columns, settings.most_terms, settings.extrapolate)

    def _matched(self, rows: Rows, inputs: Inputs) -> Matched:
        return Matched.of(self.mixture.engine, inputs, rows, self.mixture.targets.scaled_limits(), self.regions)

    def _batch_fit(self, rows: Rows, inputs: Inputs) -> BatchFit:
        return BatchFit(self.mixture.engine, self._matched(rows, inputs), self.settings.drop_outliers)


def _doubling_stages(rows: int) -> list[int]:
    """Return the iterations after each stage: up to 100 passes over a small table, and three over a large one."""
    most = min(100 * rows, max(4 * _FIRST_STAGE, 3 * rows), 64 * _FIRST_STAGE)
    return [most >> halvings for halvings in reversed(range(max((most // _FIRST_STAGE).bit_length(), 1)))]
