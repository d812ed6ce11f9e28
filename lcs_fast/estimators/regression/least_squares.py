"""Linear models with few terms, from sums of products. The first feature is 1, and the last column the target."""

import numpy as np

from lcs_fast._base.arrays import Array

_RIDGE = 1e-7  # in rows, for terms that do not vary
_ROWS_PER_TERM = 3


def products(cells: Array, weights: Array) -> Array:
    return cells.T @ (cells * weights[:, None])


def squared_errors(sums: Array) -> Array:
    """Of the full model for each of several `products`, as GCV expects it on new rows."""
    k = sums.shape[-1] - 1
    moments = sums[:, :k, k:]
    errors = sums[:, k, k] - (np.linalg.solve(_ridged(sums[:, :k, :k]), moments) * moments).sum(axis=(1, 2))
    return errors.clip(0) / (1 - (k / np.maximum(sums[:, 0, 0], k + 1))) ** 2


def sparse_model(sums: Array, rows: int, price: float) -> Array:
    """Coefficients by backward elimination: each term must lower the squared error by `price`."""
    k = len(sums) - 1
    inverse = np.linalg.inv(_ridged(sums[:k, :k]))
    model, kept = inverse @ sums[:k, k], np.ones(k, bool)
    for terms in range(k - 1, 0, -1):
        losses = np.where(kept, model**2 / np.maximum(inverse.diagonal(), 1e-300), np.inf)
        worst = 1 + losses[1:].argmin()
        if losses[worst] > price and _ROWS_PER_TERM * terms <= rows:
            break
        along = inverse[:, worst] / max(inverse[worst, worst], 1e-300)
        model, inverse, kept[worst] = model - along * model[worst], inverse - np.outer(along, inverse[worst]), False
    model = np.zeros(k)  # afresh, since downdating a nearly singular matrix loses digits
    model[kept] = np.linalg.solve(_ridged(sums[:k, :k][kept][:, kept]), sums[:k, k][kept])
    return model


def _ridged(grams: Array) -> Array:
    identity = np.eye(grams.shape[-1])
    return grams * (1 + 1e-10 * identity) + _RIDGE * identity
