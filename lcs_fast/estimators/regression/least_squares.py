"""Linear models with few terms, from sums of products. The first column of the data is 1, and the last the target."""

import numpy as np

from lcs_fast._base.arrays import Array

_RIDGE = 1e-7  # It is measured in rows, and holds the terms that do not vary.
_ROWS_PER_TERM = 3


def products(data: Array, weights: Array) -> Array:
    """Return the weighted sum of products of each pair of columns."""
    return data.T @ (data * weights[:, None])


def squared_errors(sums: Array) -> Array:
    """Return the full model's squared error on new rows, by generalised cross-validation, for stacked `products`."""
    size = sums.shape[-1] - 1
    moments = sums[..., :-1, -1:]
    explained = (np.linalg.solve(_ridged(sums[..., :-1, :-1]), moments) * moments).sum(axis=(-2, -1))
    rows = np.maximum(sums[..., 0, 0], size + 1)
    return (sums[..., -1, -1] - explained).clip(0) / (1 - size / rows) ** 2


def sparse_model(sums: Array, rows: int, price: float) -> Array:
    """Return coefficients by backward elimination, in which each term must lower the squared error by `price`."""
    gram = _ridged(sums[:-1, :-1])
    moments = sums[:-1, -1]
    inverse = np.linalg.inv(gram)
    model = inverse @ moments
    kept = np.ones(len(model), bool)
    for n_terms in range(len(model) - 1, 0, -1):
        variances = np.maximum(inverse.diagonal(), 1e-300)
        losses = np.where(kept, model**2 / variances, np.inf)
        weakest = 1 + losses[1:].argmin()
        if losses[weakest] > price and _ROWS_PER_TERM * n_terms <= rows:
            break
        direction = inverse[:, weakest] / variances[weakest]
        model -= direction * model[weakest]
        inverse -= np.outer(direction, inverse[weakest])
        kept[weakest] = False
    # Downdating a nearly singular matrix loses digits, so the kept terms are solved for afresh.
    model[~kept] = 0
    model[kept] = np.linalg.solve(gram[kept][:, kept], moments[kept])
    return model


def _ridged(grams: Array) -> Array:
    return grams + np.eye(grams.shape[-1]) * (1e-10 * grams + _RIDGE)
