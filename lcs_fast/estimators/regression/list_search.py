"""Grows a list of local models, one rule at a time. Rules, bounds and terms all have to earn their price.

A new rule starts from one half of a rule, from one of the population's best regions by fitness times experience, or
from a correction's region, whichever gains most. Its bounds then move to hold the rows on which it beats the later
rules. A bound must lower the squared error by about half of BIC's price, and a term by three quarters. A test must also
beat chance. A rule needs five rows, or one whose input lies far from all others.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.least_squares import products, sparse_model, squared_errors

Tests = dict[Grid, Array]  # A row must pass the test of each of these grids.

_FEWEST_ROWS = 5
_HIGH_LEVERAGE = 4.0  # An input so many spreads from the middle would decide a slope alone.
_LEAST_PRICE = 3e-4  # A bound must remove this share of the squared error.
_STANDARD_ERRORS = 1.5  # A test must gain so many beyond its price, so that a few odd rows earn none.
_TERM_PRICE = 1.6  # A term costs as much as so many bounds.
_TRIED_REGIONS = 4
_TRIED_SPLITS = 3
_SPLIT_QUANTILES = 32
_SPLIT_TERMS = 12


@dataclass(frozen=True, eq=False)
class BinnedRule:
    """A rule during the search, with whether each row passes its tests, and its model's loss on each row."""

    tests: Tests
    model: Array
    matches: Array
    losses: Array


Rules = list[BinnedRule]  # The last has no tests.


