"""A decision list as users see it: it predicts without the population, prints, and goes to and from JSON."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numeric_array, refuse_cells
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast._base.text import printable
from lcs_fast.gassist.wording import describe_condition, describe_rule, rule_line

JSON_VERSION = 2  # 1 had no `missing`, `whole` or `smoothing`, and only whole counts
_JSON_FORMAT = "lcs_fast decision list"


@dataclass(frozen=True)
class Attribute:
    """A column. Nominal ones list their `values`, and rules refer to those by position.

    A missing or unknown value counts as `fill`: a number, or for a nominal attribute a position. The position
    one past the end makes "missing" a value of its own. Ordered categories are the numbers 0, 1, …, with `value_names`.
    """

    name: str
    fill: float
    had_missing: bool = False
    values: tuple[float, ...] | None = None
    value_names: tuple[str, ...] | None = None
    whole: bool = False  # whether all its numbers in training were

    def read(self, column: Array) -> Array:
        """What rules compare: numbers, or positions among the values, with the gaps filled."""
        column = column.astype(np.float64)
        if self.values is None:
            return np.where(np.isnan(column), self.fill, column)
        values = np.array([*self.values, np.inf])
        positions = np.minimum(np.searchsorted(values, column), len(self.values))
        return np.where(values[positions] == column, positions, self.fill)


@dataclass(frozen=True)
class Condition:
    """Passes if the attribute lies in one of the `ranges`, each [low, high), rising and disjoint.

    `missing` says whether a missing number passes. If it is None, such a number counts as the attribute's `fill`.
    """

    attribute: int
    ranges: tuple[tuple[float, float], ...]
    missing: bool | None = None

    def holds(self, attribute: Attribute, column: Array) -> Array:
        """For a column of a table, in which NaN is missing."""
        passing = self.passes(attribute.read(column))
        return passing if self.missing is None else np.where(np.isnan(column), self.missing, passing)

    def admits_missing(self, attribute: Attribute) -> bool:
        return bool(self.passes(attribute.fill)) if self.missing is None else self.missing

    def passes(self, column: Any) -> Any:
        return np.searchsorted(np.ravel(self.ranges), column, "right") % 2 == 1

    def describe(self, attribute: Attribute) -> str:
        return describe_condition(self, attribute)


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: int  # a position among the list's classes
    counts: tuple[float, ...] = ()  # the training rows of each class, or their weight, that this rule decides

    @property
    def support(self) -> float:
        return sum(self.counts)

    @property
    def accuracy(self) -> float:
        return self.counts[self.label] / self.support if self.support else math.nan


@dataclass(frozen=True)
class DecisionList:
    """Ordered rules, of which the first match predicts. `print` shows them.

    Parameters
    ----------
    attributes : tuple of Attribute
        The columns of the tables that it reads: their names, nominal values, and what a missing value counts as.
    classes : tuple
        The labels that it can predict.
    rules : tuple of Rule
        Each has `conditions`, a `label` that is a position among `classes`, and `counts` of the training rows of each
        class that it decides. The last has no conditions.
    class_weights : tuple of float, optional
        How much a row of each class counts in `predict_proba`.
    smoothing : float
        So many rows, of all classes by their frequency, are added to each rule's counts in `predict_proba`.
    """

    attributes: tuple[Attribute, ...]
    classes: tuple[Any, ...]
    rules: tuple[Rule, ...]
    class_weights: tuple[float, ...] | None = None
    smoothing: float = 1.0

    @property
    def n_conditions(self) -> int:
        """Of all rules. A test of one attribute counts once, even with two bounds."""
        return sum(len(rule.conditions) for rule in self.rules)

    def apply(self, X: ArrayLike) -> Array:
        """The position of the rule that decides each row."""
        table = check_table(self._in_order(X) if hasattr(X, "columns") else X)
        if table.shape[1] != len(self.attributes):
            raise ValueError(f"X must have {len(self.attributes)} columns, not {table.shape[1]}")
        return first_matches(self.attributes, self.rules, table)

    def _in_order(self, frame: Any) -> Any:
        """A DataFrame's columns are matched by name, if the list has names."""
        labels, names = list(map(str, frame.columns)), [attribute.name for attribute in self.attributes]
        if coded := [attribute.name for attribute in self.attributes if attribute.value_names is not None]:
            raise ValueError(
                f"this list reads the categories of {coded[0]!r} as numbers: give the table to its estimator"
            )
        unnamed = ([f"{prefix}{place}" for place in range(len(names))] for prefix in ("x", ""))
        if labels == names or any(plain in (names, labels) and set(names) != set(labels) for plain in unnamed):
            return frame
        if absent := [name for name in names if name not in labels]:
            raise ValueError(f"X has no column {absent[0]!r}; pass an array to match columns by position")
        return frame[[list(frame.columns)[labels.index(name)] for name in names]]

    def predict(self, X: ArrayLike) -> Array:
        """The label for each row of `X`, of shape (rows, attributes), in which NaN is missing."""
        return np.array(self.classes)[[rule.label for rule in self.rules]][self.apply(X)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """The deciding rule's weighted and smoothed class frequencies. Its own class is always the largest."""
        return self.probabilities()[self.apply(X)]

    def weighted_counts(self) -> Array:
        """(rules, classes): the counts times the class weights."""
        return np.array([rule.counts for rule in self.rules]) * np.array(self.class_weights or 1.0)

    def probabilities(self) -> Array:
        """(rules, classes): what `predict_proba` gives for each rule's rows."""
        shares, labels = class_shares(self.weighted_counts(), self.smoothing), [rule.label for rule in self.rules]
        shares[np.arange(len(labels)), labels] = shares.max(axis=1) * (1 + 1e-9)
        return shares / shares.sum(axis=1, keepdims=True)

    def counted(self, X: Array, labels: Array, weights: Array | None = None) -> Self:
        """This list with each rule's counts on the given rows, and without the rules that none of them reaches."""
        n_classes = len(self.classes)
        cells = np.bincount(self.apply(X) * n_classes + labels, weights, len(self.rules) * n_classes)
        rules = [
            replace(rule, counts=tuple(map(_count, row.tolist())))
            for rule, row in zip(self.rules, cells.reshape(-1, n_classes), strict=True)
        ]
        kept = [rule for rule in rules[:-1] if rule.support] + rules[-1:]
        return replace(self, rules=tuple(kept[: [rule.conditions for rule in kept].index(()) + 1]))

    def describe(self, rule: Rule) -> str:
        """The conditions of one of its rules, as text."""
        return describe_rule(rule, self.attributes)

    def __str__(self) -> str:
        lines = []
        for place, rule in enumerate(self.rules):
            score = f"{rule.accuracy:.1%} correct" if rule.support else ""
            lines.append(
                rule_line(place, self.describe(rule), printable(self.classes[rule.label]), rule.support, score)
            )
        return "\n".join(lines)

    def to_json(self) -> str:
        """Strict JSON, in which an open end of a range is null."""
        content = asdict(self)
        for rule in content["rules"]:
            for condition in rule["conditions"]:
                condition["ranges"] = [[None if math.isinf(end) else end for end in r] for r in condition["ranges"]]
        if not all(isinstance(label, str | int | float) for label in self.classes):
            raise ValueError(f"only text, numbers and booleans can be saved as classes, not {self.classes[0]!r}")
        return json.dumps({"format": _JSON_FORMAT, "version": JSON_VERSION} | content, allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The list that `to_json` wrote, checked."""
        try:
            content = json.loads(text)
            if content["format"] != _JSON_FORMAT:
                raise ValueError(f"its format is {content['format']!r}")
            if content["version"] > JSON_VERSION:
                raise ValueError(f"it has version {content['version']}; upgrade lcs_fast")
            attributes, classes = (tuple(map(read_attribute, content["attributes"])), tuple(content["classes"]))
            rules = tuple(_read_rule(rule, len(attributes), len(classes)) for rule in content["rules"])
            weights = content["class_weights"] and tuple(
                real_number("a weight", w, "[0, 1e100]") for w in content["class_weights"]
            )
            if rules[-1].conditions or len(weights or classes) != len(classes):
                raise ValueError("it needs a last rule without conditions, and one weight for each class")
            smoothing = real_number("smoothing", content.get("smoothing", 1), "(0, 1e100]")
            if not all(isinstance(label, str | int | float) for label in classes):
                raise ValueError("classes must be text, numbers or booleans")
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"not a readable decision list: {cause}") from None
        return cls(attributes, classes, rules, weights, smoothing)


def first_matches(attributes: Sequence[Attribute], rules: Sequence[Any], table: Array) -> Array:
    """For each row, the position of the first rule whose `conditions` hold."""
    deciding = np.empty(len(table), np.int64)
    for start in range(0, len(table), 65536):  # in pieces, so that large tables need little memory
        piece = table[start : start + 65536]
        unclaimed = np.arange(len(piece))
        for position, rule in enumerate(rules):
            rows = unclaimed
            for condition in rule.conditions:
                rows = rows[condition.holds(attributes[condition.attribute], piece[:, condition.attribute][rows])]
            deciding[start + rows] = position
            unclaimed = np.delete(unclaimed, np.searchsorted(unclaimed, rows))
    return deciding


def check_table(X: ArrayLike) -> Array:
    """A numeric table in which NaN means missing."""
    table = numeric_array("X", X)
    if table.ndim != 2:
        raise ValueError(f"X must have shape (rows, attributes), not {table.shape}")
    refuse_cells("X", table, np.isinf(table), "is infinite")
    return table


def class_shares(counts: Array, smoothing: float) -> Array:
    """Each rule's class frequencies, after adding `smoothing` rows that are spread as all classes are."""
    shares = counts + smoothing * (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
    return shares / shares.sum(axis=1, keepdims=True)


def information(counts: Array) -> Array:
    """The entropy of the class counts along the last axis, times their total."""
    total = counts.sum(axis=-1)
    return total * np.log(total + (total == 0)) - (counts * np.log(counts + (counts == 0))).sum(axis=-1)


def _count(value: float) -> float:
    return int(value) if value == int(value) else value


def read_attribute(saved: dict[str, Any]) -> Attribute:
    values, names = saved["values"], saved["value_names"]
    if values is not None:
        values = tuple(real_number("a value", value, "(-inf, inf)") for value in values)
        if list(values) != sorted(set(values)) or len(values if names is None else names) != len(values):
            raise ValueError("an attribute's values must rise, with one name each")
    fill = real_number("fill", saved["fill"], "(-inf, inf)")
    names = None if names is None else tuple(map(str, names))
    return Attribute(str(saved["name"]), fill, bool(saved["had_missing"]), values, names, bool(saved.get("whole")))


def read_condition(saved: dict[str, Any], n_attributes: int) -> Condition:
    ranges = tuple(
        (-math.inf if low is None else float(low), math.inf if high is None else float(high))
        for low, high in saved["ranges"]
    )
    if not np.all(np.diff(np.ravel(ranges)) > 0):
        raise ValueError("a condition's ranges must rise")
    missing = None if saved.get("missing") is None else one_of("missing", saved["missing"], (True, False))
    return Condition(whole_number("attribute", saved["attribute"], 0, n_attributes - 1), ranges, missing)


def _read_rule(saved: dict[str, Any], n_attributes: int, n_classes: int) -> Rule:
    conditions = [read_condition(condition, n_attributes) for condition in saved["conditions"]]
    counts = tuple(_count(real_number("a count", count, "[0, 1e100]")) for count in saved["counts"])
    if len(counts) != n_classes:
        raise ValueError("a rule needs one count for each class")
    return Rule(tuple(conditions), whole_number("label", saved["label"], 0, n_classes - 1), counts)
