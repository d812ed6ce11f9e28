"""A decision list as SQL and as Python. Names and categories appear only inside quotes."""

import math
from typing import Any

import numpy as np

from lcs_fast.gassist.rules import Attribute, Condition, DecisionList
from lcs_fast.gassist.wording import number, value_names

_TRUTHS = {"false": ("false", "0"), "true": ("true", "1")}  # files and databases store booleans in either way

_PYTHON_HELPERS = '''def _missing(value):
    """None, NaN, or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or value != value


def _number(value):
    return float("nan") if _missing(value) else float(value)


def _category(value):
    if _missing(value):
        return None
    return str(int(value)) if not isinstance(value, str) and str(value).endswith(".0") else str(value)
'''


def as_sql(rules: DecisionList) -> str:
    return sql_case(rules, [sql_value(rules.classes[rule.label]) for rule in rules.rules])


def as_python(rules: DecisionList) -> str:
    return python_function(rules, [repr(_plain(rules.classes[rule.label])) for rule in rules.rules])


def sql_case(rules: Any, outcomes: list[str]) -> str:
    """For any list with `attributes` and `rules`. `outcomes` has an expression for each rule."""
    lines = [
        f"  WHEN {' AND '.join(sql_test(c, rules.attributes[c.attribute]) for c in rule.conditions) or '1 = 1'}"
        f" THEN {outcome}"
        for rule, outcome in zip(rules.rules[:-1], outcomes, strict=False)
    ]
    return "\n".join(["CASE", *lines, f"  ELSE {outcomes[-1]}", "END"]) if lines else outcomes[-1]


def python_function(rules: Any, outcomes: list[str]) -> str:
    lines = ["def predict(row):", '    """The prediction for one row, which maps the names of columns to values."""']
    for rule, outcome in zip(rules.rules, outcomes, strict=True):
        tests = " and ".join(python_test(c, rules.attributes[c.attribute]) for c in rule.conditions)
        lines += [f"    if {tests}:"] * bool(tests) + [f"{'    ' * bool(tests)}    return {outcome}"]
    return "\n".join([*lines, "", "", _PYTHON_HELPERS])


def _plain(label: Any) -> Any:
    if not isinstance(label, str | int | float):
        raise ValueError(f"only text, numbers and booleans can be exported as classes, not {label!r}")
    return label


def _listed(condition: Condition, attribute: Attribute) -> tuple[list[Any], bool]:
    """The values that pass; or, if missing and unknown ones do, those that fail. And which of the two."""
    values = attribute.value_names if attribute.value_names is not None else attribute.values or ()
    negated = condition.admits_missing(attribute)
    passing = condition.passes(np.arange(len(values)))
    return [value for value, passes in zip(values, passing, strict=True) if passes != negated], negated


def _is_boolean(attribute: Attribute) -> bool:
    names = [name.lower() for name in attribute.value_names or ()]
    return sorted(names) in (["false"], ["true"], ["false", "true"])


def _spellings(truths: list[str]) -> list[str]:
    return [spelling for truth in truths for spelling in _TRUTHS[truth.lower()]]


def quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote


def sql_value(value: Any) -> str:
    if isinstance(_plain(value), str):
        return quoted(value, "'")
    return str(value).upper() if isinstance(value, int) else repr(value)


def _either(parts: list[str], word: str, never: str) -> str:
    return parts[0] if len(parts) == 1 else f"({f' {word} '.join(parts)})" if parts else never


def sql_test(condition: Condition, attribute: Attribute) -> str:
    column = quoted(attribute.name, '"')
    parts = [f"{column} IS NULL"] * condition.admits_missing(attribute)
    if value_names(attribute) is None:
        for low, high in condition.ranges:
            bounds = [
                f"{column} {sign} {number(end)}" for sign, end in ((">=", low), ("<", high)) if math.isfinite(end)
            ]
            parts.append(" AND ".join(bounds) or f"{column} IS NOT NULL")
        return _either(parts, "OR", "1 = 0")
    (values, negated), read = _listed(condition, attribute), column
    if _is_boolean(attribute):
        values, read = _spellings(values), f"LOWER(CAST({column} AS TEXT))"
    if not values:
        return "1 = 1" if negated else "1 = 0"
    return _either([*parts, f"{read} {'NOT IN' if negated else 'IN'} ({', '.join(map(sql_value, values))})"], "OR", "")


def python_test(condition: Condition, attribute: Attribute) -> str:
    cell = f"row[{attribute.name!r}]"
    if value_names(attribute) is not None:
        (values, negated), read = (
            _listed(condition, attribute),
            "_number" if attribute.value_names is None else "_category",
        )
        values, cell = (
            (_spellings(values), f"str({read}({cell})).lower()")
            if _is_boolean(attribute)
            else (values, f"{read}({cell})")
        )
        return f"{cell} {'not in' if negated else 'in'} {values!r}"
    parts = [f"_missing({cell})"] * condition.admits_missing(attribute)
    for low, high in condition.ranges:
        sides = f"{number(low)} <= " * math.isfinite(low), f" < {number(high)}" * math.isfinite(high)
        parts.append(f"{sides[0]}_number({cell}){sides[1]}" if any(sides) else f"not _missing({cell})")
    return _either(parts, "or", "False")
