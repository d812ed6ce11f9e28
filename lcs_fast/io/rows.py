"""The one path from rows of text to typed columns, which every format takes."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.io.cells import MISSING, detect_decimal
from lcs_fast.io.csv_text import CsvText
from lcs_fast.io.short_cells import read_short_columns
from lcs_fast.io.table import Role, Table, TableFile
from lcs_fast.io.text_column import TextColumn

_WIDE = 1000  # columns, above which small whole numbers are read as float32


@dataclass(kw_only=True)
class FileOfRows(TableFile):
    """A file whose reader has put its rows into CSV's syntax, each with enough cells.

    pandas splits them, and converts the columns of plain numbers. Any other column goes through a `TextColumn`.
    """

    NOT_A_NUMBER: ClassVar[str]  # the advice for a word among numbers

    text: CsvText
    lines: Array  # on which each row began in the file; the rows beyond these are left out
    numeric: Collection[int]  # the columns that are declared as numbers, or that begin with numbers
    first_cell: int = 0  # the first of a row that belongs to the table
    sample: Sequence[Sequence[str]] = ()  # the cells of the first rows, if they must tell the decimal mark

    def missing_words(self, position: int, role: Role) -> Collection[str]:
        """Return the cells that mean no value in a column."""
        raise NotImplementedError

    def interpreted(self, position: int, role: Role, column: TextColumn) -> TextColumn:
        """Return the column with the values that its cells stand for."""
        return column.without(self.missing_words(position, role))

    def holds_numbers(self, position: int, column: TextColumn) -> bool:
        return column.holds_numbers()

    def remarks(self, column: TextColumn) -> list[str]:
        """Return notes on a column of labels."""
        return column.similar_spellings()

    def typed_columns(self, roles: Mapping[int, Role]) -> Table:
        short = self._short_columns(roles)
        others = {position: role for position, role in roles.items() if position not in short}
        numeric = [position for position in self.numeric if others.get(position) is Role.VALUES]
        # Digits alone say nothing about the decimal mark.
        rows = zip(self.lines, self.sample, strict=False)
        sample = [(line, row[position]) for line, row in rows for position in numeric if not row[position].isdecimal()]
        separator = self.text.separator
        columns = self._split(others, numeric, self.options.decimal or detect_decimal(sample, separator))

        notes: list[str] = []
        numbers: dict[int, TextColumn] = {}
        for position, role in others.items():
            values = columns[position].values
            if values.dtype.kind in "fiu" and not np.isinf(values).any():
                continue
            codes, distinct = pd.factorize(values)
            texts = list(map(str, distinct.tolist()))
            column = self.interpreted(position, role, TextColumn(self.names[position], self.lines, codes, texts))
            if role is Role.VALUES and self.holds_numbers(position, column):
                numbers[position] = column
                continue
            if (
                isinstance(values, np.ndarray) or column.distinct != texts
            ):  # Otherwise pandas has made the labels already.
                columns[position] = column.labels()
            if role is not Role.TEXT:
                notes += self.remarks(column)

        if numbers:
            # A row below the sample may be the first with a comma.
            cells = itertools.chain(sample, *map(TextColumn.first_cells, numbers.values()))
            decimal = self.options.decimal or detect_decimal(cells, separator)
            for position, column in numbers.items():
                columns[position] = column.numbers(decimal, self.NOT_A_NUMBER)

        frame = pd.DataFrame(columns, copy=False)
        if not short.empty:
            frame = pd.concat([frame, short], axis=1)[list(roles)]
        frame.index = pd.Index(self.lines, name="line")
        frame.columns = [self.names[position] for position in roles]
        return Table(frame, notes=notes, units={column.name: column.unit for column in numbers.values() if column.unit})

    def _short_columns(self, roles: Mapping[int, Role]) -> pd.DataFrame:
        """Return, under their positions, the columns of a wide table that hold only small whole numbers and gaps."""
        # A file without a sample declares its numbers, and a declared target may have other words for missing.
        possible = roles if self.sample else self.numeric
        values = [position for position in possible if roles.get(position) is Role.VALUES and position != self.target]
        if len(values) <= _WIDE:
            return pd.DataFrame()
        wanted = [self.first_cell + position for position in values]
        missing = self.missing_words(values[0], Role.VALUES)
        is_short, columns = read_short_columns(self.text, len(self.lines), wanted, missing)
        return pd.DataFrame(columns.T, columns=np.array(values)[is_short], copy=False)

    def _split(self, roles: Mapping[int, Role], numeric: list[int], decimal: str) -> dict[int, Any]:
        """Return the columns as text, except those in `numeric` that hold only plain numbers and missing values."""
        if not roles:
            return {}
        first = self.first_cell
        missing = {first + position: self.missing_words(position, Role.VALUES) for position in numeric}
        numbers = set(missing)
        # pandas' own type for text pays off in long columns. A file without a sample declares its labels.
        if self.sample and len(self.lines) > len(roles):
            values = [first + position for position, role in roles.items() if role is Role.VALUES]
            missing = dict.fromkeys(values, MISSING) | missing
        wanted = sorted(first + position for position in roles)
        columns = self.text.columns(len(self.names), wanted, numbers, missing, nrows=len(self.lines), decimal=decimal)
        return {position: columns[first + position] for position in roles}
