"""Splits ARFF's lines into tokens, which keep their quotes.

Weka separates by any run of white space and commas. KEEL separates by commas alone, and so allows phrases and empty
cells without quotes. A line that cannot be split has no tokens.
"""

import codecs
import re
from collections.abc import Iterator

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_IS_QUOTED = re.compile(QUOTED)
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%])*+")
_WORD = re.compile(rf"{QUOTED}|[^\x00- ,]+")
_FIELD = re.compile(rf"\s*+((?:{QUOTED})\s*+|[^,]*+),")
_SPARSE_FIELD = re.compile(rf"""([0-9]{{1,9}})\s++({QUOTED}|[^,'"][^,]*+)\s*+(?:,|$)""")
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2}|[abfnrtv])|(.))")

Lines = Iterator[tuple[int, str]]


def without_comments(lines: list[str]) -> Lines:
    """Give each line that has content, after its number."""
    for number, line in enumerate(lines, 1):
        content = _BEFORE_COMMENT.findall(line)[0].strip() if "%" in line else line.strip()
        if content:
            yield number, content


def unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token.startswith(("'", '"')) else token


def _unescape(escape: re.Match[str]) -> str:
    """Weka's octal codes and control characters are Python's. Any other character stands for itself."""
    return escape[2] or codecs.decode(escape[0], "unicode_escape")


def words(text: str) -> list[str]:
    """Return Weka's tokens."""
    if text.isascii() and "'" not in text and '"' not in text:  # This gives the same, but faster.
        return text.replace(",", " ").split()
    return _well_quoted(_WORD.findall(text))


def fields(text: str) -> list[str]:
    """Return KEEL's tokens."""
    return _well_quoted(list(map(str.strip, _FIELD.findall(text + ","))))


def _well_quoted(tokens: list[str]) -> list[str]:
    """Return the tokens, or none if a quote is left open or followed by more text."""
    is_broken = any(token.startswith(("'", '"')) and not _IS_QUOTED.fullmatch(token) for token in set(tokens))
    return [] if is_broken else tokens


def sparse_pairs(text: str) -> list[tuple[str, str]] | None:
    """Return each index and its value from what stands between a sparse row's braces, or None if it cannot be read."""
    tokens = words(text)
    if tokens and len(tokens) % 2 == 0 and all(map(str.isdecimal, tokens[::2])):
        return list(zip(tokens[::2], tokens[1::2], strict=True))
    return None if _SPARSE_FIELD.sub("", text).strip(", \t") else _SPARSE_FIELD.findall(text)
