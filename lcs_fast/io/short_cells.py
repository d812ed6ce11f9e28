"""Reads the columns whose cells have at most two bytes, such as genotypes, many times faster than pandas does."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, kernel

if TYPE_CHECKING:
    from lcs_fast.io.csv_text import CsvText

_LINE_FEED, _SPACE, _QUOTE = b'\n "'
_LONGEST = 2  # bytes
_NUMBERS = range(-9, 100)
_UNWANTED = -1


def read_short_columns(
    text: "CsvText", n_rows: int, wanted: Sequence[int], missing: Collection[str]
) -> tuple[Array, Array]:
    """Flag the `wanted` columns that hold only whole numbers from -9 to 99 and short `missing` words, and read them.

    The second result is float32, in shape (flagged columns, n_rows).
    """
    # A short cell's bytes, taken as one number, say where its meaning is. Infinity stands for any other text.
    meanings = np.full(256**_LONGEST, np.inf, np.float32)
    for cell, value in ({str(number): number for number in _NUMBERS} | dict.fromkeys(missing, np.nan)).items():
        if len(cell.encode()) <= _LONGEST:
            meanings[int.from_bytes(cell.encode())] = value
    places = np.full(max(wanted) + 1, _UNWANTED)
    places[wanted] = range(len(wanted))
    columns = np.empty((len(wanted), n_rows), np.float32)
    fill_columns(
        np.frombuffer(text.content, np.uint8, offset=text.start), ord(text.separator), meanings, places, columns
    )
    is_short = places[wanted] != _UNWANTED
    return is_short, columns if is_short.all() else columns[is_short]


@entry()
def fill_columns(codes: Array, separator: int, meanings: Array, places: Array, columns: Array) -> None:
    """Write the nth cell of each row to the column `places[n]`. A column with any other text becomes unwanted."""
    start = 0
    for row in range(columns.shape[1]):
        cell = 0
        is_last = False
        while not is_last:
            while codes[start] == _SPACE:
                start += 1
            end = _end_of_cell(codes, start, separator)
            if cell < len(places) and places[cell] != _UNWANTED:
                value = _meaning(codes, start, end, meanings)
                columns[places[cell], row] = value
                if value == np.inf:
                    places[cell] = _UNWANTED
            is_last = codes[end] == _LINE_FEED
            start = end + 1
            cell += 1


@kernel
def _end_of_cell(codes: Array, start: int, separator: int) -> int:
    """Return where the separator or line feed after a cell is. A quote matters only in a cell that begins with one."""
    has_quotes = codes[start] == _QUOTE
    is_quoted = False
    end = start
    while is_quoted or codes[end] not in (separator, _LINE_FEED):
        if has_quotes and codes[end] == _QUOTE:
            is_quoted = not is_quoted
        end += 1
    return end


@kernel
def _meaning(codes: Array, start: int, end: int, meanings: Array) -> float:
    if end - start > _LONGEST:
        return np.inf
    key = 0
    for position in range(start, end):
        key = 256 * key + int(codes[position])
    return meanings[key]
