"""One additive model for all rows: slopes for numbers, and an effect for each category."""

import numpy as np
from scipy import special

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.readings import category_codes, n_categories
from lcs_fast.estimators.regression.rows import Rows

_SWEEPS = 4
_BINS = 8
_CHANCE = 0.01  # that a column of idle categories gets effects


def ridge(design: Array, targets: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Slopes (columns, outputs), residuals, and each column's largest |t|. The penalty is chosen by GCV."""
    design, targets = (a - np.average(a, axis=0, weights=weights) for a in (design, targets))
    scales = np.sqrt(weights @ design**2)
    design = design / (scales := np.where(scales > 1e-9, scales, np.inf))
    sizes, axes = np.linalg.eigh(design.T @ (design * weights[:, None]))
    sizes, along = sizes.clip(0), axes.T @ (design.T @ (targets * weights[:, None]))
    penalties = np.logspace(-8, 2, 21)[:, None]
    explained = (sizes + 2 * penalties) / (sizes + penalties) ** 2 @ (along**2).sum(axis=1)
    freedom = np.maximum(len(design) - 1 - (sizes / (sizes + penalties)).sum(axis=1), 0.5)
    errors = (np.sum(weights @ targets**2) * (1 + 1e-12) - explained) / freedom**2
    sound = freedom >= min(len(design) / 4, freedom[-1])  # GCV fails near a perfect fit
    best = np.argmin(np.where(sound, errors, np.inf))
    slopes = axes @ (along / (sizes + penalties[best])[:, None])
    residuals = targets - design @ slopes
    variances = np.outer(axes**2 @ (sizes / (sizes + penalties[best]) ** 2), weights @ residuals**2 / freedom[best])
    return slopes / scales[:, None], residuals, (abs(slopes) / np.sqrt(variances + 1e-20)).max(axis=1)


def standardised(table: Array) -> Array:
    """Within the middle 99% of each column, from 0 to 1, and with gaps at the median."""
    known = np.where(np.isnan(table).all(axis=0), 0.0, table)
    low, middle, high = np.nanquantile(known[:20_000], [0.005, 0.5, 0.995], axis=0) if table.size else (0, 0, 0)
    filled = np.where(np.isnan(known), middle, known)
    return np.nan_to_num((filled.clip(low, high) - low) / np.where(high > low, high - low, np.inf))


def category_effects(rows: Rows, columns: tuple[Column, ...], among: Array) -> dict[int, Array]:
    """For each nominal column, what its categories add to the target, shrunk as far as chance could explain it."""
    codes = {j: category_codes(rows.table[:, j], columns[j]) for j in among if columns[j].categories is not None}
    effects = {j: np.zeros(n_categories(columns[j]) + 1) for j in codes}
    numbers = standardised(rows.table[:, [j for j in among if j not in codes]]) if codes else None
    target = _main_output(rows)
    for _ in range(_SWEEPS * bool(codes)):
        left = (target - sum(effects[j][codes[j]] for j in codes))[:, None]
        left = ridge(numbers, left, rows.weights)[1][:, 0] if numbers is not None and numbers.size else left[:, 0]
        for j, cells in codes.items():
            left = left + effects[j][cells]
            effects[j] = _shrunk_means(cells, left - rows.mean(left), rows.weights, len(effects[j]))
            left = left - effects[j][cells]
    return effects


def bends(cells: Array, residuals: Array, weights: Array) -> bool:
    """Tell whether the residuals of a line still depend on a column, by their means between its quantiles."""
    codes = np.searchsorted(np.quantile(cells, np.arange(1, _BINS) / _BINS), cells)
    return any(_shrunk_means(codes, output, weights, _BINS).any() for output in residuals.T)


def _main_output(rows: Rows) -> Array:
    direction = np.linalg.eigh(rows.targets.T @ rows.targets)[1][:, -1]
    return rows.targets @ (direction * np.sign(direction[abs(direction).argmax()]))


def _shrunk_means(codes: Array, values: Array, weights: Array, size: int) -> Array:
    """The random effects of a one-way analysis of variance."""
    counts = np.bincount(codes, weights, size)
    means, groups = np.bincount(codes, weights * values, size) / np.maximum(counts, 1e-300), np.count_nonzero(counts)
    if not 1 < groups < len(codes):
        return np.zeros(size)
    between = counts @ means**2 / (groups - 1)
    within = weights @ (values - means[codes]) ** 2 / (len(codes) - groups) + 1e-12
    if special.fdtrc(groups - 1, len(codes) - groups, between / within) > _CHANCE:
        return np.zeros(size)
    return means * counts / (counts + within / (between - within) * counts.sum() / groups)
