"""From a file, gzipped or not, to its text."""

import gzip
import io
import unicodedata
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from lcs_fast._base.checks import check_limit
from lcs_fast.io import limits

_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")  # how zip, old Excel and Parquet files begin
_NOT_TEXT = "is not text in UTF-8, UTF-16 or Windows-1252 (NUL or bad bytes); pass --encoding"


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text with composed accents, and with a line feed at the end of each line."""
    content = _read_bytes(path)
    if content.startswith(_OTHER_FORMATS):
        raise ValueError("this is a spreadsheet, an archive or a model, not a text table; export it as CSV")
    if encoding:
        try:
            text = content.decode(encoding)
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}") from None
    else:
        readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
        if not readings:
            raise ValueError(f"this {_NOT_TEXT}")
        # Bytes that are valid UTF-8 are UTF-8, however odd the result looks to the library.
        text = str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} {_NOT_TEXT}")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def _read_bytes(path: Path) -> bytes:
    """Read twice, so that nothing is kept of a file that is too large."""
    check_limit("bytes", path.stat().st_size, limits.MOST_BYTES)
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
