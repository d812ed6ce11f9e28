"""Decision lists beside a training set: checks those that come in, and completes those that go out."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._base.checks import whole_number
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.rules import Attribute, Condition, DecisionList, Rule


def check_lists(given: Any, data: TrainingData, most: int) -> list[DecisionList]:
    """A user's `initial_lists`, which may be None."""
    if not isinstance(given, Iterable | None):
        raise TypeError(f"initial_lists must be a sequence of DecisionList, not {type(given).__name__}")
    lists = [] if given is None else list(given)
    if len(lists) > most:
        raise ValueError(f"initial_lists has {len(lists):,} lists, which is more than population_size={most:,}")
    for number, one in enumerate(lists):
        if not isinstance(one, DecisionList):
            raise TypeError(f"initial_lists[{number}] must be a DecisionList, not {type(one).__name__}")
        try:
            _check_attributes(one.attributes, data.attributes)
            _check_rules(one, data.classes)
        except ValueError as error:
            raise ValueError(f"initial_lists[{number}] cannot be used: {error}") from None
    return lists


def _check_attributes(given: Sequence[Attribute], wanted: Sequence[Attribute]) -> None:
    if len(given) != len(wanted):
        raise ValueError(f"it has {len(given)} attributes and X has {len(wanted)}")
    for index, (its, ours) in enumerate(zip(given, wanted, strict=True)):
        if its.name != ours.name and f"x{index}" not in (its.name, ours.name):
            raise ValueError(f"its attribute {index} is {its.name!r} and that of X is {ours.name!r}")
        if (its.values is None) != (ours.values is None):
            raise ValueError(f"{ours.name} is {'numeric' if its.values is None else 'nominal'} in it, but not in X")


def _check_rules(given: DecisionList, classes: tuple[Any, ...]) -> None:
    if not given.rules or given.rules[-1].conditions:
        raise ValueError("it needs a last rule without conditions")
    for rule in given.rules:
        label = given.classes[whole_number("a rule's label", rule.label, 0, len(given.classes) - 1)]
        if label not in classes:
            raise ValueError(f"it predicts {label!r}, which is not in y")
        for condition in rule.conditions:
            whole_number("a condition's attribute", condition.attribute, 0, len(given.attributes) - 1)
            bounds = numeric_array("a condition's ranges", condition.ranges).ravel()
            if len(bounds) != 2 * len(condition.ranges) or not np.all(bounds[1:] > bounds[:-1]):
                raise ValueError("a condition's ranges must be rising pairs")


def finished_list(data: TrainingData, rules: list[Rule], default: int, smoothing: float | None = None) -> DecisionList:
    """The list with its statistics. Without a default rule, unmatched rows get their most frequent class.

    A refined list has a `smoothing`, and each of its rules predicts the most frequent class of all its rows.
    """
    weights = np.array(data.class_weights or 1)
    fallback = default if default >= 0 else int(np.bincount(data.labels, data.weights_in_training()).argmax())
    result = DecisionList(
        data.attributes, data.classes, (*rules, Rule((), fallback)), data.class_weights, smoothing or 1.0
    )
    result = _without_cells(result.counted(data.table, data.labels, data.weights))
    if smoothing:
        usual = np.bincount(data.labels, data.weights_in_training(), len(data.classes))  # it breaks ties
        labels = (int(np.lexsort((usual, weights * rule.counts))[-1]) for rule in result.rules)
        relabelled = (dataclasses.replace(rule, label=label) for rule, label in zip(result.rules, labels, strict=True))
        return dataclasses.replace(result, rules=_exception_first(tuple(relabelled), data.attributes))
    *explicit, last = result.rules
    if default < 0 and last.support and all(rule.conditions for rule in rules):
        last = dataclasses.replace(last, label=int((weights * last.counts).argmax()))
    return dataclasses.replace(result, rules=(*explicit, last))


def _without_cells(result: DecisionList) -> DecisionList:
    """Forget what the list knows of the training table's cells and does not need. No prediction changes."""
    bounds: dict[int, list[float]] = {}
    for rule in result.rules:
        for condition in rule.conditions:
            bounds.setdefault(condition.attribute, []).extend(np.ravel(condition.ranges))
    attributes = list(result.attributes)
    for index, attribute in enumerate(attributes):
        if index not in bounds:
            attributes[index] = Attribute(attribute.name, 0.0, values=None if attribute.values is None else ())
        elif attribute.values is None:
            attributes[index] = dataclasses.replace(attribute, fill=_rounded(attribute.fill, np.array(bounds[index])))
    return dataclasses.replace(result, attributes=tuple(attributes))


def _rounded(fill: float, bounds: Array) -> float:
    """A median is some row's cell, so it keeps only the digits that place it among the bounds, and at least two."""
    candidates = (float(f"{fill:.{digits}g}") for digits in range(2, 18))
    return next(value for value in candidates if ((value >= bounds) == (fill >= bounds)).all())


def _exception_first(rules: tuple[Rule, ...], attributes: Sequence[Attribute]) -> tuple[Rule, ...]:
    """If one condition divides the last two rules, it should name the smaller group."""
    if len(rules) < 2 or len(rules[-2].conditions) > 1 or rules[-2].support <= rules[-1].support:
        return rules
    (condition,) = rules[-2].conditions
    ends = sorted({-math.inf, math.inf}.symmetric_difference(np.ravel(condition.ranges).tolist()))
    if not rules[-1].support or (len(ends) > 2 and attributes[condition.attribute].values is None):
        return rules
    missing = None if condition.missing is None else not condition.missing
    opposite = Condition(condition.attribute, tuple(zip(ends[::2], ends[1::2], strict=True)), missing)
    return (
        *rules[:-2],
        dataclasses.replace(rules[-1], conditions=(opposite,)),
        dataclasses.replace(rules[-2], conditions=()),
    )
