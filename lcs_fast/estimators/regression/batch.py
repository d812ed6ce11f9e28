"""Fits all local models together, so that their mixture is accurate rather than each of them alone.

In one step, each model fits what the mixture still gets wrong in its region. That is boosting, with the evolved
population as its smoother, and like boosting it must stop in time.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.corrections import Region, inside
from lcs_fast.estimators.regression.inputs import Inputs, read
from lcs_fast.estimators.regression.match_sets import MatchSets
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.scouting import typical_error
from lcs_fast.xcsf import XCSF, XCSFParams

_HUBER = 4.0  # typical errors, beyond which a residual pulls no harder in a robust fit
_MOMENTUM = 0.4
_SLOPE_PENALTY, _LEVEL_PENALTY = 0.01, 0.001  # in rows


class Coefficients(NamedTuple):
    models: Array  # (models, outputs, features)
    shares: Array  # the models' weights in the mixture
    effects: Array  # of the corrections, (regions, outputs)


@dataclass(frozen=True, eq=False)
class Matched:
    """Rows as the local models see them."""

    sets: MatchSets
    features: Array
    indicators: Array  # (rows, regions): 1 in each region that gets a correction
    targets: Array  # without the shared trend
    weights: Array
    low: Array  # the limits of each row's prediction
    high: Array

    @classmethod
    def of(cls, engine: XCSF, inputs: Inputs, rows: Rows, limits: Array, regions: tuple[Region, ...] = ()) -> Self:
        sets = MatchSets(engine, read(inputs.axes, rows.table))
        features = features_of(read(inputs.terms, rows.table), engine.params)
        trend = inputs.trend(rows.table)
        low, high = limits[0] - trend, limits[1] - trend
        indicators = np.array([inside(region, rows.table) for region in regions], float).reshape(-1, len(rows)).T
        return cls(sets, features, indicators, rows.targets - trend, rows.weights, low, high)

    def mixed(self, values: Array, shares: Array) -> Array:
        """Return each row's mean of `values`, (models, any), over its match set."""
        weighted = np.column_stack([values, np.ones(len(shares))]) * shares[:, None]
        sums = self.sets.sums_by_row(weighted.astype(np.float32))
        return sums[:, :-1] / sums[:, -1:]

    def predictions(self, fitted: Coefficients) -> Array:
        """Return the predictions before the limits hold them."""
        models = fitted.models
        mixed = self.mixed(models.reshape(len(models), -1), fitted.shares).reshape(-1, *models.shape[1:])
        return np.einsum("rok,rk->ro", mixed, self.features) + self.indicators @ fitted.effects

    def residuals(self, fitted: Coefficients) -> Array:
        return self.targets - self.predictions(fitted).clip(self.low, self.high)

    def moments(self, values: Array) -> Array:
        """Return for each model the weighted sum of values ⊗ features over its rows."""
        products = (values * self.weights[:, None])[:, :, None] * self.features[:, None]
        sums = self.sets.sums_by_model(products.reshape(len(values), -1).astype(np.float32))
        return sums.reshape(-1, *products.shape[1:])

    def grams(self) -> Array:
        k = self.features.shape[1]
        grams = np.empty((self.sets.n_models, k, k))
        for i in range(k):
            products = self.features[:, i:] * (self.features[:, i] * self.weights)[:, None]
            grams[:, i, i:] = grams[:, i:, i] = self.sets.sums_by_model(products)
        return grams

    def totals(self, values: Array) -> Array:
        return self.sets.sums_by_model((values * self.weights).astype(np.float32))


def features_of(terms: Array, params: XCSFParams) -> Array:
    """Return φ, as the engine's predictors form it."""
    if params.predictor == "constant":
        return np.ones((len(terms), 1))
    first, second = np.triu_indices(terms.shape[1] * (params.predictor == "quadratic_rls"))
    return np.column_stack([np.full(len(terms), params.offset), terms, terms[:, first] * terms[:, second]])


class BatchFit:
    """Least squares for a population's mixture. A `robust` one uses Huber's loss."""

    def __init__(self, engine: XCSF, rows: Matched, robust: bool) -> None:
        self.rows = rows
        self.robust = robust
        self.population = engine.population
        k = rows.features.shape[1]
        penalties = [_LEVEL_PENALTY, *[_SLOPE_PENALTY] * (k - 1)]
        self.gains = _inverses(rows.grams() + np.diag(penalties))
        self.counts = rows.totals(np.ones(len(rows.targets))).astype(float)

        # Every model starts as the one that fits all rows. One with fewer rows than features has less of a say.
        design = np.hstack([rows.features, rows.indicators])
        penalties += [_LEVEL_PENALTY] * rows.indicators.shape[1]
        overall = _solver(design, rows.weights, penalties) @ rows.targets
        shares = self.population.fitness * np.clip(self.counts / k, 1e-3, 1)
        models = np.tile(overall[:k].T, (len(shares), 1, 1))
        self.start = Coefficients(models, np.maximum(shares / shares.max(), 1e-20), overall[k:])
        self._to_effects = _solver(rows.indicators, rows.weights, penalties[k:])

    def steps(self) -> Iterator[Coefficients]:
        """Yield the start, and then the result of each step. The first are short, for tables that are nearly linear."""
        fitted, change, length = self.start, np.zeros_like(self.start.models), 0.25
        while True:
            residuals = self.rows.residuals(fitted)
            effects = self._to_effects @ residuals
            yield (fitted := fitted._replace(effects=fitted.effects + effects))
            residuals = residuals - self.rows.indicators @ effects
            if self.robust:
                cap = _HUBER * typical_error(residuals, self.rows.weights)
                residuals = residuals.clip(-cap, cap)
            change = _MOMENTUM * change + length * self.rows.moments(residuals) @ self.gains
            fitted = fitted._replace(models=fitted.models + change)
            length = min(2 * length, 1)

    def local_errors(self, fitted: Coefficients) -> Array:
        """Return the mixture's mean error in each model's region."""
        errors = abs(self.rows.residuals(fitted)).sum(axis=1)
        return (self.rows.totals(errors) + 3 * np.average(errors, weights=self.rows.weights)) / (self.counts + 3)

    def install(self, engine: XCSF, fitted: Coefficients) -> None:
        gains = self.gains if self.population.gains.size else self.population.gains  # type: ignore[union-attr]
        engine.population = dataclasses.replace(
            self.population, weights=fitted.models, gains=gains, fitness=fitted.shares, error=self.local_errors(fitted)
        )


def absorb(engine: XCSF, rows: Matched) -> None:
    """Take in further rows by the recursive form of one step: a batch's worth of RLS on the mixture's residuals."""
    population = engine.population
    touched = rows.totals(np.ones(len(rows.targets))) > 0
    gains = np.array(population.gains)
    gains[touched] = _inverses(_inverses(gains[touched]) + rows.grams()[touched])
    fitted = Coefficients(population.weights, population.fitness, np.zeros((0, engine.n_outputs)))
    models = population.weights + rows.moments(rows.residuals(fitted)) @ gains
    engine.population = dataclasses.replace(population, weights=models, gains=gains)


def _solver(design: Array, weights: Array, penalties: list[float]) -> Array:
    """Return the matrix that turns targets into ridge coefficients."""
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + np.diag(penalties), weighted)


def _inverses(matrices: Array) -> Array:
    """Invert positive definite matrices, so that they stay so despite rounding."""
    inverses = np.linalg.inv(matrices * (1 + 1e-10 * np.eye(matrices.shape[1])))
    return (inverses + inverses.transpose(0, 2, 1)) / 2
