"""What the classifiers share: the check of their labels, and the weights of their classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from lcs_fast._base.arrays import Array


def checked_labels(targets: Array) -> Array:
    """Return the targets as a vector, unless they are a quantity."""
    targets = column_or_1d(targets, warn=True)
    if pd.api.types.infer_dtype(targets) in ("floating", "complex"):
        check_classification_targets(np.array(targets.tolist()))
    return targets


def dtype_name(labels: Array) -> str:
    """Return the labels' dtype as a model file stores it."""
    return "T" if labels.dtype.kind == "T" else labels.dtype.str  # NumPy cannot read back its longer name.


def class_weights(given: Any, classes: tuple[Any, ...], labels: Array, weights: Array) -> dict[Any, float] | None:
    """Return the argument `class_weight` as a dictionary, or None, for rows with these labels and weights."""
    sums = np.bincount(labels, weights, len(classes))
    totals = {label: total for label, total in zip(classes, sums, strict=True) if total}
    if isinstance(given, str) and given == "balanced":
        mean = np.mean(list(totals.values()))
        return {label: mean / total for label, total in totals.items()}
    if not isinstance(given, dict | None):
        raise ValueError(f'class_weight must be None, "balanced" or a dictionary, not {given!r}')
    # A fold may lack a class, so an unknown label is a mistake only if a class is left without a weight.
    if given and (unknown := given.keys() - totals) and totals.keys() - given:
        raise ValueError(f"class_weight names {unknown.pop()!r}, which is not a class")
    return given
