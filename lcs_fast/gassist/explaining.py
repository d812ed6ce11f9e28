"""Why a list predicts what it does, for one row and over all."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.text import printable
from lcs_fast.gassist.rules import Attribute, Condition, DecisionList, information
from lcs_fast.gassist.wording import category, count_rows, number, value_names

_MOST_SKIPPED = 8  # rules whose failure is spelled out


def reasons(rules: Any, row: Array) -> tuple[int, list[str]]:
    """Which rule of a list decides one row of its table, and sentences that say why."""
    place = int(rules.apply(row[None])[0])
    rule, lines = rules.rules[place], []

    def about(condition: Condition) -> str:
        return fact(rules.attributes[condition.attribute], float(row[condition.attribute]))

    for ordinal, skipped in enumerate(rules.rules[: min(place, _MOST_SKIPPED)], 1):
        failed = next(
            c for c in skipped.conditions if not c.holds(rules.attributes[c.attribute], row[[c.attribute]])[0]
        )
        lines.append(
            f"Rule {ordinal} needs {failed.describe(rules.attributes[failed.attribute])}, but {about(failed)}."
        )
    if place > _MOST_SKIPPED:
        lines.append(f"No other rule up to rule {place} applies either.")
    if rule.conditions:
        lines.append(f"Rule {place + 1} needs {rules.describe(rule)}, and {', '.join(map(about, rule.conditions))}.")
    else:
        lines.append("So the default rule decides." if place else "The list has only its default rule.")
    return place, lines


def explanation(rules: DecisionList, row: Array) -> str:
    place, lines = reasons(rules, row)
    rule = rules.rules[place]
    label, chance = printable(rules.classes[rule.label]), rules.probabilities()[place, rule.label]
    record = (
        f" It was right on {rule.accuracy:.1%} of its {count_rows(rule.support)} in training." if rule.support else ""
    )
    return "\n".join([*lines, f"It predicts {label}, with a probability of {chance:.1%}.{record}"])


def fact(attribute: Attribute, value: float) -> str:
    names, name = value_names(attribute), printable(attribute.name)
    place = attribute.read(np.array([value]))[0]
    shown = number(place) if names is None else category(names[int(place)]) if place < len(names) else "missing"
    if not np.isnan(value):
        return f"{name} is {shown}"
    counted = "" if attribute.had_missing else f", which counts as {shown if names else f'{place:.6g}'}"
    return f"{name} is missing{' or new' * bool(names)}{counted}"


def importances(rules: DecisionList) -> Array:
    """Each attribute's share of what the rules tell about the class. A rule's conditions share alike."""
    counts, shares = rules.weighted_counts(), np.zeros(len(rules.attributes))
    remaining = information(np.cumsum(counts[::-1], axis=0)[::-1])
    for rule, gain in zip(rules.rules, remaining[:-1] - remaining[1:] - information(counts)[:-1], strict=False):
        for condition in rule.conditions:
            shares[condition.attribute] += max(gain, 0) / len(rule.conditions)
    return shares / (shares.sum() or 1)
