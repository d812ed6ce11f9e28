"""The one path from rows of text to typed columns, which every format takes."""

import io
import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast.io.cells import detect_decimal
from lcs_fast.io.table import Role, Table, TableFile
from lcs_fast.io.text_column import TextColumn

# From pandas 3.1 on, exact parsing is the default and the option is deprecated.
_EXACT_FLOATS = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}


@dataclass(kw_only=True)
class FileOfRows(TableFile):
    """A file whose reader has put its rows into CSV's syntax, each with enough cells.

    pandas splits them, and converts the columns of plain numbers. Any other column goes through a `TextColumn`.
    """

    NOT_A_NUMBER: ClassVar[str]  # the advice for a word among numbers

    rows: list[str]
    lines: Array  # on which each row begins
    numeric: Collection[int]  # the columns that are declared as numbers, or that begin with numbers
    separator: str = ","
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
        numeric = [position for position in self.numeric if roles.get(position) is Role.VALUES]
        # Digits alone say nothing about the decimal mark.
        rows = zip(self.lines, self.sample, strict=False)
        sample = [(line, row[position]) for line, row in rows for position in numeric if not row[position].isdecimal()]
        columns = self._split(roles, numeric, self.options.decimal or detect_decimal(sample, self.separator))

        notes: list[str] = []
        numbers: dict[int, TextColumn] = {}
        for position, role in roles.items():
            values = columns[position]
            if values.dtype.kind in "fiu" and not np.isinf(values).any():
                continue
            codes, distinct = pd.factorize(values)
            column = TextColumn(self.names[position], self.lines, codes, list(map(str, distinct)))
            column = self.interpreted(position, role, column)
            if role is Role.VALUES and self.holds_numbers(position, column):
                numbers[position] = column
                continue
            columns[position] = column.labels()
            if role is not Role.TEXT:
                notes += self.remarks(column)

        if numbers:
            # A row below the sample may be the first with a comma.
            cells = itertools.chain(sample, *map(TextColumn.first_cells, numbers.values()))
            decimal = self.options.decimal or detect_decimal(cells, self.separator)
            for position, column in numbers.items():
                columns[position] = column.numbers(decimal, self.NOT_A_NUMBER)

        frame = pd.DataFrame(columns, pd.Index(self.lines, name="line"))
        frame.columns = [self.names[position] for position in roles]
        return Table(frame, notes=notes, units={column.name: column.unit for column in numbers.values() if column.unit})

    def _split(self, roles: Mapping[int, Role], numeric: list[int], decimal: str) -> dict[int, Array]:
        """Return the columns as text, except those in `numeric` that hold only plain numbers and missing values."""
        # With a separator at its end, no row is blank.
        text = f"{self.separator}\n".join([*self.rows, ""])
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=self.separator,
            header=None,
            usecols=list(roles),
            dtype=dict.fromkeys(roles.keys() - numeric, object),
            decimal=decimal,
            na_values={position: list(self.missing_words(position, Role.VALUES)) for position in numeric},
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EXACT_FLOATS,
        )
        return {position: column.to_numpy() for position, column in frame.items()}
