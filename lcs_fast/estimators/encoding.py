"""From a table with columns of any kind to numbers."""

import contextlib
import decimal
import functools
import itertools
import numbers
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import check_limit, warn
from lcs_fast._store.codec import Below
from lcs_fast.estimators.frames import Cells, column_at, columns_at
from lcs_fast.io import MISSING, is_number, is_row_counter, limits, unusable_reason

_LARGEST_VALUE = 1e100
_BLOCK_CELLS = 2**20  # A large table is converted in blocks of columns, so that it needs little memory.
_NO_NUMBERS = (bool, np.timedelta64)  # though both count as integers


@dataclass(frozen=True)
class Column:
    """A column that an estimator reads, at `position` in the user's table. If it is `ordered`, its categories rise."""

    position: Annotated[int, Below("features")]
    name: str
    categories: tuple[str, ...] | None = None
    ordered: bool = False

    def __post_init__(self) -> None:
        check_limit(f"categories in the column {self.name!r}", len(self.categories or ()), limits.MOST_CATEGORIES)


@dataclass(frozen=True)
class TableEncoder:
    """Numbers stay as they are, a category becomes its position, and a missing or unseen value becomes NaN."""

    columns: tuple[Column, ...]

    def __post_init__(self) -> None:
        if not self.columns:
            raise ValueError("X has no column that can be learned from")
        if any(left.position >= right.position for left, right in itertools.pairwise(self.columns)):
            raise ValueError("the positions of its columns must rise")

    @classmethod
    def fit(cls, frame: pd.DataFrame, named: bool = True, classifies: bool = False) -> Self:
        """Choose the columns to learn from, and list their categories.

        Numbers are examined only if the columns are `named` and there are several. A classifier keeps the order of
        ordered categories.
        """
        limits.check_table_size(*frame.shape)
        columns = []
        for position, (label, values) in enumerate(frame.items()):
            name = str(label)
            if _holds_numbers(values):
                if not named or frame.shape[1] == 1 or _is_usable_quantity(name, values, classifies):
                    columns.append(Column(position, name))
            elif classifies and values.dtype == "category" and values.cat.ordered:
                categories = dict.fromkeys(map(_spelling, values.cat.categories))
                columns.append(Column(position, name, tuple(categories), ordered=True))
            else:
                _, texts = _spellings(values)
                if _are_usable_categories(name, values, texts[:1000]):
                    columns.append(Column(position, name, tuple(sorted(set(texts)))))
        return cls(tuple(columns))

    def with_categories_of(self, cells: Cells, blank: Collection[int]) -> Self:
        """Append new categories to the known ones. A `blank` column takes its type from its first values."""
        columns = list(self.columns)
        for index, column in enumerate(columns):
            values = column_at(cells, column.position)
            categories = column.categories
            if index in blank and values.notna().any():
                categories = None if _holds_numbers(values) else ()
            if categories is not None:
                known = set(map(_loosely, (*categories, *MISSING)))
                categories += tuple(sorted({text for text in _spellings(values)[1] if _loosely(text) not in known}))
            if column.ordered and categories != column.categories:
                raise ValueError(
                    f"the ordered column {column.name!r} has new categories; its first batch must list all"
                )
            columns[index] = replace(column, categories=categories)
        return type(self)(tuple(columns))

    def without_categories_except(self, used: Collection[int]) -> Self:
        """Forget the categories of the columns whose indices are not in `used`, since they are cells of the table.

        Every value of such a column is missing from then on.
        """
        columns = list(self.columns)
        for index, column in enumerate(columns):
            if column.categories and index not in used:
                columns[index] = replace(column, categories=())
        return type(self)(tuple(columns))

    @property
    def nominal(self) -> tuple[bool, ...]:
        return tuple(column.categories is not None for column in self.columns)

    @functools.cached_property
    def _numeric(self) -> Array:
        """The indices of the columns of numbers."""
        return np.flatnonzero(np.logical_not(self.nominal))

    @functools.cached_property
    def numeric_positions(self) -> Array:
        """Where the columns of numbers stand in the user's table."""
        return np.array([column.position for column in self.columns])[self._numeric]

    @functools.cached_property
    def _with_categories(self) -> list[int]:
        """The indices of the columns that have any categories."""
        return [index for index, column in enumerate(self.columns) if column.categories]

    def transform(self, cells: Cells, dtype: type = np.float64) -> Array:
        """Return the columns as a table of numbers. Only a block that is not plain is read column by column."""
        table: Array = np.full((len(cells), len(self.columns)), np.nan, dtype, order="F")
        width = 1 + _BLOCK_CELLS // len(cells)
        for start in range(0, len(self._numeric), width):
            indices = self._numeric[start : start + width]
            block = _plain_numbers(columns_at(cells, self.numeric_positions[start : start + width]))
            if block is None:
                block = np.transpose([_numbers(cells, self.columns[index]) for index in indices])
            table[:, indices] = block
        for index in self._with_categories:
            table[:, index] = _positions(cells, self.columns[index])
        return table


