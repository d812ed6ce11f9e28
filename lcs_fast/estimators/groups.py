"""Which rows must be held out together, so that no row is judged by a model that has seen its twin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.weights import repeated_measurements


def row_groups(table: Array, nominal: Sequence[bool], groups: Any = None) -> Array:
    """Return each row's group as a number from 0: by the user's `groups`, or else by repeated measurements."""
    if groups is None:
        return repeated_measurements(table, nominal)
    n_rows = len(table)
    labels = np.asarray(groups, object)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"groups must have one label for each of the {n_rows} rows, not shape {labels.shape}")
    codes, distinct = pd.factorize(labels.ravel())
    if (codes < 0).any():
        raise ValueError(f"groups at row {codes.argmin()} is missing; give such a row a label of its own")
    if len(distinct) < 2:
        raise ValueError("groups must have at least two different labels, since whole groups are held out")
    return codes
