"""The Python side of one editable list."""

import math
from collections.abc import Iterator

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import LARGEST_COUNT
from lcs_fast._compiler.handles import Handle
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.edits import edit_list
from lcs_fast.gassist.refinement.exclusions import SEARCH_RULE
from lcs_fast.gassist.refinement.state import new_list, new_search
from lcs_fast.gassist.refinement.table import LevelTable

MOST_RULES = 500  # unless `max_rules` says otherwise
NO_RULES = np.zeros(0, SEARCH_RULE)
_CHUNK = 128  # edits between chances for Ctrl-C


class Editor:
    """A list that learns from the rows by their `weights`, and begins with the rules of `start` that fit."""

    def __init__(
        self,
        params: GAssistParams,
        data: TrainingData,
        table: LevelTable,
        weights: Array,
        seed: np.random.SeedSequence,
        start: Array = NO_RULES,
    ) -> None:
        self._data = data
        self._table = table
        self._search = new_search(table, weights, seed)
        self.list = new_list(table, weights, params.max_rules or MOST_RULES, params.max_conditions or LARGEST_COUNT)
        work = Handle((table, self.list, self._search))
        self._edit_list = edit_list.compiled((), work, start, 0)
        self._edit_list(work, start, 0)

    def improve(self, effort: float, price: float) -> Iterator[None]:
        """Try edits, pausing after every few. Up to a point, a longer list gets more, also if it grows meanwhile."""
        work = Handle((self._table, self.list, self._search._replace(price=float(price))))
        done = 0
        while True:
            n_edits = min(math.ceil(effort * min(len(self.slots) + 12, 64) / 400) - done, _CHUNK)
            if n_edits <= 0:
                return
            self._edit_list(work, NO_RULES, n_edits)
            done += n_edits
            yield

    @property
    def slots(self) -> Array:
        """The slots in use, in order, with the default rule's last."""
        return self.list.order[: self.list.size.length + 1]

    def cost(self, price: float) -> float:
        """Return the list's loss, plus the price of its code."""
        return float(self.list.loss[self.slots].sum() + price * self.list.nats[self.slots].sum())

    def explicit_rules(self) -> Array:
        return self.list.rules[self.slots[:-1]]

    def deciding(self) -> Array:
        """Return the position of each row's rule."""
        return self.list.position[self.list.deciding]

    def tally(self, weights: Array) -> Array:
        """Return how much of these weights of the rows each rule decides, in shape (rules, classes)."""
        return self._data.tally(self.deciding(), len(self.slots), weights)
