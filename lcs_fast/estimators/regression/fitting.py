"""The way of a table through `XCSFRegressor.fit`.

`Fit(...)` holds out some rows (`rows.py`), scales the targets (`targets.py`), selects the columns (`selection.py`),
encodes them (`input_encoding.py`), and makes a `Mixture` around a new XCSF (`settings.py`).

`Fit.run` evolves the population in stages. After each, it fits all local models together (`batch.py`) and judges them
on the held-out rows (`validation.py`). It then fits the best population to all rows, with a correction for each region
that is still wrong (`residuals.py`).
"""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import encode_groups
from lcs_fast._base.weights import repeated_measurements, without_dominant_groups
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.messages import Reporter
from lcs_fast.estimators.regression import outliers
from lcs_fast.estimators.regression.batch import BatchFit, Coefficients, MatchedRows
from lcs_fast.estimators.regression.corrections import Correction, Region
from lcs_fast.estimators.regression.input_encoding import InputEncoding, fit_encoding
from lcs_fast.estimators.regression.residuals import wrong_regions
from lcs_fast.estimators.regression.rows import Rows, count_held_out, first_rows
from lcs_fast.estimators.regression.selection import select_columns
from lcs_fast.estimators.regression.settings import Settings, target_error_for
from lcs_fast.estimators.regression.summaries import range_of, summarise
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.estimators.regression.validation import Validation, validate
from lcs_fast.estimators.scanning import significant_columns
from lcs_fast.xcsf import XCSF

_FIRST_STAGE = 10_000  # iterations; each later stage doubles their number
_WORTH_A_STAGE = 0.01  # as a share of the held-out error
_NO_ERROR = 1e-7
_FEW_STEPS = 7  # a batch fit that overfits sooner has regions enough, so further stages would gain nothing
_CHUNK = 4096  # iterations between reports
_MOST_VALIDATED = 100_000  # rows in the batch fits that choose the iterations and the steps
_MOST_REFITS = 2  # with corrections for the rows that are still wrong


