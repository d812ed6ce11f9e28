"""The rows that a regressor learns from, and the order in which it meets them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.gassist.data.weights import merged_rows

_MOST_COPIES = 8
_FEW_VALUES = 32
_ENOUGH_HELD, _MOST_HELD = 400, 10_000  # an interval's coverage is known to 1.5 points from the first number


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

    def split(self, share: float) -> tuple[Self, Self]:
        """Rows to learn from, and rows to judge by. A small table gives up to twice the share."""
        wanted = max(share * len(self), min(2 * share * len(self), len(self) / 4, _ENOUGH_HELD))
        held = min(math.ceil(wanted), _MOST_HELD, len(self) - 1)
        return self[held:], self[: held or 1]


def varying(table: Array) -> Array:
    """The columns with more than one value, of which missing is one."""
    return np.flatnonzero([(np.isnan(x) != np.isnan(x[0])).any() or (abs(x - x[0]) > 0).any() for x in table.T])


def shuffled_rows(given: Rows, columns: tuple[Column, ...], random: np.random.Generator) -> Rows:
    """Equal rows become one, so that none judges its own copy. Unless rows are bound to recur, as on a small grid."""
    table = given.table if given.weights.all() else given.table[given.weights > 0]
    changing = varying(table)
    cells = np.column_stack([given.table[:, changing], given.targets])
    kept, weights, copies = merged_rows(cells, np.zeros(len(cells), np.int64), given.weights)
    if copies.mean() >= 2 and all(
        columns[j].categories or len(np.unique(table[:, j])) <= _FEW_VALUES for j in changing
    ):
        copies = np.minimum(copies, _MOST_COPIES)
        kept, weights = np.repeat(kept, copies), np.repeat(weights / copies, copies)
    order = random.permutation(len(kept))
    return Rows(given.table[kept[order]], given.targets[kept[order]], weights[order] / weights.mean())


class Passes:
    """Rows in one shuffled pass after another. In each, a row comes as often as its weight says, on average."""

    def __init__(self, weights: Array, random: np.random.Generator) -> None:
        self._ends, self._random, self._waiting = np.cumsum(weights / weights.mean()), random, np.zeros(0, np.int64)

    def take(self, count: int) -> Array:
        rows = len(self._ends)
        if passes := max(math.ceil((count - len(self._waiting)) / rows), 0):
            drawn = np.searchsorted(self._ends[:-1], np.arange(rows) + self._random.random((passes, 1)))
            self._waiting = np.concatenate([self._waiting, self._random.permuted(drawn, axis=1).ravel()])
        taken, self._waiting = self._waiting[:count], self._waiting[count:]
        return taken
