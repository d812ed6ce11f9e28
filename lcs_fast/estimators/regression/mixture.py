"""A fitted population, with all that turns a table's rows into its predictions."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import Inputs, Reading, read
from lcs_fast.estimators.regression.intervals import half_widths, unit_of
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.summaries import drawn_from, range_of
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.estimators.saved import finite_array, of_type
from lcs_fast.xcsf import XCSF

_PIECE = 8192  # rows
_DOUBTS = 4.0  # mean deviations, by which the slope at the edge of the data may differ from the mean one


@dataclass(eq=False)
class Mixture:
    engine: XCSF
    inputs: Inputs
    targets: TargetScale
    scores: Array = field(default_factory=lambda: np.zeros((0, 1)))  # for intervals
    usual_error: float = 0.0  # on unseen rows, in the engine's units
    # The lowest and the highest target that the local models have met, as (2, outputs). Formats 1 and 2 have none.
    span: Array | None = None

    def predict(self, table: Array, n_jobs: int = 1) -> Array:
        return self.targets.in_user_units(self.predict_scaled(table, n_jobs))

    def predict_scaled(self, table: Array, n_jobs: int = 1) -> Array:
        axes, terms = read(self.inputs.axes, table), read(self.inputs.terms, table)
        mixed = self.engine.predict(axes, predictor_inputs=terms, n_jobs=n_jobs)
        mixed = mixed.reshape(len(table), -1)
        if self.span is not None:
            # A steep local model goes wild in a part of its box that has no data, but a trend may go on.
            margin = np.ptp(self.span, axis=0) / 2
            low, high = self.span[0] - margin, self.span[1] + margin
            if len(far := np.flatnonzero(((mixed < low) | (mixed > high)).any(axis=1))):
                means, doubts = self._slopes()
                trend = self._beyond(self.inputs.terms, table[far]) @ (means + _DOUBTS * doubts)
                mixed[far] = mixed[far].clip(low - trend, high + trend)
        return mixed + self.inputs.trend(table)

    def predict_interval(self, table: Array, coverage: float, n_jobs: int = 1) -> tuple[Array, Array]:
        widths = half_widths(self.scores, self.error_units(table), coverage)
        middle = self.predict_scaled(table, n_jobs).clip(*self.targets.scaled_limits())
        low, high = self.interval_around(middle, widths, *self.targets.scaled_limits())
        return self.targets.in_user_units(low), self.targets.in_user_units(high)

    def interval_around(self, middle: Array, widths: Array, low: Any, high: Any) -> tuple[Array, Array]:
        """Return the ends. One that comes near a bound goes past it, since many targets may lie exactly there."""
        reach = 2 * widths if self.span is not None else widths
        below = np.where(middle - reach < low, reach, widths)
        above = np.where(middle + reach > high, reach, widths)
        return middle - below, middle + above

    def error_units(self, table: Array) -> Array:
        population, errors = self.engine.population, []
        shares = np.maximum(population.fitness, 1e-200)
        for start in range(0, len(table), _PIECE):
            sets = self.engine._match_sets(read(self.inputs.axes, table[start : start + _PIECE]))
            errors.append(sets @ (shares * population.error) / (sets @ shares))
        return unit_of(np.concatenate(errors), self.usual_error) + self.extrapolation_errors(table)

    def extrapolation_errors(self, table: Array) -> Array:
        """Return what each row's error gains beyond the range of the data.

        There a slope may be any that the local models have elsewhere, and each range adds the usual error once more.
        """
        if self.span is None:
            return np.zeros(len(table))
        doubts = np.pad(self._slopes()[1].sum(axis=1), (0, len(self.inputs.shared)))
        return np.linalg.norm(self._beyond(self.inputs.all_terms, table) * (doubts + self.usual_error), axis=1)

    def _beyond(self, terms: tuple[Reading, ...], table: Array) -> Array:
        """Return how far each term lies beyond its range in the data, as (rows, terms)."""
        return abs(read(terms, table) - read(terms, table.clip(*range_of(self.inputs.typical))))

    def _slopes(self) -> tuple[Array, Array]:
        """Return the size of the local models' mean slopes, and their mean deviation, each as (terms, outputs)."""
        population, count = self.engine.population, len(self.inputs.terms)
        slopes = np.pad(population.weights, ((0, 0), (0, 0), (0, count)))[:, :, 1 : 1 + count]  # constants have none
        mean = np.average(slopes, axis=0, weights=population.fitness)
        return abs(mean).T, np.average(abs(slopes - mean), axis=0, weights=population.fitness).T

    def note_targets(self, rows: Rows) -> None:
        """Widen `span` to hold the scaled targets of `rows`."""
        if self.span is not None:
            known = np.vstack([self.span, rows.targets - self.inputs.trend(rows.table)])
            self.span = np.array([known.min(axis=0), known.max(axis=0)])

    def aim_at(self, target_error: float) -> None:
        """Go on with another ε0."""
        state = self.engine.__getstate__()
        self.engine.__setstate__(state | {"params": state["params"] | {"target_error": target_error}})

    def learn(self, rows: Rows) -> None:
        """One iteration of XCSF for each row. Its targets are scaled."""
        axes, terms = read(self.inputs.axes, rows.table), read(self.inputs.terms, rows.table)
        self.engine.learn(axes, rows.targets - self.inputs.trend(rows.table), predictor_inputs=terms)

    def export(self) -> dict[str, Any]:
        return {
            "engine": self._engine_state(),
            "inputs": dataclasses.asdict(self.inputs),
            "y": dataclasses.asdict(self.targets),
            "scores": self.scores,
            "usual_error": self.usual_error,
            "span": self.span,
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"engine": engine_from(self._engine_state())}

    def _engine_state(self) -> dict[str, Any]:
        """Return the state to store. An engine that aligns remembers its samples, so made-up ones replace those."""
        state = self.engine.__getstate__()
        if alignment := state["alignment"]:
            table = drawn_from(self.inputs.typical, len(alignment["memory"]), np.random.default_rng(self.engine.seed))
            targets = self.predict_scaled(table) - self.inputs.trend(table)
            alignment["memory"] = np.hstack([read(self.inputs.axes, table), targets])
        return state

    @classmethod
    def restore(cls, saved: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        engine = engine_from(saved["engine"])
        inputs = Inputs.restore(of_type("inputs", saved["inputs"], dict), columns, engine.n_outputs)
        targets = TargetScale.restore(of_type("y", saved["y"], dict), engine.n_outputs)
        count = len(np.atleast_1d(saved["scores"]))
        scores = finite_array("scores", saved["scores"], (count, engine.n_outputs if count else 1))
        usual_error = real_number("usual_error", saved["usual_error"], "[0, inf)")
        if (span := saved.get("span")) is not None:
            span = np.sort(finite_array("span", span, (2, engine.n_outputs)), axis=0)
        return cls(engine, inputs, targets, scores, usual_error, span).checked()

    def checked(self) -> Self:
        if (len(self.inputs.axes), len(self.inputs.terms)) != (self.engine.n_inputs, self.engine.n_predictor_inputs):
            raise ValueError("its engine does not fit its columns")
        return self


def engine_from(state: dict[str, Any]) -> XCSF:
    engine = object.__new__(XCSF)
    engine.__setstate__(state)
    return engine