class Fit:
    """One fit. Once it is made, `mixture` can predict, and `run` improves it.

    `given` has the user's rows, and `user_rows` those that count, shuffled. The other sets have scaled targets: `rows`
    has all, `held_out` a few, and `training` the rest. In `rows` and `training`, repeated measurements are one row.
    """

    def __init__(
        self, given: Rows, groups: Any, is_vector: bool, columns: tuple[Column, ...], settings: Settings, seed: int
    ) -> None:
        self.given = given
        self.columns = columns
        self.settings = settings
        self.reporter = Reporter(settings.verbose)
        self.errors: list[float] = []
        self.regions: tuple[Region, ...] = ()  # that get a correction
        self._random = np.random.default_rng(seed)
        self._split(groups, is_vector)
        self.selection = select_columns(self.training, columns, self._significant_columns(seed), self._random)
        self.reporter.say(f"{len(self.selection.modelled):,} of {len(columns):,} columns matter")
        self.tested_numbers = {index for index in self.selection.tested if columns[index].categories is None}
        self.training_inputs = self._encoding(self.training)
        self.mixture = settings.new_mixture(self.training_inputs, self.scale, self.rows, self.selection.noise, seed)
        self._learn_until(1)

    def run(self) -> None:
        validation = self._evolve()
        engine = self.mixture.engine
        if condensing := round(self.settings.condensation * engine.iteration):
            engine.start_condensation()
            self._learn_until(engine.iteration + condensing)
            validation = self._validate()
        self._fit_all_rows(validation)

    def _split(self, given_groups: Any, is_vector: bool) -> None:
        """Shuffle whole groups, scale the targets, and hold out the first groups."""
        cases = repeated_measurements(self.given.table, [column.categories is not None for column in self.columns])
        groups = cases if given_groups is None else encode_groups(given_groups, len(cases))
        groups = without_dominant_groups(groups, np.zeros_like(groups))
        order = np.argsort(self._random.permutation(groups.max() + 1)[groups], kind="stable")
        order = order[self.given.weights[order] > 0]
        if self.settings.drop_outliers:
            order = order[outliers.drop_mistakes(self.given[order].normalised())]
        cases = cases[order]
        groups = groups[order]
        self.user_rows = self.given[order].normalised()
        self.scale = TargetScale.fit(self.user_rows, is_vector, self.settings.extrapolate)
        scaled = self.scale.scaled(self.user_rows)
        self.rows = scaled.averaged(cases)
        self.groups = groups[first_rows(cases)]
        count = count_held_out(groups, self.settings.validation_fraction)
        self.training = scaled[count:].averaged(cases[count:])
        self._training_groups = groups[count:][first_rows(cases[count:])]
        held_out = scaled[:count] if count else scaled
        # One far-off input among the held-out rows must not decide how closely all others are fitted.
        self.held_out = replace(held_out, table=held_out.table.clip(*range_of(self.training.table)))

    def _significant_columns(self, seed: int) -> set[int]:
        """Scan the training rows of a wide table, for each output. A single group is no evidence."""
        if not self.settings.screening or not np.ptp(self._training_groups):
            return set()
        rows = self.training
        found: set[int] = set()
        for output in rows.targets.T:
            found.update(
                significant_columns(
                    rows.table,
                    self.columns,
                    output,
                    target="numeric",
                    seed=seed,
                    sample_weight=rows.weights,
                    groups=self._training_groups,
                    n_jobs=self.settings.threads,
                    progress=bool(self.settings.verbose),
                )
            )
        return found

    def _encoding(self, rows: Rows) -> InputEncoding:
        settings = self.settings
        return fit_encoding(
            self.selection, self.rows.table, rows, self.columns, settings.most_terms, settings.extrapolate
        )

    def _evolve(self) -> Validation:
        """Learn in stages while that lowers the held-out error, and keep the best stage's population."""
        mixture = self.mixture
        target_error = mixture.engine.params.target_error
        stages: list[tuple[Validation, XCSF]] = []
        for end in self._stage_ends():
            if stages:  # a copy goes on, since the last stage may prove the best
                mixture.set_target_error(target_error)
            self._learn_until(end)
            validation = self._validate()
            error = validation.mean_squared_error
            self.reporter.say(f"{self._progress()}, relative validation error {error:.4f}")
            stages.append((validation, mixture.engine))
            self.errors.append(error)
            has_stalled = len(stages) > 1 and error >= (1 - _WORTH_A_STAGE) * self.errors[-2] - _NO_ERROR
            if has_stalled or validation.steps < _FEW_STEPS:
                break
            if self.settings.follows_noise:
                target_error = min(target_error, target_error_for(validation.usual_error))
        validation, mixture.engine = stages[np.argmin(self.errors)]
        return validation

    def _stage_ends(self) -> list[int]:
        """Return the iterations after each stage: up to 100 passes over a small table, and three over a large one."""
        if self.settings.n_iterations:
            return [self.settings.n_iterations]
        n_rows = len(self.training)
        ends = [min(100 * n_rows, max(4 * _FIRST_STAGE, 3 * n_rows), 64 * _FIRST_STAGE)]
        while ends[0] >= 2 * _FIRST_STAGE:
            ends.insert(0, ends[0] // 2)
        return ends

    def _learn_until(self, end: int) -> None:
        """Run iterations on training rows that are drawn by their weights."""
        totals = np.cumsum(self.training.weights)
        for start in range(self.mixture.engine.iteration, end, _CHUNK):
            draws = self._random.uniform(0, totals[-1], min(end - start, _CHUNK))
            self.mixture.learn(self.training[np.searchsorted(totals, draws)])
            if end - start > _CHUNK and self.reporter.due():
                self.reporter.say(self._progress())

    def _progress(self) -> str:
        engine = self.mixture.engine
        return f"iteration {engine.iteration:,}: {engine.macroclassifiers:,} local models"

    def _batch_fit(self, rows: Rows, inputs: InputEncoding) -> BatchFit:
        matched = MatchedRows(replace(self.mixture, inputs=inputs), rows, self.regions)
        return BatchFit(self.mixture.engine, matched, self.settings.drop_outliers)

    def _validate(self) -> Validation:
        fit = self._batch_fit(self.training[:_MOST_VALIDATED], self.training_inputs)
        return validate(fit, MatchedRows(self.mixture, self.held_out, self.regions))

    def _fit_all_rows(self, validation: Validation) -> None:
        """Fit the models to all rows, and again with a correction for any region that they still get wrong."""
        inputs = replace(self._encoding(self.rows), axes=self.training_inputs.axes)
        for refits in itertools.count():
            fit = self._batch_fit(self.rows, inputs)
            steps = list(itertools.islice(fit.steps(), validation.steps + 1))
            self.residuals = fit.rows.residuals(steps[-1])
            early = steps[min(2, validation.steps)]
            wrong = self._wrong_regions(fit.rows.residuals(early)) if refits < _MOST_REFITS else []
            if not wrong:
                self._install(fit, steps[-1], inputs, validation)
                return
            del fit  # its match sets are large
            self.regions += tuple(wrong)
            self.reporter.say(f"fitting again, with corrections for {len(self.regions)} region(s)")
            validation = self._validate()

    def _wrong_regions(self, early_residuals: Array) -> list[Region]:
        """Scan the residuals. Models can learn a few rows by heart, so rare flags are sought in an early step too."""
        if regions := wrong_regions(self.rows, self.residuals, self.groups, self.columns, self.selection.tested):
            return regions
        every = range(len(self.columns))
        rare = wrong_regions(self.rows, early_residuals, self.groups, self.columns, every, self.tested_numbers)
        return [region for region in rare if len(region) == 1 and region not in self.regions]

    def _install(self, fit: BatchFit, fitted: Coefficients, inputs: InputEncoding, validation: Validation) -> None:
        mixture = self.mixture
        rows = self.rows
        fit.install(fitted)
        shares = rows.weights @ fit.rows.indicators / len(rows)
        inputs = replace(inputs, corrections=tuple(map(Correction, self.regions, fitted.effects, shares)))
        mixture.inputs = replace(inputs, summaries=summarise(rows.table, self.columns, inputs.used_columns))
        mixture.widen_target_range(rows)
        mixture.scores = validation.scores
        mixture.usual_error = validation.usual_error
        if not self.settings.drop_outliers:
            residuals = fit.rows.targets - fit.rows.predictions(fitted)
            mixture.targets = self.scale.unbiased(rows.targets - residuals, rows)
            outliers.name(self.scale.unscaled(rows.targets[outliers.unexplained(rows, residuals)]), dropped=False)
        self.reporter.say(f"fitted {mixture.engine.macroclassifiers:,} models together, in {validation.steps} steps")
