"""Passes quickly over the rows of a delimited text that pandas can take as they stand."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry
from lcs_fast.io.short_cells import fill_columns

_LINE_FEED, _SPACE, _QUOTE = b'\n "'
_LAST_ASCII = 127
_WIDE_SPACES = (0xC285, 0xC2A0, 0xE19A, 0xE280, 0xE281, 0xE380)  # how Unicode's further white space begins in UTF-8


@entry()
def skip_plain_rows(
    codes: Array, start: int, line: int, separator: int, width: int, longest: int, begins_row: Array
) -> tuple[int, int, int]:
    """Flag the lines on which plain rows begin, from `start` on. `codes` is UTF-8 that ends in a line feed.

    A plain row has some content and `width` cells, after which only empty ones follow. Its quotes enclose whole cells,
    and each cell is shorter than `longest` and needs no trimming. In doubt a row is not plain, which costs only time.

    Return where the last plain row begins, where it ends, and the line after it.
    """
    last_start = start
    end = start
    n_lines = 0
    cell_start = start
    n_cells = 0
    is_quoted = False
    has_content = False
    for position in range(start, len(codes)):
        code = codes[position]
        if _QUOTE < code <= _LAST_ASCII and code != separator:
            has_content = True
            continue
        is_first = position == cell_start
        if code == _QUOTE:
            if is_quoted:
                is_plain = codes[position + 1] in (separator, _LINE_FEED, _QUOTE)
            else:
                is_plain = is_first or codes[position - 1] == _QUOTE
            is_quoted = not is_quoted
        elif code in (separator, _LINE_FEED) and not is_quoted:
            n_cells += 1
            if is_first:
                is_plain = separator != _SPACE  # A run of spaces is a single separator.
            else:
                is_plain = codes[position - 1] != _SPACE and n_cells <= width and position - cell_start < longest
            cell_start = position + 1
        elif code == _LINE_FEED:
            is_plain = separator != _SPACE  # With that separator, every line is trimmed.
        elif code == _SPACE:
            is_plain = True
            cell_start += is_first  # pandas skips the spaces before a cell.
        else:
            is_plain = code > _SPACE and 256 * int(code) + int(codes[position + 1]) not in _WIDE_SPACES
            has_content = True
        if not is_plain:
            break
        n_lines += code == _LINE_FEED
        if code == _LINE_FEED and not is_quoted:
            if n_cells < width or not has_content:
                break
            begins_row[line] = True
            line += n_lines
            last_start = end
            end = position + 1
            n_lines = 0
            n_cells = 0
            has_content = False
    return last_start, end, line


def warm_up() -> None:
    """Compile the reader's kernels, which need no extra."""
    codes = np.frombuffer(b"", np.uint8)
    skip_plain_rows(codes, 0, 0, 0, 0, 0, np.zeros(0, bool))
    fill_columns(codes, 0, np.zeros(0, np.float32), np.zeros(0, int), np.zeros((0, 0), np.float32))
