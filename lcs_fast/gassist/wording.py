"""Conditions and rules in words."""

import json
import math
import re
from typing import Any

import numpy as np

from lcs_fast._base.arrays import runs_of
from lcs_fast._base.text import printable

# A category that could be mistaken for a part of the rule around it.
_AMBIGUOUS = re.compile(r'[,{}()"]|^\s|\s$|^$|\s(and|or|then)\s')


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def short_number(value: float) -> str:
    return number(float(f"{value:.3g}"))


def category(name: str) -> str:
    return printable(json.dumps(name, ensure_ascii=False) if _AMBIGUOUS.search(name) else name)


def count_rows(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0") + f" row{'s' * (count != 1)}"


def value_names(attribute: Any) -> tuple[str, ...] | None:
    """None for an attribute whose values are plain numbers."""
    if attribute.value_names is not None or attribute.values is None:
        return attribute.value_names
    return tuple(map(number, attribute.values))


def rule_line(place: int, conditions: str, outcome: str, support: float, score: str) -> str:
    opening = f"if {conditions} then" if conditions else "" if place else "always"
    words, record = ["else" if place else "", opening, outcome], [count_rows(support), score]
    return f"{' '.join(filter(None, words))}  [{', '.join(filter(None, record))}]"


def describe_rule(rule: Any, attributes: Any) -> str:
    return " and ".join(describe_condition(condition, attributes[condition.attribute]) for condition in rule.conditions)


def describe_condition(condition: Any, attribute: Any) -> str:
    name, names = printable(attribute.name), value_names(attribute)
    if names is None:
        parts = [_describe_range(name, low, high, attribute.whole) for low, high in condition.ranges]
    elif attribute.values is None:
        flags = condition.passes(np.arange(len(names)))
        parts = [_describe_ranks(name, names, first, stop - 1) for first, stop in runs_of(flags).tolist()]
    else:
        parts = _describe_values(name, names, condition.passes(np.arange(len(names))))
    if attribute.had_missing and condition.admits_missing(attribute):
        parts.append(f"{name} is missing")
    return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})" if parts else "never"


def _describe_range(name: str, low: float, high: float, whole: bool) -> str:
    if math.isinf(low) and math.isinf(high):
        return f"{name} is present"
    if math.isinf(low) or math.isinf(high):
        return f"{name} < {number(high)}" if math.isinf(low) else f"{name} >= {number(low)}"
    if whole and math.ceil(high) == math.ceil(low) + 1:
        return f"{name} = {number(math.ceil(low))}"
    return f"{number(low)} <= {name} < {number(high)}"


def _describe_ranks(name: str, names: tuple[str, ...], first: int, last: int) -> str:
    low, high, from_start, to_end = category(names[first]), category(names[last]), first == 0, last == len(names) - 1
    if from_start and to_end:
        return f"{name} is present"
    if first == last:
        return f"{name} = {low}"
    return f"{name} <= {high}" if from_start else f"{name} >= {low}" if to_end else f"{low} <= {name} <= {high}"


def _describe_values(name: str, names: tuple[str, ...], passing: Any) -> list[str]:
    if not passing.any():
        return []
    if passing.all():
        return [f"{name} is present"]
    negated = 2 * passing.sum() > len(names)
    listed = [category(value) for value, passes in zip(names, passing, strict=True) if passes != negated]
    if len(listed) == 1:
        return [f"{name} {'!=' if negated else '='} {listed[0]}"]
    return [f"{name} {'not in' if negated else 'in'} {{{', '.join(listed)}}}"]
