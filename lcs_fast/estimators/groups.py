"""Which rows must be held out together, so that no row is judged by a model that has seen its twin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array

_FEW_VALUES = 32  # A column with more distinct fractions is a measurement, which does not recur by chance.
_FEWEST_CASES = 20  # Fewer distinct rows are the levels of a design.
_MOST_REPEATS = 25  # So are rows of few values that recur more often.
_BEYOND_CHANCE = 3.0  # Equal rows must be so many times as common as chance would make them.


def row_groups(table: Array, nominal: Sequence[bool], groups: Any = None) -> Array:
    """Return each row's group as a number from 0.

    The user's `groups` decide if there are any. Otherwise rows with equal inputs are taken for repeated measurements
    of one case. The exception is a table with so few values that its rows coincide by chance: new rows will repeat
    the old ones there, so each row is a group of its own.
    """
    if groups is not None:
        return _given_groups(groups, len(table))
    codes = _codes_of_rows(table)
    coincidence = _coincidence(codes)
    if not coincidence:
        return codes
    chance = _chance_coincidence(table, np.array(nominal, bool))
    # Columns of few values may imply each other, as the indicators of one category do.
    common = chance > 0 and coincidence * len(table) > _MOST_REPEATS
    if common or codes.max() + 1 < _FEWEST_CASES or coincidence <= _BEYOND_CHANCE * chance:
        return np.arange(len(table))
    return codes


def _given_groups(groups: Any, n_rows: int) -> Array:
    labels = np.asarray(groups, object)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"groups must have one label for each of the {n_rows} rows, not shape {labels.shape}")
    codes, distinct = pd.factorize(labels.ravel())
    if (codes < 0).any():
        raise ValueError(f"groups at row {codes.argmin()} is missing; give such a row a label of its own")
    if len(distinct) < 2:
        raise ValueError("groups must have at least two different labels, since whole groups are held out")
    return codes


def _codes_of_rows(table: Array) -> Array:
    digests = pd.util.hash_pandas_object(pd.DataFrame(table, copy=False), index=False)
    return pd.factorize(digests)[0]


def _coincidence(codes: Array) -> float:
    """Return the probability that two different rows have the same code."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1)) / max(len(codes) * (len(codes) - 1), 1)


def _chance_coincidence(table: Array, nominal: Array) -> float:
    """Return the probability that two rows are equal if the numeric columns are drawn independently.

    The nominal columns count as one, since they often imply each other, as a town does its country.
    """
    chance = _coincidence(_codes_of_rows(table[:, nominal])) if nominal.any() else 1.0
    for column in np.flatnonzero(~nominal):
        codes, values = pd.factorize(table[:, column], use_na_sentinel=False)
        if len(values) > _FEW_VALUES and (np.nan_to_num(values) % 1).any():
            return 0.0
        chance *= _coincidence(codes)
    return chance
