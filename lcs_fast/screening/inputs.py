"""Checks a table, and turns its attributes and its target into a few levels each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in, numeric_array
from lcs_fast._base.checks import one_of
from lcs_fast._base.labels import encode_labels
from lcs_fast._base.weights import check_sample_weight, relative_weights

FEW_VALUES = 10  # An attribute or a target with more distinct numbers is a quantity.
_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True)
class Inputs:
    """A checked table. Only its `rows`, which have a positive weight, have entries in `y` and `weights`."""

    X: Array
    rows: Array
    categorical: Array  # a flag for each column
    y: Array  # floats for a numeric target, or else the classes as integers from 0
    weights: Array

    @property
    def is_numeric(self) -> bool:
        """Whether the target is a quantity."""
        return self.y.dtype.kind == "f"

    def columns(self) -> Iterator[tuple[Array, Array, bool]]:
        """Yield each column as floats, its sorted distinct values other than NaN, and whether they are categories."""
        for start in range(0, self.X.shape[1], _COLUMNS_AT_ONCE):
            columns = self.X[self.rows, start : start + _COLUMNS_AT_ONCE].T.astype(np.float64, order="C")
            if np.isinf(columns).any():
                column, row = np.argwhere(np.isinf(columns))[0]
                raise ValueError(f"X at row {self.rows[row]}, column {start + column} is infinite; use NaN if missing")
            ordered = np.sort(columns)
            is_new = ~np.isnan(ordered)
            is_new[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
            for place, values in enumerate(columns):
                distinct = ordered[place][is_new[place]]
                yield values, distinct, self.categorical[start + place] or len(distinct) <= FEW_VALUES


def check_inputs(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, categorical: ArrayLike | None, target: str
) -> Inputs:
    """Return the arguments that all scores share, checked. X is not copied."""
    X = numeric_array("X", X)
    if X.ndim != 2 or not X.size:
        raise ValueError(f"X must be a table with at least one row and one column, not of shape {X.shape}")
    weights = check_sample_weight(sample_weight, len(X))
    rows = np.flatnonzero(weights)
    flags = _categorical_flags(categorical, X.shape[1])
    return Inputs(X, rows, flags, _check_target(y, target, rows, len(X)), relative_weights(weights[rows]))


def _check_target(y: ArrayLike, target: str, rows: Array, n_rows: int) -> Array:
    given = np.asarray(y)
    if given.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"y must have one value for each of the {n_rows} rows, not shape {given.shape}")
    if one_of("target", target, ("auto", "labels", "numeric")) == "auto":
        is_quantity = given.dtype.kind in "fiu" and len(np.unique(given[rows])) > FEW_VALUES
        target = "numeric" if is_quantity else "labels"
    if target == "numeric":
        return numbers_in("y", y, "(-inf, inf)").ravel()[rows]
    return np.unique(encode_labels(y, n_rows)[1][rows], return_inverse=True)[1]


def _categorical_flags(categorical: ArrayLike | None, n_columns: int) -> Array:
    given = np.asarray([] if categorical is None else categorical)
    if given.dtype == bool and given.shape == (n_columns,):
        return given
    columns = np.arange(n_columns)
    if given.dtype == bool or not np.isin(given, columns).all():
        raise ValueError(f"categorical must list columns from 0 to {n_columns - 1}, or have a flag for each")
    return np.isin(columns, given)


def category_levels(values: Array, distinct: Array, most: int) -> Array:
    """Return each value's level from 0. Beyond `most` levels the rarest share one, and NaN has one more of its own."""
    levels = distinct.searchsorted(values)
    if len(distinct) <= most:
        return levels
    by_frequency = np.argsort(-np.bincount(levels)[: len(distinct)], kind="stable")
    merged = np.minimum(np.argsort(by_frequency), most - 1)
    return np.append(merged, most)[levels]


def bin_levels(values: Array, n_bins: int) -> Array:
    """Return each value's level from 0, among bins of about equal frequency. NaN has one more level of its own."""
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    present = ~np.isnan(distinct)
    # Equal values go by their middle rank, so that a very common one does not swallow the others.
    ranks = np.cumsum(counts) - counts / 2
    bins = np.where(present, n_bins * ranks // counts[present].sum(), n_bins)
    return np.cumsum(np.diff(bins, prepend=bins[0]) > 0)[places]
