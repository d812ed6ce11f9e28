"""The largest files that are read. Anything larger is refused before it is parsed."""

MOST_BYTES = 2**30  # of a table's text, or of a model's arrays, after decompression
MOST_ROWS = 10_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 200_000_000
MOST_CATEGORIES = 1_000  # of one column that a model learns from


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise ValueError(f"more than {limit:,} {what}, which is the limit")


def check_table_size(rows: int, columns: int) -> None:
    check_limit("columns", columns, MOST_COLUMNS)
    check_limit("rows", rows, MOST_ROWS)
    check_limit("cells", rows * columns, MOST_CELLS)
