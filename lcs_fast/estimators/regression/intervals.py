"""Prediction intervals, by split conformal prediction: errors on unseen rows, each in units of its local error."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import warn

MOST_SCORES = 1000


def winsorized_error(residuals: Array, weights: Array) -> float:
    """Return the usual error: the mean of the rows' absolute errors, of which the worst twentieth are capped."""
    errors = abs(residuals).sum(axis=1)
    return float(np.average(errors.clip(max=np.quantile(errors, 0.95)), weights=weights))


def unit_of(local_errors: Array, usual_error: float) -> Array:
    """Return what scores are measured in. A local error is itself an estimate, so it is drawn towards the usual one."""
    return local_errors + 0.3 * usual_error + 1e-12


def scores_of(residuals: Array, units: Array, weights: Array) -> Array:
    """Return conformity scores of equal weight: at most `MOST_SCORES`, and no more than the given rows are worth."""
    count = min(round(weights.sum() ** 2 / (weights @ weights)), MOST_SCORES)
    # They are not in order, since a stream forgets the first ones first.
    levels = (np.random.default_rng(0).permutation(count) + 0.5) / count
    return np.quantile(abs(residuals) / units[:, None], levels, axis=0, weights=weights, method="inverted_cdf")


def half_widths(scores: Array, units: Array, coverage: float) -> Array:
    """Return half the width of each row's interval, as (rows, outputs)."""
    if not len(scores):
        raise ValueError("this model has not met any rows to calibrate intervals on: fit it again, or on more rows")
    if len(scores) + 1e-9 < coverage / (1 - coverage):
        warn(f"these intervals rest on {len(scores)} row(s), too few for a coverage of {coverage:g}")
    return np.outer(units, np.quantile(scores, coverage, axis=0, method="weibull"))
