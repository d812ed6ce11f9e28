"""What rows count for in the scan, and what chance makes of their counts."""

import numpy as np
from scipy.special import binom, xlogy

from lcs_fast._base.arrays import Array

_MEAN_WEIGHT = 8  # Weights become whole numbers around this one.
_PRIOR_ROWS = 5  # Each level is taken to have so many ordinary rows more, so that one heavy row does not decide.
_LARGE_COUNT = 30  # From this expected count on, the G statistic has its limiting mean.


def whole_weights(weights: Array, labels: Array) -> Array:
    """Round the weights to a few whole numbers, each about √2 times the last. Equal weights become 1.

    The weight of a class as a whole says nothing about which attributes predict it. So each class is scaled to its
    effective number of rows (Kish's), which is what its counts vary by.
    """
    sizes = np.bincount(labels)
    relative = weights * (sizes / np.bincount(labels, weights))[labels]
    # A small class may lack heavy rows by chance, so its weights are taken to vary at least as those of all rows.
    design_effects = np.maximum(np.bincount(labels, relative**2) / sizes, np.mean(relative**2))
    scaled = relative / design_effects[labels]
    steps = np.round(2 * np.log2(_MEAN_WEIGHT * scaled / scaled.mean()))
    rounded = np.round(2 ** (steps / 2)).astype(np.int64)
    return rounded // np.gcd.reduce(rounded)


def inflations(levels: Array, weights: Array) -> Array:
    """Return the factor by which chance inflates each attribute's G statistics, if one of its levels has heavy rows."""
    factors = np.ones(len(levels))
    if np.ptp(weights):
        counts = weights * weights.sum() / (weights @ weights)
        for column, values in enumerate(levels):
            variances = np.bincount(values, counts**2) + _PRIOR_ROWS
            factors[column] = np.max(variances / (np.bincount(values, counts) + _PRIOR_ROWS))
    return factors


def count_terms(labels: Array, weights: Array) -> Array:
    """Return, for each weighted count, its term in the deviance and the degrees of freedom of a cell of that size."""
    # In this unit the weights add up to the effective number of rows, so that counts vary as unweighted ones do.
    unit = weights.sum() / (weights @ weights)
    counts = unit * np.arange(weights.sum() + 1)
    sizes = np.unique(np.geomspace(1, len(labels), 40).round())
    freedom = sum(_mean_g(sizes, share) for share in np.bincount(labels, weights) / weights.sum())
    return np.array([2 * xlogy(counts, counts), np.interp(counts, np.append(0, sizes), np.append(0, freedom))])


def _mean_g(sizes: Array, share: float) -> Array:
    """Return the mean that chance gives to a class's term of the G statistic, in cells of these sizes."""
    means = np.full(len(sizes), 1 - share)
    small = sizes * share < _LARGE_COUNT
    size = sizes[small, None]
    count = np.arange(3 * _LARGE_COUNT)
    log_chances = xlogy(count, share) + xlogy(np.maximum(size - count, 0), 1 - share)
    chances = np.exp(log_chances + xlogy(1, binom(size, count)))
    means[small] = (chances * 2 * xlogy(count, count / (size * share))).sum(axis=1)
    return means
