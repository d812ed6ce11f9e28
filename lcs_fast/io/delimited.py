"""CSV, TSV and whitespace tables as people really save them, and PLINK's `.raw` files, which are such tables."""

import csv
import io
import itertools
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.io import layout, limits, totals
from lcs_fast.io.cells import MISSING, quoted
from lcs_fast.io.columns import IDENTIFIER
from lcs_fast.io.csv_text import CsvText
from lcs_fast.io.layout import Record
from lcs_fast.io.plain_rows import skip_plain_rows
from lcs_fast.io.rows import FileOfRows
from lcs_fast.io.table import ReadOptions, Role, Table

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
_FENCE = re.compile(rb"\n[ \t]*```[ \t]*$", re.MULTILINE)
_RECORDS_IN_A_ROW = 50  # After a row that is not plain, so many are read one by one, since more may follow.
_PLINK_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]  # The first four are identifiers.
_PLINK_NO_PHENOTYPE = "-9"


@dataclass(kw_only=True)
class DelimitedFile(FileOfRows):
    NOT_A_NUMBER = (
        ", unlike most of the column. Pass it as --missing, or the line (units, a second header, a total) as "
        "--skip-lines, or the column as --categorical or --ignore; or set --decimal"
    )

    last_cells: list[str]  # of the last row, which may hold totals
    totals_word: str | None  # such as Total, if the last row or its index has one

    def missing_words(self, position: int, role: Role) -> Collection[str]:
        usual = MISSING if role is Role.VALUES else ("", "?")  # Among labels, NA may well be one.
        words = {*usual, *self.options.missing}
        if position == self.target:  # Only PLINK's files declare one.
            words.add(_PLINK_NO_PHENOTYPE)
        return words

    def _read(self, roles: Mapping[int, Role], drop_totals: bool) -> Table:
        line = self.lines[-1]
        last_cells = [self.last_cells[position] for position in roles]
        n_above = len(self.lines) - 1
        records = itertools.islice(layout.records(self.text.stream(), self.text.separator), n_above)
        above = (self.text.separator.join(record.cells[self.first_cell :]) for record in records)
        word = self.totals_word if n_above else None
        announced = word and not totals.occurs_in(word, above)
        if announced and drop_totals:
            # The word would spoil a column of numbers, so the rows above it are read alone.
            table = replace(self, lines=self.lines[:-1]).typed_columns(roles)
            if totals.holds_sums(last_cells, table.frame):
                table.notes.append(f"skipped line {line}, which holds the columns' totals")
                return table
        table = self.typed_columns(roles)
        advice = f"if it is no data, pass --skip-lines {line}"
        if (word or n_above > 2) and totals.holds_sums(last_cells, table.frame.iloc[:-1]):
            table.notes.append(f"line {line} holds the sums of the rows above; {advice}")
        elif announced:
            table.notes.append(f"line {line} says {word!r} but does not hold the columns' sums; {advice}")
        return table


def open_delimited(path: str | os.PathLike[str], text: bytes, options: ReadOptions) -> DelimitedFile:
    """Find the separator, the title, the header and an exported index, and check the length of every row."""
    first_line = io.BytesIO(text).readline().removesuffix(b"\n")
    declared = _SEPARATOR_LINE.fullmatch(first_line.decode())
    if declared or first_line.startswith(b"```"):
        text = _FENCE.sub(b"\n", text.removeprefix(first_line))
    separator = options.separator or (declared[1] if declared else layout.detect_separator(text))
    if not separator.isascii():
        raise ValueError(f"the separator {separator!r} is no ASCII character; save the file with commas or tabs")
    sample = layout.sample(text, separator)
    if not sample:
        raise ValueError("the file is empty")
    width = layout.table_width(sample)
    n_lines = text.count(b"\n") + 1
    limits.check_table_size(n_lines - 2, width)

    notes = []
    missing = {*MISSING, *options.missing}
    n_titles = layout.count_title_rows(sample, width, missing)
    del sample[:n_titles]
    if n_titles:
        notes.append(f"skipped the title above line {sample[0].line}")
    has_header = options.header
    if has_header is None:
        has_header = layout.starts_with_header(sample, width, missing)
        if not has_header:
            notes.append(f"took line {sample[0].line} for data; if it names the columns, pass --header")
    header = _header(sample.pop(0), sample, width) if has_header else [""] * width
    if not sample:
        raise ValueError("there are no data rows")
    names = [name or f"column{number}" for number, name in enumerate(header, 1)]

    rows, lines, last_cells = _checked_rows(text, separator, width, sample[0].line, n_lines)
    first = 0  # the first cell of a row that belongs to the table
    may_have_index = has_header and width > 1 and header[0] in ("", "Unnamed: 0")
    if may_have_index and _has_distinct_first_cells(rows):
        notes.append("skipped the first column, which is an exported index")
        first = 1

    sample_cells = [row.cells[first:] for row in sample]
    file = DelimitedFile(
        path,
        options,
        names[first:],
        has_header,
        notes=notes,
        text=rows,
        lines=lines,
        numeric=layout.numeric_columns(sample_cells, width - first, missing),
        first_cell=first,
        sample=sample_cells,
        last_cells=last_cells[first:],
        totals_word=totals.find_word(last_cells),
    )
    if file.names[:6] == _PLINK_COLUMNS:
        file.target = 5
        file.unusable = dict.fromkeys(range(4), IDENTIFIER)
    return file


