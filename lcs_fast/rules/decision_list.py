"""A list of rules that predict labels, and its JSON."""

import functools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.text import printable
from lcs_fast._store.codec import Below, Shape, Within, decode, encode
from lcs_fast._store.migrations.decision_list import from_strict_json, to_strict_json
from lcs_fast.rules import wording
from lcs_fast.rules.conditions import Attribute, Condition
from lcs_fast.rules.rule_list import ENDS_WITH_DEFAULT, Language, RuleList

JSON_VERSION = 2  # Version 1 had no `missing`, `whole` or `smoothing`.
_JSON_FORMAT = "lcs_fast decision list"

ClassWeights = Annotated[tuple[float, ...], Shape("classes"), Within("[0, 1e100]")]


@dataclass(frozen=True)
class Rule:
    """A rule of a `DecisionList`.

    Parameters
    ----------
    conditions : tuple of Condition
        The tests that a row must all pass.
    label : int
        What it predicts, as a position among the list's classes.
    counts : tuple of float
        The training rows of each class that it decides, or their weight.
    """

    conditions: tuple[Condition, ...]
    label: Annotated[int, Below("classes")]
    counts: ClassWeights = ()

    def __post_init__(self) -> None:
        # Whole counts are integers, in tables and in JSON.
        object.__setattr__(self, "counts", tuple(count if count % 1 else int(count) for count in self.counts))

    @property
    def support(self) -> float:
        """The training rows that it decides, or their weight."""
        return sum(self.counts)

    @property
    def accuracy(self) -> float:
        """The share of those rows on which it is right."""
        return self.counts[self.label] / self.support if self.support else math.nan


Rules = Annotated[tuple[Rule, ...], ENDS_WITH_DEFAULT]


