"""Writing users' text safely."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def printable(text: Any) -> str:
    """Return `text` with control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def format_cell(value: Any) -> str:
    """Return a value as it stands in a table that people read."""
    if not isinstance(value, float):
        return "" if value is None else printable(value)
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


def csv_cell(value: Any) -> Any:
    """Return the value, with a leading apostrophe if it is text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    formula = len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if formula else text


def write_csv(stream: IO[str], header: Sequence[Any], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(csv_cell, header))
    writer.writerows(map(csv_cell, row) for row in rows)


def column_names(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
