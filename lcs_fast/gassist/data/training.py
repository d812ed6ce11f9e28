"""Checks a training set and describes its columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.attributes import nominal_values, per_attribute
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.labels import encode_groups, encode_labels
from lcs_fast._base.weights import check_sample_weight, relative_weights
from lcs_fast.rules import Attribute, Condition, check_table

MOST_ATTRIBUTES = 250_000
ALL_ROWS = slice(None)  # Unlike an array of rows, it selects without a copy.

Rows = Array | slice


@dataclass(frozen=True)
class TrainingData:
    """A checked training set, without its rows of weight 0."""

    table: Array
    labels: Array  # positions among the classes
    sample_weights: Array  # scaled to a mean of 1
    groups: Array | None  # a number from 0 for each row, if the user gave groups
    classes: tuple[Any, ...]
    class_weights: tuple[float, ...] | None  # scaled to a mean of 1 per row
    attributes: tuple[Attribute, ...]
    fill_by_class: bool
    favoured: tuple[int, ...] = ()  # the attributes that are known to matter

    def subset(self, rows: Rows) -> Self:
        """Return these rows, without their groups."""
        weights = self.sample_weights[rows]
        return replace(self, table=self.table[rows], labels=self.labels[rows], sample_weights=weights, groups=None)

    def resampled(self) -> Self:
        """Return rows of equal weight, drawn in proportion to their weights, for a stage that only counts."""
        drawn = self.subset(_resample(self.sample_weights, self.labels))
        return replace(drawn, sample_weights=np.ones(len(drawn.labels)))

    def weights(self) -> Array:
        """Return each row's weight, times that of its class."""
        if self.class_weights is None:
            return self.sample_weights
        return self.sample_weights * np.take(self.class_weights, self.labels)

    def column(self, index: int) -> Array:
        """Return a column as training sees it: numbers, or positions among nominal values, with no gaps."""
        attribute = self.attributes[index]
        column = attribute.read(self.table[:, index])
        if self.fill_by_class and attribute.had_missing:
            missing = np.isnan(self.table[:, index])
            typical = _mean if attribute.values is None else _mode
            for label in np.unique(self.labels[missing]):
                of_class = self.labels == label
                known = column[of_class & ~missing]
                if len(known):
                    column[of_class & missing] = typical(known)
        return column

    def keeps_missing_apart(self, index: int) -> bool:
        """Return whether refinement takes "missing" for a value of its own in a numeric column."""
        return self.attributes[index].had_missing and not self.fill_by_class

    def matching(self, conditions: Iterable[Condition], rows: Array) -> Array:
        """Return those of the rows that pass all conditions."""
        for condition in conditions:
            rows = rows[condition.holds(self.attributes[condition.attribute], self.table[rows, condition.attribute])]
        return rows

    def tally(self, parts: Array, n_parts: int, weights: Array | None = None, rows: Rows = ALL_ROWS) -> Array:
        """Return the weight of the rows by their part and class, in shape (parts, classes)."""
        n_classes = len(self.classes)
        return np.bincount(parts * n_classes + self.labels[rows], weights, n_parts * n_classes).reshape(-1, n_classes)


def check_training_data(
    X: ArrayLike,
    y: ArrayLike,
    nominal: Sequence[Any] | None,
    names: Sequence[str] | None,
    class_weight: dict[Any, float] | None,
    fill_by_class: bool,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    favoured: Sequence[int] = (),
) -> TrainingData:
    """Return the arguments of `GAssist.fit` as a training set. A class without weight is as good as absent."""
    table = check_table(X)
    n_rows, width = table.shape
    if n_rows == 0 or not 1 <= width <= MOST_ATTRIBUTES:
        raise ValueError(f"X needs at least one row and 1 to {MOST_ATTRIBUTES:,} attributes, not {n_rows} and {width}")
    all_classes, labels = encode_labels(y, n_rows)
    kinds = per_attribute("nominal", nominal, [False] * width)
    names = per_attribute("names", names, [f"x{index}" for index in range(width)])

    weights = check_sample_weight(sample_weight, n_rows)
    kept = ALL_ROWS if weights.all() else weights > 0
    weights = relative_weights(weights[kept])
    present, labels = np.unique(labels[kept], return_inverse=True)
    classes = tuple(all_classes[label] for label in present)
    drawn = _resample(weights, labels)

    attributes = []
    for name, kind, cells in zip(map(str, names), kinds, table.T, strict=True):
        column = cells.astype(np.float64)
        values = nominal_values(name, kind, column, kept)
        attributes.append(_describe(name, values, column[kept], drawn, fill_by_class))
    return TrainingData(
        table=table[kept],
        labels=labels,
        sample_weights=weights,
        groups=None if groups is None else encode_groups(groups, n_rows)[kept],
        classes=classes,
        class_weights=None if class_weight is None else _class_weights(class_weight, classes, labels, weights),
        attributes=tuple(attributes),
        fill_by_class=fill_by_class,
        favoured=tuple({whole_number("favoured", index, 0, width - 1) for index in favoured}),
    )


def _resample(weights: Array, labels: Array) -> Rows:
    """Draw as many rows as there are, by systematic resampling, and then one of each class that this lost."""
    if (weights == 1).all():
        return ALL_ROWS
    ends = np.cumsum(weights) * (len(labels) / weights.sum())
    rows = np.searchsorted(ends, np.arange(len(labels)) + 0.5)
    first_rows = np.unique(labels, return_index=True)[1]
    return np.append(rows, np.delete(first_rows, labels[rows]))


def _describe(
    name: str, values: tuple[float, ...] | None, column: Array, drawn: Rows, fill_by_class: bool
) -> Attribute:
    """The typical value is that of the `drawn` rows, which heeds the weights, unless those have only gaps."""
    present = _without_gaps(column)
    had_missing = len(present) < len(column)
    known = _without_gaps(column[drawn])
    if not len(known):
        known = present
    if values is None:
        typical = _mean if fill_by_class else np.median
        fill = typical(known) if len(known) else 0
        return Attribute(name, float(fill), had_missing, whole=not (present % 1).any())
    has_own_value = had_missing and not (fill_by_class and len(known))
    fill = len(values) if has_own_value else _mode(np.searchsorted(values, known))
    return Attribute(name, float(fill), had_missing, values)


def _without_gaps(column: Array) -> Array:
    return column[~np.isnan(column)]


def _mean(values: Array) -> Any:
    """Divide first, so that the sum cannot overflow."""
    return np.clip((values / len(values)).sum(), values.min(), values.max())


def _mode(positions: Array) -> Any:
    return np.bincount(positions.astype(np.int64)).argmax()


def _class_weights(
    given: dict[Any, float], classes: tuple[Any, ...], labels: Array, sample_weights: Array
) -> tuple[float, ...]:
    weights = np.array([real_number(f"class_weight[{name!r}]", given.get(name, 1.0), "[0, 1e12]") for name in classes])
    if not weights.any():
        raise ValueError("class_weight must be above 0 for at least one class")
    return tuple((weights / np.average(weights[labels], weights=sample_weights)).tolist())
