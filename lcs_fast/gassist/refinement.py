"""Memetic refinement: anneals the genetic algorithm's list, one rule at a time, towards the shortest description.

The cost of a list is the weight of its errors plus a price for each rule and each condition.
"""

import math

import numpy as np

from lcs_fast._checks import Array
from lcs_fast._jit import entry, kernel, routine
from lcs_fast.gassist.editable_list import (
    DEFAULT_SLOT,
    EditableList,
    Rows,
    apply_tests,
    best_place,
    insert_rule,
    list_rows,
    remove_rule,
)
from lcs_fast.gassist.ilas import stratify
from lcs_fast.gassist.packing import Levels, pack
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.rule_search import Search, allow_only, cost_of_test, grow_rule, rule_cost, tune_rule
from lcs_fast.gassist.rules import Rule
from lcs_fast.gassist.training_data import TrainingData
from lcs_fast.kernels._bits import signed
from lcs_fast.kernels._lanes import LANE_BITS
from lcs_fast.kernels.random import random_below, random_state, random_uniform

MOST_ROWS = 50_000  # larger tables are refined on a stratified sample
MOST_RULES = 500
ROUND = 50  # edits between updates of the price
import os

_T = float(os.environ.get("T", 0.5))
_BONUS = float(os.environ.get("BONUS", 0.1))
_POW = float(os.environ.get("POW", 1))


