"""Each threshold leaves the grid, for the best gap between two of the rows that it divides."""

import functools
import math
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.refinement.editable_list import ERROR_PENALTY
from lcs_fast.rules import Condition, Rule, class_shares, shortest_between, threshold_between


def exact_thresholds(data: TrainingData, rules: list[Rule], deciding: Array, counts: Array) -> list[Rule]:
    """Return the rules with their thresholds moved. `deciding` is each row's rule, and `counts` are their tally."""
    is_error = np.arange(len(data.classes)) != counts.argmax(axis=1)[:, None]
    scores = np.log(class_shares(counts, 1.0)) - ERROR_PENALTY * is_error
    weights = data.weights()
    # Many rules share their columns and even their conditions.
    distinct_values = functools.cache(lambda index: np.unique(data.table[:, index]).astype(np.float64))

    @functools.lru_cache(maxsize=1024)
    def passing(test: Condition) -> Array:
        return np.packbits(test.holds(data.attributes[test.attribute], data.table[:, test.attribute]))

    def matching(tests: list[Condition], among: Array) -> Array:
        bits = functools.reduce(np.bitwise_and, map(passing, tests), np.packbits(among))
        return np.flatnonzero(np.unpackbits(bits).view(bool))

    successors = np.empty_like(deciding)
    moved = list(rules)
    for place, rule in reversed(list(enumerate(rules))):  # so that each rule knows who gets the rows that it lets go
        conditions = list(rule.conditions)
        reaching = deciding >= place
        for number, condition in enumerate(conditions):
            if data.attributes[condition.attribute].values is None:
                rows = matching(conditions[:number] + conditions[number + 1 :], reaching)
                labels = data.labels[rows]
                gains = weights[rows] * (scores[place, labels] - scores[successors[rows], labels])
                conditions[number] = _move_bounds(data, condition, rows, gains, distinct_values(condition.attribute))
        moved[place] = replace(rule, conditions=tuple(conditions))
        successors[matching(conditions, deciding >= 0)] = place
    return moved


def _move_bounds(data: TrainingData, condition: Condition, rows: Array, gains: Array, column: Array) -> Condition:
    """Move each bound between its neighbours.

    `gains` are what each of the rows gains by passing, and `column` has the attribute's distinct values in all rows.
    """
    values = data.table[rows, condition.attribute].astype(np.float64)
    whole = data.attributes[condition.attribute].whole
    bounds = [-math.inf, *np.ravel(condition.ranges).tolist(), math.inf]
    for place in range(1, len(bounds) - 1):
        low, present, high = bounds[place - 1 : place + 2]
        if math.isinf(present):
            continue
        between = (values >= low) & (values < high)
        distinct, ranks = np.unique(values[between], return_inverse=True)
        gains_above = gains[between] if place % 2 else -gains[between]
        forgone = np.cumsum(np.append(0.0, np.bincount(ranks, gains_above)))  # by a bound in each gap
        if forgone[1:-1].min(initial=math.inf) <= forgone[np.searchsorted(distinct, present)]:
            gap = 1 + int(forgone[1:-1].argmin())
        else:  # All of its rows belong on one side. It stays in its gap of the whole column, as a shorter number.
            distinct = column[(column >= low) & (column < high)]
            gap = int(np.searchsorted(distinct, present))
        if 0 < gap < len(distinct):
            below, above = distinct[gap - 1 : gap + 1].tolist()
            if whole and not ((column > below) & (column < above)).any():  # Rounding moves no whole number.
                bounds[place] = shortest_between(below, above)
            else:
                bounds[place] = threshold_between(below, above, whole)
    return replace(condition, ranges=tuple(zip(bounds[1:-1:2], bounds[2:-1:2], strict=True)))
