"""Fits all local models together, so that their mixture is accurate rather than each of them alone.

In one step, each model fits what the mixture still gets wrong in its region. That is boosting, with the evolved
population as its smoother, and like boosting it must stop in time.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.inputs import Inputs, read
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.scouting import typical_error
from lcs_fast.xcsf import XCSF, XCSFParams

_MOST_MATCHES = 20_000_000  # of a row and a model; further rows are left out
WILD = 4.0
_MOMENTUM = 0.4
_SLOPE_PENALTY, _LEVEL_PENALTY = 0.01, 0.001  # in rows


@dataclass(frozen=True, eq=False)
class Matched:
    """Rows as the local models see them."""

    sets: Any  # sparse (rows, models), 1 where the model matches
    features: Array
    targets: Array  # without the shared trend
    weights: Array
    low: Array  # the limits of each row's prediction
    high: Array

    @classmethod
    def of(cls, engine: XCSF, inputs: Inputs, rows: Rows, limits: Array) -> Self:
        per_row = engine._match_sets(read(inputs.axes, rows.table[:200])).nnz / min(len(rows), 200)
        rows = rows[: int(_MOST_MATCHES / per_row)]
        sets, trend = engine._match_sets(read(inputs.axes, rows.table)), inputs.trend(rows.table)
        features = features_of(read(inputs.terms, rows.table), engine.params)
        return cls(sets, features, rows.targets - trend, rows.weights, limits[0] - trend, limits[1] - trend)

    def mixed(self, values: Array, shares: Array) -> Array:
        """Each row's mean of `values`, (models, any), over its match set."""
        sums = self.sets @ (np.column_stack([values, np.ones(len(shares))]) * shares[:, None]).astype(np.float32)
        return sums[:, :-1] / sums[:, -1:]

    def residuals(self, models: Array, shares: Array) -> Array:
        mixed = self.mixed(models.reshape(len(models), -1), shares).reshape(-1, *models.shape[1:])
        return self.targets - np.einsum("rok,rk->ro", mixed, self.features).clip(self.low, self.high)

    def moments(self, values: Array, dtype: Any = np.float32) -> Array:
        """For each model, the weighted sum of values ⊗ features over its rows."""
        products = (values * self.weights[:, None])[:, :, None] * self.features[:, None]
        sums = self.sets.T @ products.reshape(len(values), -1).astype(dtype)
        return sums.reshape(-1, *products.shape[1:])

    def grams(self) -> Array:
        k, sets = self.features.shape[1], self.sets.T.astype(float)
        grams = np.empty((self.sets.shape[1], k, k))
        for i in range(k):
            products = self.features[:, i:] * (self.features[:, i] * self.weights)[:, None]
            grams[:, i, i:] = grams[:, i:, i] = sets @ products
        return grams

    def totals(self, values: Array) -> Array:
        return self.sets.T @ (values * self.weights).astype(np.float32)


def features_of(terms: Array, params: XCSFParams) -> Array:
    """φ, as the engine's predictors form it."""
    if params.predictor == "constant":
        return np.ones((len(terms), 1))
    first, second = np.triu_indices(terms.shape[1] * (params.predictor == "quadratic_rls"))
    return np.column_stack([np.full(len(terms), params.offset), terms, terms[:, first] * terms[:, second]])


class BatchFit:
    """`models` is (models, outputs, features), and `shares` are their weights in the mixture."""

    def __init__(self, engine: XCSF, rows: Matched, noise: float) -> None:
        self.rows, self.population, k = rows, engine.population, rows.features.shape[1]
        grams, penalty = rows.grams(), np.diag([_LEVEL_PENALTY, *[_SLOPE_PENALTY] * (k - 1)])
        self.gains, self.counts = _inverses(grams + penalty), rows.totals(np.ones(len(rows.targets))).astype(float)
        weighted = rows.features * rows.weights[:, None]
        overall = np.linalg.solve(weighted.T @ rows.features + penalty, weighted.T @ rows.targets).T
        self.models = np.tile(overall, (len(grams), 1, 1))

        # A model's share is its fitness over the error that it would have alone, on new rows.
        left = rows.targets - rows.features @ overall.T
        moments = rows.moments(left, float)
        squares = rows.totals((left**2).sum(axis=1)) - np.einsum("mok,mok->m", moments @ self.gains, moments)
        errors = (squares.clip(0) + 3 * k * noise**2) / np.maximum(self.counts - k, 0.5)
        shares = self.population.fitness / errors * np.clip(self.counts / k, 1e-3, 1)
        self.shares = np.maximum(shares / shares.max(), 1e-20)

    def steps(self, capped: bool = False) -> Iterator[int]:
        """Yields the number of steps taken, from 0. The first are short, for tables that are nearly linear.

        If `capped`, no row pulls harder than one with `WILD` times the typical error, as in Huber's loss.
        """
        step, change = 0, 0.0
        while True:
            yield step
            step += 1
            residuals = self.rows.residuals(self.models, self.shares)
            cap = WILD * typical_error(residuals, self.rows.weights) if capped else np.inf
            towards = self.rows.moments(residuals.clip(-cap, cap)) @ self.gains
            change = _MOMENTUM * change + min(2.0 ** (step - 3), 1) * towards
            self.models = self.models + change

    def local_errors(self, models: Array) -> Array:
        """The mixture's mean error in each model's region."""
        errors = abs(self.rows.residuals(models, self.shares)).sum(axis=1)
        return (self.rows.totals(errors) + 3 * np.average(errors, weights=self.rows.weights)) / (self.counts + 3)

    def install(self, engine: XCSF) -> None:
        gains = self.gains if self.population.gains.size else self.population.gains  # type: ignore[union-attr]
        engine.population = dataclasses.replace(
            self.population, weights=self.models, gains=gains, fitness=self.shares, error=self.local_errors(self.models)
        )


def absorb(engine: XCSF, rows: Matched) -> None:
    """The recursive form of one step, for further rows: a batch's worth of RLS on the mixture's residuals."""
    population, touched = engine.population, np.unique(rows.sets.indices)
    models, gains = population.weights.copy(), np.array(population.gains)
    gains[touched] = _inverses(_inverses(gains[touched]) + rows.grams()[touched])
    models += rows.moments(rows.residuals(models, population.fitness)) @ gains
    engine.population = dataclasses.replace(population, weights=models, gains=gains)


def _inverses(matrices: Array) -> Array:
    """Of positive definite matrices, which stay so despite rounding."""
    inverses = np.linalg.inv(matrices * (1 + 1e-10 * np.eye(matrices.shape[1])))
    return (inverses + inverses.transpose(0, 2, 1)) / 2
