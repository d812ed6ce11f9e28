"""From a file to text, and from text to the reader for its format."""

import gzip
import io
import itertools
import os
import re
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path

from lcs_fast._base.checks import needs_extra
from lcs_fast._base.writing import user_path
from lcs_fast.io import limits
from lcs_fast.io.table import Heading, ReadOptions, Table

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
    words, columns = ([given] if isinstance(given, str) else list(map(str, given)) for given in (missing, categorical))
    return read_with(path, ReadOptions(separator, decimal, header, encoding, skip_lines, words, columns))[1]


def read_with(path: str | os.PathLike[str], options: ReadOptions) -> tuple[Heading, Table]:
    with needs_extra("full"):
        from lcs_fast.io import arff, delimited

    try:
        lines = _read_text(user_path(path), options.encoding).split("\n")
        for number in options.skip_lines:
            if 1 <= number <= len(lines):
                lines[number - 1] = ""
        return (arff if _is_arff(lines) else delimited).parse(lines, options)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _is_arff(lines: Sequence[str]) -> bool:
    """Whether a declaration comes first or, below stray text, declarations and @data stand outside any quoted cell."""
    content = (line for line in lines if line.strip() and not line.lstrip().startswith("%"))
    head = "\n".join(line[: 2**14] for line in itertools.islice(content, 300))
    unquoted = "".join(head.split('"')[::2])
    return bool(_DECLARATION.match(head) or (_DECLARATION.search(unquoted) and _DATA.search(unquoted)))


def _read_bytes(path: Path) -> bytes:
    """Reads twice, so that nothing is kept of a file that is too large."""
    limits.check_limit("bytes", path.stat().st_size, limits.MOST_BYTES)
    with path.open("rb") as file:
        gzipped = file.peek(2).startswith(b"\x1f\x8b")
        source = file if file.seekable() else io.BytesIO(file.read(limits.MOST_BYTES + 1))
        stream = gzip.GzipFile(fileobj=source) if gzipped else source
        try:
            limits.check_text_size(iter(lambda: stream.read(2**18), b""))
            stream.seek(0)
            return stream.read()
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"the gzip data is damaged: {error}") from None


def _read_text(path: Path, encoding: str | None) -> str:
    with needs_extra("full"):
        from charset_normalizer import from_bytes

    content = _read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")):
        raise ValueError("this is a spreadsheet, an archive or a model, not a text table; export it as CSV")
    if encoding:
        try:
            text = content.decode(encoding)
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}") from None
    elif readings := from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100):
        # Bytes that are valid UTF-8 are UTF-8, however odd the result looks to the library.
        text = str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))
    else:
        text = "\0"
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(
            f"line {line} is not text in UTF-8, UTF-16 or Windows-1252 (NUL or bad bytes); pass --encoding"
        )
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else unicodedata.normalize("NFC", text)
