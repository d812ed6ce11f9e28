"""What a model knows of its table: each attribute's levels, the classes, and the limit on specificity."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.attributes import MOST_VALUES, nominal_values, per_attribute
from lcs_fast._base.checks import check_limit
from lcs_fast._base.labels import MOST_CLASSES, encode_labels, positions_among
from lcs_fast._compiler.jit import entry
from lcs_fast._store.codec import Shape, Within
from lcs_fast.michigan.inputs import MOST_INPUTS
from lcs_fast.rules import Attribute, Condition, fine_cuts, threshold_between
from lcs_fast.ucs.params import UCSParams

MISSING = -1  # the level of a missing or unknown value

_FEW_VALUES = 10  # In the limit on specificity, a quantity with more counts as having two.
_BLOCK_CELLS = 2**20  # A large table is converted in blocks, so that it needs little memory.


@dataclass(frozen=True)
class Scale:
    """One attribute. Its levels are its nominal `values`, or for a quantity the intervals around them."""

    name: str
    is_nominal: bool
    values: Annotated[tuple[float, ...], Within("[-1e300, 1e300]")] = ()

    def __post_init__(self) -> None:
        check_limit(f"values of {self.name}", len(self.values), MOST_VALUES)
        if any(left >= right for left, right in itertools.pairwise(self.values)):
            raise ValueError(f"the values of {self.name} must rise")

    @functools.cached_property
    def is_whole(self) -> bool:
        return not any(value % 1 for value in self.values)

    @functools.cached_property
    def edges(self) -> tuple[float, ...]:
        """The lowest number of each level."""
        if self.is_nominal or not self.values:
            return self.values
        return -math.inf, *(threshold_between(*gap, self.is_whole) for gap in itertools.pairwise(self.values))

    def extended(self, column: Array, rows_before: int, max_levels: int) -> Self:
        """Return the scale with levels for a further batch, or itself if that needs none.

        A quantity that has its `max_levels` gains levels only beyond its range, and is thinned at twice as many. They
        come from ever fewer rows, so that old and new levels stand for about as many rows also in a sorted stream.
        """
        if len(self.values) >= max_levels and not self.is_nominal:
            spacing = 2 ** max((rows_before // max_levels).bit_length() - 1, 0)
            sample = column[-rows_before % spacing :: spacing].astype(float)
            new = sample[(sample < self.values[0]) | (sample > self.values[-1])]
        else:
            new = column[~np.isnan(column)].astype(float)
            if len(new) and not self.is_nominal:
                new = np.append(fine_cuts(new, max_levels), [new.min(), new.max()])
        values = np.union1d(self.values, new)
        if len(values) == len(self.values):
            return self
        if len(values) > 2 * max_levels and not self.is_nominal:
            values = np.union1d(values[::2], values[-1])
        return replace(self, values=tuple(values.tolist()))

    def levels_in(self, other: Self) -> tuple[Array, Array]:
        """Return for each of its levels the first and the last of another scale that it takes in."""
        own = np.searchsorted(other.edges, self.values, "right") - 1
        if self.is_nominal:
            return own, own
        firsts = np.searchsorted(other.values, self.edges)
        lasts = np.append(firsts[1:], len(other.values)) - 1
        return np.minimum(firsts, own), np.maximum(lasts, own)

    def attribute(self, categories: tuple[str, ...] | None) -> Attribute:
        """Return the column as a `Condition` reads it. `categories` may name its values 0, 1, …."""
        if not self.is_nominal:
            return Attribute(self.name, 0.0, value_names=categories, whole=self.is_whole)
        names = tuple(categories[int(value)] for value in self.values) if categories else None
        return Attribute(self.name, 0.0, values=self.values, value_names=names)

    def condition(self, position: int, low: int, high: int) -> Condition:
        """Return the test of these levels, for the attribute at `position`."""
        if self.is_nominal:
            return Condition.between(position, low - 0.5, high + 0.5, False)
        return Condition.between(position, self.edges[low], (*self.edges, math.inf)[high + 1], False)


@dataclass(frozen=True, eq=False)
class Schema:
    """The attributes and classes of a model, and the `scores` of the attributes if it has any."""

    scales: Annotated[tuple[Scale, ...], Shape("attributes")]
    classes: tuple[Any, ...] = ()
    max_tests: Annotated[int, Within(f"[1, {MOST_INPUTS}]")] = 1
    scores: Annotated[Array, Shape("attributes"), Within("[-1e100, 1e100]")] | None = None

    def __post_init__(self) -> None:
        if not 1 <= len(self.scales) <= MOST_INPUTS:
            raise ValueError(
                f"UCS takes 1 to {MOST_INPUTS:,} attributes, not {len(self.scales):,}; "
                "UCSClassifier screens a wider table first"
            )
        check_limit("classes", len(self.classes), MOST_CLASSES)

    @classmethod
    def declared(cls, table: Array, nominal: Sequence[Any] | None, names: Sequence[str] | None, scores: Any) -> Self:
        """Return the schema that a user declares for a table. `extended` gives it the levels and the classes."""
        width = table.shape[1]
        kinds = per_attribute("nominal", nominal, [False] * width)
        names = per_attribute("names", names, [f"x{position}" for position in range(width)])
        scales = []
        for name, kind, column in zip(map(str, names), kinds, table.T, strict=True):
            values = nominal_values(name, kind, column.astype(float), slice(None))
            scales.append(Scale(name, values is not None, values or ()))
        if scores is not None:
            scores = numbers_in("scores", per_attribute("scores", scores, kinds), "[-1e100, 1e100]").reshape(width)
        return cls(tuple(scales), scores=scores)

    def with_kinds(self, table: Array, nominal: Sequence[Any] | None) -> Self:
        """Return the schema in which `nominal` also holds for the attributes that have had no value so far."""
        if nominal is None or self.n_levels.all():
            return self
        self.check_width(table)
        declared = self.declared(table, nominal, [scale.name for scale in self.scales], None)
        scales = tuple(old if old.values else new for old, new in zip(self.scales, declared.scales, strict=True))
        return self if scales == self.scales else replace(self, scales=scales)

    def extended(self, table: Array, classes: Sequence[Any], rows_before: int, params: UCSParams) -> Self:
        """Return the schema with room for a further batch and its classes. That may be itself."""
        self.check_width(table)
        pairs = zip(self.scales, table.T, strict=True)
        scales = tuple(scale.extended(column, rows_before, params.max_levels) for scale, column in pairs)
        given = np.array([*self.classes, *classes], object)
        all_classes, _ = encode_labels(given, len(given))
        limit = params.max_tests or max(_specificity_limit(scales, rows_before + len(table)), self.max_tests)
        max_tests = min(limit, len(scales))
        if (scales, all_classes, max_tests) == (self.scales, self.classes, self.max_tests):
            return self
        return replace(self, scales=scales, classes=all_classes, max_tests=max_tests)

    def check_width(self, table: Array) -> None:
        if table.shape[1] != len(self.scales):
            raise ValueError(f"X must have {len(self.scales)} columns, not {table.shape[1]}")

    def positions_of(self, classes: Sequence[Any]) -> Array:
        """Return where each of these classes stands among the schema's."""
        return positions_among(self.classes, classes)

    @functools.cached_property
    def n_levels(self) -> Array:
        return np.array([len(scale.values) for scale in self.scales], np.int64)

    @functools.cached_property
    def is_nominal(self) -> Array:
        return np.array([scale.is_nominal for scale in self.scales])

    @functools.cached_property
    def _edges(self) -> Array:
        return np.array([edge for scale in self.scales for edge in scale.edges], float)

    def levels(self, table: Array) -> Array:
        """Return the level of each cell of a table."""
        self.check_width(table)
        levels = np.empty(table.shape, np.int16)
        step = 1 + _BLOCK_CELLS // table.shape[1]
        for start in range(0, len(table), step):
            block = np.array(table[start : start + step], float, order="C")
            _write_levels(block, self._edges, self.n_levels, self.is_nominal, levels[start : start + step])
        return levels


def _specificity_limit(scales: Sequence[Scale], n_rows: int) -> int:
    """Return how many tests can single out a row, on average. A rule with more could only learn rows by heart."""
    counts = [len(scale.values) if scale.is_nominal or len(scale.values) <= _FEW_VALUES else 2 for scale in scales]
    mean = max(float(np.mean(counts)), 2.0)
    return next(limit for limit in itertools.count(1) if mean**limit >= n_rows)


@entry()
def _write_levels(table: Array, edges: Array, n_levels: Array, is_nominal: Array, levels: Array) -> None:
    for row in range(len(table)):
        first = 0
        for attribute in range(len(n_levels)):
            value = table[row, attribute]
            low = first
            high = first + n_levels[attribute]
            while low < high:  # NaN ends below the first edge.
                middle = (low + high) >> 1
                if edges[middle] <= value:
                    low = middle + 1
                else:
                    high = middle
            is_known = low > first and (edges[low - 1] == value or not is_nominal[attribute])
            levels[row, attribute] = low - first - 1 if is_known else MISSING
            first += n_levels[attribute]
