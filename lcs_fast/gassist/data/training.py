"""Checks a training set and describes its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import real_number
from lcs_fast._base.labels import encode_groups, encode_labels
from lcs_fast._base.weights import check_sample_weight, relative_weights
from lcs_fast.gassist.rules import Attribute, check_table

MOST_ATTRIBUTES = 10_000
MOST_VALUES = 10_000  # of one nominal attribute


@dataclass(frozen=True)
class TrainingData:
    table: Array
    labels: Array  # positions among the classes
    classes: tuple[Any, ...]
    class_weights: tuple[float, ...] | None  # scaled to a mean of 1 per row
    attributes: tuple[Attribute, ...]
    fill_by_class: bool
    weights: Any = None  # of the rows, scaled to a mean of 1
    groups: Any = None  # a number from 0 for each row; validation holds a group out together

    def subset(self, rows: Array) -> Self:
        parts = {name: getattr(self, name) for name in ("table", "labels", "weights", "groups")}
        return replace(self, **{name: array[rows] for name, array in parts.items() if array is not None})

    def repeated(self) -> Self:
        """Rows of equal weight, drawn in proportion to their weights, for an engine that only counts."""
        if self.weights is None or (self.weights == 1).all():
            return self
        total = len(self.labels)
        ends = np.cumsum(self.weights) * (total / self.weights.sum())
        rows = np.searchsorted(ends, np.arange(total) + 0.5)
        lost = np.setdiff1d(self.labels, self.labels[rows])  # the engine needs a row of every class
        rows = np.append(rows, np.unique(self.labels, return_index=True)[1][lost])
        return replace(self, table=self.table[rows], labels=self.labels[rows], weights=None, groups=None)

    def weights_in_training(self) -> Array:
        """Each row's weight, times that of its class."""
        own = np.ones(len(self.labels)) if self.weights is None else self.weights
        return own * np.array(self.class_weights)[self.labels] if self.class_weights else own

    def known_values(self, index: int) -> Array:
        column = self.column(index)
        return column[~np.isnan(self.table[:, index])] if self.unordered_levels(index) else column

    def unordered_levels(self, index: int) -> int:
        """How many values a nominal attribute has, with "missing" if that is one; for a number, whether it is."""
        attribute = self.attributes[index]
        if attribute.values is None:
            return int(attribute.had_missing and not self.fill_by_class)
        return max(len(attribute.values), int(attribute.fill) + 1)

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
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> TrainingData:
    """Rows without weight are left out."""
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
    data = TrainingData(table, labels, classes, None, (), fill_by_class)
    for index, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        _check_values(str(name), kind, table[:, index].astype(np.float64))
    if groups is not None:
        data = replace(data, groups=encode_groups(groups, rows))
    if sample_weight is not None:
        weights = check_sample_weight(sample_weight, rows)
        data = data if weights.all() else data.subset(weights > 0)
        present, labels = np.unique(data.labels, return_inverse=True)  # a class without weight is as good as absent
        classes = tuple(classes[label] for label in present)
        data = replace(data, labels=labels, classes=classes, weights=relative_weights(weights[weights > 0]))
    plain = data.repeated()
    attributes = tuple(
        _describe(str(name), kind, data.table[:, index], plain.table[:, index].astype(np.float64), fill_by_class)
        for index, (name, kind) in enumerate(zip(names, kinds, strict=True))
    )
    return replace(data, class_weights=_weights(class_weight, data), attributes=attributes)


def _is_numeric(kind: Any) -> bool:
    return np.ndim(kind) == 0 and not kind


def _check_values(name: str, kind: Any, column: Array) -> None:
    if np.ndim(kind) == 0 and kind not in (True, False):
        raise ValueError(f"nominal for {name} must be True, False or a list of values, not {kind!r}")
    if _is_numeric(kind) and (abs(column) > 1e300).any():
        raise ValueError(f"{name} has values beyond ±1e300")
    if np.ndim(kind):
        values = numbers_in(f"the values of {name}", kind, "(-inf, inf)")
        if (undeclared := ~np.isnan(column) & ~np.isin(column, values)).any():
            row = int(undeclared.argmax())
            raise ValueError(f"{name} at row {row} has the undeclared value {column[row]:g}")


def _describe(name: str, kind: Any, column: Array, repeated: Array, fill_by_class: bool) -> Attribute:
    """Typical values come from the `repeated` column, which may lack rows of little weight."""
    present, known = column[~np.isnan(column)].astype(np.float64), repeated[~np.isnan(repeated)]
    had_missing, known = len(present) < len(column), known if len(known) else present
    if _is_numeric(kind):
        fill = 0.0 if not len(known) else _mean(known) if fill_by_class else np.median(known)
        return Attribute(name, float(fill), had_missing, whole=bool((present % 1 == 0).all()))
    values = np.unique(present if np.ndim(kind) == 0 else np.asarray(kind, np.float64))
    if len(values) > MOST_VALUES:
        raise ValueError(f"{name} has {len(values):,} nominal values and the limit is {MOST_VALUES:,}")
    own_value = had_missing and not (fill_by_class and len(known))
    fill = len(values) if own_value else _mode(np.searchsorted(values, known))
    return Attribute(name, float(fill), had_missing, tuple(values.tolist()))


def _mean(values: Array) -> float:
    return float(np.clip((values / len(values)).sum(), values.min(), values.max()))


def _mode(positions: Array) -> float:
    return float(np.bincount(positions.astype(np.int64)).argmax())


def _weights(given: dict[Any, float] | None, data: TrainingData) -> tuple[float, ...] | None:
    if given is None:
        return None
    weights = np.array([real_number(f"class_weight[{c!r}]", given.get(c, 1.0), "[0, 1e12]") for c in data.classes])
    if not weights[data.labels].any():
        raise ValueError("class_weight must be above 0 for at least one class")
    return tuple((weights / np.average(weights[data.labels], weights=data.weights)).tolist())
