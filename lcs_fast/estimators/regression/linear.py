"""One additive model for all rows: slopes for numbers, and an effect for each category."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.features import category_codes, n_categories
from lcs_fast.estimators.regression.rows import Rows

_PENALTIES = np.logspace(-8, 2, 21)[:, None]
_BACKFITS = 4
_SIGNIFICANCE = 0.01  # the chance that a column of irrelevant categories gets effects


class RidgeFit(NamedTuple):
    slopes: Array  # (columns, outputs)
    residuals: Array
    t: Array  # each column's largest absolute t statistic


def ridge(design: Array, rows: Rows) -> RidgeFit:
    """Regress the rows' targets on `design`, with the penalty that generalised cross-validation (GCV) chooses."""
    design = design - rows.mean(design)
    targets = rows.targets - rows.mean(rows.targets)
    norms = np.sqrt(rows.weights @ design**2)
    norms[norms <= 1e-9] = np.inf
    design /= norms
    weighted = design.T * rows.weights
    eigenvalues, eigenvectors = np.linalg.eigh(weighted @ design)
    eigenvalues = eigenvalues.clip(0)
    projections = eigenvectors.T @ (weighted @ targets)

    # Each of these has a row for each penalty.
    inverses = 1 / (eigenvalues + _PENALTIES)
    explained = (inverses + _PENALTIES * inverses**2) @ (projections**2).sum(axis=1)
    freedom = np.maximum(len(rows) - 1 - inverses @ eigenvalues, 0.5)
    errors = (np.sum(rows.weights @ targets**2) * (1 + 1e-12) - explained) / freedom**2
    errors[freedom < min(len(rows) / 4, freedom[-1])] = np.inf  # GCV fails near a perfect fit
    best = errors.argmin()

    solver = eigenvectors * inverses[best]
    slopes = solver @ projections
    residuals = targets - design @ slopes
    variances = np.outer(solver**2 @ eigenvalues, rows.weights @ residuals**2 / freedom[best])
    return RidgeFit(slopes / norms[:, None], residuals, (abs(slopes) / np.sqrt(variances + 1e-20)).max(axis=1))


def winsorized(table: Array) -> Array:
    """Return the middle 99% of each column on a scale from 0 to 1, with gaps at the median."""
    known = np.where(np.isnan(table).all(axis=0), 0.0, table)
    low, middle, high = np.nanquantile(known[:20_000], [0.005, 0.5, 0.995], axis=0)
    filled = np.where(np.isnan(known), middle, known)
    return np.nan_to_num((filled.clip(low, high) - low) / np.where(high > low, high - low, np.inf))


def category_effects(rows: Rows, columns: tuple[Column, ...], among: Sequence[int]) -> dict[int, Array]:
    """Return for each nominal column what its categories add to the target, by backfitting beside the numbers."""
    codes = {j: category_codes(rows.table[:, j], columns[j]) for j in among if columns[j].categories is not None}
    effects = {j: np.zeros(n_categories(columns[j]) + 1) for j in codes}
    if not codes:
        return effects
    numeric = [j for j in among if j not in codes]
    design = winsorized(rows.table[:, numeric]) if numeric else np.zeros((len(rows), 1))
    residuals = _principal_output(rows)
    for _ in range(_BACKFITS):
        residuals = ridge(design, replace(rows, targets=residuals[:, None])).residuals[:, 0]
        for j, cells in codes.items():
            residuals += effects[j][cells]
            effects[j] = random_effects(cells, residuals - rows.mean(residuals), rows.weights, len(effects[j]))
            residuals -= effects[j][cells]
    return effects


def random_effects(codes: Array, values: Array, weights: Array, size: int) -> Array:
    """Return each code's shrunk mean of centred values, or zeros if a one-way analysis of variance finds no effect."""
    counts = np.bincount(codes, weights, size)
    means = np.bincount(codes, weights * values, size) / np.maximum(counts, 1e-300)
    groups = np.count_nonzero(counts)
    if 1 < groups < len(codes):
        between = counts @ means**2 / (groups - 1)
        within = weights @ (values - means[codes]) ** 2 / (len(codes) - groups) + 1e-12
        if special.fdtrc(groups - 1, len(codes) - groups, between / within) <= _SIGNIFICANCE:
            return means * counts / (counts + within / (between - within) * counts.sum() / groups)
    return np.zeros(size)


def _principal_output(rows: Rows) -> Array:
    direction = np.linalg.eigh(rows.targets.T @ rows.targets)[1][:, -1]
    return rows.targets @ direction * np.sign(max(direction, key=abs))
