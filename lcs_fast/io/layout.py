"""Works out, from its first lines, how a delimited file is laid out."""

import csv
import io
import statistics
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lcs_fast._base.checks import check_limit
from lcs_fast.io import limits
from lcs_fast.io.cells import is_number

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 100_000
_FEWEST_SAMPLE_ROWS = 5  # of a very wide table: a title, the header and some data
_SEPARATORS = "\t;|, "  # by priority: a file with semicolons may well have commas in every line too


class Record(NamedTuple):
    """A row of the file, before it is known to be a title, the header or data."""

    line: int  # from 1
    last_line: int  # later than `line` if a quoted cell holds a line break
    cells: list[str]
    text: str


def records(stream: io.BytesIO, separator: str, line: int = 1) -> Iterator[Record]:
    """Give the records that have any content, from a stream that stands at `line`. It is never read ahead."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for written in stream:
            text = written.decode().removesuffix("\n")
            # Where white space separates the cells, it all becomes spaces, and leaves the lines' ends.
            taken.append(text.replace("\t", " ").strip() if separator == " " else text)
            yield taken[-1] + "\n"

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
            if any(map(str.strip, cells)):
                yield Record(line, line + len(taken) - 1, cells, "\n".join(taken))
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(f"line {line} has a stray quote or an overlong cell ({error})") from None


def sample(text: bytes, separator: str) -> list[Record]:
    """Return the first records, with their cells trimmed."""
    first = []
    n_cells = 0
    for record in records(io.BytesIO(text), separator):
        record.cells[:] = map(str.strip, record.cells)
        first.append(record)
        n_cells += len(record.cells)
        has_enough_cells = n_cells >= _SAMPLE_CELLS and len(first) >= _FEWEST_SAMPLE_ROWS
        if has_enough_cells or len(first) >= _SAMPLE_ROWS or len(record.cells) > limits.MOST_COLUMNS + 1:
            break
    return first


def _usual_length(rows: Sequence[Record]) -> tuple[int, float]:
    """Return the most common number of cells, the larger on a tie, and the share of rows that have it."""
    lengths = [len(row.cells) for row in rows]
    usual = max(statistics.multimode(lengths))
    return usual, lengths.count(usual) / len(lengths)


def detect_separator(text: bytes) -> str:
    """Return the separator that gives most rows the same number of cells. White space is the last resort."""
    best = ","
    best_share = 0.0
    for separator in _SEPARATORS:
        try:
            rows = sample(text, separator)
            length, share = _usual_length(rows)
        except ValueError:  # There is a stray quote, or no row.
            continue
        if separator == " ":
            is_prose = share < 1 and not any(is_number(cell) for row in rows for cell in row.cells)
            if best_share or is_prose:
                continue
        if length > 1 and share > best_share:
            best = separator
            best_share = share
    return best


def table_width(rows: Sequence[Record]) -> int:
    """Return the usual number of cells, less those at the end that a trailing separator leaves empty."""
    width, _ = _usual_length(rows)
    check_limit("columns", width - 1, limits.MOST_COLUMNS)
    while width > 1 and not any(any(row.cells[width - 1 : width]) for row in rows):
        width -= 1
    return width


def numeric_columns(rows: Sequence[Sequence[str]], width: int, missing: Collection[str]) -> list[int]:
    """Return the positions of the columns in which half of the values are numbers."""
    columns = ([row[i] for row in rows if row[i] not in missing] for i in range(width))
    return [i for i, cells in enumerate(columns) if cells and 2 * sum(map(is_number, cells)) >= len(cells)]


def count_title_rows(rows: Sequence[Record], width: int, missing: Collection[str]) -> int:
    """Count the rows of a title or of export details, which stand above a header or apart from the data."""
    count = 0
    while count < len(rows) - 1 and _may_be_title(rows[count].cells, width):
        count += 1
    if not count:
        return 0
    below = rows[count]
    is_set_apart = below.line > rows[count - 1].last_line + 1
    is_above_header = not any(is_number(cell) or cell in missing for cell in below.cells[1:width])
    return count if is_set_apart or is_above_header else 0


def _may_be_title(cells: list[str], width: int) -> bool:
    """Return whether a row has just a cell of text, or two at its start, and is no header beside an index."""
    filled = list(filter(None, cells))
    if is_number(filled[0]):
        return False
    if len(filled) == 1:
        return width > 2 or (width == 2 and cells != ["", *filled])
    return width > 3 and filled == cells[:2]


def starts_with_header(rows: Sequence[Record], width: int, missing: Collection[str]) -> bool:
    """Compare the first row with the columns below it. Where the signs disagree, the user must decide."""
    first = rows[0].cells
    rest = [row.cells for row in rows[1:] if len(row.cells) >= width]
    if len(first) < width:  # An index column has no name.
        return True
    if not rest:
        return not any(map(is_number, first[:width]))
    numeric = set(numeric_columns(rest, width, missing))
    numbers = []  # the first row's numbers above columns of numbers
    above_fractions = []  # for each of those, whether its column holds fractions
    has_word = False  # above a column of numbers
    recurring = []  # for each cell above a column of text, whether it occurs in that column
    has_categories = False  # whether one of those columns has few values
    for position, (cell, *column) in zip(range(width), zip(first, *rest, strict=False), strict=False):
        if position in numeric and is_number(cell):
            numbers.append(cell)
            n_fractions = sum(not value.lstrip("-").isdecimal() for value in column)
            above_fractions.append(n_fractions >= max(0.9 * len(column), 3))
        elif cell in missing:
            continue
        elif position in numeric:
            has_word = True
        else:
            recurring.append(cell in column)
            has_categories |= 5 * len(set(column)) <= len(column)

    if not numbers:
        if has_word or not any(recurring):
            return True
        if 2 * sum(recurring) >= len(recurring):
            return False
    elif not has_word:
        # Numbers can be names too: the 0, 1, 2 of pandas, years beside a word, or whole numbers above fractions.
        counts_columns = len(numbers) > 2 and numbers == list(map(str, range(len(numbers))))
        if counts_columns and (all(above_fractions) or not first[0]):
            return True
        has_lone_word = has_categories and not any(recurring)
        are_whole = len(numbers) > 1 and all(map(str.isdecimal, numbers))
        if not (counts_columns or has_lone_word or (are_whole and all(above_fractions))):
            return False
    raise ValueError(f"line {rows[0].line} could be a header or data; pass --header or --no-header")
