"""The Python side of one editable list."""

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._compiler.simd.lanes import lane_array
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.bank import MOST_RUNS, RuleBank, new_bank
from lcs_fast.gassist.refinement.editable_list import DEFAULT_SLOT, EditableList
from lcs_fast.gassist.refinement.edits import edit_list
from lcs_fast.gassist.refinement.rows import CANDIDATES, Rows
from lcs_fast.gassist.refinement.weighing import Search
from lcs_fast.kernels.random import random_state

MOST_RULES = 500
NO_RULES = new_bank(0)


class Editor:
    """A list that learns from the rows by their `weights`, and begins with the rules of `start` that fit."""

    def __init__(
        self,
        params: GAssistParams,
        rows: Rows,
        weights: Array,
        seed: np.random.SeedSequence,
        start: RuleBank = NO_RULES,
    ) -> None:
        (n_columns, lanes, _), n_rows, n_classes = rows.at_least.shape, len(rows.labels), len(rows.shares)
        slots, most_levels = min(params.max_rules or MOST_RULES, n_rows + 1) + 1, int(np.diff(rows.first_column).max())
        self.rows = rows
        self.rules = EditableList(
            bank=new_bank(slots),
            nats=np.zeros(slots),
            n_conditions=np.zeros(slots, np.int64),
            matches=lane_array(slots, lanes),
            order=np.arange(slots),
            position=np.arange(slots),
            size=new_record(length=0, conditions=0),
            weights=weights,
            training=lane_array(lanes),
            owner=np.full(n_rows, DEFAULT_SLOT, np.uint32),
            counts=np.zeros((slots, n_classes)),
            loss=np.zeros(slots),
            scores=np.zeros((slots, n_classes)),
            changed=np.zeros(slots, bool),
            taken=np.zeros((slots, n_classes)),
            listed=np.zeros(n_rows, np.uint32),
        )
        self.rules.training.reshape(-1).view(np.uint8)[: -(-n_rows // 8)] = np.packbits(weights > 0, bitorder="little")
        self.rules.matches[DEFAULT_SLOT] = rows.at_least[0]
        self._search = Search(
            terms=new_record(
                price=1.0,
                most_conditions=params.max_conditions or 2**62,
                room=0,  # for the present rule's conditions
            ),
            scores=np.zeros(n_classes),
            reach=lane_array(lanes),
            mask=lane_array(lanes),
            gains=np.zeros(n_rows),
            stakes=np.zeros((n_columns, 2)),
            candidates=np.zeros(min(len(rows.n_ordered), CANDIDATES), np.int64),
            tested=np.zeros(MOST_RUNS + 1, np.int64),
            trial=np.zeros(most_levels, bool),
            best=np.zeros(most_levels, bool),
            random=random_state(seed),
        )
        edit_list(rows, self.rules, self._search, start, 0)

    def edit(self, count: int, price: float) -> None:
        self._search.terms.price = price
        edit_list(self.rows, self.rules, self._search, NO_RULES, count)

    @property
    def slots(self) -> Array:
        """Those in use, in order, with the default rule's last."""
        return self.rules.order[: self.n_rules]

    @property
    def n_rules(self) -> int:
        return int(self.rules.size["length"]) + 1

    @property
    def n_conditions(self) -> int:
        return int(self.rules.size["conditions"])

    def cost(self, price: float) -> float:
        return float(self.rules.loss[self.slots].sum() + price * self.rules.nats[self.slots].sum())

    def explicit_rules(self) -> RuleBank:
        return RuleBank(*(array[self.slots[:-1]] for array in self.rules.bank))

    def deciding(self) -> Array:
        """The position of each row's rule."""
        return self.rules.position[self.rules.owner]

    def tally(self, weights: Array) -> Array:
        """(rules, classes): how much each rule decides of `weights`, which are those of the first rows."""
        n_classes = len(self.rows.shares)
        cells = (self.deciding() * n_classes + self.rows.labels)[: len(weights)]
        return np.bincount(cells, weights, self.n_rules * n_classes).reshape(-1, n_classes)
