"""The rows that a regressor learns from, and how many of them it holds out."""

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


def in_blocks(values: Array, size: int = 8192) -> list[Array]:
    """Divide an array's rows into blocks, so that what is computed from each takes little memory."""
    return [values[start : start + size] for start in range(0, len(values) or 1, size)]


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
