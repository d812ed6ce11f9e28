"""How far a batch fit should go, as held-out rows see it."""

import copy
from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.batch import WILD, BatchFit, Matched
from lcs_fast.estimators.regression.intervals import scores_of, unit_of
from lcs_fast.estimators.regression.scouting import typical_error

_WORTH_THREE_STEPS = 0.01  # as a share of the error
_FEWEST_STEPS, _MOST_STEPS = 8, 40
_FEWEST_HELD = 8  # to choose by


@dataclass(frozen=True, eq=False)
class Check:
    steps: int
    capped: bool
    error: float  # the mean square
    noise: float  # the typical error
    models: Array
    residuals: Array

    @property
    def loss(self) -> float:
        return self.noise if self.capped else self.error


def best_check(fit: BatchFit, held: Matched, may_cap: bool) -> Check:
    """Capped residuals suit a few wrong targets, but would bias the mean of a skewed one. So they must gain much."""
    plain = _best_step(copy.copy(fit), held, capped=False)
    squares = (fit.rows.residuals(plain.models, fit.shares) ** 2).sum(axis=1)
    if not may_cap or 2 * squares[squares > (2 * WILD * plain.noise) ** 2].sum() <= squares.sum():
        return plain
    capped = _best_step(copy.copy(fit), held, capped=True)
    spread = typical_error(held.targets - np.median(held.targets, axis=0), held.weights)
    explains_the_rest = capped.noise < min(0.5 * plain.noise, 0.2 * spread)
    return capped if explains_the_rest else plain


def interval_scores(fit: BatchFit, held: Matched, check: Check) -> Array:
    units = unit_of(held.mixed(fit.local_errors(check.models), fit.shares), check.noise)
    return scores_of(check.residuals, units, held.weights)


def _best_step(fit: BatchFit, held: Matched, capped: bool) -> Check:
    trail: list[Check] = []
    for step in fit.steps(capped):
        residuals = held.residuals(fit.models, fit.shares)
        error = float(np.average((residuals**2).mean(axis=1), weights=held.weights))
        trail.append(Check(step, capped, error, typical_error(residuals, held.weights), fit.models, residuals))
        if step == _MOST_STEPS or (
            step >= _FEWEST_STEPS and trail[-1].loss >= (1 - _WORTH_THREE_STEPS) * trail[-4].loss
        ):
            break
    return min(trail, key=lambda check: check.loss) if len(held.targets) >= _FEWEST_HELD else trail[_FEWEST_STEPS]
