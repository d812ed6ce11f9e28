"""From the text of rows to typed columns. Tables may be wide, so a column meets pandas as seldom as it can."""

import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.io import cells
from lcs_fast.io.columns import are_numbered_classes
from lcs_fast.io.table import Role

# From pandas 3.1 on, exact parsing is the default and the option is deprecated.
_EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
_PLUS_OR_LEADING_ZERO = re.compile(r"\s*(\+|-?0[0-9])")
_MOST_FORMATTED_LABELS = 20
_INFINITE = "is infinite; correct it, or pass it as --missing"


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _place(line: int, name: str, cell: str) -> str:
    return f"line {line}, column {name!r}: {cell[:60]!r}"


@dataclass(frozen=True)
class NumberColumn:
    """A column in which pandas found only numbers."""

    name: str
    lines: Array
    values: Array

    def holds_numbers(self) -> bool:
        return True

    def numbers(self, decimal: str, advice: str) -> Array:
        if (infinite := np.isinf(self.values)).any():
            row = infinite.argmax()
            raise ValueError(f"{_place(self.lines[row], self.name, str(self.values[row]))} {_INFINITE}")
        return self.values


@dataclass(frozen=True)
class TextColumn:
    """A column as its distinct cells, so that each is examined once."""

    name: str
    lines: Array
    distinct: list[str]  # in the order in which they appear
    codes: Array  # for each row a position among them, or -1 for no value

    @classmethod
    def of(cls, name: str, lines: Array, values: Array) -> Self:
        codes, distinct = pd.factorize(values)
        return cls(name, lines, list(map(str, distinct)), codes)

    def rewritten(self, rewrite: Callable[[str], str | None]) -> Self:
        codes, distinct = pd.factorize(np.array([*map(rewrite, self.distinct), None], object))
        return replace(self, distinct=list(distinct), codes=codes[self.codes])

    def without(self, missing: Collection[str]) -> Self:
        return self.rewritten(lambda cell: None if cell.strip() in missing else cell)

    def labels(self) -> Array:
        return np.array([*self.distinct, np.nan], object)[self.codes]

    def first_cells(self) -> Iterator[tuple[int, str]]:
        """Each distinct cell, after the line where it first appears."""
        first_rows = np.unique(self.codes, return_index=True)[1][::-1][: len(self.distinct)][::-1]
        return zip(self.lines[first_rows], self.distinct, strict=True)

    def _place(self, code: int) -> str:
        return _place(self.lines[np.argmax(self.codes == code)], self.name, self.distinct[code])

    def refuse(self, bad: Sequence[bool] | Array, problem: str) -> None:
        """`bad` has an entry for each distinct cell."""
        if np.any(bad):
            raise ValueError(f"{self._place(int(np.argmax(bad)))} {problem}")

    def holds_numbers(self) -> bool:
        """Whether half of the cells, or nearly all distinct ones, are numbers.

        Beside words, a few values such as `1%` and `2%` are labels too.
        """
        numeric = np.array(list(map(cells.is_number, self.distinct)), bool)
        with_unit = list(map(cells.has_unit, self.distinct))
        if sum(with_unit) > numeric.sum() and sum(with_unit) + numeric.sum() == len(numeric):
            self.refuse(
                with_unit, "is a number with a unit; remove the units, or pass the column as --categorical or --ignore"
            )
        if not numeric.all():
            formatted = np.array(list(map(cells.has_format, self.distinct)))
            if formatted.sum() <= _MOST_FORMATTED_LABELS:
                numeric &= ~formatted
        counts = np.bincount(self.codes + 1, minlength=len(numeric) + 1)[1:]
        return bool(2 * counts[numeric].sum() >= counts.sum() or numeric.sum() >= 0.8 * len(numeric))

    def numbers(self, decimal: str, advice: str) -> Array:
        values = np.array([cells.to_number(cell, decimal) for cell in self.distinct])
        self.refuse(np.isnan(values), f"is not a number{advice}")
        self.refuse(np.isinf(values), _INFINITE)
        self._refuse_mixed_units(values)
        numbers = np.append(values, np.nan)[self.codes]
        return numbers.astype(np.int64) if ((numbers % 1 == 0) & (abs(numbers) < 2**53)).all() else numbers

    def unit(self) -> str:
        """Return the first currency or percent sign among the cells, or an empty text."""
        return next(filter(None, (cells.split_format(cell)[1] for cell in self.distinct)), "")

    def _refuse_mixed_units(self, values: Array) -> None:
        """A bare number may stand among amounts of one currency, but among percentages 7 could be 7% or 700%."""
        if first := self.unit():
            units = [cells.split_format(cell)[1] for cell in self.distinct]
            allowed = (first,) if first == "%" else (first, "")
            others = ~np.isin(units, allowed) & (values != 0)
            self.refuse(others, f"is not in {first}, as other cells are; convert it, or pass the column as --ignore")

    def similar_spellings(self) -> list[str]:
        """A note if two values differ only in letter case, width, padding, a plus sign or a final period."""
        seen: dict[str, str] = {}
        for code, value in enumerate(self.distinct[:1000]):
            key = re.sub(r"^\+?0*(?=[0-9])", "", cells.plain(value).casefold().rstrip("."))
            if (other := seen.setdefault(key, value)) != value:
                return [f"{self._place(code)} and {other!r} count as different values"]
        return []


class Rows:
    """Rows in CSV's syntax, each long enough. The first `skipped` cells of each belong to no column."""

    def __init__(
        self, texts: Sequence[str], lines: Sequence[int], names: Sequence[str], separator: str, skipped: int = 0
    ) -> None:
        self._content, self._lines, self._names = "\n".join([*texts, ""]).encode(), np.array(lines), names
        self.separator, self.skipped = separator, skipped

    def _read(self, columns: Sequence[int], numeric: Collection[int], **options: Any) -> Iterator[Array]:
        frame = pd.read_csv(
            io.BytesIO(self._content),
            sep=self.separator,
            header=None,
            usecols=[i + self.skipped for i in columns],
            dtype={i + self.skipped: object for i in columns if i not in numeric},
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **options,
            **_EXACT_FLOATS,
        )
        return (column.to_numpy() for _, column in frame.items())

    def split(self, numeric: Collection[int], decimal: str, missing: Collection[str]) -> list[Any]:
        """The columns. Only those in `numeric` may become a `NumberColumn`, and lose their `missing` words."""
        gaps = {i + self.skipped: list(missing) for i in numeric}
        columns = self._read(range(len(self._names)), numeric, decimal=decimal, na_values=gaps)
        return [
            (NumberColumn if values.dtype.kind in "fiu" else TextColumn.of)(name, self._lines, values)
            for name, values in zip(self._names, columns, strict=True)
        ]

    def numbers_or_classes(self, index: int, numbers: Array, role: Role) -> Array | TextColumn:
        """A column's numbers, or its text if they are classes that someone typed as 01, +1, (1) or $1."""
        if role is Role.CLASSES or (role is Role.TARGET and are_numbered_classes(numbers)):
            typed = np.where(np.isnan(numbers), np.nan, next(self._read([index], ())))
            column = TextColumn.of(self._names[index], self._lines, typed)
            if any(_PLUS_OR_LEADING_ZERO.match(cell) or cells.has_format(cell) for cell in column.distinct):
                return column
        return numbers

    def frame(self, columns: Sequence[Any]) -> Any:
        return pd.DataFrame(dict(enumerate(columns)), pd.Index(self._lines, name="line")).set_axis(self._names, axis=1)
