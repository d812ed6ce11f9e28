"""Memetic refinement: edits the genetic algorithm's list, one rule at a time, to lower its cost.

The cost of a list is the weight of its errors plus a price for each rule and each condition.
"""

import math

import numpy as np

from lcs_fast._base.arrays import new_record
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.ilas import stratify
from lcs_fast.gassist.data.packing import Levels, pack
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.editable_list import DEFAULT_SLOT, EditableList, Rows
from lcs_fast.gassist.refinement.edits import edit_list
from lcs_fast.gassist.refinement.rule_search import Search
from lcs_fast.gassist.rules import Rule
from lcs_fast.kernels.random import random_state

MOST_ROWS = 50_000  # larger tables are refined on a stratified sample
MOST_RULES = 500
_ROUND = 25  # edits between updates of the price
_NOISIEST = 0.3  # the error rate beyond which the price stops rising


class Refinement:
    """Edits two lists and keeps the cheaper: the evolved one, and one that starts as just the majority class.

    No single edit can exchange the default class for an explicit one, so the evolved list may be stuck with a poor one.
    """

    def __init__(
        self, params: GAssistParams, data: TrainingData, levels: Levels, rules: list[Rule], default: int, seed: int
    ) -> None:
        sample_seed, *search_seeds = np.random.SeedSequence(seed, spawn_key=(2,)).spawn(3)
        if (parts := -(-len(data.labels) // MOST_ROWS)) > 1:
            data = data.subset(stratify(data.labels, parts, np.random.default_rng(sample_seed)) == 0)
        rows, self._edits_left = _make_rows(data, levels), params.refinement_edits
        starts = (rules, max(default, 0)), (rules[:0], 0)  # the first round sets the default to the majority
        self.editors = [
            Editor(params, rows, levels, *start, seed) for start, seed in zip(starts, search_seeds, strict=True)
        ]

    @property
    def finished(self) -> bool:
        return self._edits_left == 0

    def advance(self) -> None:
        """One round of edits for each list."""
        count = min(_ROUND, self._edits_left)
        for editor in self.editors:
            editor.edit(count)
        self._edits_left -= count

    def best(self) -> tuple[list[Rule], int]:
        price = min(editor.price() for editor in self.editors)
        return min(self.editors, key=lambda editor: editor.cost(price)).result()


class Editor:
    def __init__(
        self,
        params: GAssistParams,
        rows: Rows,
        levels: Levels,
        rules: list[Rule],
        default: int,
        seed: np.random.SeedSequence,
    ) -> None:
        self.params, self.levels, self.rows = params, levels, rows
        (n_columns, words), n_rows = rows.columns.shape, len(rows.labels)
        reachable = len(rules) + params.refinement_edits + 2  # an edit adds at most one rule
        slots = max(min(params.max_rules or MOST_RULES, reachable), len(rules) + 1) + 1
        self.rules = EditableList(
            allowed=np.ones((slots, n_columns), bool),
            label=np.full(slots, default),
            matches=np.zeros((slots, words), np.uint64),
            order=np.arange(slots),
            position=np.arange(slots),
            size=new_record(length=0),
            owner=np.full(n_rows, DEFAULT_SLOT, np.uint32),
            right=rows.labels == default,
            listed=np.zeros(n_rows, np.uint32),
            gains=np.zeros(slots),
        )
        self.rules.matches[DEFAULT_SLOT] = self.rows.columns[levels.first_columns[-1]]
        self.search = Search(
            reach=np.zeros(words, np.uint64),
            mask=np.zeros(words, np.uint64),
            weights=np.zeros((n_columns, 2)),
            trial=np.zeros(n_columns, bool),
            best=np.zeros(n_columns, bool),
            random=random_state(seed),
        )
        for slot, rule in enumerate(rules, 1):
            self.rules.allowed[slot, : levels.first_columns[-1]], self.rules.label[slot] = (
                levels.allowed(rule),
                rule.label,
            )
        self._size = edit_list(self.rows, self.rules, self.search, len(rules), 0, 0.0)

    def edit(self, count: int) -> None:
        rows, rules = self.rows, self.rules
        leftovers = rules.owner == DEFAULT_SLOT
        if leftovers.any():
            rules.label[DEFAULT_SLOT] = np.bincount(rows.labels[leftovers], rows.weights[leftovers]).argmax()
            rules.right[leftovers] = rows.labels[leftovers] == rules.label[DEFAULT_SLOT]
        self._size = edit_list(rows, rules, self.search, 0, count, self.price())

    def price(self) -> float:
        """The errors that a condition must save: more where there are many to choose from, or labels are noisy.

        Naming a condition takes log(choices) nats and naming an error log(odds). Their plain ratio, the MDL
        price, lets too many conditions into clean tables, so the odds count by their square root.
        """
        rows = self.rows
        error = min((rows.weights[~self.rules.right].sum() + self._size + 1) / (rows.weights.sum() + 2), _NOISIEST)
        choices = max(rows.first_column[-1] - 2 * len(rows.nominal), 2)
        return self.params.condition_price * math.log(choices) / math.sqrt(math.log((1 - error) / error))

    def cost(self, price: float) -> float:
        return float(self.rows.weights[~self.rules.right].sum() + price * self._size)

    def result(self) -> tuple[list[Rule], int]:
        rules = self.rules
        explicit = [
            Rule(self.levels.conditions(rules.allowed[slot]), int(rules.label[slot]))
            for slot in rules.order[: rules.size.length]
        ]
        return explicit, int(rules.label[DEFAULT_SLOT])


def _make_rows(data: TrainingData, levels: Levels) -> Rows:
    n_rows, first = len(data.labels), levels.first_columns
    table = pack(data, levels, np.arange(n_rows), -(-n_rows // LANE_BITS))
    cells = np.empty((n_rows, len(data.attributes)), np.uint32)
    for index, thresholds in enumerate(levels.thresholds):
        cells[:, index] = first[index] + np.searchsorted(thresholds, data.column(index), "right")
    return Rows(
        columns=np.array(table.transpose(1, 0, 2).reshape(table.shape[1], -1)[:, : -(-n_rows // 64)], order="C"),
        first_column=first,
        nominal=np.array([attribute.values is not None for attribute in data.attributes]),
        cells=cells,
        labels=data.labels.astype(np.int64),
        weights=np.array(data.class_weights)[data.labels] if data.class_weights else np.ones(n_rows),
    )
