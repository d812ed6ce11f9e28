"""The parts of a rule as SQL. Names and categories appear only inside quotes.

One expression serves SQLite, DuckDB and PostgreSQL. It reads each column as `predict` does, whatever its type.
"""

import contextlib
import math
import re
from typing import Any

from lcs_fast.rules import wording
from lcs_fast.rules.conditions import Attribute, Condition, Term

_TRUTHS = {"false": "0", "true": "1"}  # Files and databases store booleans in either way.
_EXACT_DIGITS = 15  # DuckDB reads a number without an exponent as a decimal, and may round a longer one wrongly.
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,9})?")


def program(branches: list[tuple[list[str], str]], used: list[Attribute]) -> str:
    """Return a CASE expression, from each rule's tests and outcome, and the attributes that those read."""
    default = branches[-1][1]
    if not used:
        return default
    lines = [f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {outcome}" for tests, outcome in branches[:-1]]
    return "\n".join(["CASE", _sqlite_check(used), *lines, f"  ELSE {default}", "END"])


def _sqlite_check(attributes: list[Attribute]) -> str:
    """Return a branch that checks the columns in SQLite. The other databases make these checks themselves.

    SQLite reads a quoted name that is no column as text, but refuses it in backticks. It also casts any text to a
    number, so the branch gives NULL for a row with such text, unless it is empty.

    SQLite does not nest comments, so it reads `WHEN (tests) * 1 = 0`. The others do, and read `WHEN 1 = 0`. No comment
    runs to the end of a line, so the lines may be joined.
    """
    tests = []
    for attribute in attributes:
        if "/*" not in attribute.name and "*/" not in attribute.name:  # Such a name would break the comment.
            column = quoted(attribute.name, "`")
            is_number = f"NULLIF({column}, '') = CAST({column} AS NUMERIC)"
            tests.append(is_number if attribute.value_names is None else f"{column} = {column}")
    check = " AND ".join(tests) or "1"
    return f"  WHEN /*/*/ ({check}) */*/ /* SQLite alone checks the columns. */ 1 = 0 THEN NULL"


def quoted(text: str, quote: str = '"') -> str:
    """Return text in quotes, by default those of a column's name."""
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote


def literal(value: Any) -> str:
    """Return a label or a number."""
    if isinstance(value, str):
        return quoted(value, "'")
    if isinstance(value, int):
        return str(value).upper()
    text = repr(float(value))
    return text + "e0" if len(text) > _EXACT_DIGITS and "e" not in text else text


def condition(condition: Condition, attribute: Attribute) -> str:
    """Return a test that reads a cell as `predict` does."""
    admits_missing = condition.admits_missing(attribute)
    if attribute.value_names is None:
        cell = _number(attribute)
        literals = [[literal(value)] for value in attribute.values or ()]
    else:
        cell, literals = _category(attribute.name, attribute.value_names)
    tests = [f"{cell} IS NULL"] if admits_missing else []
    if attribute.categories is None:
        for low, high in condition.ranges:
            bounds = [f"{cell} {sign} {literal(end)}" for sign, end in ((">=", low), ("<", high)) if math.isfinite(end)]
            tests.append(" AND ".join(bounds) or f"{cell} IS NOT NULL")
    # An unknown category counts as missing. If that passes, the categories that fail are listed.
    elif listed := ", ".join(map(", ".join, condition.select(literals, not admits_missing))):
        tests.append(f"{cell} {'NOT IN' if admits_missing else 'IN'} ({listed})")
    elif admits_missing:
        return "1 = 1"
    return wording.any_of(tests, " OR ", "1 = 0")


def term(term: Term, attribute: Attribute) -> str:
    """Return what a term's slope multiplies. It is a double, since a database's decimals can overflow."""
    if term.test:
        return _double(f"CASE WHEN {condition(term.test, attribute)} THEN 1 ELSE 0 END")
    if term.effects:
        cell, literals = _category(attribute.name, attribute.value_names or ())
        effects = list(map(literal, term.effects))
        cases = [
            f"WHEN {text} THEN {effect}" for texts, effect in zip(literals, effects, strict=False) for text in texts
        ]
        return _double(f"CASE {cell} {' '.join(cases)} ELSE {effects[int(attribute.fill)]} END")
    return f"COALESCE({_number(attribute)}, {literal(attribute.fill)})"


def clipped(formula: str, low: float | None, high: float | None) -> str:
    """Return a formula that is held between bounds, as a double.

    Databases do not agree on LEAST and GREATEST, and an alias for the formula could clash with a column.
    """
    cases = [
        f"WHEN {formula} {sign} {literal(bound)} THEN {literal(bound)}"
        for sign, bound in (("<", low), (">", high))
        if bound is not None
    ]
    return _double(f"CASE {' '.join(cases)} ELSE {formula} END" if cases else formula)


def _double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def _number(attribute: Attribute) -> str:
    """Return the column in double precision, with NULL for an empty text and for NaN.

    SQLite would cast the one to 0, and DuckDB and PostgreSQL rank the other above all numbers.
    """
    column = quoted(attribute.name)
    return f"CASE WHEN CAST({column} AS TEXT) <> '' THEN NULLIF({_double(column)}, 'NaN') END"


def _category(column: str, categories: tuple[str, ...]) -> tuple[str, list[list[str]]]:
    """Return the column as text, and for each category the literals that this text may equal.

    Letter case, padding and the type of a number or a boolean do not count, unless two categories differ only in those.
    """
    text = f"CAST({quoted(column)} AS TEXT)"
    spellings = list(map(_spellings, categories))
    folded = [spelling.casefold() for each in spellings for spelling in each]
    if len(set(folded)) < len(folded):
        return text, [[literal(name)] for name in categories]
    cell = f"LOWER(TRIM({text}))"
    if all(map(_DECIMAL.fullmatch, categories)):
        # A DECIMAL column writes 10 as 10.00, with as many zeros as its type says.
        cell = f"CASE WHEN {text} LIKE '%.%' THEN RTRIM(RTRIM({cell}, '0'), '.') ELSE {cell} END"
        spellings = [[spelling for spelling in each if not spelling.endswith(".0")] for each in spellings]
    return cell, [list(map(_lower_case, each)) for each in spellings]


def _spellings(name: str) -> list[str]:
    """Return the ways in which a database may write a category: 1 may also be 1.0 or true."""
    spellings = [name.strip(" ").lower() if name.isascii() else name.strip(" ")]
    with contextlib.suppress(ValueError):
        value = float(_TRUTHS.get(spellings[0], name))
        if abs(value) < 2**53:
            digits = wording.number(value)
            spellings += [digits, repr(value)]
            spellings += [truth for truth, digit in _TRUTHS.items() if digit == digits]
    return list(dict.fromkeys(spellings))


def _lower_case(text: str) -> str:
    """Databases disagree on the lower case of letters beyond ASCII, so each applies its own to both sides."""
    return literal(text) if text.isascii() else f"LOWER({literal(text)})"
