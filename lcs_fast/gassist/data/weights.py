"""Rows with weights. Merging equal rows makes a weight of 2 the same as a repeated row, in whatever order they come."""

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in

_MOST_MERGED = 500_000  # rows; more would need a second copy of a large table
_ODD = np.uint64(0x9E3779B97F4A7C15)


def check_sample_weight(given: ArrayLike | None, rows: int) -> Array:
    weights = np.ones(rows) if given is None else numbers_in("sample_weight", given, "[0, 1e12]")
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight must have one number for each of the {rows} rows, not shape {weights.shape}")
    if not weights.any():
        raise ValueError("sample_weight must not be zero for all rows")
    return np.broadcast_to(weights, rows)


def merged_rows(table: Array, labels: Array, weights: Array) -> tuple[Array, Array, Array]:
    """One row of each kind that has any weight, with the kind's weight and its number of copies.

    Whole weights count copies. Others only compare rows, so they are scaled to a mean of 1.
    """
    rows = np.flatnonzero(weights)
    first = kinds = np.arange(len(rows))
    if len(rows) <= _MOST_MERGED:
        _, first, kinds = np.unique(_digests(table, labels)[rows], return_index=True, return_inverse=True)
    totals = np.bincount(kinds, weights[rows])
    if (weights % 1 == 0).all():
        return rows[first], totals, totals.astype(np.int64)
    return rows[first], np.maximum(totals / totals.sum() * len(rows), 1e-100), np.bincount(kinds)


def _digests(table: Array, labels: Array) -> Array:
    digests = _stirred(np.zeros(len(labels), np.uint64), labels.astype(np.uint64))
    for column in table.T:
        numbers = np.nan_to_num(column.astype(np.float64), nan=np.inf) + 0.0  # one NaN, and one zero
        digests = _stirred(digests, numbers.view(np.uint64))
    return digests


def _stirred(digests: Array, words: Array) -> Array:
    for _ in range(2):
        words = (words ^ words >> np.uint64(32)) * _ODD + digests
    return words
