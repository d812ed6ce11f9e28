"""The parts of a rule as Python that needs no library. Names and categories appear only inside quotes."""

import math
from typing import Any

from lcs_fast.rules import wording
from lcs_fast.rules.conditions import Attribute, Condition, Term

_HELPERS = '''def _missing(value):
    """None, NaN, pandas' NA, or an empty cell."""
    return value is None or type(value).__name__ == "NAType" or value != value or value == ""


def _number(value):
    return float("nan") if _missing(value) else float(value)


def _filled(value, fill):
    return fill if _missing(value) else value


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


def program(branches: list[tuple[list[str], str]], used: list[Attribute]) -> str:
    """Return the source of `predict(row)`, from each rule's tests and outcome, and the attributes that those read."""
    lines = ["def predict(row):", '    """The prediction for one row, which maps the names of columns to values."""']
    for tests, outcome in branches:
        if tests:
            lines.append(f"    if {' and '.join(tests)}:\n        return {outcome}")
        else:
            lines.append(f"    return {outcome}")
    categories = {attribute.name: attribute.value_names for attribute in used if attribute.value_names is not None}
    return "\n".join(lines) + f"\n\n\n_CATEGORIES = {categories!r}\n\n\n{_HELPERS}"


def literal(value: Any) -> str:
    """Return a label or a number."""
    return repr(value)


def condition(condition: Condition, attribute: Attribute) -> str:
    """Return a test that reads a cell as `predict` does."""
    cell = _cell(attribute)
    admits_missing = condition.admits_missing(attribute)
    values = attribute.values if attribute.value_names is None else attribute.value_names
    if values is not None:
        # An unknown category counts as missing. If that passes, the categories that fail are listed.
        return f"{cell} {'not in' if admits_missing else 'in'} {condition.select(values, not admits_missing)!r}"
    tests = [f"_missing({cell})"] if admits_missing else []
    for low, high in condition.ranges:
        unbounded = math.isinf(low) and math.isinf(high)
        tests.append(f"not _missing({cell})" if unbounded else wording.interval(cell, low, high))
    return wording.any_of(tests, " or ", "False")


def term(term: Term, attribute: Attribute) -> str:
    """Return what a term's slope multiplies."""
    if term.test:
        return f"({condition(term.test, attribute)})"
    if term.effects:
        effects = dict(zip(attribute.value_names or (), term.effects, strict=False))
        return f"{effects!r}.get({_cell(attribute)}, {term.effects[int(attribute.fill)]!r})"
    return f"_filled({_cell(attribute)}, {attribute.fill!r})"


def clipped(formula: str, low: float | None, high: float | None) -> str:
    """Return a formula that is held between bounds."""
    if low is not None:
        formula = f"max({formula}, {low!r})"
    return formula if high is None else f"min({formula}, {high!r})"


def _cell(attribute: Attribute) -> str:
    """Return the attribute's category, which may be None, or its number, which may be NaN."""
    if attribute.value_names is None:
        return f"_number(row[{attribute.name!r}])"
    return f"_category(row, {attribute.name!r})"