@dataclass(frozen=True)
class DecisionList(RuleList[Rule]):
    """Ordered rules, of which the first match predicts its label. `print` shows them.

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

    Examples
    --------
    A list needs no estimator, so you can write one yourself.

    >>> from lcs_fast.rules import Attribute, Condition, DecisionList, Rule
    >>> adult = Condition(attribute=0, ranges=((18, float("inf")),))
    >>> rules = DecisionList((Attribute("age", fill=30),), ("no", "yes"), (Rule((adult,), label=1), Rule((), label=0)))
    >>> rules.describe(rules.rules[0]), rules.predict([[12], [40]]).tolist()
    ('age >= 18', ['no', 'yes'])
    """

    attributes: Annotated[tuple[Attribute, ...], Shape("columns")]
    classes: Annotated[tuple[Any, ...], Shape("classes")]
    rules: Rules
    class_weights: ClassWeights | None = None
    smoothing: Annotated[float, Within("(0, 1e100]")] = 1.0

    def predict(self, X: ArrayLike) -> Array:
        """Return the label for each row of `X`, of shape (rows, attributes), in which NaN is missing."""
        return np.array(self.classes)[self._labels][self.apply(X)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the deciding rule's weighted and smoothed class frequencies. Its own class is always the largest."""
        return self._probabilities[self.apply(X)]

    @functools.cached_property
    def _probabilities(self) -> Array:
        return self.probabilities()

    @property
    def _labels(self) -> list[int]:
        return [rule.label for rule in self.rules]

    def weighted_counts(self) -> Array:
        """Return each rule's counts times the class weights, in shape (rules, classes)."""
        return np.array([rule.counts for rule in self.rules]) * np.array(self.class_weights or 1.0)

    def probabilities(self) -> Array:
        """Return what `predict_proba` gives for each rule's rows, in shape (rules, classes)."""
        shares = class_shares(self.weighted_counts(), self.smoothing)
        shares[np.arange(len(shares)), self._labels] = shares.max(axis=1) * (1 + 1e-9)
        return shares / shares.sum(axis=1, keepdims=True)

    def importances(self) -> Array:
        """Return each attribute's share of what the rules tell about the class. A rule's conditions share alike."""
        counts = self.weighted_counts()
        remaining = information(np.cumsum(counts[::-1], axis=0)[::-1])
        gains = remaining[:-1] - remaining[1:] - information(counts)[:-1]
        shares = np.zeros(len(self.attributes))
        for rule, gain in zip(self.rules, gains.clip(0), strict=False):
            for condition in rule.conditions:
                shares[condition.attribute] += gain / len(rule.conditions)
        return shares / (shares.sum() or 1)

    def counted(self, X: Array, labels: Array, weights: Array | None = None) -> Self:
        """Return this list with each rule's counts on the given rows, and without the rules that none reaches."""
        n_classes = len(self.classes)
        counts = np.bincount(self.apply(X) * n_classes + labels, weights, len(self.rules) * n_classes)
        rules = []
        for rule, own in zip(self.rules, counts.reshape(-1, n_classes).tolist(), strict=True):
            if any(own) or not rule.conditions:
                rules.append(replace(rule, counts=tuple(own)))
            if not rule.conditions:
                break
        return replace(self, rules=tuple(rules))

    def outcome(self, rule: Rule) -> str:
        """Return a rule's label as text."""
        return printable(self.classes[rule.label])

    def score(self, rule: Rule) -> str:
        """Return a rule's accuracy in training, in words."""
        return f"{rule.accuracy:.1%} correct"

    def details(self, rule: Rule) -> dict[str, Any]:
        """Return a rule's `prediction`, `support` and `accuracy`."""
        return {"prediction": self.classes[rule.label], "support": rule.support, "accuracy": rule.accuracy}

    def coverage(self) -> dict[str, Sequence[float]]:
        """Return the training rows that each rule decides rightly, and those that it decides wrongly."""
        return {
            "correct": [rule.counts[rule.label] for rule in self.rules],
            "wrong": [rule.support - rule.counts[rule.label] for rule in self.rules],
        }

    def _outcome_code(self, rule: Rule, language: Language) -> str:
        self._require_plain_classes()
        return language.literal(self.classes[rule.label])

    def _conclusion(self, position: int, row: Array) -> list[str]:
        rule = self.rules[position]
        probability = self.probabilities()[position, rule.label]
        text = f"It predicts {self.outcome(rule)}, with a probability of {probability:.1%}."
        if rule.support:
            text += f" It was right on {rule.accuracy:.1%} of its {wording.count_rows(rule.support)} in training."
        return [text]

    def _require_plain_classes(self) -> None:
        for label in self.classes:
            if not isinstance(label, str | int | float):
                raise ValueError(f"only text, numbers and booleans can be saved or exported as classes, not {label!r}")

    def to_json(self) -> str:
        """Return the list as strict JSON, which `from_json` reads and `lcs-fast show --json` prints.

        The object has the keys `format`, `version` (2), `attributes`, `classes`, `rules`, `class_weights` and
        `smoothing`. Attributes, rules and conditions have the fields of their classes.

        A condition's `ranges` include their low end and exclude their high end, and an open end is `null`. For a
        nominal attribute they range over positions among its `values`, and for ordered categories among its
        `value_names`. A condition's `missing` says whether a missing number passes. If that is `null`, as always in
        version 1, the number counts as the attribute's `fill`.
        """
        self._require_plain_classes()
        header = {"format": _JSON_FORMAT, "version": JSON_VERSION}
        return json.dumps(header | to_strict_json(encode(self)), allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Return the list that `to_json` wrote, after checking it."""
        try:
            content = json.loads(text)
            if content["format"] != _JSON_FORMAT:
                raise ValueError(f"its format is {content['format']!r}")
            if content["version"] > JSON_VERSION:
                raise ValueError(f"it has version {content['version']}; upgrade lcs_fast")
            result: Self = decode(cls, from_strict_json(content))
            result._require_plain_classes()
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"not a readable decision list: {cause}") from None
        return result


def check_rules(given: DecisionList) -> None:
    """Raise a ValueError unless the rules of a list that a user wrote fit its attributes and classes."""
    uncounted = [{"conditions": encode(rule.conditions), "label": rule.label} for rule in given.rules]
    decode(Rules, uncounted, "rules", columns=len(given.attributes), classes=len(given.classes))


def class_shares(counts: Array, smoothing: float) -> Array:
    """Return each rule's class frequencies, after adding `smoothing` rows that are spread as all classes are."""
    shares = counts + smoothing * (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
    return shares / shares.sum(axis=1, keepdims=True)


def information(counts: Array) -> Array:
    """Return the entropy of the class counts along the last axis, times their total."""
    total = counts.sum(axis=-1)
    return total * np.log(total + (total == 0)) - (counts * np.log(counts + (counts == 0))).sum(axis=-1)
