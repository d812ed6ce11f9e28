"""Early stopping: how far a batch fit should go, as the held-out rows see it."""

from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.batch import BatchFit, MatchedRows
from lcs_fast.estimators.regression.intervals import scores_of, unit_of, winsorized_error

_WORTH_THREE_STEPS = 0.01  # as a share of the error
_FEWEST_STEPS = 8
_MOST_STEPS = 20
_FEWEST_ROWS = 8  # to choose by
_ENOUGH_ROWS = 100  # that a true gain rests on more than two of them


@dataclass(frozen=True, eq=False)
class Validation:
    """The best number of steps, and the errors on the held-out rows after it."""

    steps: int
    mean_squared_error: float
    usual_error: float
    scores: Array  # for intervals


def validate(fit: BatchFit, held_out: MatchedRows) -> Validation:
    """Take steps while they lower the loss on the held-out rows, and describe the best."""
    weights = held_out.weights
    loss = winsorized_error if fit.robust else _mean_squared_error
    fits = []
    losses = []
    for step, fitted in enumerate(fit.steps()):
        fits.append(fitted)
        losses.append(loss(held_out.residuals(fitted), weights))
        if step == _MOST_STEPS or (step >= _FEWEST_STEPS and losses[-1] >= (1 - _WORTH_THREE_STEPS) * losses[-4]):
            break
    best = int(np.argmin(losses)) if len(weights) >= _FEWEST_ROWS else _FEWEST_STEPS
    if len(weights) >= _ENOUGH_ROWS and not fit.robust:
        # With heavy tails, the loss may fall by chance, thanks to one or two rows.
        gains = (held_out.residuals(fits[0]) ** 2 - held_out.residuals(fits[best]) ** 2).sum(axis=1) * weights
        if np.sort(gains)[:-2].sum() <= 0:
            best = 0
    fitted = fits[best]
    residuals = held_out.residuals(fitted)
    usual_error = winsorized_error(residuals, weights)
    units = unit_of(held_out.sets.means_by_row(fit.local_errors(fitted), fitted.shares)[:, 0], usual_error)
    return Validation(best, _mean_squared_error(residuals, weights), usual_error, scores_of(residuals, units, weights))


def _mean_squared_error(residuals: Array, weights: Array) -> float:
    return float(np.average((residuals**2).mean(axis=1), weights=weights))
