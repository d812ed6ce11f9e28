"""Grows a list of local models, one rule at a time. Rules, bounds and terms all have to earn their price."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.least_squares import products, sparse_model, squared_errors

Tests = dict[int, Array]  # by the position of a grid

_FEWEST_ROWS = 5
_FAR = 4.0  # spreads from the middle
_LEAST_SHARE = 3e-4  # of the squared error, that a term or a bound must remove
_DOUBT = 1.5  # standard errors, so that a few odd rows earn no test
_TERM_PRICE = 1.6  # in prices of a bound
_TRIED_BOXES, _TRIED_SPLITS = 4, 3
_SPLIT_PLACES, _SPLIT_TERMS = 32, 12


@dataclass(frozen=True, eq=False)
class Piece:
    """A rule, with whether each row passes its tests and what its model would lose on each."""

    tests: Tests
    inside: Array
    model: Array
    losses: Array


class ListSearch:
    """`cells` has a row's features, which begin with 1, and then its target."""

    def __init__(
        self, grids: list[Grid], table: Array, cells: Array, weights: Array, limits: Array, design_effect: float
    ) -> None:
        self.grids, self.cells, self.weights, self.limits = grids, cells, weights, limits
        self.bins, self.price = [grid.bins(table) for grid in grids], 0.0
        # A row with a far-off input would decide a slope alone, so it may have a rule to itself.
        self._far = far_off(cells[:, :-1])
        self._design_effect = design_effect
        self._splits: dict[bytes, Any] = {}
        self._boxes: list[Tests] = []
        self._insides, self._box_errors = np.zeros((0, len(cells)), bool), np.zeros(0)

    def start(self) -> list[Piece]:
        return self.polished([self._fitted({}, np.ones(len(self.cells), bool))])

    def offer(self, boxes: list[Tests]) -> None:
        """Regions from which new rules may start."""
        self._boxes, self._insides = boxes, np.array([self._passing(tests) for tests in boxes])
        sums = np.array([products(self.cells[inside], self.weights[inside]) for inside in self._insides])
        self._box_errors = np.where(self._insides.sum(axis=1) >= _FEWEST_ROWS, squared_errors(sums), np.inf)

    def adopted(self, pieces: list[Piece]) -> list[Piece]:
        """A list from a search on other rows."""
        return [Piece(p.tests, self._passing(p.tests), p.model, self._losses(p.model)) for p in pieces]

    def row_losses(self, pieces: list[Piece]) -> Array:
        losses = pieces[-1].losses
        for piece in reversed(pieces[:-1]):
            losses = np.where(piece.inside, piece.losses, losses)
        return losses

    def grown(self, pieces: list[Piece]) -> list[Piece] | None:
        """With the best further rule, if any pays."""
        trials = [
            self._with(pieces, place, tests) for place, tests in [*self._best_splits(pieces), *self._best_boxes(pieces)]
        ]
        best = min(trials, key=lambda trial: np.float32(self._cost(trial)), default=pieces)  # rounding breaks no tie
        return self.polished(best) if self._cost(best) < self._cost(pieces) - self.price else None

    def polished(self, pieces: list[Piece]) -> list[Piece]:
        """After each rule's bounds and then its model have been fitted again, at a price that follows the error."""
        # The price is about half of BIC's, since held-out rows will choose the length.
        rows = len(self.cells)
        share = max(0.45 * self._design_effect * math.log(rows) / rows, _LEAST_SHARE)
        self.price = max(self.row_losses(pieces).sum(), 1e-8 * rows) * share
        for place in range(len(pieces) - 1):
            pieces = self._tuned(pieces, place)
        return self._refitted(pieces, None)

    def _cost(self, pieces: list[Piece]) -> float:
        bounds = sum(self.grids[j].size(test) for piece in pieces for j, test in piece.tests.items())
        return self.row_losses(pieces).sum() + self.price * (bounds + sum(np.count_nonzero(p.model) for p in pieces))

    def _with(self, pieces: list[Piece], place: int, tests: Tests) -> list[Piece]:
        before, new = owners_of(pieces), replace(pieces[place], tests=tests, inside=self._passing(tests))
        trial = [*pieces[:place], new, *pieces[place:]]
        for _ in range(3):
            owned = owners_of(trial[: place + 1], True) == place
            trial[place] = self._fitted(trial[place].tests, owned)
            if owned.sum() <= _FEWEST_ROWS and self._far[owned].any():
                break  # the gain shows only once the other rows are fitted without the far-off one
            trial = self._tuned(trial, place)
        return self._refitted(trial, before + (before >= place))

    def _refitted(self, pieces: list[Piece], before: Array | None) -> list[Piece]:
        """Fits the rules whose rows differ from `before`, and drops those that are left with too few."""
        counts = np.bincount(owners_of(pieces), np.where(self._far, _FEWEST_ROWS, 1), len(pieces))
        kept = [piece for piece, count in zip(pieces, counts, strict=True) if count >= _FEWEST_ROWS] or pieces[-1:]
        if len(kept) < len(pieces):
            pieces, before = [*kept[:-1], replace(kept[-1], tests={}, inside=pieces[-1].inside)], None
        owners = owners_of(pieces)
        changed = range(len(pieces)) if before is None else np.union1d(*(a[owners != before] for a in (owners, before)))
        return [self._fitted(p.tests, owners == i) if i in changed else p for i, p in enumerate(pieces)]

    def _fitted(self, tests: Tests, owned: Array) -> Piece:
        cells, weights = self.cells[owned], self.weights[owned]
        model = sparse_model(products(cells, weights), len(cells), _TERM_PRICE * self.price)
        return Piece(tests, self._passing(tests), model, self._losses(model))

    def _losses(self, model: Array) -> Array:
        return self.weights * ((self.cells @ np.append(model, 0)).clip(*self.limits) - self.cells[:, -1]) ** 2

    def _passing(self, tests: Tests) -> Array:
        return np.logical_and.reduce([np.ones(len(self.cells), bool), *(t[self.bins[j]] for j, t in tests.items())])

    def _tuned(self, pieces: list[Piece], place: int) -> list[Piece]:
        """Widens, narrows, adds or drops each of a rule's tests, to hold the rows on which it beats the later rules."""
        piece, tests = pieces[place], dict(pieces[place].tests)
        gains = self.row_losses(pieces[place + 1 :]) - piece.losses
        failing = {j: ~test[self.bins[j]] for j, test in tests.items()}
        failures = np.logical_or.reduce([p.inside for p in pieces[:place]]) + sum(
            failing.values(), np.zeros(len(gains), np.int8)
        )
        for j in [*tests, *(j for j in range(len(self.grids)) if j not in tests)]:
            others, grid = failures - failing.get(j, False), self.grids[j]
            rows = np.flatnonzero(others == 0)
            by_bin = np.bincount(self.bins[j][rows], gains[rows], len(grid.places))
            test = grid.best_test(by_bin, self.price)
            avoided = gains[rows[~test[self.bins[j][rows]]]]
            if -avoided.sum() > self.price * grid.size(test) + _DOUBT * math.sqrt(avoided @ avoided):
                tests[j], failures = test, others + ~test[self.bins[j]]
            elif j in tests and len(tests) > 1:
                failures = others
                del tests[j]
        return [*pieces[:place], replace(piece, tests=tests, inside=self._passing(tests)), *pieces[place + 1 :]]

    def _best_boxes(self, pieces: list[Piece]) -> list[tuple[int, Tests]]:
        """Those in which one model would gain most over the list. Each is tried once."""
        losses = self.row_losses(pieces)
        gains = np.array([losses[inside].sum() for inside in self._insides]) - self._box_errors
        best = [box for box in np.argsort(-gains, kind="stable")[:_TRIED_BOXES] if np.isfinite(gains[box])]
        self._box_errors[best] = np.inf
        return [(0, self._boxes[box]) for box in best]

    def _best_splits(self, pieces: list[Piece]) -> list[tuple[int, Tests]]:
        """The rules that gain most by being cut in two, each with one of its halves."""
        owners, found = owners_of(pieces), []
        for place, piece in enumerate(pieces):
            if (key := np.packbits(owned := owners == place).tobytes()) not in self._splits:
                self._splits[key] = self._best_split(np.flatnonzero(owned), piece.model)
            gain, j, test = self._splits[key]
            if gain > 0:
                found.append((gain, place, piece.tests | {j: test & piece.tests.get(j, True)}))
        return [(place, tests) for _, place, tests in sorted(found, key=lambda split: -split[0])[:_TRIED_SPLITS]]

    def _best_split(self, rows: Array, model: Array) -> tuple[float, int, Any]:
        """Judged by how far a model on each side lowers the residuals."""
        cells, best = self.cells[rows], (0.0, 0, None)
        terms = min(_SPLIT_TERMS, len(rows) // 10, cells.shape[1] - 2)
        chosen = 1 + np.argsort(model[1:] == 0, kind="stable")[:terms]
        cells = np.column_stack([cells[:, [0, *chosen]], cells[:, -1] - cells[:, :-1] @ model])
        first, second = np.triu_indices(k := cells.shape[1])
        pairs, whole = cells[:, first] * cells[:, second], squared_errors(products(cells, self.weights[rows])[None])[0]
        for j, grid in enumerate(self.grids):
            places = grid.places[self.bins[j][rows]]
            # The outermost cuts free the other rows of a far-off input.
            ranks = [_FEWEST_ROWS - 1, *np.arange(1, _SPLIT_PLACES) * len(rows) // _SPLIT_PLACES, -_FEWEST_ROWS - 1]
            edges = np.unique(np.sort(places).take(ranks, mode="wrap"))
            groups = np.searchsorted(edges, places)
            sorter = csr_array((self.weights[rows], groups, np.arange(len(rows) + 1)), (len(rows), len(edges) + 1))
            sums = np.empty((len(edges) + 1, k, k))
            sums[:, first, second] = sums[:, second, first] = np.cumsum(sorter.T @ pairs, axis=0)
            sizes = np.cumsum(np.bincount(groups, np.where(self._far[rows], 2 * k, 1), len(edges) + 1))
            usable = np.flatnonzero(np.minimum(sizes, sizes[-1] - sizes) >= max(_FEWEST_ROWS, 2 * k))
            if len(usable):
                gains = whole - squared_errors(sums[usable]) - squared_errors(sums[-1] - sums[usable])
                if gains.max() > best[0]:
                    at = usable[gains.argmax()]
                    best = gains.max(), j, (grid.places <= edges[at]) == (2 * sizes[at] <= sizes[-1])
        return best


def far_off(features: Array) -> Array:
    return np.logical_or.reduce(abs(features) > _FAR, axis=1)


def owners_of(pieces: list[Piece], or_none: bool = False) -> Array:
    """The position of the first rule that holds each row."""
    owners = np.full(len(pieces[0].inside), len(pieces) - (not or_none), np.int16)
    for place in reversed(range(len(pieces))):
        owners[pieces[place].inside] = place
    return owners