class Refinement:
    def __init__(
        self,
        params: GAssistParams,
        data: TrainingData,
        levels: Levels,
        rules: list[Rule],
        default: int,
        seed: int,
    ) -> None:
        sample_seed, search_seed = np.random.SeedSequence(seed, spawn_key=(2,)).spawn(2)
        parts = -(-len(data.labels) // MOST_ROWS)
        data = (
            data.subset(stratify(data.labels, parts, np.random.default_rng(sample_seed)) == 0)
            if parts > 1
            else data
        )
        self.params, self.levels, self.rows, self.edits = params, levels, _make_rows(data, levels), 0
        (n_columns, words), n_rows = self.rows.columns.shape, len(data.labels)
        slots = max((params.max_rules or MOST_RULES), len(rules) + 1) + 1
        self.rules = EditableList(
            allowed=np.ones((slots, n_columns), bool),
            label=np.full(slots, max(default, 0)),
            matches=np.zeros((slots, words), np.uint64),
            order=np.arange(slots),
            position=np.arange(slots),
            length=np.zeros(1, np.int64),
            owner=np.full(n_rows, DEFAULT_SLOT, np.uint32),
            right=data.labels == max(default, 0),
            listed=np.zeros(n_rows, np.uint32),
            gains=np.zeros(slots),
        )
        self.rules.matches[DEFAULT_SLOT] = self.rows.columns[levels.first_columns[-1]]
        self.search = Search(
            *np.zeros((2, words), np.uint64),
            np.zeros((n_columns, 2)),
            *np.zeros((2, n_columns), bool),
            random_state(search_seed),
        )
        for slot, rule in enumerate(rules, 1):
            self.rules.allowed[slot, : levels.first_columns[-1]], self.rules.label[slot] = (
                levels.allowed(rule),
                rule.label,
            )
        self._size = _edit(self.rows, self.rules, self.search, len(rules), 0, 0.0, 0.0, 0.0)

    @property
    def finished(self) -> bool:
        return self.edits >= self.params.refinement_edits

    def advance(self, bonus=_BONUS) -> None:
        """One round of edits."""
        rows, rules = self.rows, self.rules
        leftovers = rules.owner == DEFAULT_SLOT
        if leftovers.any():
            rules.label[DEFAULT_SLOT] = np.bincount(rows.labels[leftovers], rows.weights[leftovers]).argmax()
            rules.right[leftovers] = rows.labels[leftovers] == rules.label[DEFAULT_SLOT]
        price = self.price()
        count = min(ROUND, self.params.refinement_edits - self.edits)
        temperature = _T * price * max(1 - 1.25 * self.edits / self.params.refinement_edits, 0)
        self._size = _edit(rows, rules, self.search, 0, count, price, temperature, bonus)
        self.edits += count

    def price(self) -> float:
        """The errors that a condition must save. By MDL it takes log(choices) to name, and an error log(1/odds)."""
        rows = self.rows
        error = (rows.weights[~self.rules.right].sum() + self._size + 1) / (rows.weights.sum() + 2)
        error = min(error, 0.3)
        choices = max(rows.first_column[-1] - 2 * len(rows.nominal), 2)
        return (
            self.params.condition_price * math.log(choices) * (2 / math.log((1 - error) / error)) ** _POW / 2
        )

    def best(self) -> tuple[list[Rule], int]:
        rules = self.rules
        explicit = [
            Rule(self.levels.conditions(rules.allowed[slot]), int(rules.label[slot]))
            for slot in rules.order[: rules.length[0]]
        ]
        return explicit, int(rules.label[DEFAULT_SLOT])


def _make_rows(data: TrainingData, levels: Levels) -> Rows:
    n_rows, first = len(data.labels), levels.first_columns
    table = pack(data, levels, np.arange(n_rows), -(-n_rows // LANE_BITS))
    cells = np.empty((n_rows, len(data.attributes)), np.uint32)
    for index, thresholds in enumerate(levels.thresholds):
        cells[:, index] = first[index] + np.searchsorted(thresholds, data.column(index), "right")
    return Rows(
        columns=np.array(
            table.transpose(1, 0, 2).reshape(table.shape[1], -1)[:, : -(-n_rows // 64)], order="C"
        ),
        first_column=first,
        nominal=np.array([attribute.values is not None for attribute in data.attributes]),
        cells=cells,
        labels=data.labels.astype(np.int64),
        weights=np.array(data.class_weights)[data.labels] if data.class_weights else np.ones(n_rows),
    )


@entry(announce="GAssist's refinement")
def _edit(
    rows: Rows,
    rules: EditableList,
    search: Search,
    new_rules: int,
    edits: int,
    price: float,
    temperature: float,
    bonus: float,
) -> float:
    """Append the `new_rules` that wait in the free slots, then try `edits` edits. Returns the list's length."""
    for _ in range(new_rules):
        slot = rules.order[rules.length[0] + 1]
        apply_tests(rows, rules.allowed[slot], -1, rules.matches[DEFAULT_SLOT], rules.matches[slot])
        insert_rule(rows, rules, slot, rules.length[0])
    for _ in range(edits):
        _try_edit(rows, rules, search, price, temperature, bonus)
    length = 0.0
    for slot in rules.order[: rules.length[0]]:
        length += rule_cost(rows, rules.allowed[slot])
    return length


@routine
def _try_edit(
    rows: Rows, rules: EditableList, search: Search, price: float, temperature: float, bonus: float
) -> None:
    """Perhaps take a rule out, propose another, and keep the old one, the new one or neither."""
    random, old, old_place, old_value = search.random, -1, 0, 0.0
    full = rules.length[0] + 2 == len(rules.order)
    if rules.length[0] and (full or random_uniform(random) < 0.7):
        old_place = random_below(random, rules.length[0])
        old = rules.order[old_place]
        old_value = remove_rule(rows, rules, old) - price * rule_cost(rows, rules.allowed[old])
    new = rules.order[rules.length[0] + 1 + (old >= 0)]
    place, value = 0, -math.inf
    if _propose(rows, rules, search, new, old, old_place, price, bonus * random_uniform(random)):
        apply_tests(rows, rules.allowed[new], -1, rules.matches[DEFAULT_SLOT], rules.matches[new])
        place, value = best_place(rows, rules, new)
        value -= price * rule_cost(rows, rules.allowed[new])
    tolerance = -temperature * math.log(1.0 - random_uniform(random))
    if old >= 0 and max(value, 0.0) + tolerance < old_value:
        insert_rule(rows, rules, old, old_place)
    elif value + tolerance > 0.0:
        insert_rule(rows, rules, new, place)


@kernel
def _propose(
    rows: Rows,
    rules: EditableList,
    search: Search,
    new: int,
    old: int,
    place: int,
    price: float,
    bonus: float,
) -> bool:
    """Fill the slot `new` with the old rule less one test, or with a rule grown from an error; then tune it."""
    random, allowed, seed = search.random, rules.allowed[new], -1
    vary = old >= 0 and random_uniform(random) < 0.6
    for column in range(len(allowed)):
        allowed[column] = rules.allowed[old, column] if vary else True
    if vary:
        rules.label[new] = rules.label[old]
        _drop_a_test(rows, random, allowed)
    else:
        seed = _draw_error(rules, random, rules.matches[max(old, DEFAULT_SLOT)])
        if seed < 0:
            return False
        rules.label[new], place = rows.labels[seed], rules.position[rules.owner[seed]]
    if random_uniform(random) < 0.3:
        place = random_below(random, (rules.length[0] if vary else place) + 1)
    for word in range(len(search.reach)):
        search.reach[word] = rules.matches[DEFAULT_SLOT, word]
    for earlier in rules.order[:place]:
        for word in range(len(search.reach)):
            search.reach[word] &= ~rules.matches[earlier, word]
    if not vary:
        grow_rule(rows, rules, search, new, seed, bonus)
    tune_rule(rows, rules, search, new, price, bonus)
    return True


@kernel
def _drop_a_test(rows: Rows, random: Array, allowed: Array) -> None:
    chosen, tests = -1, 1  # dropping none is one of the choices
    for attribute in range(len(rows.nominal)):
        if cost_of_test(rows, allowed, attribute) > 0.0:
            tests += 1
            chosen = attribute if random_below(random, tests) == 0 else chosen
    if chosen >= 0:
        allow_only(rows, allowed, chosen, 0, len(allowed))


@kernel
def _draw_error(rules: EditableList, random: Array, among: Array) -> int:
    """A misclassified row from the mask `among`, or -1."""
    chosen, errors = -1, 0
    for row in rules.listed[: list_rows(among, rules.listed)]:
        if not rules.right[row]:
            errors += 1
            chosen = signed(row) if random_below(random, errors) == 0 else chosen
    return chosen
