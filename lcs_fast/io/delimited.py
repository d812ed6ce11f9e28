"""CSV, TSV and whitespace tables, as people really save them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lcs_fast.io import cells, layout, limits, plink, totals
from lcs_fast.io.rows import Rows, TextColumn, quoted
from lcs_fast.io.table import ColumnFinder, Heading, ReadOptions, Role, Table

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
_NOT_A_NUMBER = (
    ", unlike most of the column. Pass it as --missing, or the line (units, a second header, a total) as "
    "--skip-lines, or the column as --categorical or --ignore; or set --decimal"
)


def parse(lines: list[str], options: ReadOptions) -> tuple[Heading, Table]:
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

    texts, starts, first_cells, last = [], [], set(), None
    for last in _data_records(lines, separator, titles + has_header, width):
        texts.append(_without_padding("\n".join(lines[last.line - 1 : last.last_line]), last.cells, separator))
        starts.append(last.line)
        if has_index:
            first_cells.add(last.cells[0].strip())
    if last is None:
        raise ValueError("there are no data rows")
    if skipped := int(has_index and len(first_cells) == len(texts)):
        notes.append("skipped the first column, which is an exported index")
    heading = Heading(names[skipped:], has_header)
    if is_plink := plink.is_raw_file(heading):
        heading = plink.declare_columns(heading)
    categorical = {i - skipped for i in ColumnFinder(names).meant(*options.categorical) if i >= skipped}
    roles = options.roles(heading, [Role.VALUES] * len(heading.names), categorical)

    def read(count: int) -> tuple[Table, str]:
        rows = Rows(texts[:count], starts[:count], heading.names, separator, skipped)
        return _read_frame(rows, roles, [row for row in sample if row.line <= starts[count - 1]], options)

    # The word would spoil a column of numbers, so the rows above it are read first.
    word = totals.find_word(last.cells) if len(texts) > 1 else None
    table, decimal = read(len(texts) - bool(word))
    summed = totals.holds_sums(last.cells[skipped:], table.frame.iloc[: len(texts) - 1], decimal)
    advice = f"if it is no data, pass --skip-lines {last.line}"
    announced = word and not totals.occurs_in(word, texts[:-1])
    if options.drop_totals and summed and announced:
        notes.append(f"skipped line {last.line}, which holds the columns' totals")
    else:
        if word:
            table, _ = read(len(texts))
        if summed and (word or len(texts) > 3):
            notes.append(f"line {last.line} holds the sums of the rows above; {advice}")
        elif announced:
            notes.append(f"line {last.line} says {word!r} but does not hold the columns' sums; {advice}")
    table = replace(table, has_header=has_header, notes=notes + table.notes)
    return heading, plink.declare_table(table) if is_plink else table


def _read_frame(
    rows: Rows, roles: Sequence[Role], sample: Sequence[layout.Record], options: ReadOptions
) -> tuple[Table, str]:
    """The typed columns with their notes and units, and the decimal mark."""
    missing, width = {*cells.MISSING, *options.missing}, len(roles)
    sample = [row._replace(cells=row.cells[rows.skipped :]) for row in sample]
    inferred = {i for i, role in enumerate(roles) if role not in (Role.LABELS, Role.LEFT_OUT)}
    numeric = inferred.intersection(layout.numeric_columns(sample, width, missing))
    unseen = {i for i in inferred - numeric if all(row.cells[i] in missing for row in sample)}
    numbers = [(row.line, cell) for row in sample for i, cell in enumerate(row.cells) if i in numeric]
    decimal = options.decimal or cells.detect_decimal(numbers, rows.separator)
    columns = rows.split(numeric, decimal, missing)
    for i, column in enumerate(columns):
        if isinstance(column, TextColumn):  # in a column of labels, NA may well be one
            columns[i] = column.without(missing if i in inferred else {"", "?", *options.missing})
    # Rows after the sample may be the first with a comma.
    later = [columns[i].first_cells() for i in sorted(numeric | unseen) if isinstance(columns[i], TextColumn)]
    if later and not options.decimal:
        decimal = cells.detect_decimal(itertools.chain(numbers, *later), rows.separator)
    typed, notes, units = [], [], {}
    for i, (column, role) in enumerate(zip(columns, roles, strict=True)):
        if i in inferred and column.holds_numbers():
            if isinstance(column, TextColumn) and (unit := column.unit()):
                units[column.name] = unit
            column = rows.numbers_or_classes(i, column.numbers(decimal, _NOT_A_NUMBER), role)
        if isinstance(column, TextColumn):
            notes += column.similar_spellings() if role is not Role.LEFT_OUT else []
            column = column.labels()
        typed.append(column)
    return Table(rows.frame(typed), notes=notes, units=units), decimal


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


def _data_records(lines: Sequence[str], separator: str, skip: int, width: int) -> Iterator[layout.Record]:
    """pandas would silently pad a short row, so lengths are checked here."""
    for record in itertools.islice(layout.records(lines, separator), skip, None):
        if len(record.cells) < width or any(map(str.strip, record.cells[width:])):
            raise _wrong_length(record, width)
        yield record


def _without_padding(text: str, row: list[str], separator: str) -> str:
    """The row without the white space around its unquoted cells. Neither csv nor pandas tells which those were."""
    if (stripped := list(map(str.strip, row))) == row:
        return text
    if '"' not in text:
        return separator.join(stripped)
    mark = re.escape(separator)
    quotes = re.findall(rf' *+(?:(")(?:[^"]|"")*+"|[^{mark}]*+){mark}', text + separator)
    return separator.join(quoted(cell if quote else cell.strip()) for cell, quote in zip(row, quotes, strict=True))


def _wrong_length(record: layout.Record, width: int) -> ValueError:
    return ValueError(
        f"line {record.line} has {len(record.cells)} cell(s) where the table has {width}; correct it, "
        f"pass --skip-lines {record.line}, or set --separator"
    )
