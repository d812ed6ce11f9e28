"""The largest files that are read. Anything larger is refused before it is parsed."""

from collections.abc import Iterable

import numpy as np

MOST_BYTES = 2**30  # of a table's text, or of a model's arrays, after decompression
MOST_LINE_BYTES = 2**25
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


def check_text_size(pieces: Iterable[bytes]) -> None:
    """Refuse a text at the first piece that passes a limit. Pieces must be shorter than the longest line.

    The format is not known yet, so the most frequent line end counts the rows and the most frequent separator the
    cells. The readers check both again, and the columns.
    """
    size = line = 0
    line_ends, separators = np.zeros(2, np.int64), np.zeros(5, np.int64)
    for piece in pieces:
        size += len(piece)
        check_limit("bytes", size, MOST_BYTES)
        codes = np.frombuffer(piece, np.uint8)
        ends = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
        check_limit("bytes in a line", line + (ends[0] if len(ends) else len(piece)), MOST_LINE_BYTES)
        line = len(piece) - ends[-1] - 1 if len(ends) else line + len(piece)
        line_ends += [np.count_nonzero(codes == mark) for mark in b"\n\r"]
        check_limit("rows", line_ends.max() - 1, MOST_ROWS)
        runs_of_spaces = np.count_nonzero((codes[1:] == ord(" ")) & (codes[:-1] > ord(" ")))
        separators += [runs_of_spaces, *(np.count_nonzero(codes == mark) for mark in b",;|\t")]
        check_limit("cells", separators.max(), MOST_CELLS)