class ListSearch:
    """A search on one set of rows.

    Parameters
    ----------
    grids : list of Grid
        The columns of `table` that conditions may test.
    table : array
        The rows as the user gave them.
    data : array
        For each row a 1, the values of the terms, and its target, all scaled.
    weights : array
        How much each row counts.
    bounds : array
        The lowest and the highest prediction.
    inflation : float
        How many rows are worth one independent row, since those of a group err alike.
    """

    def __init__(
        self, grids: list[Grid], table: Array, data: Array, weights: Array, bounds: Array, inflation: float
    ) -> None:
        self.weights = weights
        self._bins = {grid: grid.bins(table[:, grid.column]) for grid in grids}
        self._data = data
        self._bounds = bounds
        self._leverage = has_leverage(data[:, :-1])
        self._price = 0.0
        # The price is about half of BIC's, since held-out rows will choose the length.
        self._price_share = max(0.45 * inflation * math.log(len(data)) / len(data), _LEAST_PRICE)
        self._splits: dict[bytes, tuple[float, Tests]] = {}

    def growing_lists(self, regions: list[Tests]) -> Iterator[Rules]:
        """Yield the list of one rule, and then the list after each step, for as long as a further rule pays.

        A new rule starts from one half of a rule, or from one of the `regions`, each of which is tried once.
        """
        matches = list(map(self._matches, regions))
        errors = np.array([squared_errors(self._products(rows)) for rows in matches])
        errors[np.sum(matches, axis=1) < _FEWEST_ROWS] = np.inf
        rules = self.refined([self._fitted({}, self._matches({}))])
        while True:
            yield rules
            trials = [self._inserted(rules, position, tests) for position, tests in self._best_splits(rules)]
            losses = row_losses(rules)
            gains = [losses[rows].sum() for rows in matches] - errors
            for region in np.argsort(-gains, kind="stable")[:_TRIED_REGIONS]:
                if np.isfinite(errors[region]):
                    trials.append(self._inserted(rules, 0, regions[region]))
                    errors[region] = np.inf
            best = min(trials, key=self._cost, default=rules)
            if self._cost(best) >= self._cost(rules) - self._price:
                return
            rules = self.refined(best)

    def adopted(self, rules: Rules) -> Rules:
        """Return a list from a search on other rows, with its matches and losses on these."""
        return [self._rule(rule.tests, rule.model) for rule in rules]

    def refined(self, rules: Rules) -> Rules:
        """Fit each rule's bounds and then its model again, at a price that follows the error."""
        self._price = self._price_share * max(row_losses(rules).sum(), 1e-8 * len(self._data))
        moved = rules.copy()
        for position in range(len(rules) - 1):
            moved[position] = self._with_best_tests(moved, position)
        moved = self._refitted(moved)
        # Where a bound holds the predictions, a rule can look idle although it keeps those rows out of a later fit.
        if len(moved) < len(rules) and self._cost(moved) > 2 * self._cost(rules):
            return self._refitted(rules)
        return moved

    def _cost(self, rules: Rules) -> np.float32:
        """Return the loss plus the price of the list. Single precision keeps rounding errors from breaking ties."""
        n_bounds = sum(grid.size(test) for rule in rules for grid, test in rule.tests.items())
        n_coefficients = np.count_nonzero([rule.model for rule in rules])
        return np.float32(row_losses(rules).sum() + self._price * (n_bounds + n_coefficients))

    def _inserted(self, rules: Rules, position: int, tests: Tests) -> Rules:
        """Return the list with a new rule, whose model and bounds have been fitted in turn."""
        trial = rules.copy()
        trial.insert(position, self._rule(tests, rules[position].model))
        for _ in range(3):
            rows = deciding_rules(trial) == position
            trial[position] = self._fitted(trial[position].tests, rows)
            if rows.sum() <= _FEWEST_ROWS and self._leverage[rows].any():
                break  # The gain shows only once the other rules are fitted without this row.
            trial[position] = self._with_best_tests(trial, position)
        # Only the new rule and those from which it took rows need a new model.
        losers = deciding_rules(rules)[deciding_rules(trial) == position]
        return self._refitted(trial, np.append(losers + 1, position))

    def _refitted(self, rules: Rules, positions: Array | None = None) -> Rules:
        """Drop the rules with too few rows, and fit the models at `positions`, or else all of them."""
        deciding = deciding_rules(rules)
        # A row with high leverage may have a rule to itself.
        sizes = np.bincount(deciding, np.where(self._leverage, _FEWEST_ROWS, 1), len(rules))
        kept = [rule for rule, size in zip(rules, sizes, strict=True) if size >= _FEWEST_ROWS] or rules[-1:]
        if len(kept) < len(rules):
            return self._refitted([*kept[:-1], self._rule({}, kept[-1].model)])
        for position in np.unique(deciding if positions is None else positions):
            kept[position] = self._fitted(kept[position].tests, deciding == position)
        return kept

    def _fitted(self, tests: Tests, rows: Array) -> BinnedRule:
        return self._rule(tests, sparse_model(self._products(rows), rows.sum(), _TERM_PRICE * self._price))

    def _rule(self, tests: Tests, model: Array) -> BinnedRule:
        predictions = (self._data @ np.append(model, 0)).clip(*self._bounds)
        return BinnedRule(tests, model, self._matches(tests), self.weights * (predictions - self._data[:, -1]) ** 2)

    def _products(self, rows: Array) -> Array:
        return products(self._data[rows], self.weights[rows])

    def _matches(self, tests: Tests) -> Array:
        matches = np.ones(len(self._data), bool)
        for grid, test in tests.items():
            matches &= test[self._bins[grid]]
        return matches

    def _with_best_tests(self, rules: Rules, position: int) -> BinnedRule:
        """Widen, narrow, add or drop each of a rule's tests, to hold the rows on which it beats the later rules."""
        rule = rules[position]
        tests = rule.tests.copy()
        gains = row_losses(rules[position + 1 :]) - rule.losses
        reaching = ~np.any([earlier.matches for earlier in rules[:position]], axis=0)
        rows = np.flatnonzero(reaching & rule.matches)
        for grid in tests | self._bins:  # Its own tests come first.
            if grid in tests:
                rows = np.flatnonzero(reaching & self._matches({g: test for g, test in tests.items() if g is not grid}))
            bins = self._bins[grid][rows]
            test = grid.best_test(np.bincount(bins, gains[rows], len(grid.starts)), self._price)
            avoided = gains[rows[~test[bins]]]
            if -avoided.sum() > self._price * grid.size(test) + _STANDARD_ERRORS * math.sqrt(avoided @ avoided):
                tests[grid] = test
            elif len(tests) > 1:
                tests.pop(grid, None)
            if grid in tests:
                rows = rows[tests[grid][bins]]
        return replace(rule, tests=tests, matches=self._matches(tests))

    def _best_splits(self, rules: Rules) -> list[tuple[int, Tests]]:
        """Return the positions of the rules that gain most by being cut in two, each with the tests of its half."""
        deciding = deciding_rules(rules)
        gains = {}
        halves = {}
        for position, rule in enumerate(rules):
            rows = deciding == position
            key = np.packbits(rows).tobytes()
            if key not in self._splits:
                self._splits[key] = self._best_split(rows, rule.model)
            gains[position], cut = self._splits[key]
            for grid, test in cut.items():
                halves[position] = rule.tests | {grid: test & rule.tests.get(grid, True)}
        return sorted(halves.items(), key=lambda half: -gains[half[0]])[:_TRIED_SPLITS]

    def _best_split(self, rows: Array, model: Array) -> tuple[float, Tests]:
        """Return the most that a model on each side of a cut takes off the residuals, and the smaller side's test."""
        data = self._data[rows]
        n_terms = min(_SPLIT_TERMS, len(data) // 10)
        terms = 1 + np.argsort(model[1:] == 0, kind="stable")[:n_terms]
        data = np.column_stack([data[:, [0, *terms]], data[:, -1] - data[:, :-1] @ model])
        data *= np.sqrt(self.weights[rows, None])
        fewest = max(_FEWEST_ROWS, 2 * data.shape[1])
        row_sizes = np.where(self._leverage[rows], fewest, 1)
        # The outermost cuts free the other rows of one with high leverage.
        ranks = [_FEWEST_ROWS - 1, *np.arange(1, _SPLIT_QUANTILES) * len(data) // _SPLIT_QUANTILES, -_FEWEST_ROWS - 1]
        whole = squared_errors(data.T @ data)
        best: tuple[float, Tests] = 0.0, {}
        for grid, bins in self._bins.items():
            places = grid.places[bins[rows]]
            order = np.argsort(places, kind="stable")
            cuts = np.unique(places[order].take(ranks, mode="wrap"))
            parts = np.split(data[order], np.searchsorted(places[order], cuts, "right"))
            sums = np.cumsum([part.T @ part for part in parts], axis=0)
            sizes = np.cumsum(np.bincount(np.searchsorted(cuts, places), row_sizes, len(parts)))
            gains = whole - squared_errors(np.stack([sums, sums[-1] - sums])).sum(axis=0)
            gains[np.minimum(sizes, sizes[-1] - sizes) < fewest] = 0
            cut = gains.argmax()
            if gains[cut] > best[0]:
                best = gains[cut], {grid: (grid.places <= cuts[cut]) == (2 * sizes[cut] <= sizes[-1])}
        return best


def has_leverage(terms: Array) -> Array:
    """Return for each row whether one of its scaled terms lies far from those of the other rows."""
    return np.logical_or.reduce(abs(terms) > _HIGH_LEVERAGE, axis=1)


def deciding_rules(rules: Rules) -> Array:
    """Return the position of the first rule that matches each row."""
    deciding = np.empty(len(rules[0].matches), np.int16)
    for position in reversed(range(len(rules))):
        deciding[rules[position].matches] = position
    return deciding


def row_losses(rules: Rules) -> Array:
    """Return the list's weighted squared error on each row."""
    losses = rules[-1].losses
    for rule in reversed(rules[:-1]):
        losses = np.where(rule.matches, rule.losses, losses)
    return losses
