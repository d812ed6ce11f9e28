"""How far a batch fit should go, as held-out rows see it."""

from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.batch import BatchFit, Matched
from lcs_fast.estimators.regression.intervals import scores_of, unit_of
from lcs_fast.estimators.regression.scouting import typical_error

_WORTH_THREE_STEPS = 0.01  # as a share of the error
_FEWEST_STEPS, _MOST_STEPS = 8, 40
_FEWEST_HELD = 8  # to choose by
_ENOUGH_HELD = 100  # that a true gain rests on more than two of them


@dataclass(frozen=True, eq=False)
class Check:
    steps: int
    error: float  # the mean square
    noise: float  # the typical error
    scores: Array  # for intervals


def best_check(fit: BatchFit, held: Matched) -> Check:
    """Take steps while they lower the loss on the held-out rows, and describe the best."""
    trail, losses = [], []
    for step, fitted in enumerate(fit.steps()):
        residuals = held.residuals(fitted)
        error = float(np.average((residuals**2).mean(axis=1), weights=held.weights))
        noise = typical_error(residuals, held.weights)
        trail.append((fitted, residuals, error, noise))
        losses.append(noise if fit.robust else error)
        if step == _MOST_STEPS or (step >= _FEWEST_STEPS and losses[-1] >= (1 - _WORTH_THREE_STEPS) * losses[-4]):
            break
    best = int(np.argmin(losses)) if len(held.targets) >= _FEWEST_HELD else _FEWEST_STEPS
    if len(held.targets) >= _ENOUGH_HELD and not fit.robust and _is_luck(trail[0][1], trail[best][1], held.weights):
        best = 0
    fitted, residuals, error, noise = trail[best]
    units = unit_of(held.mixed(fit.local_errors(fitted), fitted.shares), noise)
    return Check(best, error, noise, scores_of(residuals, units, held.weights))


def _is_luck(before: Array, after: Array, weights: Array) -> bool:
    """Tell whether residuals have shrunk only thanks to two rows, as happens by chance with heavy tails."""
    gains = (before**2 - after**2).sum(axis=1) * weights
    return bool(np.sort(gains)[:-2].sum() <= 0)
