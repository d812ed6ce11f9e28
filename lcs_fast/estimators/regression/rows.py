"""The rows that a regressor learns from, and the order in which it meets them."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.weights import relative_weights

_ENOUGH_HELD = 400  # rows, from which an interval's coverage is known to 1.5 points
_MOST_HELD = 10_000


@dataclass(frozen=True)
class Rows:
    table: Array  # as the encoder gives it
    targets: Array  # (rows, outputs)
    weights: Array  # about 1 on average

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(self.table[chosen], self.targets[chosen], self.weights[chosen])

    def mean(self, values: Array) -> Array:
        return np.average(values, axis=0, weights=self.weights)

    def followed_by(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))

    def normalised(self) -> Self:
        return replace(self, weights=relative_weights(self.weights))

    def averaged(self, cases: Array) -> Self:
        """Replace the measurements of each case by one row with their mean target, in the order of the first ones."""
        _, firsts, places = np.unique(cases, return_index=True, return_inverse=True)
        if len(firsts) == len(self):
            return self.normalised()
        weights = np.bincount(places, self.weights)
        sums = np.column_stack([np.bincount(places, self.weights * target) for target in self.targets.T])
        merged = type(self)(self.table[firsts], sums / weights[:, None], weights)
        return merged[np.argsort(firsts)].normalised()


def varying(table: Array) -> Array:
    """Return the columns with more than one value, of which missing is one."""
    return np.flatnonzero([(np.isnan(x) != np.isnan(x[0])).any() or (abs(x - x[0]) > 0).any() for x in table.T])


def shuffled_by_group(groups: Array, random: np.random.Generator) -> Array:
    """Return an order of the rows in which whole groups follow each other at random."""
    places = random.permutation(groups.max() + 1)
    return np.argsort(places[groups], kind="stable")


def count_held_out(groups: Array, share: float) -> int:
    """Return how many of the first rows to hold out, so that no group is divided.

    A small table gives up to twice the share. A table of a single group gives none.
    """
    rows = len(groups)
    wanted = max(share * rows, min(2 * share * rows, rows / 4, _ENOUGH_HELD))
    borders = 1 + np.flatnonzero(np.diff(groups))
    if not len(borders):
        return 0
    return int(borders[abs(borders - min(math.ceil(wanted), _MOST_HELD)).argmin()])


class Passes:
    """Rows in one shuffled pass after another. In each, a row comes as often as its weight says, on average."""

    def __init__(self, weights: Array, random: np.random.Generator) -> None:
        self._ends = np.cumsum(weights / weights.mean())
        self._random = random
        self._waiting = np.zeros(0, np.int64)

    def take(self, count: int) -> Array:
        rows = len(self._ends)
        if passes := max(math.ceil((count - len(self._waiting)) / rows), 0):
            drawn = np.searchsorted(self._ends[:-1], np.arange(rows) + self._random.random((passes, 1)))
            self._waiting = np.concatenate([self._waiting, self._random.permuted(drawn, axis=1).ravel()])
        taken, self._waiting = self._waiting[:count], self._waiting[count:]
        return taken
