"""Splits ARFF's lines into tokens, which keep their quotes.

Weka separates by any run of white space and commas. KEEL separates by commas alone, and so allows phrases and empty
cells without quotes.
"""

import re
from collections.abc import Iterator

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%])*+")
_WORD = re.compile(rf"{QUOTED}|[^\x00- ,]+")
_FIELD = re.compile(rf"""\s*+({QUOTED}|[^,'"][^,]*+|)\s*+(,|$)""")
_SPARSE_FIELD = re.compile(rf"""\s*+([0-9]{{1,9}})\s++({QUOTED}|[^,'"][^,]*+)\s*+(?:,|$)""")
_IS_QUOTED = re.compile(QUOTED)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))

Lines = Iterator[tuple[int, str]]


def without_comments(lines: list[str]) -> Lines:
    for number, line in enumerate(lines, 1):
        if "%" in line and (found := _BEFORE_COMMENT.match(line)):
            line = found[0]
        if line := line.strip():
            yield number, line


def unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token.startswith(("'", '"')) else token


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 8)) if escape[1][0] in "01234567" else _ESCAPES.get(escape[1], escape[1])


def words(text: str) -> list[str] | None:
    """Weka's tokens, or None if a quote is left open."""
    if text.isascii() and "'" not in text and '"' not in text:  # the same, but faster
        return text.replace(",", " ").split()
    tokens = _WORD.findall(text)
    return None if any(token[0] in "'\"" and not _IS_QUOTED.fullmatch(token) for token in tokens) else tokens


def fields(text: str) -> list[str] | None:
    """KEEL's tokens, or None if a quote is left open or followed by more than a comma."""
    tokens, position = [], 0
    while found := _FIELD.match(text, position):
        tokens.append(found[1].strip())
        if not found[2]:
            return tokens
        position = found.end()
    return None


def sparse_pairs(text: str) -> list[tuple[str, str]] | None:
    """Each index and its value, from what stands between a sparse row's braces."""
    tokens = words(text)
    if tokens is not None and len(tokens) % 2 == 0 and all(index.isdecimal() for index in tokens[::2]):
        return list(zip(tokens[::2], tokens[1::2], strict=True))
    pairs, position = [], 0
    while found := _SPARSE_FIELD.match(text, position):
        pairs.append((found[1], found[2].strip()))
        position = found.end()
    return pairs if position == len(text) else None
