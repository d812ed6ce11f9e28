"""Checks a training set and describes its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in, refuse_cells
from lcs_fast._base.checks import real_number
from lcs_fast.gassist.rules import Attribute, check_table

MOST_ATTRIBUTES = 10_000
MOST_VALUES = 10_000  # of one nominal attribute
MOST_CLASSES = 1_000


@dataclass(frozen=True)
class TrainingData:
    table: Array
    labels: Array  # positions among the classes
    classes: tuple[Any, ...]
    class_weights: tuple[float, ...] | None  # scaled to a mean of 1 per row
    attributes: tuple[Attribute, ...]
    fill_by_class: bool

    def subset(self, rows: Array) -> Self:
        return replace(self, table=self.table[rows], labels=self.labels[rows])

    def column(self, index: int) -> Array:
        """A column as training sees it: numbers, or positions among nominal values, with no gaps."""
        attribute, raw = self.attributes[index], self.table[:, index]
        column = attribute.read(raw)
        if self.fill_by_class and attribute.had_missing:
            missing = np.isnan(raw)
            for label in np.unique(self.labels[missing]):
                known = column[(self.labels == label) & ~missing]
                if len(known):
                    typical = _mean(known) if attribute.values is None else _mode(known)
                    column[(self.labels == label) & missing] = typical
        return column


def check_training_data(
    X: ArrayLike,
    y: ArrayLike,
    nominal: Sequence[Any] | None,
    names: Sequence[str] | None,
    class_weight: dict[Any, float] | None,
    fill_by_class: bool,
) -> TrainingData:
    table = check_table(X)
    rows, width = table.shape
    if rows == 0 or not 1 <= width <= MOST_ATTRIBUTES:
        raise ValueError(f"X needs at least one row and 1 to {MOST_ATTRIBUTES:,} attributes, not {rows} and {width}")
    classes, labels = encode_labels(y, rows)
    kinds = [False] * width if nominal is None else nominal
    names = [f"x{index}" for index in range(width)] if names is None else names
    for what, given in (("nominal", kinds), ("names", names)):
        if not hasattr(given, "__len__") or len(given) != width:
            raise ValueError(f"{what} needs one entry for each of the {width} attributes")
    attributes = tuple(
        _describe(str(name), kind, table[:, index].astype(np.float64), fill_by_class)
        for index, (name, kind) in enumerate(zip(names, kinds, strict=True))
    )
    return TrainingData(table, labels, classes, _weights(class_weight, classes, labels), attributes, fill_by_class)


def encode_labels(y: ArrayLike, rows: int) -> tuple[tuple[Any, ...], Array]:
    given = np.asarray(y)
    if given.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"y must have one label for each of the {rows} rows, not shape {given.shape}")
    given = given.reshape(rows, 1)
    if isinstance(y, np.ma.MaskedArray):
        refuse_cells("y", given, np.ma.getmaskarray(y).reshape(rows, 1), "is missing; its mask hides")
    if given.dtype.kind == "f":
        refuse_cells("y", given, ~np.isfinite(given), "is not finite")
    elif given.dtype.kind == "O":
        absent = np.frompyfunc(lambda label: label is None or (label == label) is False, 1, 1)(given)
        refuse_cells("y", given, absent.astype(bool), "is missing")
    try:
        classes, labels = np.unique(given[:, 0], return_inverse=True)
    except TypeError as error:
        raise ValueError(f"y must hold labels of one type: {error}") from None
    if len(classes) > MOST_CLASSES:
        raise ValueError(f"y has {len(classes):,} classes and the limit is {MOST_CLASSES:,}; is it a quantity?")
    return tuple(label.item() if isinstance(label, np.generic) else label for label in classes), labels


def _describe(name: str, kind: Any, column: Array, fill_by_class: bool) -> Attribute:
    missing = np.isnan(column)
    known, had_missing = column[~missing], bool(missing.any())
    if np.ndim(kind) == 0 and kind not in (True, False):
        raise ValueError(f"nominal for {name} must be True, False or a list of values, not {kind!r}")
    if np.ndim(kind) == 0 and not kind:
        if len(known) and abs(known).max() > 1e300:
            raise ValueError(f"{name} has values beyond ±1e300")
        fill = 0.0 if not len(known) else _mean(known) if fill_by_class else np.median(known)
        return Attribute(name, float(fill), had_missing)
    values = np.unique(known if np.ndim(kind) == 0 else numbers_in(f"the values of {name}", kind, "(-inf, inf)"))
    if len(values) > MOST_VALUES:
        raise ValueError(f"{name} has {len(values):,} nominal values and the limit is {MOST_VALUES:,}")
    if (undeclared := ~missing & ~np.isin(column, values)).any():
        row = int(undeclared.argmax())
        raise ValueError(f"{name} at row {row} has the undeclared value {column[row]:g}")
    own_value = had_missing and not (fill_by_class and len(known))
    fill = len(values) if own_value else _mode(np.searchsorted(values, known))
    return Attribute(name, float(fill), had_missing, tuple(values.tolist()))


def _mean(values: Array) -> float:
    return float(np.clip((values / len(values)).sum(), values.min(), values.max()))


def _mode(positions: Array) -> float:
    return float(np.bincount(positions.astype(np.int64)).argmax())


def _weights(given: dict[Any, float] | None, classes: tuple[Any, ...], labels: Array) -> tuple[float, ...] | None:
    if given is None:
        return None
    weights = np.array([real_number(f"class_weight[{c!r}]", given.get(c, 1.0), "[0, 1e12]") for c in classes])
    if not weights.any():
        raise ValueError("class_weight must be above 0 for at least one class")
    return tuple((weights / weights[labels].mean()).tolist())
