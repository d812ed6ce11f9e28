"""Prediction intervals, by split conformal prediction: errors on unseen rows, each in units of its local error."""

import warnings

import numpy as np

from lcs_fast._base.arrays import Array

MOST_SCORES = 1000


def unit_of(local_errors: Array, usual_error: float) -> Array:
    """A local error is itself an estimate, so it is drawn towards the usual one."""
    return local_errors + 0.3 * usual_error + 1e-12


def scores_of(residuals: Array, units: Array, weights: Array) -> Array:
    """At most `MOST_SCORES` rows of equal weight, and no more than the given ones are worth."""
    count, ends = min(round(weights.sum() ** 2 / (weights @ weights)), MOST_SCORES), np.cumsum(weights)
    scores = abs(residuals) / units.reshape(-1, 1)
    ranks = (np.arange(count) + 0.5) / count * ends[-1]
    orders = scores.argsort(axis=0, kind="stable").T
    quantiles = [
        s[o][np.searchsorted(np.cumsum(weights[o])[:-1], ranks)] for s, o in zip(scores.T, orders, strict=True)
    ]
    # Mixed, since a stream forgets the first ones first.
    return np.column_stack(quantiles)[np.argsort(np.arange(count) * 0.6180339887 % 1)]


def half_widths(scores: Array, units: Array, coverage: float) -> Array:
    if not len(scores):
        raise ValueError("this model has not met any rows to calibrate intervals on: fit it again, or on more rows")
    if len(scores) + 1e-9 < coverage / (1 - coverage):
        warnings.warn(
            f"these intervals rest on {len(scores)} row(s), too few for a coverage of {coverage:g}",
            stacklevel=4,
        )
    return units.reshape(-1, 1) * np.quantile(scores, coverage, axis=0, method="weibull")
