"""A column of text, and its way to numbers or labels. Tables may be wide, so it meets pandas as seldom as it can."""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.io import cells

_MOST_FORMATTED_LABELS = 20
_MOST_COMPARED_SPELLINGS = 1000


@dataclass
class TextColumn:
    """A column as its distinct cells, so that each is examined once."""

    name: str
    lines: Array  # of each row
    codes: Array  # for each row a position among the distinct cells, or -1 for no value
    distinct: list[str]  # in the order in which they appear
    categories: Sequence[str] | None = None  # if the file declares them

    def rewritten(self, rewrite: Callable[[str], str | None]) -> Self:
        """Return the column with other cells, where None stands for no value."""
        found: dict[str, int] = {}
        codes = [-1 if cell is None else found.setdefault(cell, len(found)) for cell in map(rewrite, self.distinct)]
        return replace(self, codes=np.array([*codes, -1])[self.codes], distinct=list(found))

    def without(self, missing: Collection[str]) -> Self:
        return self.rewritten(lambda cell: None if cell.strip() in missing else cell)

    def first_cells(self) -> Iterator[tuple[int, str]]:
        """Give each distinct cell after the line where it first appears."""
        codes, first_rows = np.unique(self.codes, return_index=True)
        return zip(self.lines[first_rows[codes >= 0]], self.distinct, strict=True)

    def holds_numbers(self) -> bool:
        """Return whether half of the cells, or nearly all distinct ones, are numbers.

        Beside words, a few values such as `1%` and `2%` are labels too. A column of measurements is refused.
        """
        numeric = self._each(cells.is_number, bool)
        others = list(itertools.compress(self.distinct, ~numeric))
        if len(others) > numeric.sum() and all(map(cells.has_unit, others)):
            advice = "remove the units, or pass the column as --categorical or --ignore"
            self._refuse(~numeric, f"is a number with a unit; {advice}")
        if not numeric.any():
            return not others
        if others:
            formatted = self._each(cells.has_format, bool)
            if formatted.sum() <= _MOST_FORMATTED_LABELS:
                numeric &= ~formatted
        rows = numeric[self.codes[self.codes >= 0]]
        return bool(2 * rows.sum() >= len(rows) or numeric.sum() >= 0.8 * len(numeric))

    def numbers(self, decimal: str, advice: str) -> Array:
        """Return the column as numbers, which are integers if all are whole. `advice` ends the error for other text."""
        values = self._each(lambda cell: cells.to_number(cell, decimal), float)
        self._refuse(np.isnan(values), f"is not a number{advice}")
        self._refuse(np.isinf(values), "is infinite; correct it, or pass it as --missing")
        if self.unit:
            # A bare number may stand among amounts of one currency, but among percentages 7 could be 7% or 700%.
            allowed = ["%"] if self.unit == "%" else [self.unit, ""]
            others = ~np.isin(self._each(cells.unit_of, str), allowed) & (values != 0)
            self._refuse(
                others, f"is not in {self.unit}, as other cells are; convert it, or pass the column as --ignore"
            )
        numbers = np.append(values, np.nan)[self.codes]
        return numbers.astype(np.int64) if cells.are_integers(numbers) else numbers

    @functools.cached_property
    def unit(self) -> str:
        """The first currency or percent sign among the cells, or an empty text."""
        return next(filter(None, map(cells.unit_of, self.distinct)), "")

    def labels(self) -> "Array | pd.Categorical":
        """Return the column as text, or as its declared categories."""
        if self.categories is None:
            return np.array([*self.distinct, np.nan], object)[self.codes]
        declared = {value: position for position, value in enumerate(self.categories)}
        positions = self._each(lambda value: declared.get(value, -1), int)
        self._refuse(positions < 0, "is not a declared value")
        return pd.Categorical.from_codes(np.append(positions, -1)[self.codes], self.categories)

    def similar_spellings(self) -> list[str]:
        """Return a note if two values differ only in letter case, width, padding, a plus sign or a final period."""
        seen: dict[str, str] = {}
        for code, value in enumerate(self.distinct[:_MOST_COMPARED_SPELLINGS]):
            key = re.sub(r"^\+?0*(?=[0-9])", "", cells.plain(value).casefold().rstrip("."))
            if seen.setdefault(key, value) != value:
                return [f"{self._place(code)} and {seen[key]!r} count as different values"]
        return []

    def _each(self, function: Callable[[str], object], dtype: type) -> Array:
        return np.array(list(map(function, self.distinct)), dtype)

    def _place(self, code: int) -> str:
        return f"line {self.lines[np.argmax(self.codes == code)]}, column {self.name!r}: {self.distinct[code][:60]!r}"

    def _refuse(self, bad: Array, problem: str) -> None:
        """Raise an error for the first distinct cell that is `bad`."""
        if bad.any():
            raise ValueError(f"{self._place(int(bad.argmax()))} {problem}")
