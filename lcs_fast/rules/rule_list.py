"""An ordered list of rules, of which the first that matches a row decides it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast.rules import python, sql, wording
from lcs_fast.rules.conditions import AnyRule, Attribute, Condition, Must, Term, check_table
from lcs_fast.rules.matching import Matcher

_MOST_SKIPPED = 8  # An explanation says of so many rules why they do not apply.

RuleType = TypeVar("RuleType", bound=AnyRule)

ENDS_WITH_DEFAULT = Must("have a last rule without conditions", lambda rules: rules and not rules[-1].conditions)


class Language(Protocol):
    """A module that writes the parts of a rule as code: `sql` or `python`."""

    def literal(self, value: Any) -> str:
        """Return a label or a number."""

    def condition(self, condition: Condition, attribute: Attribute) -> str:
        """Return a test that reads a cell as `predict` does."""

    def term(self, term: Term, attribute: Attribute) -> str:
        """Return what a term's slope multiplies."""

    def clipped(self, formula: str, low: float | None, high: float | None) -> str:
        """Return a formula that is held between bounds."""

    def program(self, branches: list[tuple[list[str], str]], used: list[Attribute]) -> str:
        """Return the whole list, from each rule's tests and outcome, and the attributes that those read."""


class RuleList(ABC, Generic[RuleType]):
    """Ordered rules, of which the first match decides. The last has no conditions. `print` shows them.

    This class matches, prints, explains and exports. A subclass is a dataclass that says what a rule's outcome is.
    """

    attributes: tuple[Attribute, ...]
    rules: tuple[RuleType, ...]

    @abstractmethod
    def outcome(self, rule: RuleType) -> str:
        """Return what one of its rules predicts, in words."""

    @abstractmethod
    def score(self, rule: RuleType) -> str:
        """Return how well one of its rules did in training, in words."""

    @abstractmethod
    def details(self, rule: RuleType) -> dict[str, Any]:
        """Return a rule's outcome, support and score, as columns of a table."""

    @abstractmethod
    def coverage(self) -> dict[str, Sequence[float]]:
        """Return the training rows that each rule decides, in named parts that add up to its support."""

    @abstractmethod
    def _outcome_code(self, rule: RuleType, language: Language) -> str:
        """Return what a rule predicts, as an expression."""

    @abstractmethod
    def _conclusion(self, position: int, row: Array) -> list[str]:
        """Return sentences on what the deciding rule predicts for a row."""

    @property
    def n_conditions(self) -> int:
        """The conditions of all rules. A test of one attribute counts once, even with two bounds."""
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def used_columns(self) -> set[int]:
        """The positions of the attributes on which a prediction can depend."""
        return {condition.attribute for rule in self.rules for condition in rule.conditions}

    def rule_lists(self) -> list[Self]:
        """Return this list alone, so that a figure takes it as it takes a model."""
        return [self]

    def apply(self, X: ArrayLike) -> Array:
        """Return the position of the rule that decides each row of `X`, in which NaN is missing."""
        return self._matcher.first_matches(self._table(X))

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.attributes, self.rules)

    def __getstate__(self) -> dict[str, Any]:
        """Return the fields, without what is cached."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _table(self, X: ArrayLike) -> Array:
        table = check_table(self._matched_by_name(X) if hasattr(X, "columns") else X)
        if table.shape[1] != len(self.attributes):
            raise ValueError(f"X must have {len(self.attributes)} columns, not {table.shape[1]}")
        return table

    def _matched_by_name(self, frame: Any) -> Any:
        """Return a DataFrame's columns in the list's order. If either has no real names, they stay as they are."""
        for attribute in self.attributes:
            if attribute.value_names is not None:
                raise ValueError(
                    f"this list reads the categories of {attribute.name!r} as numbers: give the table to its estimator"
                )
        labels = list(map(str, frame.columns))
        names = [attribute.name for attribute in self.attributes]
        unnamed = _are_positions(labels) or _are_positions(names)
        if labels == names or (unnamed and set(labels) != set(names)):
            return frame
        for name in names:
            if name not in labels:
                raise ValueError(f"X has no column {name!r}; pass an array to match columns by position")
        return frame[[frame.columns[labels.index(name)] for name in names]]

    def describe(self, rule: RuleType) -> str:
        """Return the conditions of one of its rules, in words."""
        return " and ".join(map(self._describe_condition, rule.conditions))

    def _describe_condition(self, condition: Condition) -> str:
        return condition.describe(self.attributes[condition.attribute])

    def record(self, rule: RuleType) -> str:
        """Return how many training rows one of its rules decides, and how well."""
        rows = wording.count_rows(rule.support)
        return f"{rows}, {self.score(rule)}" if rule.support else rows

    def table(self) -> list[dict[str, Any]]:
        """Return a row for each rule, with its `condition` in words and its `details`."""
        return [{"condition": self.describe(rule) or "otherwise"} | self.details(rule) for rule in self.rules]

    def __str__(self) -> str:
        lines: list[str] = []
        for rule in self.rules:
            test = f"if {self.describe(rule)} then " if rule.conditions else ""
            opening = f"else {test}" if lines else test or "always "
            lines.append(f"{opening}{self.outcome(rule)}  [{self.record(rule)}]")
        return "\n".join(lines)

    def explain(self, row: Array) -> str:
        """Return in words why one row, a vector with a number for each attribute, gets its prediction."""

        def fails(condition: Condition) -> bool:
            return not condition.holds(self.attributes[condition.attribute], row[[condition.attribute]])[0]

        def found(condition: Condition) -> str:
            return wording.cell(self.attributes[condition.attribute], row[condition.attribute])

        position = int(self.apply(row[None])[0])
        lines = []
        for ordinal, skipped in enumerate(self.rules[: min(position, _MOST_SKIPPED)], 1):
            failed = next(filter(fails, skipped.conditions))
            lines.append(f"Rule {ordinal} needs {self._describe_condition(failed)}, but {found(failed)}.")
        if position > _MOST_SKIPPED:
            lines.append(f"No other rule up to rule {position} applies either.")
        rule = self.rules[position]
        if rule.conditions:
            cells = ", ".join(map(found, rule.conditions))
            lines.append(f"Rule {position + 1} needs {self.describe(rule)}, and {cells}.")
        else:
            lines.append("So the default rule decides." if position else "The list has only its default rule.")
        return "\n".join(lines + self._conclusion(position, row))

    def to_sql(self) -> str:
        """Return an SQL expression that gives `predict`'s answer for a row with the attributes' names as columns.

        One expression serves SQLite, DuckDB and PostgreSQL, on several lines or on one. Keep its comments. They hide
        from the other two a check by which SQLite refuses a table that lacks a column.

        Missing values and unknown categories are treated as in `predict`. In a column of numbers, an empty text is
        missing. Any other text that is no number gives NULL in SQLite, and an error elsewhere.
        """
        return self._export(sql)

    def to_python(self) -> str:
        """Return the source of a function `predict(row)` that needs no library. `row` maps names to values."""
        return self._export(python)

    def _export(self, language: Language) -> str:
        branches = []
        for rule in self.rules:
            tests = [language.condition(each, self.attributes[each.attribute]) for each in rule.conditions]
            branches.append((tests, self._outcome_code(rule, language)))
        return language.program(branches, [self.attributes[index] for index in sorted(self.used_columns)])


def _are_positions(names: list[str]) -> bool:
    return all(name.removeprefix("x") == str(position) for position, name in enumerate(names))
