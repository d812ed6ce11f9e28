"""The labels that users give to rows: their classes, and the groups that are held out together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, refuse_cells

MOST_CLASSES = 1_000


def encode_labels(y: ArrayLike, n_rows: int) -> tuple[tuple[Any, ...], Array]:
    """Return the sorted classes, and each row's position among them."""
    given = _as_column("y", np.asarray(y), n_rows)
    refuse_cells("y", given, np.ma.getmask(y).reshape(-1, 1), "is missing; its mask hides")
    if given.dtype.kind == "f":
        refuse_cells("y", given, ~np.isfinite(given), "is not finite")
    elif given.dtype.kind == "O":
        refuse_cells("y", given, _are_missing(given), "is missing")
    try:
        classes, labels = np.unique(given[:, 0], return_inverse=True)
    except TypeError as error:
        raise ValueError(f"y must hold labels of one type: {error}") from None
    if len(classes) > MOST_CLASSES:
        raise ValueError(f"y has {len(classes):,} classes and the limit is {MOST_CLASSES:,}; is it a quantity?")
    return tuple(label.item() if isinstance(label, np.generic) else label for label in classes), labels


def positions_among(known: Sequence[Any], classes: Sequence[Any]) -> Array:
    """Return where each of the `classes` stands among those that a model knows."""
    positions = {label: position for position, label in enumerate(known)}
    for label in classes:
        if label not in positions:
            raise ValueError(f"y has the label {label!r}, which the model has not learned")
    return np.array([positions[label] for label in classes], np.int64)


def encode_groups(groups: ArrayLike, n_rows: int) -> Array:
    """Return each row's group as a number from 0, in the order in which the groups first appear."""
    given = _as_column("groups", np.asarray(groups, object), n_rows)
    missing = _are_missing(given)
    if missing.any():
        raise ValueError(f"groups at row {missing.argmax()} is missing; give such a row a label of its own")
    numbers: dict[Any, int] = {}
    codes = np.array([numbers.setdefault(label, len(numbers)) for label in given.flat])
    if len(numbers) < 2:
        raise ValueError("groups must have at least two different labels, since whole groups are held out")
    return codes


def stratify(labels: Array, n_strata: int, random: np.random.Generator) -> Array:
    """Return each row's stratum. Strata differ in size by at most one row, and so do each class's shares of them."""
    shuffled = random.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return np.argsort(by_class) % n_strata


def stratify_groups(labels: Array, groups: Array, n_strata: int, random: np.random.Generator) -> Array:
    """Return each row's stratum. Whole groups are dealt out, by the label of their first row."""
    _, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return stratify(labels[first_rows], n_strata, random)[numbers]


def _as_column(name: str, labels: Array, n_rows: int) -> Array:
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"{name} must have one label for each of the {n_rows} rows, not shape {labels.shape}")
    return labels.reshape(n_rows, 1)


def _is_missing(label: Any) -> bool:
    """NaN does not equal itself, and the comparison of pandas' NA with itself is not even a boolean."""
    is_itself = label == label
    return label is None or not (isinstance(is_itself, bool | np.bool_) and is_itself)


_are_missing = np.vectorize(_is_missing, [bool])
