"""One decision list that knows which rule decides each row, so that the effect of an edit is cheap to find."""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import append_positions, bit, signed

DEFAULT_SLOT = 0  # the default rule, which matches every row and stays last


class Rows(NamedTuple):
    columns: Array  # (columns, words): the packed table with each column in one piece
    first_column: Array
    nominal: Array
    cells: Array  # (rows, attributes): the column of each value's level
    labels: Array
    weights: Array


class EditableList(NamedTuple):
    """Rules sit in slots. `order` lists the slots in use, by position, and then the free ones."""

    allowed: Array  # (slots, columns): whether each level passes
    label: Array
    matches: Array  # (slots, words)
    order: Array
    position: Array
    size: Any  # a record, whose `length` counts the explicit rules and so is the default rule's position
    owner: Array  # the slot that decides each row
    right: Array  # whether it does so correctly
    listed: Array  # scratch: row numbers
    gains: Array  # scratch: one for each position


@routine
def list_rows(mask: Array, listed: Array) -> int:
    count = 0
    for word in range(len(mask)):
        count = append_positions(listed, count, word, mask[word])
    return count


@routine
def apply_tests(rows: Rows, allowed: Array, skipped: int, source: Array, mask: Array) -> None:
    """Set `mask` to the rows of `source` that pass every test but that of the attribute `skipped`."""
    for word in range(len(mask)):
        mask[word] = source[word]
    for attribute in range(len(rows.nominal)):
        column, stop = rows.first_column[attribute], rows.first_column[attribute + 1] - 1
        while column < stop and attribute != skipped:
            start = column
            while column < stop and not allowed[column]:
                column += 1
            if column > start:
                low, high = rows.columns[start], rows.columns[column]
                for word in range(len(mask)):
                    mask[word] &= ~low[word] | high[word]
            column += 1


@kernel
def _assign(rows: Rows, rules: EditableList, row: int, slot: int) -> None:
    rules.owner[row], rules.right[row] = slot, rules.label[slot] == rows.labels[row]


@kernel
def _move(rules: EditableList, slot: int, place: int) -> None:
    current = rules.position[slot]
    while current != place:
        following = current + (1 if place > current else -1)
        rules.order[current] = rules.order[following]
        rules.position[rules.order[current]] = current
        current = following
    rules.order[place], rules.position[slot] = slot, place


@routine
def insert_rule(rows: Rows, rules: EditableList, slot: int, place: int) -> None:
    _move(rules, slot, place)
    rules.size.length += 1
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        if rules.position[rules.owner[row]] > place:
            _assign(rows, rules, row, slot)


@routine
def remove_rule(rows: Rows, rules: EditableList, slot: int) -> float:
    """Make the rule the first free slot, content intact. Returns the weight of correct rows that this loses."""
    place, lost = rules.position[slot], 0.0
    _move(rules, slot, rules.size.length)
    rules.size.length -= 1
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        if rules.owner[row] == slot:
            heir = place
            while not rules.matches[rules.order[heir], row >> 6] & bit(signed(row)):
                heir += 1
            lost += rows.weights[row] * rules.right[row]
            _assign(rows, rules, row, rules.order[heir])
            lost -= rows.weights[row] * rules.right[row]
    return lost


@routine
def best_place(rows: Rows, rules: EditableList, slot: int) -> tuple[int, float]:
    """The position at which a rule from outside the list would gain the most, the last on a tie, and that gain."""
    for place in range(rules.size.length + 1):
        rules.gains[place] = 0.0
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        change = 1.0 * (rules.label[slot] == rows.labels[row]) - 1.0 * rules.right[row]
        rules.gains[rules.position[rules.owner[row]]] += rows.weights[row] * change
    best, best_gain, gain = 0, -np.inf, 0.0
    for place in range(rules.size.length, -1, -1):
        gain += rules.gains[place]
        if gain > best_gain:
            best, best_gain = place, gain
    return best, best_gain
