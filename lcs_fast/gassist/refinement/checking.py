"""Checks the searched list on every row and column, and adds rules where it is still wrong.

The search sees a sample of the rows, a grid of their values and some columns at a time, and its price suits the bulk of
the table. So it can miss a rare class, flag, category or extreme value. Here a rule is added whenever it shortens the
code of the labels by more than its own code is long, which chance hardly ever does.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.gassist.data.lists import intersection
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.editor import MOST_RULES
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.gassist.refinement.thresholds import exact_thresholds
from lcs_fast.rules import Condition, Matcher, Rule, best_run, class_shares, gap_threshold, information

_STILL_RIGHT = 0.25  # The scan looks for rows on which their rule is right this seldom.
_CLEAR_MAJORITY = 2 / 3  # A rule that overrides all others needs this share of one class.

Tests = tuple[Condition, ...]


class CheckedList:
    """A list, with the default rule last, that knows which rule decides each row of the whole table."""

    def __init__(
        self, params: GAssistParams, data: TrainingData, groups: Array, table: LevelTable, rules: list[Rule]
    ) -> None:
        self._params = params
        self._data = data
        self._groups = groups
        self._code = table  # for its code lengths
        self._weights = data.weights()
        self._every_row = np.arange(len(groups))
        self._row_nats = math.log(len(groups))  # An interval with two bounds could have begun at any row.
        self._use(rules)

    def _use(self, rules: list[Rule]) -> None:
        self.rules = rules
        self.deciding = Matcher(self._data.attributes, rules).first_matches(self._data.table)
        self._counts = self._tally(self._every_row)

    def check(self, offers: Iterable[Rule]) -> Iterator[None]:
        """Fit the list to all rows of the table and to their exact values, with a pause after each piece of work."""
        self._move_thresholds()  # first, or else new rules would mend what only the grid got wrong
        yield from self.add_first_rules(offers)
        self._move_thresholds()
        yield from self.add_exceptions()

    def _move_thresholds(self) -> None:
        self._use(exact_thresholds(self._data, self.rules, self.deciding, self._counts))

    def add_first_rules(self, offers: Iterable[Rule]) -> Iterator[None]:
        """Add rules before all others: single tests, and `offers` for the classes that are often predicted wrongly."""
        counts = self._counts
        right = np.bincount(counts.argmax(axis=1), counts.max(axis=1), counts.shape[1])
        neglected = right < _CLEAR_MAJORITY * counts.sum(axis=0)
        candidates = [rule.conditions for rule in offers if neglected[rule.label]]
        length = 0
        while len(self.rules) > length:
            length = len(self.rules)
            profits = {}
            for tests in dict.fromkeys(candidates + self._scan(self._every_row)):
                profits[tests] = self._profit(tests, self._data.matching(tests, self._every_row))
                yield
            candidates = sorted((tests for tests in profits if profits[tests] > 0), key=lambda tests: -profits[tests])
            for tests in candidates:
                self._add(tests, self._every_row, 0, (), _CLEAR_MAJORITY)

    def add_exceptions(self) -> Iterator[None]:
        """Add rules before each rule, that have its tests and one more."""
        place = 0
        while place < len(self.rules):
            inherited = self.rules[place].conditions
            rows = np.flatnonzero(self.deciding == place)
            now = place  # Each exception moves the rule down.
            for tests in self._scan(rows):
                now += self._add(tests, rows[self.deciding[rows] == now], now, inherited, 0.0)
            if now == place:  # Otherwise the new rules are checked next, and then the old one again.
                place += 1
            yield

    def _scan(self, rows: Array) -> list[Tests]:
        """Return for each attribute the test that best marks out wrongly predicted rows, the most promising first."""
        gains = self._gains(rows)
        if gains.clip(0).sum() <= self._code.rule_nats:
            return []
        found = list(filter(None, (self._best_test(index, rows, gains) for index in range(len(self._data.attributes)))))
        found.sort(key=lambda pair: -pair[0])
        return [(test,) for gain, test in found if gain > self._code.rule_nats]

    def _gains(self, rows: Array) -> Array:
        """Return each row's log-likelihood ratio, of its rule being mostly wrong there against it being as usual."""
        usual = class_shares(self._counts, 1.0)
        predicted = np.arange(usual.shape[1]) == usual.argmax(axis=1)[:, None]
        errors = np.where(predicted, 0.0, usual)
        # Half of the errors are spread as the rule's are, and half evenly, so that any class can stand out.
        spread = (errors / errors.sum(axis=1, keepdims=True) + 1 / (usual.shape[1] - 1)) / 2
        mostly_wrong = np.where(predicted, _STILL_RIGHT, (1 - _STILL_RIGHT) * spread)
        return self._weights[rows] * np.log(mostly_wrong / usual)[self.deciding[rows], self._data.labels[rows]]

    def _best_test(self, index: int, rows: Array, gains: Array) -> tuple[float, Condition] | None:
        """Return the test of one attribute whose rows gain most, after that gain, or None if none can pay."""
        attribute = self._data.attributes[index]
        column = self._data.table[rows, index]
        values = attribute.read(column)
        if attribute.values is not None:
            totals = np.bincount(values.astype(np.int64), gains)
            listed = totals > self._code.part_nats[index]
            return totals[listed].sum(), Condition(index, tuple(map(tuple, runs_of(listed).astype(float).tolist())))
        apart = self._data.keeps_missing_apart(index)
        missing = np.isnan(column) & apart
        distinct, ranks = np.unique(values[~missing], return_inverse=True)
        totals = np.bincount(ranks, gains[~missing])
        if max(totals[totals > 0].sum(), gains[missing].sum()) <= self._code.rule_nats:  # This only saves time.
            return None
        gain, start, stop = best_run(totals, self._row_nats)
        if gains[missing].sum() > gain:
            return gains[missing].sum(), Condition.is_missing(index, attribute)
        low = gap_threshold(distinct, start, attribute.whole)
        high = gap_threshold(distinct, stop, attribute.whole)
        return gain, Condition.between(index, low, high, False if apart else None)

    def _add(self, tests: Tests, rows: Array, place: int, inherited: Tests, least_majority: float) -> bool:
        """Insert a rule if it pays and fits, and return whether it did. `rows` reach it and pass the `inherited`."""
        taken = self._data.matching(tests, rows)
        if self._profit(tests, taken, len(inherited)) <= 0:
            return False
        conditions = {condition.attribute: condition for condition in inherited}
        for test in tests:
            index = test.attribute
            conditions[index] = intersection(conditions.get(index, test), test, self._data.attributes[index])
        n_conditions = len(conditions) + sum(len(rule.conditions) for rule in self.rules)
        moved = self._tally(taken)
        counts = moved.sum(axis=0)
        if (
            len(self.rules) >= (self._params.max_rules or MOST_RULES)
            or n_conditions > (self._params.max_conditions or math.inf)
            or counts.max() < least_majority * counts.sum()
        ):
            return False
        self.rules.insert(place, Rule(tuple(conditions[index] for index in sorted(conditions)), int(counts.argmax())))
        self._counts = np.insert((self._counts - moved).clip(0), place, counts, axis=0)
        self.deciding += self.deciding >= place
        self.deciding[taken] = place
        return True

    def _profit(self, tests: Tests, taken: Array, n_inherited: int = 0) -> float:
        """Return the nats that a rule saves by taking these rows, less the price of its code."""
        weights = self._weights[taken]
        if not weights.any():
            return -math.inf
        moved = self._tally(taken)
        after = np.vstack([(self._counts - moved).clip(0), moved.sum(axis=0)])
        saved = information(self._counts).sum() - information(after).sum()
        # A heavy row, or the rows of one group, are a single piece of evidence.
        by_group = np.bincount(self._groups[taken], weights)
        saved /= max(by_group @ by_group / weights.sum(), 1.0)
        nats = self._code.rule_nats + math.log(len(self.rules)) + n_inherited + sum(map(self._nats, tests))
        return saved - nats * self._params.price_factor

    def _nats(self, test: Condition) -> float:
        """Return the length of a test's code."""
        values = self._data.attributes[test.attribute].values
        name = self._code.attribute_nats[test.attribute]
        part = self._code.part_nats[test.attribute]
        if values is None:
            return name + part + self._row_nats * (np.isfinite(test.ranges).sum() > 1)
        n_listed = test.passes(np.arange(len(values))).sum()
        return name + part * max(min(n_listed, len(values) - n_listed), 1)

    def _tally(self, rows: Array) -> Array:
        """Return the weight of these rows by rule and class."""
        return self._data.tally(self.deciding[rows], len(self.rules), self._weights[rows], rows)
