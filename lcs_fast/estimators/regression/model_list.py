"""A few local models as people read them: the first rule whose conditions hold gives the formula."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.text import printable
from lcs_fast.estimators.regression.targets import UNLIMITED
from lcs_fast.estimators.saved import list_of
from lcs_fast.gassist.explaining import fact, reasons
from lcs_fast.gassist.rules import Attribute, Condition, first_matches, read_attribute, read_condition
from lcs_fast.gassist.wording import category, count_rows, describe_rule, number, rule_line, short_number

_ANY = "(-inf, inf)"


@dataclass(frozen=True)
class Term:
    """What a coefficient multiplies: a column's number, 1 if `test` holds, or the effect of its category."""

    attribute: int
    test: Condition | None = None
    effects: tuple[float, ...] = ()  # the last is that of missing

    def values(self, attributes: tuple[Attribute, ...], table: Array) -> Array:
        return self.of_cells(attributes[self.attribute], table[:, self.attribute])

    def of_cells(self, attribute: Attribute, cells: Array) -> Array:
        if self.test:
            return self.test.holds(attribute, cells).astype(float)
        read = attribute.read(cells)
        return np.array(self.effects)[read.astype(np.int64)] if self.effects else read

    def name(self, attributes: tuple[Attribute, ...]) -> str:
        attribute = attributes[self.attribute]
        if self.test:
            return f"[{self.test.describe(attribute)}]"
        return f"effect({printable(attribute.name)})" if self.effects else printable(attribute.name)


@dataclass(frozen=True)
class LocalModel:
    conditions: tuple[Condition, ...]
    intercept: float
    slopes: tuple[tuple[int, float], ...]  # a position among the list's terms, and its coefficient
    support: float = 0.0  # the training rows that it decides
    error: float = 0.0  # its mean absolute error on them

    def formula(self, names: list[str], spell: Any = number) -> str:
        signed = (f" {'-' if slope < 0 else '+'} {spell(abs(slope))} * {names[term]}" for term, slope in self.slopes)
        return spell(self.intercept) + "".join(signed)


@dataclass(frozen=True)
class ModelList:
    attributes: tuple[Attribute, ...]
    terms: tuple[Term, ...]
    rules: tuple[LocalModel, ...]  # the last has no conditions
    low: float
    high: float

    @property
    def used_terms(self) -> list[Term]:
        return [self.terms[place] for place in sorted({term for rule in self.rules for term, _ in rule.slopes})]

    @property
    def used_columns(self) -> set[int]:
        conditions = [condition for rule in self.rules for condition in rule.conditions]
        return {condition.attribute for condition in conditions} | {term.attribute for term in self.used_terms}

    def apply(self, table: Array) -> Array:
        return first_matches(self.attributes, self.rules, table)

    def predict(self, table: Array) -> Array:
        return self._unlimited(table).clip(self.low, self.high)

    def _unlimited(self, table: Array) -> Array:
        """Adds in the printed order, so that exported code gives the same bits."""
        places, out = self.apply(table), np.empty(len(table))
        for place, rule in enumerate(self.rules):
            rows = table[places == place]
            values = (slope * self.terms[term].values(self.attributes, rows) for term, slope in rule.slopes)
            out[places == place] = sum(values, rule.intercept)
        return out

    def describe(self, rule: LocalModel) -> str:
        return describe_rule(rule, self.attributes)

    def formula(self, rule: LocalModel) -> str:
        return rule.formula([term.name(self.attributes) for term in self.terms])

    def __str__(self) -> str:
        lines = [
            rule_line(
                place, self.describe(rule), self.formula(rule), rule.support, f"mean error {short_number(rule.error)}"
            )
            for place, rule in enumerate(self.rules)
        ]
        notes = [*map(self._note, self.used_terms), self._limits_note()]
        return "\n".join([*lines, *filter(None, notes)])

    def _limits_note(self) -> str:
        low, high = number(self.low), number(self.high)
        if self.low > -UNLIMITED and self.high < UNLIMITED:
            return f"Results are limited to the range from {low} to {high}."
        if self.low > -UNLIMITED:
            return f"Results are limited to {low} or more."
        return f"Results are limited to {high} or less." if self.high < UNLIMITED else ""

    def _note(self, term: Term) -> str:
        attribute, name = self.attributes[term.attribute], term.name(self.attributes)
        if term.effects:
            names = [*map(category, attribute.value_names or ()), *["missing"] * attribute.had_missing]
            return f"{name} is {', '.join(f'{number(e)} for {n}' for e, n in zip(term.effects, names, strict=False))}."
        gaps = attribute.had_missing and not term.test
        return f"In formulas, a missing {name} counts as {number(attribute.fill)}." * gaps

    def explain(self, row: Array) -> str:
        place, lines = reasons(self, row)
        rule, raw = self.rules[place], float(self._unlimited(row[None])[0])
        lines.append(f"Its formula starts from {number(rule.intercept)}.")
        for position, slope in rule.slopes:
            term = self.terms[position]
            part, cause = slope * term.values(self.attributes, row[None])[0], self.attributes[term.attribute]
            product = f"{number(slope)} * {term.name(self.attributes)}"
            lines.append(f"{product} adds {part + 0.0:.6g}, as {fact(cause, float(row[term.attribute]))}.")
        result = min(max(raw, self.low), self.high)
        limited = f", since {raw:.6g} is beyond the limit" * (raw != result)
        record = f"Its mean error was {short_number(rule.error)} on its {count_rows(rule.support)} in training."
        return "\n".join([*lines, f"It predicts {result:.6g}{limited}. {record}"])

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> Self:
        """From `dataclasses.asdict` of one."""
        attributes = tuple(map(read_attribute, list_of("attributes", saved["attributes"], dict)))
        terms = tuple(_read_term(term, attributes) for term in list_of("terms", saved["terms"], dict))
        rules = tuple(
            LocalModel(
                tuple(read_condition(c, len(attributes)) for c in list_of("conditions", rule["conditions"], dict)),
                real_number("an intercept", rule["intercept"], _ANY),
                tuple(
                    (whole_number("a term", term, 0, len(terms) - 1), real_number("a slope", slope, _ANY))
                    for term, slope in rule["slopes"]
                ),
                *(real_number(name, rule[name], "[0, inf)") for name in ("support", "error")),
            )
            for rule in list_of("rules", saved["rules"], dict)
        )
        if [bool(rule.conditions) for rule in rules] != [True] * (len(rules) - 1) + [False]:
            raise ValueError("its last rule, and no other, must be without conditions")
        low = real_number("its lowest result", saved["low"], _ANY)
        return cls(attributes, terms, rules, low, real_number("its highest result", saved["high"], f"[{low}, inf)"))


def _read_term(saved: dict[str, Any], attributes: tuple[Attribute, ...]) -> Term:
    index = whole_number("a term's attribute", saved["attribute"], 0, len(attributes) - 1)
    effects = tuple(real_number("an effect", effect, _ANY) for effect in saved["effects"])
    test, values = None if saved["test"] is None else read_condition(saved["test"], index + 1), attributes[index].values
    if len(effects) != (0 if test or values is None else len(values) + 1):
        raise ValueError("a term's effects do not fit its categories")
    return Term(index, test, effects)
