"""Fits all local models together, so that their mixture is accurate rather than each of them alone.

In one step, each model fits what the mixture still gets wrong in its region. That is boosting, with the evolved
population as its smoother, and like boosting it must stop in time.

The steps have a growing momentum. The held-out rows decide how many there are (`validation.py`).
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.corrections import Region, inside
from lcs_fast.estimators.regression.intervals import winsorized_error
from lcs_fast.estimators.regression.loops import VECTOR
from lcs_fast.estimators.regression.match_sets import MatchSets
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows, in_blocks
from lcs_fast.xcsf import XCSF

_DEGREES = {"constant": 0, "quadratic_rls": 2}  # the other predictors are linear
_HUBER = 4.0  # usual errors, beyond which a residual pulls no harder in a robust fit
_FRICTION = 4  # steps, after which the momentum is a half
_SLOPE_PENALTY = 0.01  # in rows
_LEVEL_PENALTY = 0.001


class Coefficients(NamedTuple):
    models: Array  # (models, outputs, basis)
    shares: Array  # the models' weights in the mixture
    effects: Array  # of the corrections, (regions, outputs)


class MatchedRows:
    """Rows as a mixture's local models see them.

    `basis` is what the models' weights multiply, and `indicators` is 1 in each of the `regions` that get a correction.
    The `targets` and their `limits` are without the shared trend.
    """

    def __init__(self, mixture: Mixture, rows: Rows, regions: tuple[Region, ...] = ()) -> None:
        inputs = mixture.inputs
        params = mixture.engine.params
        self.sets = MatchSets(mixture.engine, inputs.axes_of(rows.table))
        degree = _DEGREES.get(params.predictor, 1)
        expansion = PolynomialFeatures(degree).set_output(transform="default")
        self.basis = expansion.fit_transform(inputs.terms_of(rows.table))
        if degree:
            self.basis[:, 0] = params.offset
        self.indicators = np.array([inside(region, rows.table) for region in regions], float).reshape(-1, len(rows)).T
        trend = inputs.trend(rows.table)
        self.targets = rows.targets - trend
        self.limits = mixture.targets.scaled_limits()[:, None] - trend
        self.weights = rows.weights

    def predictions(self, fitted: Coefficients) -> Array:
        """Return the predictions before the limits hold them."""
        models = fitted.models
        mixed = self.sets.means_by_row(models.reshape(len(models), -1), fitted.shares).reshape(-1, *models.shape[1:])
        return np.einsum("rok,rk->ro", mixed, self.basis) + self.indicators @ fitted.effects

    def residuals(self, fitted: Coefficients) -> Array:
        return self.targets - self.predictions(fitted).clip(*self.limits)

    def totals(self, values: Array | float) -> Array:
        """Return for each model the weighted sum of values over its rows."""
        return self.sets.sums_by_model((values * self.weights).astype(np.float32))

    def moments(self, values: Array) -> Array:
        """Return for each model the weighted sum of values ⊗ basis over its rows."""
        weighted = values * self.weights[:, None]
        return self.sets.sums_by_model(np.multiply(weighted[:, :, None], self.basis[:, None], dtype=np.float32))

    def grams(self) -> Array:
        """Return for each model the weighted sum of basis ⊗ basis over its rows, in double precision."""
        size = self.basis.shape[1]
        grams = np.empty((self.sets.n_models, size, size))
        for pairs in in_blocks(np.transpose(np.triu_indices(size)), VECTOR):
            i, j = pairs.T
            products = self.basis[:, i] * self.weights[:, None]
            products *= self.basis[:, j]
            grams[:, i, j] = grams[:, j, i] = self.sets.sums_by_model(products)
        return grams


class BatchFit:
    """Least squares for a population's mixture. A `robust` one uses Huber's loss."""

    def __init__(self, engine: XCSF, rows: MatchedRows, robust: bool) -> None:
        self.engine = engine
        self.rows = rows
        self.robust = robust
        size = rows.basis.shape[1]
        design = np.hstack([rows.basis, rows.indicators])
        penalties = np.full(design.shape[1], _LEVEL_PENALTY)
        penalties[1:size] = _SLOPE_PENALTY
        self.gains = _inverses(rows.grams() + np.diag(penalties[:size]))
        self.counts = rows.totals(1.0).astype(float)
        self._to_effects = _ridge_solver(rows.indicators, rows.weights, penalties[size:])

        # Every model starts as the one that fits all rows. One with fewer rows than weights has less of a say.
        overall = _ridge_solver(design, rows.weights, penalties) @ rows.targets
        shares = engine.population.fitness * np.clip(self.counts / size, 1e-3, 1)
        shares = np.maximum(shares / shares.max(), 1e-20).astype(np.float32)
        self._start = Coefficients(np.tile(overall[:size].T, (len(shares), 1, 1)), shares, overall[size:])

    def steps(self) -> Iterator[Coefficients]:
        """Yield the start, and then the result of each step. The first are short, for tables that are nearly linear.

        The momentum grows as in Nesterov's method, so that a table that needs many steps takes longer ones.
        """
        fitted = self._start
        change = np.zeros_like(fitted.models)
        length = 0.25
        for step in itertools.count():
            residuals = self.rows.residuals(fitted)
            effects = self._to_effects @ residuals
            fitted = fitted._replace(effects=fitted.effects + effects)
            yield fitted
            residuals -= self.rows.indicators @ effects
            if self.robust:
                cap = _HUBER * winsorized_error(residuals, self.rows.weights)
                residuals = residuals.clip(-cap, cap)
            change = step / (step + _FRICTION) * change + length * self.rows.moments(residuals) @ self.gains
            fitted = fitted._replace(models=fitted.models + change)
            length = min(2 * length, 1)

    def local_errors(self, fitted: Coefficients) -> Array:
        """Return the mixture's mean error in each model's region, drawn by three rows' weight to the overall one."""
        errors = abs(self.rows.residuals(fitted)).sum(axis=1)
        return (self.rows.totals(errors) + 3 * np.average(errors, weights=self.rows.weights)) / (self.counts + 3)

    def install(self, fitted: Coefficients) -> None:
        """Give the engine's population the fitted models."""
        population = self.engine.population
        self.engine.population = replace(
            population,
            weights=fitted.models,
            gains=self.gains if np.size(population.gains) else population.gains,
            fitness=fitted.shares,
            error=self.local_errors(fitted),
        )


def refine(mixture: Mixture, new_rows: Rows) -> None:
    """Take in further rows by the recursive form of one step: a batch's worth of RLS on the mixture's residuals."""
    rows = MatchedRows(mixture, new_rows)
    population = mixture.engine.population
    touched = rows.totals(1.0) > 0
    gains = np.array(population.gains)
    gains[touched] = _inverses(_inverses(gains[touched]) + rows.grams()[touched])
    fitted = Coefficients(population.weights, population.fitness, np.zeros((0, mixture.engine.n_outputs)))
    models = population.weights + rows.moments(rows.residuals(fitted)) @ gains
    mixture.engine.population = replace(population, weights=models, gains=gains)


def _ridge_solver(design: Array, weights: Array, penalties: Array) -> Array:
    """Return the matrix that turns targets into ridge coefficients."""
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + np.diag(penalties), weighted)


def _inverses(matrices: Array) -> Array:
    """Invert positive definite matrices, so that they stay so despite rounding."""
    inverses = np.linalg.inv(matrices * (1 + 1e-10 * np.eye(matrices.shape[1])))
    return (inverses + inverses.mT) / 2
