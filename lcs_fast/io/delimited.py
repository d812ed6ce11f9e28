"""CSV, TSV and whitespace tables, as people really save them."""

import itertools
import re
from collections.abc import Sequence

from lcs_fast.io import cells, layout, limits
from lcs_fast.io.table import ReadOptions, Table, choose_column

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')


def parse(lines: list[str], options: ReadOptions) -> Table:
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    if declared or lines[0].startswith("```"):
        lines = ["" if i == 0 or line.strip() == "```" else line for i, line in enumerate(lines)]
    separator = options.separator or (declared[1] if declared else layout.detect_separator(lines))
    lines, missing = list(layout.prepare_lines(lines, separator)), {*cells.MISSING, *options.missing}
    if not (sample := layout.sample(lines, separator)):
        raise ValueError("the file is empty")
    limits.check_limit("columns", layout.usual_length(sample)[0] - 1, limits.MOST_COLUMNS)
    width, notes = layout.table_width(sample), []
    limits.check_table_size(len(lines) - 2, width)

    if titles := layout.count_title_rows(sample, width, missing):
        notes.append(f"skipped the title above line {sample[titles].line}")
        sample = sample[titles:]
    has_header = layout.starts_with_header(sample, width, missing) if options.header is None else options.header
    names = _header_names(lines, sample, width) if has_header else [""] * width
    if options.header is None and not has_header:
        notes.append(f"took line {sample[0].line} for data; if it names the columns, pass --header")
    has_index = has_header and width > 1 and names[0] in ("", "Unnamed: 0")
    names = [name or f"column{i + 1}" for i, name in enumerate(names)]
    sample = sample[has_header:]

    categorical = {choose_column(names, name) for name in options.categorical} | {*options.as_text(names, has_header)}
    numeric = {i for i in layout.numeric_columns(sample, width, missing) if names[i] not in categorical}
    numbers = [(row.line, cell) for row in sample for i, cell in enumerate(row.cells) if i in numeric]
    decimal = options.decimal or cells.detect_decimal(numbers, separator)
    rows, starts = _data_rows(lines, separator, titles + has_header, width)
    # In a column of labels, NA may well be one.
    gaps = {i: {"", "?", *options.missing} if name in categorical else missing for i, name in enumerate(names)}
    frame = cells.read_rows(rows, starts, names, set(range(width)) - numeric, separator, decimal, gaps)
    if not options.decimal:  # rows after the sample may be the first with a comma
        later = (frame[names[i]].dropna().drop_duplicates() for i in numeric if frame[names[i]].dtype.kind == "O")
        decimal = cells.detect_decimal(itertools.chain(numbers, *(column.items() for column in later)), separator)
    if has_index and frame[names[0]].is_unique:
        notes.append("skipped the first column, which is an exported index")
        del frame[names[0]]
    for name in frame.columns:
        frame[name] = frame[name] if name in categorical else cells.infer_column(frame[name], decimal)
        notes += cells.similar_spellings(frame[name])
    return Table(frame, has_header, notes=notes)


def _header_names(lines: Sequence[str], sample: Sequence[layout.Record], width: int) -> list[str]:
    header, *rows = sample
    unnamed = max(width - len(header.cells), 0)  # R leaves out the index column's name
    if unnamed > 1 or any(header.cells[width:]) or (unnamed and not _has_row_names(lines, rows)):
        raise _wrong_length(header, width)
    return [""] * unnamed + header.cells[:width]


def _has_row_names(lines: Sequence[str], rows: Sequence[layout.Record]) -> bool:
    """Whether rows begin as R writes them under a header that is one cell short: distinct, and quoted or counted."""
    first = [row.cells[0] for row in rows]
    quoted = all(lines[row.line - 1].startswith('"') for row in rows) and len(set(first)) == len(first)
    return quoted or first == [str(i + 1) for i in range(len(rows))]


def _data_rows(lines: Sequence[str], separator: str, skip: int, width: int) -> tuple[list[str], list[int]]:
    """The text of each row and its line. pandas would silently pad a short row, so lengths are checked here."""
    rows, starts = [], []
    for record in itertools.islice(layout.records(lines, separator), skip, None):
        if len(record.cells) < width or any(map(str.strip, record.cells[width:])):
            raise _wrong_length(record, width)
        rows.append("\n".join(lines[record.line - 1 : record.last_line]))
        starts.append(record.line)
    return rows, starts


def _wrong_length(record: layout.Record, width: int) -> ValueError:
    return ValueError(
        f"line {record.line} has {len(record.cells)} cell(s) where the table has {width}; correct it, "
        f"pass --skip-lines {record.line}, or set --separator"
    )
