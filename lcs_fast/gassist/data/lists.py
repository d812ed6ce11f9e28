"""Decision lists beside a training set: checks those that come in, and completes those that go out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.rules import Attribute, Condition, DecisionList, Rule, check_rules


def check_lists(given: Iterable[DecisionList] | None, data: TrainingData, most: int) -> list[DecisionList]:
    """Return a user's `initial_lists`, if they fit the data."""
    if not isinstance(given, Iterable | None):
        raise TypeError(f"initial_lists must be a sequence of DecisionList, not {type(given).__name__}")
    lists = [] if given is None else list(given)
    if len(lists) > most:
        raise ValueError(f"initial_lists has {len(lists):,} lists, which is more than population_size={most:,}")
    for number, one in enumerate(lists):
        if not isinstance(one, DecisionList):
            raise TypeError(f"initial_lists[{number}] must be a DecisionList, not {type(one).__name__}")
        try:
            _check_list(one, data)
        except ValueError as error:
            raise ValueError(f"initial_lists[{number}] cannot be used: {error}") from None
    return lists


def _check_list(given: DecisionList, data: TrainingData) -> None:
    if len(given.attributes) != len(data.attributes):
        raise ValueError(f"it has {len(given.attributes)} attributes and X has {len(data.attributes)}")
    for index, (its, ours) in enumerate(zip(given.attributes, data.attributes, strict=True)):
        if its.name != ours.name and f"x{index}" not in (its.name, ours.name):
            raise ValueError(f"its attribute {index} is {its.name!r} and that of X is {ours.name!r}")
        if (its.values is None) != (ours.values is None):
            raise ValueError(f"{ours.name} is {'numeric' if its.values is None else 'nominal'} in it, but not in X")
    check_rules(given)
    for rule in given.rules:
        if given.classes[rule.label] not in data.classes:
            raise ValueError(f"it predicts {given.classes[rule.label]!r}, which is not in y")


def evolved_list(data: TrainingData, rules: list[Rule], default: int) -> DecisionList:
    """Return the list with its counts. With a `default` of -1, unmatched rows get their most frequent class."""
    if default >= 0:
        return _counted(data, [*rules, Rule((), default)])
    result = _counted(data, [*rules, Rule((), int(np.bincount(data.labels, data.weights()).argmax()))])
    *explicit, last = result.rules
    if last.support and all(rule.conditions for rule in rules):
        last = replace(last, label=int(result.weighted_counts()[-1].argmax()))
    return replace(result, rules=(*explicit, last))


def refined_list(data: TrainingData, rules: list[Rule], smoothing: float) -> DecisionList:
    """Return the list with its counts. Each rule predicts the most frequent class of its rows, or on a tie of all."""
    result = _counted(data, rules)
    overall = np.bincount(data.labels, data.weights())
    relabelled = tuple(
        replace(rule, label=int(np.lexsort((overall, counts))[-1]))
        for rule, counts in zip(result.rules, result.weighted_counts(), strict=True)
    )
    return replace(result, rules=_exception_first(relabelled, data.attributes), smoothing=smoothing)


def _counted(data: TrainingData, rules: list[Rule]) -> DecisionList:
    result = DecisionList(data.attributes, data.classes, tuple(rules), data.class_weights)
    return _without_cells(result.counted(data.table, data.labels, data.sample_weights))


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
            attributes[index] = replace(attribute, fill=_rounded(attribute.fill, np.array(bounds[index])))
    return replace(result, attributes=tuple(attributes))


def _rounded(fill: float, bounds: Array) -> float:
    """A median is some row's cell, so it keeps only the digits that place it among the bounds, and at least two."""
    candidates = (float(f"{fill:.{digits}g}") for digits in range(2, 18))
    return next(value for value in candidates if ((value >= bounds) == (fill >= bounds)).all())


def _exception_first(rules: tuple[Rule, ...], attributes: Sequence[Attribute]) -> tuple[Rule, ...]:
    """If one condition divides the last two rules, make it name the smaller group."""
    if len(rules) < 2:
        return rules
    *earlier, bulk, default = rules
    if len(bulk.conditions) > 1 or not 0 < default.support < bulk.support:
        return rules
    (condition,) = bulk.conditions
    ends = sorted({-math.inf, math.inf}.symmetric_difference(np.ravel(condition.ranges).tolist()))
    if len(ends) > 2 and attributes[condition.attribute].values is None:
        return rules
    missing = None if condition.missing is None else not condition.missing
    opposite = Condition(condition.attribute, tuple(zip(ends[::2], ends[1::2], strict=True)), missing)
    return *earlier, replace(default, conditions=(opposite,)), replace(bulk, conditions=())


def intersection(one: Condition, other: Condition, attribute: Attribute) -> Condition:
    """Return the test that passes what two tests of one attribute both pass."""
    overlaps = [(max(a[0], b[0]), min(a[1], b[1])) for a in one.ranges for b in other.ranges]
    missing = other.missing and one.admits_missing(attribute)
    return Condition(one.attribute, tuple((low, high) for low, high in overlaps if low < high), missing)
