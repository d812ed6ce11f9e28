"""What the text of a cell means: a number, as programs or spreadsheets write it, or no value."""

import math
import re
import unicodedata
from collections.abc import Iterable

from lcs_fast._base.arrays import Array

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    in_pairs = "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if grouping == "," else ""  # as India writes 12,34,567
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+{in_pairs})"
    return re.compile(rf"[+-]?(({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_WITH_UNIT = re.compile(r"(?=.*\d)[+-]?[\d.,]+ [^\W\d]{1,3}")

_CURRENCY_SIGN = "[A-Z]{0,3}[$£¥฿\u20a0-\u20c0]"  # The range is Unicode's block of currency signs, such as €.
_CURRENCY_WORD = r"(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč|Ft|Rs\.?)"
_FORMATTED = re.compile(
    rf"(?P<outer>[-+(]?)(?P<before>{_CURRENCY_SIGN}|{_CURRENCY_WORD}(?=[ -]))? *+(?P<inner>[-(]?)"
    rf"(?P<digits>[0-9.,'][0-9.,' ]{{0,40}}?|-) ?(?P<after>{_CURRENCY_SIGN}|{_CURRENCY_WORD}|%)?"
    r"(?P<last>\)|(?<=[.,][0-9]{2})-|)"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}  # Accountants put a negative amount in parentheses.
_DOLLARS_WITH_COMMA = re.compile(r"[$£¥][ (-]*[0-9]+,")


def quoted(cell: str) -> str:
    """Return the cell as CSV quotes it."""
    return '"' + cell.replace('"', '""') + '"'


def plain(cell: str) -> str:
    """Return the cell without padding, and with plain characters for typographic ones."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    return cell.strip()


def split_format(cell: str) -> tuple[str, str]:
    """Return a spreadsheet's number without its format, and its currency or percent sign, which may be empty.

    `($1,200.50)` gives `-1,200.50` and `$`. Any other text is returned as it is.
    """
    text = plain(cell)
    parts = text.removeprefix("-").strip("0123456789.,") and _FORMATTED.fullmatch(text)  # The first test saves time.
    if not parts:
        return text, ""
    sign = _SIGNS.get(parts["outer"] + parts["inner"] + parts["last"])
    unit = parts["before"] or parts["after"] or ""
    if sign is None:
        return text, ""
    if unit and parts["digits"] == "-":  # Excel's accounting format shows zero as a dash.
        return "0", unit
    return sign + parts["digits"], unit


def unit_of(cell: str) -> str:
    """Return the cell's currency or percent sign, or an empty text."""
    return split_format(cell)[1]


def has_format(cell: str) -> bool:
    """Return whether the cell is written as `$5`, `5%` or `(5)` is."""
    return split_format(cell)[0] != plain(cell)


def is_number(cell: str, decimals: str = ".,") -> bool:
    if cell.isascii() and cell.isdecimal():  # This only saves time.
        return True
    text, _ = split_format(cell)
    return any(_NUMBER[decimal].fullmatch(text) for decimal in decimals)


def to_number(cell: str, decimal: str) -> float:
    """Return the cell's number, or NaN if it is none. 5% is 0.05, as it is in a spreadsheet."""
    text, unit = split_format(cell)
    if not _NUMBER[decimal].fullmatch(text):
        return math.nan
    return float(text.translate(_TO_PYTHON[decimal]) + ("e-2" if unit == "%" else ""))


def are_integers(numbers: Array) -> bool:
    """Return whether all numbers are whole, and small enough that none was rounded."""
    return bool(((numbers % 1 == 0) & (abs(numbers) < 2**53)).all())


def has_unit(cell: str) -> bool:
    """Return whether the cell is a measurement such as `5 kg`, which is not read as a number."""
    return bool(_WITH_UNIT.fullmatch(cell.strip())) and not is_number(cell)


def detect_decimal(cells: Iterable[tuple[int, str]], separator: str) -> str:
    """Return the decimal mark that the (line, cell) pairs prove. 1,234 alone proves nothing, but $1,234 does."""
    proof: dict[str, tuple[int, str]] = {}
    for line, cell in cells:
        readings = "".join(decimal for decimal in ".," if is_number(cell, decimal))
        if readings == ".," and _DOLLARS_WITH_COMMA.search(cell):
            readings = "."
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