def _is_usable_quantity(name: str, values: pd.Series, classifies: bool) -> bool:
    """Warn of numbers that look like no quantity, and return whether to use them.

    A classifier leaves out a row counter, which a regressor takes for a time index. No other column of numbers is
    left out, since a name such as "Reynolds number" proves nothing.
    """
    reason = unusable_reason(name, pd.Series(_floats(values)) if values.dtype == object else values)
    if not reason:
        return True
    ignored = classifies and values.dtype.kind != "f" and is_row_counter(name, _floats(values))
    fate = 'ignored, unless its dtype is "float"' if ignored else "used as a quantity, so drop it if it is none"
    warn(f"the column {name!r} looks like {reason}: it is {fate}")
    return not ignored


def _are_usable_categories(name: str, values: pd.Series, texts: list[str]) -> bool:
    """Warn of values that look like no categories, and return whether to use them. `texts` has some spellings."""
    if values.dtype != "category" and len(texts) > 5 and sum(map(is_number, texts)) > 0.8 * len(texts):
        warn(f"the column {name!r} holds numbers as text or mixed with text; see pandas.to_numeric")
    reason = unusable_reason(name, values)
    if reason:
        warn(f'the column {name!r} looks like {reason}: it is ignored, unless its dtype is "category"')
    return not reason


def _holds_numbers(values: pd.Series) -> bool:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: the column {values.name!r}")
    if values.dtype == object:
        return _are_numbers(values.dropna().to_numpy())
    return values.dtype.kind in "fiu"


def _are_numbers(objects: Array) -> bool:
    kinds = set(map(type, objects))
    return all(issubclass(kind, numbers.Real | decimal.Decimal) and kind not in _NO_NUMBERS for kind in kinds)


def _floats(values: pd.Series) -> Array:
    """Return the values as floats, with NaN for whatever is no number."""
    if values.dtype.kind not in "fiub" and not _holds_numbers(values):
        values = pd.to_numeric(values.astype(object), errors="coerce")
    try:
        return values.to_numpy(float, na_value=np.nan)
    except OverflowError:
        raise ValueError(f"the column {values.name!r} holds a number beyond ±{_LARGEST_VALUE:g}") from None


def _spelling(value: Any) -> str:
    """Return one spelling for 1, 1.0 and "1", which pandas turns into each other as a column's other values demand."""
    whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value).is_integer()
    return str(int(value)) if whole else str(value)


def _spellings(values: pd.Series) -> tuple[Array, list[str]]:
    """Return for each row an index, or -1 if it is missing, and the text that each index stands for."""
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # lists or other unhashable cells
        codes, distinct = pd.factorize(values.map(str, na_action="ignore"))
    return codes, [_spelling(value) for value in distinct]


def _loosely(text: str) -> str:
    """Return what survives a spreadsheet, which rewrites 01 as 1 and true as TRUE, and may drop padding."""
    with contextlib.suppress(ValueError):
        return _spelling(float(text))
    folded = text.strip().casefold()
    return {"true": "1", "false": "0"}.get(folded, folded)


def _positions(cells: Cells, column: Column) -> Array:
    """Return each value's position among the categories. A value may be respelled, as long as only one fits."""
    exact = {text: position for position, text in enumerate(column.categories or ())}
    loose: dict[str, float] = {}
    for text, position in exact.items():
        loose[_loosely(text)] = np.nan if _loosely(text) in loose else position
    codes, texts = _spellings(column_at(cells, column.position))
    positions = [exact.get(text, loose.get(_loosely(text), np.nan)) for text in texts]
    unseen = [text for text in itertools.compress(texts, np.isnan(positions)) if text.strip() not in MISSING]
    if unseen:
        warn(f"{len(unseen)} value(s) of {column.name!r}, such as {unseen[0]!r}, are new and count as missing")
    return np.append(positions, np.nan)[codes]


def _plain_numbers(block: Array) -> Array | None:
    """Return a block of cells as floats, or None unless all are numbers within the limit."""
    if block.dtype.kind in "fiub" or _are_numbers(block.ravel("K")):
        with contextlib.suppress(OverflowError):
            floats = block.astype(float, copy=False)
            if not (abs(floats) > _LARGEST_VALUE).any():
                return floats
    return None


def _numbers(cells: Cells, column: Column) -> Array:
    values = column_at(cells, column.position)
    array = _floats(values)
    for bad, problem in (
        (np.isnan(array) & pd.notna(values.array), "is not a number, as it was in training"),
        (abs(array) > _LARGEST_VALUE, f"is infinite or beyond ±{_LARGEST_VALUE:g}"),
    ):
        if bad.any():
            row = int(bad.argmax())
            where = f"line {values.index[row]}" if values.index.name == "line" else f"row {row}"
            raise ValueError(f"X at {where}, column {column.name!r}: {values.iloc[row]} {problem}")
    return array
