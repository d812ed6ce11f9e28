"""Builds one rule against a list's errors: grows it from a misclassified row, and moves its thresholds."""

import math
from typing import NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.refinement.editable_list import EditableList, Rows, apply_tests, list_rows
from lcs_fast.kernels.random import random_uniform

# Costs, where a condition costs 1.
_RULE_COST = 3.0
_EXTRA_VALUE_COST = 0.5  # of each further value in a nominal test
_ATTRIBUTE_SHARE = 0.7  # each step of growth looks at a random share, so that repeated attempts differ


class Search(NamedTuple):
    """Scratch space for one rule."""

    reach: Array  # the rows that no earlier rule claims
    mask: Array
    weights: Array  # (columns, 2): for each level, the weight that matching would win, and would lose
    trial: Array  # (columns,)
    best: Array  # (columns,)
    random: Array


@kernel
def _levels(rows: Rows, attribute: int) -> tuple[int, int]:
    return rows.first_column[attribute], rows.first_column[attribute + 1] - 1


@routine
def cost_of_test(rows: Rows, allowed: Array, attribute: int) -> float:
    """The length of a test, in conditions."""
    start, stop = _levels(rows, attribute)
    passing = bounds = 0
    for column in range(start, stop):
        passing += allowed[column]
        bounds += column > start and allowed[column] != allowed[column - 1]
    if rows.nominal[attribute] and bounds:
        return 1.0 + _EXTRA_VALUE_COST * (min(passing, stop - start - passing) - 1)
    return float(bounds) if passing else 1.0


@routine
def rule_cost(rows: Rows, allowed: Array) -> float:
    cost = _RULE_COST
    for attribute in range(len(rows.nominal)):
        cost += cost_of_test(rows, allowed, attribute)
    return cost


@kernel
def allow_only(rows: Rows, allowed: Array, attribute: int, low: int, high: int) -> None:
    start, stop = _levels(rows, attribute)
    for column in range(start, stop):
        allowed[column] = low <= column < high


@routine
def _weigh_levels(rows: Rows, rules: EditableList, search: Search, slot: int, only: int) -> None:
    """Fill `search.weights` for all attributes, or for the `only` one as if the rule did not test it."""
    apply_tests(rows, rules.allowed[slot], only, search.reach, search.mask)
    first, last = (0, len(rows.nominal)) if only < 0 else (only, only + 1)
    for column in range(rows.first_column[first], rows.first_column[last]):
        search.weights[column, 0] = search.weights[column, 1] = 0.0
    for row in rules.listed[: list_rows(search.mask, rules.listed)]:
        other_class = rows.labels[row] != rules.label[slot]
        if other_class == rules.right[row]:  # otherwise the row stays right, or stays wrong
            for column in rows.cells[row, first:last]:
                search.weights[column, 1 if other_class else 0] += rows.weights[row]


@routine
def grow_rule(rows: Rows, rules: EditableList, search: Search, slot: int, seed: int) -> None:
    """Add the conditions with the most information gain that the `seed` row passes, until no row is lost."""
    allowed, weights = rules.allowed[slot], search.weights
    while True:
        _weigh_levels(rows, rules, search, slot, -1)
        wins = losses = 0.0
        for column in range(rows.first_column[1]):
            wins, losses = wins + weights[column, 0], losses + weights[column, 1]
        if wins == 0.0 or losses == 0.0:
            return
        purity, best_gain, best = math.log(wins / (wins + losses)), 1e-9, (-1, 0, 0)
        for attribute in range(len(rows.nominal)):
            if best[0] >= 0 and random_uniform(search.random) > _ATTRIBUTE_SHARE:
                continue
            start, stop = _levels(rows, attribute)
            own, below_wins, below_losses = signed(rows.cells[seed, attribute]), 0.0, 0.0
            for column in range(start, stop):
                below_wins, below_losses = below_wins + weights[column, 0], below_losses + weights[column, 1]
                if rows.nominal[attribute]:
                    won, lost, low, high = (
                        weights[column, 0] * (column == own),
                        weights[column, 1],
                        column,
                        column + 1,
                    )
                elif column >= own:
                    won, lost, low, high = below_wins, below_losses, start, column + 1
                else:
                    won, lost, low, high = wins - below_wins, losses - below_losses, column + 1, stop
                gain = won * (math.log(won / (won + lost)) - purity) if won > 1e-9 else 0.0
                if gain > best_gain:
                    best_gain, best = gain, (attribute, low, high)
        if best_gain < 1e-6:
            return
        start, stop = _levels(rows, best[0])
        for column in range(start, stop):
            allowed[column] &= best[1] <= column < best[2]


@kernel
def _best_interval(weights: Array, start: int, stop: int, price: float) -> tuple[int, int]:
    """The run of levels with the highest net weight, less `price` for each bound. Bounds sit mid-gap."""
    low, high, best, run_start, run = start, stop, -math.inf, start, 0.0
    for column in range(start, stop):
        if run <= -price and column > start:
            run_start, run = column, -price
        run += weights[column, 0] - weights[column, 1]
        total = run - price * (column + 1 < stop)
        if total > best:
            low, high, best = run_start, column + 1, total
    below, above = low, high
    while below > start and weights[below - 1, 0] + weights[below - 1, 1] == 0.0:
        below -= 1
    while above < stop and weights[above, 0] + weights[above, 1] == 0.0:
        above += 1
    return (low + below + 1) // 2, (high + above) // 2


@kernel
def _test_value(rows: Rows, weights: Array, allowed: Array, attribute: int, price: float) -> float:
    start, stop = _levels(rows, attribute)
    value = -price * cost_of_test(rows, allowed, attribute)
    for column in range(start, stop):
        value += allowed[column] * (weights[column, 0] - weights[column, 1])
    return value


@routine
def _offer_tests(rows: Rows, search: Search, allowed: Array, attribute: int, price: float, to_beat: float) -> float:
    """Put a test for `attribute` in `search.best` if it improves on the present one by more than `to_beat`."""
    (start, stop), weights, trial = _levels(rows, attribute), search.weights, search.trial
    present = _test_value(rows, weights, allowed, attribute, price)
    for form in range(3 if rows.nominal[attribute] else 1):
        low, high = (start, stop) if rows.nominal[attribute] else _best_interval(weights, start, stop, price)
        allow_only(rows, trial, attribute, low, high)
        # A nominal test allows any value, or lists the clear winners, or excludes the clear losers.
        margin = _EXTRA_VALUE_COST * price * (1 if form == 1 else -1)
        for column in range(start, stop if form else start):
            trial[column] = weights[column, 0] - weights[column, 1] > margin
        improvement = _test_value(rows, weights, trial, attribute, price) - present
        if improvement > to_beat:
            to_beat = improvement
            for column in range(start, stop):
                search.best[column] = trial[column]
    return to_beat


@routine
def tune_rule(rows: Rows, rules: EditableList, search: Search, slot: int, price: float) -> None:
    """Replace, add or drop one test at a time, the most helpful first, until none helps."""
    allowed = rules.allowed[slot]
    while True:
        _weigh_levels(rows, rules, search, slot, -1)
        best, best_improvement = -1, 1e-6
        for attribute in range(len(rows.nominal)):
            if cost_of_test(rows, allowed, attribute) > 0.0:
                _weigh_levels(rows, rules, search, slot, attribute)
            improvement = _offer_tests(rows, search, allowed, attribute, price, best_improvement)
            if improvement > best_improvement:
                best, best_improvement = attribute, improvement
        if best < 0:
            return
        start, stop = _levels(rows, best)
        for column in range(start, stop):
            allowed[column] = search.best[column]
