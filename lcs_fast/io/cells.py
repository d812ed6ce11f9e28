"""What the text of a cell means: a number, in either notation, or no value."""

import math
import re
import unicodedata
from collections.abc import Iterable

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+)"
    return re.compile(rf"[+-]?(({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_WITH_UNIT = re.compile(r"(?=.*\d)[+-]?([$€£¥] ?[+-]?[\d.,]+|[\d.,]+ ?[%$€£¥]|[\d.,]+ [^\W\d]{1,3})")


def plain(cell: str) -> str:
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")).strip()


def is_number(cell: str, decimals: str = ".,") -> bool:
    return any(_NUMBER[decimal].fullmatch(plain(cell)) for decimal in decimals)


def to_number(cell: str, decimal: str) -> float:
    """NaN if the cell is no number."""
    return float(plain(cell).translate(_TO_PYTHON[decimal])) if is_number(cell, decimal) else math.nan


def has_unit(cell: str) -> bool:
    return bool(_WITH_UNIT.fullmatch(cell.strip()))


def detect_decimal(cells: Iterable[tuple[int, str]], separator: str) -> str:
    """The decimal mark that the (line, cell) pairs prove. 1,234 alone proves nothing."""
    proof: dict[str, tuple[int, str]] = {}
    for line, cell in cells:
        readings = "".join(decimal for decimal in ".," if is_number(cell, decimal))
        # Where commas separate the fields, a decimal point needs no proof.
        if readings and ("," in cell or ("." in cell and (readings == "." or separator == ";"))):
            proof.setdefault(readings, (line, cell))
    if "." in proof and "," in proof:
        found = " and ".join(f"line {line} has {cell!r}" for line, cell in (proof["."], proof[","]))
        raise ValueError(f"{found}, so the decimal mark is unclear; pass --decimal . or --decimal ,")
    if list(proof) == [".,"]:
        line, cell = proof[".,"]
        raise ValueError(f"line {line}: {cell!r} may have decimals or thousands; pass --decimal . or --decimal ,")
    return "," if "," in proof else "."
