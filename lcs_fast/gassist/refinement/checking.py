"""Checks the searched list on every row and column, and adds rules where it is still wrong.

The search sees a sample of the rows, a grid of their values and some columns at a time, and its price suits the bulk of
the table. So it can miss a rare class, flag, category or extreme value. Here a rule is added whenever it shortens the
code of the labels by more than its own code is long, which chance hardly ever does.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.gassist.data.grids import threshold_between
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.editor import MOST_RULES
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.refinement.thresholds import exact_thresholds
from lcs_fast.gassist.rules import Attribute, Condition, Rule, class_shares, first_matches, information

_STILL_RIGHT = 0.25  # The scan looks for rows on which their rule is right this seldom.
_CLEAR_MAJORITY = 2 / 3  # A rule that overrides all others needs this share of one class.


class CheckedList:
    """A list, with the default rule last, that knows which rule decides each row of the whole table."""

    def __init__(self, params: GAssistParams, data: TrainingData, rows: Rows, rules: list[Rule]) -> None:
        self._params = params
        self._data = data
        self._code = rows  # for its code lengths
        self._weights = data.weights_in_training()
        self._every_row = np.arange(len(data.labels))
        self._use(rules)

    def _use(self, rules: list[Rule]) -> None:
        self.rules = rules
        self._owners = first_matches(self._data.attributes, rules, self._data.table)
        self._counts = self._tally(self._every_row)

    def move_thresholds(self, cuts: Sequence[Array | None]) -> None:
        """Move each threshold to the best gap between its neighbours among the `cuts`."""
        self._use([*exact_thresholds(self.rules[:-1], self._counts, self._data, cuts), self.rules[-1]])

    def add_first_rules(self, offers: Iterable[Rule]) -> Iterator[bool]:
        """Add rules before all others: single tests, and `offers` for the classes that are often predicted wrongly."""
        counts = self._counts
        right = np.bincount(counts.argmax(axis=1), counts.max(axis=1), counts.shape[1])
        neglected = right < _CLEAR_MAJORITY * counts.sum(axis=0)
        candidates = [rule.conditions for rule in offers if neglected[rule.label]]
        added = True
        while added:
            profits = {}
            for tests in dict.fromkeys(candidates + self._scan(self._every_row)):
                profits[tests] = self._profit(tests, self._passing(tests, self._every_row))
                yield False
            candidates = sorted((tests for tests in profits if profits[tests] > 0), key=lambda tests: -profits[tests])
            added = sum(self._add(tests, self._every_row, None) for tests in candidates) > 0

    def add_exceptions(self) -> Iterator[bool]:
        """Add rules before each rule, that have its tests and one more."""
        place = 0
        while place < len(self.rules):
            rows = np.flatnonzero(self._owners == place)
            added = 0
            for tests in self._scan(rows):
                added += self._add(tests, rows[self._owners[rows] == place + added], place + added)
            if not added:  # otherwise the new rules are checked next, and then the old one again
                place += 1
            yield False

    def _scan(self, rows: Array) -> list[tuple[Condition, ...]]:
        """Return for each attribute the test that best marks out wrongly predicted rows, the most promising first."""
        gains = self._gains(rows)
        least_gain = self._code.rule_nats
        if gains.clip(0).sum() <= least_gain:
            return []
        found = [self._best_test(index, rows, gains, least_gain) for index in range(len(self._data.attributes))]
        return [(test,) for _, test in sorted(filter(None, found), key=lambda pair: -pair[0])]

    def _gains(self, rows: Array) -> Array:
        """Return each row's log-likelihood ratio, of its rule being mostly wrong there against it being as usual."""
        usual = class_shares(self._counts, 1.0)
        predicted = np.arange(usual.shape[1]) == usual.argmax(axis=1)[:, None]
        errors = np.where(predicted, 0.0, usual)
        # Half of the errors are spread as the rule's are, and half evenly, so that any class can stand out.
        spread = (errors / errors.sum(axis=1, keepdims=True) + 1 / (usual.shape[1] - 1)) / 2
        mostly_wrong = np.where(predicted, _STILL_RIGHT, (1 - _STILL_RIGHT) * spread)
        return self._weights[rows] * np.log(mostly_wrong / usual)[self._owners[rows], self._data.labels[rows]]

    def _best_test(self, index: int, rows: Array, gains: Array, least_gain: float) -> tuple[float, Condition] | None:
        """Return the test of one attribute whose rows gain most, with that gain, unless it is too small."""
        attribute = self._data.attributes[index]
        column = self._data.table[rows, index]
        values = attribute.read(column)
        if attribute.values is not None:
            totals = np.bincount(values.astype(np.int64), gains)
            listed = totals > self._code.part_nats[index]
            gain = totals[listed].sum()
            ranges = tuple((float(low), float(high)) for low, high in runs_of(listed))
            return (gain, Condition(index, ranges)) if gain > least_gain else None
        gaps_are_a_value = bool(self._data.unordered_levels(index))
        missing = np.isnan(column) & gaps_are_a_value
        distinct, places = np.unique(values[~missing], return_inverse=True)
        gain, start, stop = _best_run(np.bincount(places, gains[~missing]), math.log(len(self._owners)))
        if gains[missing].sum() > max(gain, least_gain):
            return gains[missing].sum(), Condition(index, (), True)
        if gain <= least_gain:
            return None
        low, high = -math.inf, math.inf
        if start > 0:
            low = threshold_between(float(distinct[start - 1]), float(distinct[start]), attribute.whole)
        if stop < len(distinct):
            high = threshold_between(float(distinct[stop - 1]), float(distinct[stop]), attribute.whole)
        return gain, Condition(index, ((low, high),), False if gaps_are_a_value else None)

    def _add(self, tests: tuple[Condition, ...], rows: Array, place: int | None) -> bool:
        """Add a rule if it pays and fits: first in the list for None, and else as an exception to the rule there."""
        conditions = {} if place is None else {each.attribute: each for each in self.rules[place].conditions}
        taken = self._passing(tests, rows)
        if self._profit(tests, taken, len(conditions)) <= 0:
            return False
        for test in tests:
            index = test.attribute
            conditions[index] = _both(conditions.get(index, test), test, self._data.attributes[index])
        n_conditions = len(conditions) + sum(len(rule.conditions) for rule in self.rules)
        if len(self.rules) >= (self._params.max_rules or MOST_RULES):
            return False
        if n_conditions > (self._params.max_conditions or math.inf):
            return False
        moved = self._tally(taken)
        counts = moved.sum(axis=0)
        if place is None and counts.max() < _CLEAR_MAJORITY * counts.sum():
            return False
        place = place or 0
        self.rules.insert(place, Rule(tuple(conditions[index] for index in sorted(conditions)), int(counts.argmax())))
        self._counts = np.insert((self._counts - moved).clip(0), place, counts, axis=0)
        self._owners += self._owners >= place
        self._owners[taken] = place
        return True

    def _profit(self, tests: tuple[Condition, ...], taken: Array, n_inherited: int = 0) -> float:
        """Return the nats that a rule saves by taking these rows, less the price of its code."""
        weights = self._weights[taken]
        if not weights.any():
            return -math.inf
        moved = self._tally(taken)
        after = np.vstack([(self._counts - moved).clip(0), moved.sum(axis=0)])
        saved = information(self._counts).sum() - information(after).sum()
        # A heavy row, or the rows of one group, are a single piece of evidence.
        by_group = np.bincount(self._data.groups[taken], weights)
        saved /= max(by_group @ by_group / weights.sum(), 1.0)
        nats = self._code.rule_nats + math.log(len(self.rules)) + n_inherited + sum(map(self._nats, tests))
        return float(saved - nats * self._params.price_factor)

    def _nats(self, test: Condition) -> float:
        """Return the length of a test's code. An interval with two bounds could have begun at any row."""
        nats = self._code.attribute_nats
        part = float(self._code.part_nats[test.attribute])
        if (values := self._data.attributes[test.attribute].values) is not None:
            listed = int(test.passes(np.arange(len(values))).sum())
            return nats + part * max(min(listed, len(values) - listed), 1)
        return nats + part + (math.log(len(self._owners)) if np.isfinite(test.ranges).sum() > 1 else 0.0)

    def _passing(self, tests: tuple[Condition, ...], rows: Array) -> Array:
        for test in tests:
            rows = rows[test.holds(self._data.attributes[test.attribute], self._data.table[rows, test.attribute])]
        return rows

    def _tally(self, rows: Array) -> Array:
        """Return the weight of these rows by rule and class."""
        n_classes = len(self._data.classes)
        cells = self._owners[rows] * n_classes + self._data.labels[rows]
        return np.bincount(cells, self._weights[rows], len(self.rules) * n_classes).reshape(-1, n_classes)


def _best_run(gains: Array, inner_price: float) -> tuple[float, int, int]:
    """Return the gain, start and stop of the best run. One that reaches neither end pays `inner_price`."""
    sums = np.cumsum(np.append(0.0, gains))
    stop = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: stop + 1].argmin())
    inner = sums[stop] - sums[start] - inner_price, start, stop
    lowest = sums.max(), 0, int(sums.argmax())
    highest = sums[-1] - sums.min(), int(sums.argmin()), len(gains)
    return max(inner, lowest, highest)


def _both(one: Condition, other: Condition, attribute: Attribute) -> Condition:
    """Return the test that passes what two tests of one attribute both pass."""
    overlaps = [(max(a[0], b[0]), min(a[1], b[1])) for a in one.ranges for b in other.ranges]
    missing = None if other.missing is None else other.missing and one.admits_missing(attribute)
    return Condition(one.attribute, tuple((low, high) for low, high in overlaps if low < high), missing)
