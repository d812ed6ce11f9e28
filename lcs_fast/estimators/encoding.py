"""From a DataFrame with columns of any kind to numbers."""

import contextlib
import decimal
import itertools
import numbers
import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast.estimators.saved import list_of, of_type
from lcs_fast.io import limits
from lcs_fast.io.cells import MISSING, is_number
from lcs_fast.io.columns import is_row_counter, unusable_reason

_LARGEST_VALUE = 1e100
_NO_NUMBERS = (bool, np.timedelta64)  # though both count as integers


@dataclass(frozen=True)
class Column:
    position: int  # in the user's table
    name: str
    categories: tuple[str, ...] | None = None
    ordered: bool = False  # whether the categories rise


@dataclass(frozen=True)
class TableEncoder:
    """Numbers stay as they are, a category becomes its position, and a missing or unseen value becomes NaN."""

    columns: tuple[Column, ...]

    @classmethod
    def fit(cls, frame: Any, named: bool = True, classifies: bool = False) -> Self:
        """Choose the columns to learn from, and list their categories.

        Numbers are examined only if the columns are `named` and there are several. A classifier keeps the order of
        ordered categories and leaves out a row counter, which a regressor takes for a time index. No other column of
        numbers is left out, since a name such as "Reynolds number" proves nothing.
        """
        limits.check_table_size(*frame.shape)
        columns = []
        for position, (label, values) in enumerate(frame.items()):
            name, numeric = str(label), _holds_numbers(values)
            if not numeric and values.dtype != "category" and _mostly_numbers(values):
                warnings.warn(
                    f"the column {name!r} holds numbers as text or mixed with text; see pandas.to_numeric", stacklevel=4
                )
            is_float = values.dtype.kind == "f"
            if numeric and values.dtype == object:
                values = pd.Series(_floats(values))
            examined = not numeric or (named and frame.shape[1] > 1)
            if examined and (reason := unusable_reason(name, values)):
                finding = f"the column {name!r} looks like {reason}"
                if not numeric or (classifies and not is_float and is_row_counter(name, _floats(values))):
                    dtype = "float" if numeric else "category"
                    warnings.warn(f'{finding}: it is ignored, unless its dtype is "{dtype}"', stacklevel=4)
                    continue
                warnings.warn(f"{finding}: it is used as a quantity, so drop it if it is none", stacklevel=4)
            categories = None if numeric else tuple(sorted(set(_spellings(values)[1])))
            if ordered := classifies and values.dtype == "category" and values.cat.ordered:
                categories = tuple(dict.fromkeys(map(_spelling, values.cat.categories)))
            limits.check_limit(f"categories in the column {name!r}", len(categories or ()), limits.MOST_CATEGORIES)
            columns.append(Column(position, name, categories, bool(ordered)))
        if not columns:
            raise ValueError("X has no column that can be learned from")
        return cls(tuple(columns))

    def with_categories_of(self, frame: Any, blank: Collection[int]) -> Self:
        """New categories come last, so that the others keep their positions. `blank` columns have had no value yet."""
        columns = list(self.columns)
        for index, column in enumerate(columns):
            values = frame.iloc[:, column.position]
            if index in blank and values.notna().any():
                column = columns[index] = replace(column, categories=None if _holds_numbers(values) else ())
            if column.categories is not None:
                known = {_loosely(text) for text in (*column.categories, *MISSING)}
                new = sorted({t for t in _spellings(values)[1] if _loosely(t) not in known})
                count = len(column.categories) + len(new)
                limits.check_limit(f"categories in the column {column.name!r}", count, limits.MOST_CATEGORIES)
                columns[index] = replace(column, categories=(*column.categories, *new))
        return type(self)(tuple(columns))

    def without_categories_except(self, used: Collection[int]) -> Self:
        """Forget the categories of the columns whose indices are not in `used`, since they are cells of the table.

        Every value of such a column is missing from then on.
        """
        columns = list(self.columns)
        for index, column in enumerate(columns):
            if column.categories is not None and index not in used:
                columns[index] = replace(column, categories=())
        return type(self)(tuple(columns))

    @property
    def nominal(self) -> tuple[bool, ...]:
        return tuple(column.categories is not None for column in self.columns)

    def transform(self, frame: Any) -> Array:
        table = np.empty((len(frame), len(self.columns)), order="F")
        for index, column in enumerate(self.columns):
            values = frame.iloc[:, column.position]
            table[:, index] = _numbers(values, column) if column.categories is None else _positions(values, column)
        return table

    @classmethod
    def restore(cls, saved: list[dict[str, Any]], width: int) -> Self:
        columns = []
        for column in list_of("columns", saved, dict):
            position, listed = (
                whole_number("a column's position", column["position"], 0, width - 1),
                column["categories"],
            )
            categories = None if listed is None else tuple(list_of("categories", listed, str))
            name, ordered = (
                of_type("column's name", column["name"], str),
                of_type("ordered", column.get("ordered", False), bool),
            )
            columns.append(Column(position, name, categories, ordered))
        if not columns or any(a.position >= b.position for a, b in itertools.pairwise(columns)):
            raise ValueError("it needs at least one column, and their positions must rise")
        return cls(tuple(columns))


