"""A list of rules that predict a quantity, each by a formula of a few terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape, Within
from lcs_fast.rules import wording
from lcs_fast.rules.conditions import Attribute, Condition, Finite, Term, summands
from lcs_fast.rules.rule_list import ENDS_WITH_DEFAULT, Language, RuleList

UNLIMITED = 1e300  # A bound of this size is none.

Amount = Annotated[float, Within("[0, inf)")]


@dataclass(frozen=True)
class FormulaRule:
    """A rule of a `FormulaList`, with the training rows that it decides and its mean absolute error on them."""

    conditions: tuple[Condition, ...]
    intercept: Finite
    terms: tuple[Term, ...]
    support: Amount = 0.0
    error: Amount = 0.0


@dataclass(frozen=True)
class FormulaList(RuleList[FormulaRule]):
    """Ordered rules, of which the first match gives the formula. `print` shows them.

    Parameters
    ----------
    attributes : tuple of Attribute
        The columns of the tables that it reads.
    rules : tuple of FormulaRule
        Each has `conditions`, and a formula that consists of an `intercept` and `terms`. Its `support` counts the
        training rows that it decides, and `error` is its mean absolute error on them. The last has no conditions.
    low, high : float
        The bounds between which every result is held. By default there are none.
    """

    attributes: Annotated[tuple[Attribute, ...], Shape("columns")]
    rules: Annotated[tuple[FormulaRule, ...], ENDS_WITH_DEFAULT]
    low: float = -UNLIMITED
    high: float = UNLIMITED

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError("its bounds must rise")
        for term in self._terms:
            values = self.attributes[term.attribute].values
            if len(term.effects) != (0 if term.test or values is None else len(values) + 1):
                raise ValueError("a term's effects do not fit its categories")

    @property
    def _terms(self) -> list[Term]:
        return [term for rule in self.rules for term in rule.terms]

    @property
    def _bounds(self) -> list[float | None]:
        return [bound if abs(bound) < UNLIMITED else None for bound in (self.low, self.high)]

    @property
    def used_columns(self) -> set[int]:
        """The positions of the attributes that conditions or formulas read."""
        return super().used_columns | {term.attribute for term in self._terms}

    def predict(self, X: ArrayLike) -> Array:
        """Return the quantity for each row of `X`, of shape (rows, attributes), in which NaN is missing."""
        table = self._table(X)
        deciding = self._matcher.first_matches(table)
        results = np.empty(len(table))
        for position in np.bincount(deciding).nonzero()[0]:
            rule = self.rules[position]
            rows = deciding == position
            # The terms are added in the printed order, so that exported code gives the same bits.
            results[rows] = sum(summands(rule.terms, self.attributes, table[rows]), rule.intercept)
        return results.clip(self.low, self.high)

    def _formula(self, rule: FormulaRule, language: Any) -> str:
        """Return a rule's formula in `wording` or in a `Language`."""
        text = language.literal(rule.intercept)
        for term in rule.terms:
            factor = language.term(term, self.attributes[term.attribute])
            text += f" {'-' if term.slope < 0 else '+'} {language.literal(abs(term.slope))} * {factor}"
        return text

    def outcome(self, rule: FormulaRule) -> str:
        """Return a rule's formula as text."""
        return self._formula(rule, wording)

    def score(self, rule: FormulaRule) -> str:
        """Return a rule's error in training, in words."""
        return f"mean error {wording.short_number(rule.error)}"

    def details(self, rule: FormulaRule) -> dict[str, Any]:
        """Return a rule's `formula`, `support` and `error`."""
        return {"formula": self.outcome(rule), "support": rule.support, "error": rule.error}

    def coverage(self) -> dict[str, Sequence[float]]:
        """Return the training rows that each rule decides."""
        return {"decided": [rule.support for rule in self.rules]}

    def _outcome_code(self, rule: FormulaRule, language: Language) -> str:
        return language.clipped(self._formula(rule, language), *self._bounds)

    def _conclusion(self, position: int, row: Array) -> list[str]:
        rule = self.rules[position]
        total = rule.intercept
        lines = [f"Its formula starts from {wording.number(total)}."]
        for term, (summand,) in zip(rule.terms, summands(rule.terms, self.attributes, row[None]), strict=True):
            total += summand
            attribute = self.attributes[term.attribute]
            product = f"{wording.number(term.slope)} * {wording.term(term, attribute)}"
            lines.append(f"{product} adds {summand + 0.0:.6g}, as {wording.cell(attribute, row[term.attribute])}.")
        result = min(max(total, self.low), self.high)
        reason = "" if result == total else f", since {total:.6g} is beyond the limit"
        record = f"{wording.short_number(rule.error)} on its {wording.count_rows(rule.support)}"
        return [*lines, f"It predicts {result:.6g}{reason}. Its mean error was {record} in training."]

    def __str__(self) -> str:
        notes = dict.fromkeys([*map(self._note_on_term, self._terms), self._note_on_bounds()])
        return "\n".join([super().__str__(), *filter(None, notes)])

    def _note_on_term(self, term: Term) -> str | None:
        attribute = self.attributes[term.attribute]
        name = wording.term(term, attribute)
        if term.effects:
            categories = list(map(wording.category, attribute.categories or ()))
            if attribute.had_missing:
                categories.append("missing")
            pairs = zip(map(wording.number, term.effects), categories, strict=False)
            return f"{name} is {', '.join(map(' for '.join, pairs))}."
        if attribute.had_missing and not term.test:
            return f"In formulas, a missing {name} counts as {wording.number(attribute.fill)}."
        return None

    def _note_on_bounds(self) -> str | None:
        low = wording.number(self.low)
        high = wording.number(self.high)
        if self.low <= -UNLIMITED:
            return f"Results are limited to {high} or less." if self.high < UNLIMITED else None
        if self.high >= UNLIMITED:
            return f"Results are limited to {low} or more."
        return f"Results are limited to the range from {low} to {high}."
