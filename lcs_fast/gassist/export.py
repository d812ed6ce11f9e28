"""A decision list as SQL and as Python. Names and categories appear only inside quotes.

One SQL expression serves SQLite, DuckDB and PostgreSQL. It reads each column as `predict` does, whatever its type.
"""

import contextlib
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lcs_fast.gassist.rules import Attribute, Condition, DecisionList
from lcs_fast.gassist.wording import number, value_names

_TRUTHS = {"false": "0", "true": "1"}  # Files and databases store booleans in either way.
_EXACT_DIGITS = 15  # DuckDB reads a number without an exponent as a decimal, and may round a longer one wrongly.
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,9})?")

_PYTHON_HELPERS = '''def _missing(value):
    """None, NaN, pandas' NA, or an empty cell."""
    return value is None or type(value).__name__ == "NAType" or value != value or value == ""


def _number(value):
    return float("nan") if _missing(value) else float(value)


def _spelling(value):
    """One spelling for 1 and 1.0."""
    whole = not isinstance(value, str) and str(value).endswith(".0")
    return str(int(value)) if whole else str(value)


def _loosely(text):
    """What survives a spreadsheet, which rewrites 01 as 1 and true as TRUE, and may drop padding."""
    try:
        return _spelling(float(text))
    except ValueError:
        folded = text.strip().casefold()
        return {"true": "1", "false": "0"}.get(folded, folded)


def _category(row, column):
    """The category of the training table that a cell stands for, or None."""
    value, known = row[column], _CATEGORIES[column]
    if _missing(value) and not isinstance(value, str):
        return None
    text = _spelling(value)
    if text in known:
        return text
    alike = [name for name in known if _loosely(name) == _loosely(text)]
    return alike[0] if len(alike) == 1 else None
'''


def as_sql(rules: DecisionList) -> str:
    return sql_case(rules, [sql_value(rules.classes[rule.label]) for rule in rules.rules])


def as_python(rules: DecisionList) -> str:
    return python_function(rules, [repr(_plain(rules.classes[rule.label])) for rule in rules.rules])


def sql_case(rules: Any, outcomes: list[str], also_read: Iterable[int] = ()) -> str:
    """Return a CASE expression for any list with `attributes` and `rules`.

    `outcomes` has an expression for each rule, and `also_read` the positions of the attributes that those read.
    """
    used = _used_attributes(rules, also_read)
    if not used:
        return outcomes[0]
    lines = ["CASE", *_sqlite_check(used)]
    # A CASE needs a WHEN, so a list's only rule gets one.
    for rule, outcome in zip(rules.rules[:-1] or rules.rules, outcomes, strict=False):
        tests = " AND ".join(sql_test(c, rules.attributes[c.attribute]) for c in rule.conditions)
        lines.append(f"  WHEN {tests or '1 = 1'} THEN {outcome}")
    if len(outcomes) > 1:
        lines.append(f"  ELSE {outcomes[-1]}")
    return "\n".join([*lines, "END"])


def python_function(rules: Any, outcomes: list[str], also_read: Iterable[int] = ()) -> str:
    """Return the source of `predict(row)`. The arguments are as for `sql_case`."""
    lines = ["def predict(row):", '    """The prediction for one row, which maps the names of columns to values."""']
    for rule, outcome in zip(rules.rules, outcomes, strict=True):
        if tests := " and ".join(python_test(c, rules.attributes[c.attribute]) for c in rule.conditions):
            lines += [f"    if {tests}:", f"        return {outcome}"]
        else:
            lines.append(f"    return {outcome}")
    categories = {a.name: a.value_names for a in _used_attributes(rules, also_read) if a.value_names is not None}
    return "\n\n\n".join(["\n".join(lines), f"_CATEGORIES = {categories!r}", _PYTHON_HELPERS])


def _used_attributes(rules: Any, also_read: Iterable[int]) -> list[Attribute]:
    tested = {condition.attribute for rule in rules.rules for condition in rule.conditions}
    return [rules.attributes[position] for position in sorted(tested.union(also_read))]


def _sqlite_check(attributes: Sequence[Attribute]) -> list[str]:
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
    return [f"  WHEN /*/*/ ({check}) */*/ /* SQLite alone checks the columns. */ 1 = 0 THEN NULL"]


def _plain(label: Any) -> Any:
    if not isinstance(label, str | int | float):
        raise ValueError(f"only text, numbers and booleans can be exported as classes, not {label!r}")
    return label


def _listed(condition: Condition, attribute: Attribute) -> tuple[list[Any], bool]:
    """Return the values that pass and False, or, if missing and unknown ones pass, the values that fail and True."""
    values = attribute.value_names if attribute.value_names is not None else attribute.values or ()
    negated = condition.admits_missing(attribute)
    passing = condition.passes(np.arange(len(values)))
    return [value for value, passes in zip(values, passing, strict=True) if passes != negated], negated


def quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote


def sql_value(value: Any) -> str:
    if isinstance(_plain(value), str):
        return quoted(value, "'")
    if isinstance(value, int):
        return str(value).upper()
    text = repr(float(value))
    return text + "e0" if len(text) > _EXACT_DIGITS and "e" not in text else text


def sql_number(attribute: Attribute) -> str:
    """Return the column in double precision, with NULL for an empty text and for NaN.

    SQLite would cast the one to 0, and DuckDB and PostgreSQL rank the other above all numbers.
    """
    column = quoted(attribute.name, '"')
    return f"CASE WHEN CAST({column} AS TEXT) <> '' THEN NULLIF(CAST({column} AS DOUBLE PRECISION), 'NaN') END"


def sql_categories(attribute: Attribute) -> tuple[str, dict[str, list[str]]]:
    """Return the column as text, and for each category the literals that this text may equal.

    Letter case, padding and the type of a number or a boolean do not count, unless two categories differ only in those.
    """
    column = quoted(attribute.name, '"')
    text = f"CAST({column} AS TEXT)"
    spellings = {name: _spellings(name) for name in attribute.value_names or ()}
    folded = [spelling.casefold() for each in spellings.values() for spelling in each]
    if len(set(folded)) < len(folded):
        return text, {name: [sql_value(name)] for name in spellings}
    cell = f"LOWER(TRIM({text}))"
    if all(map(_DECIMAL.fullmatch, spellings)):
        # A DECIMAL column writes 10 as 10.00, with as many zeros as its type says.
        cell = f"CASE WHEN {text} LIKE '%.%' THEN RTRIM(RTRIM({cell}, '0'), '.') ELSE {cell} END"
        spellings = {name: [s for s in each if not s.endswith(".0")] for name, each in spellings.items()}
    return cell, {name: list(map(_sql_lower, each)) for name, each in spellings.items()}


def _spellings(name: str) -> list[str]:
    """Return the ways in which a database may write a category: 1 may also be 1.0 or true."""
    spellings = [name.strip(" ").lower() if name.isascii() else name.strip(" ")]
    with contextlib.suppress(ValueError):
        value = float(_TRUTHS.get(spellings[0], name))
        if abs(value) < 2**53:
            spellings += [number(value), repr(value)]
            spellings += [truth for truth, digit in _TRUTHS.items() if digit == number(value)]
    return list(dict.fromkeys(spellings))


def _sql_lower(text: str) -> str:
    """Databases disagree on the lower case of letters beyond ASCII, so each applies its own to both sides."""
    return sql_value(text) if text.isascii() else f"LOWER({sql_value(text)})"


def _either(parts: list[str], word: str, never: str) -> str:
    return parts[0] if len(parts) == 1 else f"({f' {word} '.join(parts)})" if parts else never


def sql_test(condition: Condition, attribute: Attribute) -> str:
    cell, literals = (sql_number(attribute), {}) if attribute.value_names is None else sql_categories(attribute)
    parts = [f"{cell} IS NULL"] if condition.admits_missing(attribute) else []
    if value_names(attribute) is None:
        for low, high in condition.ranges:
            ends = ((">=", low), ("<", high))
            bounds = [f"{cell} {sign} {sql_value(end)}" for sign, end in ends if math.isfinite(end)]
            parts.append(" AND ".join(bounds) or f"{cell} IS NOT NULL")
        return _either(parts, "OR", "1 = 0")
    values, negated = _listed(condition, attribute)
    if not values:
        return "1 = 1" if negated else "1 = 0"
    listed = ", ".join(literal for value in values for literal in literals.get(value) or [sql_value(value)])
    return _either([*parts, f"{cell} {'NOT IN' if negated else 'IN'} ({listed})"], "OR", "")


def python_cell(attribute: Attribute) -> str:
    """Return the expression for the attribute's category, which may be None, or for its number, which may be NaN."""
    if attribute.value_names is None:
        return f"_number(row[{attribute.name!r}])"
    return f"_category(row, {attribute.name!r})"


def python_test(condition: Condition, attribute: Attribute) -> str:
    cell = python_cell(attribute)
    if value_names(attribute) is not None:
        values, negated = _listed(condition, attribute)
        return f"{cell} {'not in' if negated else 'in'} {values!r}"
    parts = [f"_missing({cell})"] if condition.admits_missing(attribute) else []
    for low, high in condition.ranges:
        above = f"{number(low)} <= " if math.isfinite(low) else ""
        below = f" < {number(high)}" if math.isfinite(high) else ""
        parts.append(above + cell + below if above or below else f"not _missing({cell})")
    return _either(parts, "or", "False")