def _holds_numbers(values: Any) -> bool:
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: the column {values.name!r}")
    if values.dtype == object:
        kinds = set(map(type, values.dropna().to_numpy()))
        return all(issubclass(kind, numbers.Real | decimal.Decimal) and kind not in _NO_NUMBERS for kind in kinds)
    return values.dtype.kind in "fiu"


def _floats(values: Any) -> Array:
    """NaN for whatever is no number."""
    if values.dtype.kind not in "fiub" and not _holds_numbers(values):
        values = pd.to_numeric(values.astype(object), errors="coerce")
    try:
        return values.to_numpy(float, na_value=np.nan)
    except OverflowError:
        raise ValueError(f"the column {values.name!r} holds a number beyond ±{_LARGEST_VALUE:g}") from None


def _mostly_numbers(values: Any) -> bool:
    texts = _spellings(values)[1][:1000]
    return len(texts) > 5 and sum(map(is_number, texts)) > 0.8 * len(texts)


def _spelling(value: Any) -> str:
    """One spelling for 1, 1.0 and "1", which pandas turns into each other as a column's other values demand."""
    whole = isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value).is_integer()
    return str(int(value)) if whole else str(value)


def _spellings(values: Any) -> tuple[Array, list[str]]:
    """For each row an index, or -1 if it is missing, and the text that each index stands for."""
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # lists or other unhashable cells
        codes, distinct = pd.factorize(values.map(str, na_action="ignore"))
    return codes, [_spelling(value) for value in distinct]


def _loosely(text: str) -> str:
    """What survives a spreadsheet, which rewrites 01 as 1 and true as TRUE, and may drop padding."""
    with contextlib.suppress(ValueError):
        return _spelling(float(text))
    folded = text.strip().casefold()
    return {"true": "1", "false": "0"}.get(folded, folded)


def _positions(values: Any, column: Column) -> Array:
    if not column.categories:
        return np.full(len(values), np.nan)
    exact = {text: float(position) for position, text in enumerate(column.categories or ())}
    loose: dict[str, float] = {}
    for text, position in exact.items():
        loose[_loosely(text)] = np.nan if _loosely(text) in loose else position
    codes, texts = _spellings(values)
    positions = [exact[text] if text in exact else loose.get(_loosely(text), np.nan) for text in texts]
    if unseen := [
        text
        for text, position in zip(texts, positions, strict=True)
        if np.isnan(position) and text.strip() not in MISSING
    ]:
        warnings.warn(
            f"{len(unseen)} value(s) of {column.name!r}, such as {unseen[0]!r}, are new and count as missing",
            stacklevel=2,
        )
    return np.array([*positions, np.nan])[codes]


def _numbers(values: Any, column: Column) -> Array:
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
