"""A population, with all that turns a table's rows into its predictions and their intervals."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape, Within
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.features import Feature, Features
from lcs_fast.estimators.regression.input_encoding import InputEncoding
from lcs_fast.estimators.regression.intervals import half_widths, unit_of
from lcs_fast.estimators.regression.match_sets import MatchSets
from lcs_fast.estimators.regression.rows import Rows, in_blocks
from lcs_fast.estimators.regression.summaries import drawn_from, range_of
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.xcsf import XCSF

_STEEPEST = 4.0  # mean deviations, by which the slope at the edge of the data may differ from the mean one


@dataclass(eq=False)
class Mixture:
    """An engine that works on encoded inputs and scaled targets.

    `target_range` has the lowest and the highest target that the local models have met. `scores` and `usual_error`
    describe the errors on unseen rows. `widening` is how much intervals grow beyond the data and near a bound.
    """

    engine: XCSF
    inputs: InputEncoding
    targets: TargetScale
    target_range: Annotated[Array, Shape(2, "outputs")]
    scores: Annotated[Array, Shape("scores", "outputs")]
    usual_error: Annotated[float, Within("[0, inf)")] = 0.0
    widening: Annotated[float, Within("[0, 1]")] = 1.0

    def learn(self, rows: Rows) -> None:
        """Run one iteration of XCSF for each row. The targets are scaled."""
        axes = self.inputs.axes_of(rows.table)
        terms = self.inputs.terms_of(rows.table)
        self.engine.learn(axes, rows.targets - self.inputs.trend(rows.table), predictor_inputs=terms)

    def set_target_error(self, target_error: float) -> None:
        """Go on with a copy of the engine that has this ε0."""
        params = asdict(self.engine.params) | {"target_error": target_error}
        self.engine = rebuilt(self.engine, params=params)

    def widen_target_range(self, rows: Rows) -> None:
        known = np.vstack([self.target_range, rows.targets - self.inputs.trend(rows.table)])
        self.target_range = np.array(range_of(known))

    def predict(self, table: Array, n_jobs: int = 1) -> Array:
        return self.targets.as_given(self.predict_scaled(table, n_jobs))

    def predict_scaled(self, table: Array, n_jobs: int = 1) -> Array:
        """Return the scaled predictions, as (rows, outputs), before the targets' bounds hold them."""
        axes = self.inputs.axes_of(table)
        terms = self.inputs.terms_of(table)
        mixed = self.engine.predict(axes, predictor_inputs=terms, n_jobs=n_jobs).reshape(len(table), -1)
        # A steep local model goes wild in a part of its box that has no data, but a trend may go on.
        low, high = self.target_range + [[-0.5], [0.5]] * np.ptp(self.target_range, axis=0)
        far = ((mixed < low) | (mixed > high)).any(axis=1)
        if far.any():
            means, deviations = self._slopes()
            reach = self._beyond_data(self.inputs.terms, table[far]) @ (means + _STEEPEST * deviations)
            mixed[far] = mixed[far].clip(low - reach, high + reach)
        return mixed + self.inputs.trend(table)

    def predict_interval(self, table: Array, coverage: float, n_jobs: int = 1) -> tuple[Array, Array]:
        widths = half_widths(self.scores, self.error_units(table), coverage)
        limits = self.targets.scaled_limits()
        low, high = self.interval_around(self.predict_scaled(table, n_jobs).clip(*limits), widths, *limits)
        return self.targets.as_given(low), self.targets.as_given(high)

    def interval_around(self, middle: Array, widths: Array, low: Any, high: Any) -> tuple[Array, Array]:
        """Return the ends. One that comes near a bound goes past it, since many targets may lie exactly there."""
        reach = (1 + self.widening) * widths
        below = np.where(middle - reach < low, reach, widths)
        above = np.where(middle + reach > high, reach, widths)
        return middle - below, middle + above

    def error_units(self, table: Array) -> Array:
        """Return the error to expect at each row, in which its conformity score is measured."""
        population = self.engine.population
        weights = np.maximum(population.fitness, 1e-200)
        blocks = in_blocks(self.inputs.axes_of(table))
        errors = [MatchSets(self.engine, block).means_by_row(population.error, weights) for block in blocks]
        return unit_of(np.concatenate(errors)[:, 0], self.usual_error) + self.extrapolation_errors(table)

    def extrapolation_errors(self, table: Array) -> Array:
        """Return what each row's error gains beyond the range of the data.

        There a slope may be any that the local models have elsewhere, and each range adds the usual error once more.
        """
        distances = self.widening * self._beyond_data(self.inputs.all_terms, table)
        if distances.any():
            deviations = np.pad(self._slopes()[1].sum(axis=1), (0, len(self.inputs.shared)))
            distances *= deviations + self.usual_error
        return np.linalg.norm(distances, axis=1)

    def _beyond_data(self, terms: tuple[Feature, ...], table: Array) -> Array:
        """Return how far each term lies beyond its range in the data, as (rows, terms)."""
        terms_of = Features(terms)
        return abs(terms_of(table) - terms_of(table.clip(*range_of(self.inputs.summaries))))

    def _slopes(self) -> tuple[Array, Array]:
        """Return the size of the local models' mean slopes, and their mean deviation, each as (terms, outputs)."""
        population = self.engine.population
        n_terms = len(self.inputs.terms)
        slopes = np.pad(population.weights.T, ((0, n_terms), (0, 0), (0, 0)))[1 : 1 + n_terms]  # constants have none
        shares = population.fitness / population.fitness.sum()
        means = slopes @ shares
        return abs(means), abs(slopes - means[..., None]) @ shares

    def without_samples(self) -> Self:
        """Return the model to store. An engine that aligns remembers its samples, so synthetic ones replace those."""
        alignment = self.engine.export_state()["alignment"]
        if not alignment:
            return self
        table = drawn_from(self.inputs.summaries, len(alignment["memory"]), np.random.default_rng(self.engine.seed))
        memory = np.hstack([self.inputs.axes_of(table), self.predict_scaled(table) - self.inputs.trend(table)])
        return replace(self, engine=rebuilt(self.engine, alignment=alignment | {"memory": memory}))

    def check_columns(self, columns: tuple[Column, ...]) -> None:
        """Raise a ValueError unless the parts of a stored model fit each other and its columns."""
        inputs = self.inputs
        if (len(inputs.axes), len(inputs.terms)) != (self.engine.n_inputs, self.engine.n_predictor_inputs):
            raise ValueError("its engine does not fit its columns")
        features = inputs.axes + inputs.all_terms
        if np.isinf(inputs.summaries).any() or not all(feature.fits(columns[feature.column]) for feature in features):
            raise ValueError("an input does not fit its column")


def rebuilt(engine: XCSF, **changes: Any) -> XCSF:
    """Return a copy of an engine, with its operators and with changes to its stored state."""
    twin = XCSF.import_state(engine.export_state() | {"code": engine.operators} | changes)
    twin.warns = engine.warns
    return twin
