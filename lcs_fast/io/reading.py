"""From a file to the reader for its format."""

import io
import itertools
import os
import re
from collections.abc import Sequence

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.writing import user_path
from lcs_fast.io.columns import OUTPUT
from lcs_fast.io.table import ReadOptions, Role, Table, TableFile, naming

_DECLARATION = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_DATA = re.compile(r"^[ \t]*@data\b", re.IGNORECASE | re.MULTILINE)


def read_table(
    path: str | os.PathLike[str],
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    skip_lines: Sequence[int] = (),
    missing: Sequence[str] = (),
    categorical: Sequence[str] = (),
) -> Table:
    """Read a delimited, ARFF, KEEL or PLINK `.raw` file, gzipped or not. The content tells the format.

    Options that are left out are detected. Where a file is ambiguous, a `ValueError` names the line and the
    option that settles it.

    Parameters
    ----------
    path : str or path
        The file. A leading `~` is the home folder.
    separator : str, optional
        One character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    encoding : str, optional
        Needed only if it is not UTF-8, UTF-16 or Windows-1252.
    skip_lines : sequence of int
        Lines to leave out, counted from 1.
    missing : sequence of str
        Further words that mean "no value".
    categorical : sequence of str
        Columns to read as labels, by name or by number from 1.
    """
    options = ReadOptions(separator, decimal, header, encoding, skip_lines, _texts(missing), _texts(categorical))
    file = open_table(path, options)
    roles = dict.fromkeys(range(len(file.names)), Role.VALUES)
    roles |= {position: Role.TEXT for position, reason in file.unusable.items() if reason != OUTPUT}
    table = file.read(roles)
    table.has_header = file.has_header
    table.declared_unusable = {file.names[position]: reason for position, reason in file.unusable.items()}
    if file.target is not None:
        table.target = file.names[file.target]
    return table


def _texts(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def open_table(path: str | os.PathLike[str], options: ReadOptions) -> TableFile:
    """Find a file's format, layout and rows, so that the caller can choose the columns to read."""
    with needs_extra("full"):
        from lcs_fast.io.arff import open_arff
        from lcs_fast.io.delimited import open_delimited
        from lcs_fast.io.text import read_text

    with naming(path):
        text = _without_lines(read_text(user_path(path), options.encoding), options.skip_lines)
        if _is_arff(text):
            return open_arff(path, text.decode().split("\n"), options)
        return open_delimited(path, text, options)


def _without_lines(text: bytes, numbers: Sequence[int]) -> bytes:
    """Return the text with those lines empty."""
    lines = text.split(b"\n", min(max(numbers, default=0), len(text)))
    for number in numbers:
        if 1 <= number <= len(lines):
            lines[number - 1] = b""
    return b"\n".join(lines)


def _is_arff(text: bytes) -> bool:
    """Return whether a declaration comes first or, below stray text, some stand with @data outside quoted cells."""
    lines = (line.decode().removesuffix("\n") for line in io.BytesIO(text))
    content = (line for line in lines if line.strip() and not line.lstrip().startswith("%"))
    head = "\n".join(line[: 2**14] for line in itertools.islice(content, 300))
    unquoted = "".join(head.split('"')[::2])
    return bool(_DECLARATION.match(head) or (_DECLARATION.search(unquoted) and _DATA.search(unquoted)))
