"""Works out, from its first lines, how a delimited file is laid out."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lcs_fast.io.cells import is_number

_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 100_000
_SEPARATORS = "\t;|, "  # by priority: a file with semicolons may well have commas in every line too


class Record(NamedTuple):
    line: int  # from 1
    last_line: int  # later than `line` if a quoted cell holds a line break
    cells: list[str]


def prepare_lines(lines: Iterable[str], separator: str) -> Iterable[str]:
    return (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines


def records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """The records that have any content."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    previous = 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(previous + 1, reader.line_num, cells)
            previous = reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {previous + 1} has a stray quote or an overlong cell ({error})") from None


def sample(lines: Iterable[str], separator: str) -> list[Record]:
    first, size = [], 0
    for record in records(lines, separator):
        first.append(record._replace(cells=list(map(str.strip, record.cells))))
        size += len(record.cells)
        if len(first) >= _SAMPLE_ROWS or size >= _SAMPLE_CELLS:
            break
    return first


def usual_length(rows: Sequence[Record]) -> tuple[int, float]:
    """The most common number of cells, the larger on a tie, and the share of rows that have it."""
    count, length = max((count, length) for length, count in Counter(len(row.cells) for row in rows).items())
    return length, count / len(rows)


def detect_separator(lines: Sequence[str]) -> str:
    best, best_share = ",", 0.0
    for separator in _SEPARATORS:
        try:
            rows = sample(prepare_lines(lines, separator), separator)
        except ValueError:
            continue
        if not rows or (separator == " " and best_share):
            continue
        length, share = usual_length(rows)
        words_only = separator == " " and share < 1 and not any(is_number(cell) for row in rows for cell in row.cells)
        if length > 1 and share > best_share and not words_only:
            best, best_share = separator, share
    return best


def table_width(rows: Sequence[Record]) -> int:
    """The usual number of cells, less those at the end that a trailing separator leaves empty."""
    width, _ = usual_length(rows)
    while width > 1 and not any(row.cells[width - 1 : width] not in ([], [""]) for row in rows):
        width -= 1
    return width


def numeric_columns(rows: Sequence[Record], width: int, missing: Collection[str]) -> list[int]:
    full = [row.cells for row in rows if len(row.cells) >= width]
    columns = ([cells[i] for cells in full if cells[i] not in missing] for i in range(width))
    return [i for i, cells in enumerate(columns) if cells and 2 * sum(map(is_number, cells)) >= len(cells)]


def count_title_rows(rows: Sequence[Record], width: int, missing: Collection[str]) -> int:
    """Rows of a title or of export details: a cell or two of text, above a header or set apart from the data."""
    count = 0
    for row in rows[:-1]:
        filled = [cell for cell in row.cells if cell]
        index_header = len(filled) == width - 1 > 1 or (width == len(row.cells) == 2 and not row.cells[0])
        if (
            len(filled) > 2
            or len(filled) >= width
            or is_number(filled[0])
            or index_header
            or (len(filled) == 2 and filled != row.cells[:2])
        ):
            break
        count += 1
    if not count:
        return 0
    below = rows[count]
    set_apart = below.line > rows[count - 1].last_line + 1
    above_header = not any(is_number(cell) or cell in missing for cell in below.cells[1:width])
    return count if set_apart or above_header else 0


def starts_with_header(rows: Sequence[Record], width: int, missing: Collection[str]) -> bool:
    first, rest = rows[0].cells[:width], [row for row in rows[1:] if len(row.cells) >= width]
    if len(first) < width:
        return True  # an index column without a name
    if not rest:
        return not any(map(is_number, first))
    numeric = numeric_columns(rest, width, missing)
    words = [i for i in numeric if first[i] not in missing and not is_number(first[i])]
    numbers = [i for i in numeric if is_number(first[i])]
    others = [
        (first[i], [row.cells[i] for row in rest]) for i in range(width) if i not in numeric and first[i] not in missing
    ]
    recurring = [cell in column for cell, column in others]
    if words and not numbers:
        return True
    if numbers and not words:
        # Numbers can be names too, as years are. A lone word above columns of categories gives that away.
        lone_word = not any(recurring) and any(5 * len(set(column)) <= len(column) for _, column in others)
        # So do whole numbers above columns of fractions, and the 0, 1, 2 of pandas.
        whole = all(first[i].isdecimal() for i in numbers)
        fractions = [
            sum(not row.cells[i].lstrip("-").isdecimal() for row in rest) >= max(0.9 * len(rest), 3) for i in numbers
        ]
        counting = len(numbers) > 2 and [first[i] for i in numbers] == [str(i) for i in range(len(numbers))]
        if counting and (all(fractions) or not first[0]):
            return True
        if not (lone_word or counting or (whole and len(numbers) > 1 and all(fractions))):
            return False
    elif not numbers and not any(recurring):
        return True
    elif not numbers and 2 * sum(recurring) >= len(recurring):
        return False
    raise ValueError(f"line {rows[0].line} could be a header or data; pass --header or --no-header")
