"""The rows that a regressor learns from, which of them it holds out, and the order in which it meets them."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast._base.weights import relative_weights

_ENOUGH_HELD_OUT = 400  # rows, from which an interval's coverage is known to 1.5 points
_MOST_HELD_OUT = 10_000


@dataclass(frozen=True)
class Rows:
    """A table as the encoder gives it, with targets of shape (rows, outputs), and a weight for each row."""

    table: Array
    targets: Array
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: Array | slice) -> "Rows":
        return Rows(self.table[chosen], self.targets[chosen], self.weights[chosen])

    def mean(self, values: Array) -> Array:
        """Return the weighted mean of values, of which the first axis has the rows."""
        return np.average(values, axis=0, weights=self.weights)

    def followed_by(self, other: "Rows") -> "Rows":
        return Rows(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def normalised(self) -> "Rows":
        """Return the rows with weights that are 1 on average."""
        return replace(self, weights=relative_weights(self.weights))

    def averaged(self, cases: Array) -> "Rows":
        """Replace the measurements of each case by its first row, with their mean target and their total weight."""
        firsts = first_rows(cases)
        if firsts.all():
            return self.normalised()
        places = pd.factorize(cases)[0]
        weights = np.bincount(places, self.weights)
        means = [np.bincount(places, self.weights * target) / weights for target in self.targets.T]
        return Rows(self.table[firsts], np.column_stack(means), weights).normalised()


def first_rows(cases: Array) -> Array:
    """Flag the first row of each case."""
    return ~pd.Index(cases).duplicated()


def count_held_out(groups: Array, share: float) -> int:
    """Return how many of the first rows to hold out, so that no group is divided.

    A small table gives up to twice the share. A table of a single group gives none.
    """
    n_rows = len(groups)
    wanted = max(share * n_rows, min(2 * share * n_rows, n_rows / 4, _ENOUGH_HELD_OUT))
    borders = 1 + np.flatnonzero(np.diff(groups))
    if not len(borders):
        return 0
    return int(borders[abs(borders - min(math.ceil(wanted), _MOST_HELD_OUT)).argmin()])


class Epochs:
    """Gives rows in one shuffled pass after another. In each, a row comes as often as its weight says, on average."""

    def __init__(self, weights: Array, random: np.random.Generator) -> None:
        self._ends = np.cumsum(weights / weights.mean())
        self._random = random
        self._waiting = np.zeros(0, np.int64)

    def take(self, count: int) -> Array:
        """Return the positions of the next rows."""
        n_rows = len(self._ends)
        passes = math.ceil((count - len(self._waiting)) / n_rows)
        if passes > 0:
            drawn = np.searchsorted(self._ends[:-1], np.arange(n_rows) + self._random.random((passes, 1)))
            self._waiting = np.append(self._waiting, self._random.permuted(drawn, axis=1))
        taken, self._waiting = np.split(self._waiting, [count])
        return taken