def _checked_rows(text: bytes, separator: str, width: int, line: int, n_lines: int) -> tuple[CsvText, Array, list[str]]:
    """Return the rows from `line` on, with trimmed cells; the line on which each begins; and the last row's cells."""
    # The pattern takes a cell with its quotes. Neither csv nor pandas tells which cells had any.
    cell = re.compile(rf' *+("(?:[^"]|"")*+"|[^{re.escape(separator)}]*+){re.escape(separator)}')
    source = io.BytesIO(text)
    first_row = sum(map(len, itertools.islice(source, line - 1)))
    codes = np.frombuffer(text, np.uint8, text.rfind(b"\n") + 1)
    pieces = []
    start = 0
    last_row = b""
    begins_row = np.zeros(n_lines + 1, bool)  # for each line
    row_shape = ord(separator), width, csv.field_size_limit()
    while True:
        last_start, end, line = skip_plain_rows(codes, source.tell(), line, *row_shape, begins_row)
        pieces.append(text[start:end])
        last_row = text[last_start:end] or last_row
        source.seek(end)
        records = list(itertools.islice(layout.records(source, separator, line), _RECORDS_IN_A_ROW))
        if not records:
            break
        for record in records:
            stripped = list(map(str.strip, record.cells))
            if len(stripped) < width or any(stripped[width:]):  # pandas would silently pad a short row.
                raise _wrong_length(record.line, stripped, width)
            row = record.text
            if stripped != record.cells:
                row = separator.join(map(_trimmed, cell.findall(row + separator)) if '"' in row else stripped)
            last_row = f"{row}\n".encode()
            pieces.append(last_row)
            begins_row[record.line] = True
        line = record.last_line + 1
        start = source.tell()
    rows = CsvText(b"".join(pieces), separator, first_row)  # A text that is all plain is not copied.
    return rows, np.flatnonzero(begins_row), next(layout.records(io.BytesIO(last_row), separator)).cells


def _has_distinct_first_cells(rows: CsvText) -> bool:
    cells = rows.parse(usecols=[0], dtype=object)[0].tolist()
    return len(set(map(str.strip, cells))) == len(cells)


def _header(header: Record, rows: Sequence[Record], width: int) -> list[str]:
    """Return a cell for each column. R writes a header that is one cell short, above the names of its rows."""
    if len(header.cells) >= width and not any(header.cells[width:]):
        return header.cells[:width]
    labels = [row.cells[0] for row in rows]
    are_quoted = all(row.text.startswith('"') for row in rows) and len(set(labels)) == len(labels)
    are_counted = labels == [str(i + 1) for i in range(len(rows))]
    if len(header.cells) == width - 1 and (are_quoted or are_counted):
        return ["", *header.cells]
    raise _wrong_length(header.line, header.cells, width)


def _trimmed(written: str) -> str:
    """Return a cell in quotes, trimmed unless it was written in quotes."""
    return written if written.startswith('"') else quoted(written.strip())


def _wrong_length(line: int, cells: list[str], width: int) -> ValueError:
    return ValueError(
        f"line {line} has {len(cells)} cell(s) where the table has {width}; correct it, "
        f"pass --skip-lines {line}, or set --separator"
    )
