"""From a file, gzipped or not, to its text."""

import codecs
import gzip
import io
import unicodedata
import zlib
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from lcs_fast._base.checks import check_limit
from lcs_fast.io import limits

_BLOCK_BYTES = 2**18
_FIRST_ACCENT = 0xCC  # In UTF-8, no character that begins with a lower byte combines with another.
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")  # how zip, old Excel and Parquet files begin
_NOT_TEXT = "is not text in UTF-8, UTF-16 or Windows-1252 (NUL or bad bytes); pass --encoding"


def read_text(path: Path, encoding: str | None) -> bytes:
    """Return the text in UTF-8, with composed accents, and with line feeds between its lines."""
    content = _read_bytes(path)
    if content.startswith(_OTHER_FORMATS):
        raise ValueError("this is a spreadsheet, an archive or a model, not a text table; export it as CSV")
    if encoding or not _is_composed_utf_8(content):
        content = unicodedata.normalize("NFC", _decoded(content, encoding)).encode()
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise ValueError(f"line {line} {_NOT_TEXT}")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.removeprefix(codecs.BOM_UTF8)


def _is_composed_utf_8(content: bytes) -> bool:
    stream = io.BytesIO(content)
    while block := stream.read(_BLOCK_BYTES) + stream.readline():
        try:
            text = block.decode()
        except UnicodeDecodeError:
            return False
        if np.frombuffer(block, np.uint8).max() >= _FIRST_ACCENT and not unicodedata.is_normalized("NFC", text):
            return False
    return True


def _decoded(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding)
        except LookupError:
            raise ValueError(f"there is no encoding {encoding!r}") from None
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    if not readings:
        raise ValueError(f"this {_NOT_TEXT}")
    # Bytes that are valid UTF-8 are UTF-8, however odd the result looks to the library.
    return str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))


def _read_bytes(path: Path) -> bytes:
    """Read twice, so that nothing is kept of a file that is too large."""
    check_limit("bytes", path.stat().st_size, limits.MOST_BYTES)
    with path.open("rb") as file:
        gzipped = file.peek(2).startswith(b"\x1f\x8b")
        source = file if file.seekable() else io.BytesIO(file.read(limits.MOST_BYTES + 1))
        stream = gzip.GzipFile(fileobj=source) if gzipped else source
        try:
            limits.check_text_size(iter(lambda: stream.read(_BLOCK_BYTES), b""))
            stream.seek(0)
            return stream.read()
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"the gzip data is damaged: {error}") from None
