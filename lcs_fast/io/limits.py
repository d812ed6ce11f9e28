"""The largest tables that are read. Anything larger is refused before it is parsed."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lcs_fast._base.checks import check_limit

MOST_BYTES = 2**30  # of a table's text, after decompression
MOST_LINE_BYTES = 2**25
MOST_ROWS = 10_000_000
MOST_COLUMNS = 250_000
MOST_CELLS = 200_000_000
MOST_CATEGORIES = 1_000  # of one column that a model learns from


def check_table_size(rows: int, columns: int) -> None:
    check_limit("columns", columns, MOST_COLUMNS)
    check_limit("rows", rows, MOST_ROWS)
    check_limit("cells", rows * columns, MOST_CELLS)


def check_text_size(pieces: Iterable[bytes]) -> None:
    """Refuse a text at the first piece that passes a limit. Pieces must be shorter than the longest line.

    The format is not known yet, so the most frequent line end counts the rows and the most frequent separator the
    cells. The readers check both again, and the columns.
    """
    size = 0
    line_start = 0
    counts: Counter[str] = Counter()
    for piece in pieces:
        ends = [find(mark) for mark in b"\n\r" if mark in piece for find in (piece.find, piece.rfind)]
        check_limit("bytes", size + len(piece), MOST_BYTES)
        check_limit("bytes in a line", size + min(ends, default=len(piece)) - line_start, MOST_LINE_BYTES)
        if ends:
            line_start = size + max(ends) + 1
        size += len(piece)
        codes = np.frombuffer(piece, np.uint8)
        for mark in filter(piece.__contains__, b"\n\r,;|\t "):  # Finding is faster than counting.
            found = codes == mark
            if mark == ord(" "):
                found = found[1:] & (codes[:-1] > mark)  # A run counts once.
            counts[chr(mark)] += int(np.count_nonzero(found))
        check_limit("rows", max(counts["\n"], counts["\r"]) - 1, MOST_ROWS)
        check_limit("cells", max(counts.values(), default=0), MOST_CELLS)
