"""A table as a LaTeX `tabular` that needs no package, and in which users' text stays text."""

import re
import unicodedata

from lcs_fast._base.text import printable
from lcs_fast.report.tables import Table

_SYMBOLS = {
    **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after the end of a row, they would be its options
    **{symbol: f"{symbol}{{}}" for symbol in "-',!?"},  # they would form ligatures
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "²": r"\textsuperscript{2}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau"
_GREEK += " upsilon varphi chi psi omega"
_SYMBOLS |= {chr(ord("α") + place): f"$\\{name}$" for place, name in enumerate(_GREEK.split()) if name != "o"}
_NUMBER = re.compile(r"([<>] )?(-?[\d.]+)(?:e([+-]\d+))?")


def tabular(table: Table) -> str:
    """Return the table, after a comment with its caption."""
    numeric = table.are_numbers
    rows = [
        [_number(text) if is_number else escaped(text) for text, is_number in zip(row, numeric, strict=True)]
        for row in table.shown_rows()
    ]
    cut = f" These are the first {len(rows):,} of {len(table.rows):,} rows." if len(rows) < len(table.rows) else ""
    lines = [
        f"% {escaped(table.caption)}{cut}",
        rf"\begin{{tabular}}{{{''.join('r' if is_number else 'l' for is_number in numeric)}}}",
        r"\hline",
        " & ".join(map(escaped, table.rows[0])) + r" \\",
        r"\hline",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _number(text: str) -> str:
    parts = _NUMBER.fullmatch(text)
    if not parts:
        return escaped(text)
    relation, digits, power = parts.groups("")
    return f"${relation}{digits}" + (rf" \times 10^{{{int(power)}}}$" if power else "$")


def escaped(text: str) -> str:
    """Return LaTeX that prints the text. A letter that its basic fonts lack becomes its code, such as [U+4E2D]."""
    return "".join(map(_letter, unicodedata.normalize("NFC", printable(text))))


def _letter(letter: str) -> str:
    if letter in _SYMBOLS or letter.isascii():
        return _SYMBOLS.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"
