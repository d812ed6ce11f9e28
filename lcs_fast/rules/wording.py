"""The parts of a rule in words."""

import json
import math
import re
from typing import TYPE_CHECKING

import numpy as np

from lcs_fast._base.arrays import runs_of
from lcs_fast._base.text import printable

if TYPE_CHECKING:
    from lcs_fast.rules.conditions import Attribute, Condition, Term

# A category that could be mistaken for a part of the rule around it.
_AMBIGUOUS = re.compile(r'[,{}()"]|^\s|\s$|^$|\s(and|or|then)\s')


def number(value: float) -> str:
    """Return a number with all the digits that it needs, and no others."""
    return repr(float(value)).removesuffix(".0")


literal = number  # This is the name by which a formula asks each language for a number.


def short_number(value: float) -> str:
    """Return a number to three digits."""
    return number(float(f"{value:.3g}"))


def category(name: str) -> str:
    """Return a category's name, in quotes if it needs them."""
    return printable(json.dumps(name, ensure_ascii=False) if _AMBIGUOUS.search(name) else name)


def count_rows(count: float) -> str:
    """Return text such as "1,200 rows"."""
    return f"{count:,.1f}".removesuffix(".0") + (" row" if count == 1 else " rows")


def any_of(tests: list[str], word: str, never: str) -> str:
    """Join alternatives with a language's `word` for "or"."""
    if len(tests) > 1:
        return f"({word.join(tests)})"
    return tests[0] if tests else never


def term(term: "Term", attribute: "Attribute") -> str:
    """Return what a term's slope multiplies."""
    if term.test:
        return f"[{condition(term.test, attribute)}]"
    name = printable(attribute.name)
    return f"effect({name})" if term.effects else name


def condition(condition: "Condition", attribute: "Attribute") -> str:
    """Return a condition in words. It mentions missing values only if training had some."""
    name = printable(attribute.name)
    categories = attribute.categories
    if categories is None:
        tests = [interval(name, low, high, attribute.whole) for low, high in condition.ranges]
    elif attribute.values is None:
        runs = runs_of(condition.passes(np.arange(len(categories))))
        tests = [_ordered_categories(name, categories, start, stop) for start, stop in runs]
    else:
        tests = _listed_categories(name, condition.select(categories, True), condition.select(categories, False))
    if attribute.had_missing and condition.admits_missing(attribute):
        tests.append(f"{name} is missing")
    return any_of(tests, " or ", "never")


def interval(name: str, low: float, high: float, whole: bool = False) -> str:
    """Return the test for the numbers from `low` to just below `high`."""
    if math.isinf(low):
        return f"{name} is present" if math.isinf(high) else f"{name} < {number(high)}"
    if math.isinf(high):
        return f"{name} >= {number(low)}"
    if whole and math.ceil(high) == math.ceil(low) + 1:
        return f"{name} = {number(math.ceil(low))}"
    return f"{number(low)} <= {name} < {number(high)}"


def _ordered_categories(name: str, categories: tuple[str, ...], start: int, stop: int) -> str:
    lowest = category(categories[start])
    highest = category(categories[stop - 1])
    if stop - start == len(categories):
        return f"{name} is present"
    if stop - start == 1:
        return f"{name} = {lowest}"
    if start == 0:
        return f"{name} <= {highest}"
    if stop == len(categories):
        return f"{name} >= {lowest}"
    return f"{lowest} <= {name} <= {highest}"


def _listed_categories(name: str, passing: list[str], failing: list[str]) -> list[str]:
    """Return the test that lists the fewer categories, or no test if none passes."""
    if not passing:
        return []
    if not failing:
        return [f"{name} is present"]
    negated = len(failing) < len(passing)
    listed = failing if negated else passing
    text = ", ".join(map(category, listed))
    if len(listed) == 1:
        return [f"{name} {'!=' if negated else '='} {text}"]
    return [f"{name} {'not in' if negated else 'in'} {{{text}}}"]


def cell(attribute: "Attribute", value: float) -> str:
    """Return what a row has in one column, as in "age is 50"."""
    name = printable(attribute.name)
    categories = attribute.categories
    read = attribute.read(np.array([value]))[0]
    if categories is not None:
        shown = category([*categories, "missing"][min(int(read), len(categories))])
    else:
        shown = f"{read:.6g}" if math.isnan(value) else number(read)
    if not math.isnan(value):
        return f"{name} is {shown}"
    gap = f"{name} is missing or new" if categories else f"{name} is missing"
    return gap if attribute.had_missing else f"{gap}, which counts as {shown}"
