"""The parts of a rule: the columns that it reads, its conditions on them, and the terms of a formula."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numeric_array, refuse_cells, runs_of
from lcs_fast._store.codec import Below, Shape, Within
from lcs_fast.rules import wording


@dataclass(frozen=True)
class Must:
    """A demand on a stored field, which the codec checks when it reads one."""

    demand: str
    is_met: Callable[[Any], object]

    def check(self, name: str, value: Any, sizes: dict[str, int]) -> None:
        if not self.is_met(value):
            raise ValueError(f"its {name} must {self.demand}")


def _rises(numbers: ArrayLike) -> bool:
    flat = np.ravel(numbers)
    return bool(np.all(flat[1:] > flat[:-1]))


Finite = Annotated[float, Within("(-inf, inf)")]
Range = Annotated[tuple[float, float], Shape(2)]
ColumnIndex = Annotated[int, Below("columns")]


@dataclass(frozen=True)
class Attribute:
    """A column of the tables that a list reads.

    Parameters
    ----------
    name : str
        What rules call it.
    fill : float
        What a missing or unknown value counts as: a number, or for a nominal attribute a position among `values`.
        The position one past the end makes "missing" a value of its own.
    had_missing : bool
        Whether the training table had gaps in it.
    values : tuple of float, optional
        The values of a nominal attribute, rising. Conditions refer to them by position.
    value_names : tuple of str, optional
        A name for each of `values`. Without those, the names of ordered categories, which are the numbers 0, 1, ….
    whole : bool
        Whether its numbers in training were whole.
    """

    name: str
    fill: Finite
    had_missing: bool = False
    values: Annotated[tuple[Finite, ...], Shape("values"), Must("rise", _rises)] | None = None
    value_names: Annotated[tuple[str, ...], Shape("values")] | None = None
    whole: bool = False

    @property
    def categories(self) -> tuple[str, ...] | None:
        """What rules call its values, or None if it is a quantity."""
        if self.value_names is None and self.values is not None:
            return tuple(map(wording.number, self.values))
        return self.value_names

    def read(self, column: Array) -> Array:
        """Return what conditions compare: numbers, or positions among the values, with the gaps filled."""
        column = column.astype(np.float64)
        if self.values is None:
            return np.where(np.isnan(column), self.fill, column)
        values = np.array([*self.values, np.inf])
        positions = np.minimum(np.searchsorted(values, column), len(self.values))
        return np.where(values[positions] == column, positions, self.fill)


@dataclass(frozen=True)
class Condition:
    """A test of one attribute.

    Parameters
    ----------
    attribute : int
        A position among the list's attributes.
    ranges : tuple of (low, high)
        The condition holds from each `low` to just below its `high`. The ranges rise and are disjoint.
    missing : bool, optional
        Whether a missing number passes. By default it counts as the attribute's `fill`.
    """

    attribute: ColumnIndex
    ranges: Annotated[tuple[Range, ...], Must("be rising pairs", _rises)]
    missing: bool | None = None

    @classmethod
    def among(cls, attribute: int, passing: Array) -> Self:
        """Return a test of a nominal attribute. `passing` has a flag for each value, and then one for missing."""
        return cls(attribute, tuple(map(tuple, (runs_of(passing) - 0.5).tolist())))

    @classmethod
    def between(cls, attribute: int, low: float, high: float, missing: bool | None) -> Self:
        """Return a test of a number, which no number passes unless `low` is below `high`."""
        return cls(attribute, ((low, high),) if low < high else (), missing)

    @classmethod
    def is_missing(cls, index: int, attribute: Attribute) -> Self:
        """Return the test that only a missing value passes."""
        if attribute.values is None:
            return cls(index, (), True)
        return cls.between(index, len(attribute.values) - 0.5, math.inf, None)

    def holds(self, attribute: Attribute, column: Array) -> Array:
        """Return whether each cell of a table's column passes. NaN is missing."""
        passing = self.passes(attribute.read(column))
        return passing if self.missing is None else np.where(np.isnan(column), self.missing, passing)

    def passes(self, values: Any) -> Any:
        """Return whether numbers, as `Attribute.read` gives them, lie in one of the ranges."""
        return np.searchsorted(np.ravel(self.ranges), values, "right") % 2 == 1

    def admits_missing(self, attribute: Attribute) -> bool:
        """Return whether a missing value passes."""
        return bool(self.passes(attribute.fill)) if self.missing is None else self.missing

    def select(self, values: Sequence[Any], passing: bool) -> list[Any]:
        """Return those of a nominal attribute's values, or of their names, that pass, or else those that fail."""
        return [value for position, value in enumerate(values) if self.passes(position) == passing]

    def describe(self, attribute: Attribute) -> str:
        """Return the condition in words."""
        return wording.condition(self, attribute)


@dataclass(frozen=True)
class Term:
    """A part of a formula: `slope` times a column's number, or 1 if `test` holds, or the effect of its category."""

    attribute: ColumnIndex
    slope: Finite
    test: Condition | None = None
    effects: tuple[Finite, ...] = ()  # The last is that of a missing category.

    def factors(self, attribute: Attribute, column: Array) -> Array:
        """Return what the slope multiplies, for each cell of a table's column."""
        if self.test:
            return self.test.holds(attribute, column).astype(float)
        values = attribute.read(column)
        return np.array(self.effects)[values.astype(np.int64)] if self.effects else values


def summands(terms: Sequence[Term], attributes: Sequence[Attribute], table: Array) -> Array:
    """Return what each term adds for each row of a table, in shape (terms, rows)."""
    parts = [term.slope * term.factors(attributes[term.attribute], table[:, term.attribute]) for term in terms]
    return np.reshape(parts, (len(terms), len(table)))


class AnyRule(Protocol):
    """What a rule has, whatever its outcome is."""

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The tests that a row must all pass."""

    @property
    def support(self) -> float:
        """The training rows that it decides, or their weight."""


def check_table(X: ArrayLike) -> Array:
    """Return `X` as a numeric table, in which NaN means missing."""
    table = numeric_array("X", X)
    if table.ndim != 2:
        raise ValueError(f"X must have shape (rows, attributes), not {table.shape}")
    refuse_cells("X", table, np.isinf(table), "is infinite")
    return table
