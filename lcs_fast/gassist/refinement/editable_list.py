"""One decision list that knows which rule decides each row, so that the effect of an edit is cheap to find.

A rule's loss is the code length of its rows' labels under their smoothed frequencies, plus a toll for each error.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE, append_positions, bit, larger, signed, trailing_zeros
from lcs_fast._compiler.simd.lanes import LANE_WORDS, load, nonzero_words
from lcs_fast.gassist.refinement.bank import RuleBank
from lcs_fast.gassist.refinement.rows import Rows

DEFAULT_SLOT = 0  # the default rule, which matches every row and stays last
TOLL = 1.0  # nats; without it, many conditions would only polish probabilities


class EditableList(NamedTuple):
    """Rules sit in slots. `order` lists the slots in use, by position, and then the free ones."""

    bank: RuleBank
    nats: Array  # each rule's code length
    n_conditions: Array
    matches: Array  # (slots, lanes, 16)
    order: Array
    position: Array
    size: Any  # a record, whose `length` counts the explicit rules and so is the default rule's position
    weights: Array  # of the rows; those that are held out have 0, and are not in `training`
    training: Array
    owner: Array  # the slot that decides each row
    counts: Array  # (slots, classes): the weight that each rule decides
    loss: Array
    scores: Array  # (slots, classes): minus the loss of one more row, as of the last finished edit
    changed: Array  # the slots whose scores are out of date
    taken: Array  # scratch: like `counts`, and 0 between uses
    listed: Array  # scratch: row numbers


@routine
def list_rows(mask: Array, listed: Array) -> int:
    count = 0
    for lane in range(len(mask)):
        occupied = nonzero_words(load(mask, lane))
        while occupied:
            word = trailing_zeros(occupied)
            count = append_positions(listed, count, LANE_WORDS * lane + word, mask[lane, word])
            occupied &= occupied - ONE
    return count


@routine
def loss_of(counts: Array, shares: Array) -> float:
    total = largest = loss = 0.0
    for count in counts:
        total, largest = total + count, larger(count, largest)
    for label in range(len(counts)):
        if counts[label] > 1e-9:
            loss -= counts[label] * math.log((counts[label] + shares[label]) / (total + 1.0))
    return loss + TOLL * (total - largest)


@routine
def score_classes(counts: Array, shares: Array, smoothing: float, scores: Array) -> None:
    """`smoothing` is a share of the counts that is added, spread as the classes are. `scores` may be `counts`."""
    total, best = 0.0, 0
    for label in range(len(counts)):
        total += counts[label]
        best = label if counts[label] > counts[best] else best
    added = 1.0 + smoothing * larger(total, 0.0)
    for label in range(len(counts)):
        share = (larger(counts[label], 0.0) + added * shares[label]) / (total + added)
        scores[label] = math.log(share) - TOLL * (label != best)


@routine
def refresh_losses(rows: Rows, rules: EditableList) -> float:
    """Returns the list's loss."""
    total = 0.0
    for slot in rules.order[: rules.size.length + 1]:
        if rules.changed[slot]:
            rules.loss[slot] = loss_of(rules.counts[slot], rows.shares)
        total += rules.loss[slot]
    return total


@routine
def refresh_scores(rows: Rows, rules: EditableList) -> None:
    for slot in rules.order[: rules.size.length + 1]:
        if rules.changed[slot]:
            score_classes(rules.counts[slot], rows.shares, 0.0, rules.scores[slot])
            rules.changed[slot] = False


@routine
def recount(rows: Rows, rules: EditableList) -> None:
    """Also clears the rounding errors of the running counts."""
    for slot in rules.order[: rules.size.length + 1]:
        rules.changed[slot] = True
        for label in range(rules.counts.shape[1]):
            rules.counts[slot, label] = 0.0
    for row in range(len(rules.owner)):
        rules.counts[rules.owner[row], rows.labels[row]] += rules.weights[row]


@kernel
def _assign(rows: Rows, rules: EditableList, row: int, slot: int) -> None:
    former, label = rules.owner[row], rows.labels[row]
    rules.counts[former, label] -= rules.weights[row]
    rules.counts[slot, label] += rules.weights[row]
    rules.owner[row], rules.changed[former], rules.changed[slot] = slot, True, True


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
    rules.size.conditions += rules.n_conditions[slot]
    rules.changed[slot] = True
    for label in range(rules.counts.shape[1]):
        rules.counts[slot, label] = 0.0
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        if rules.position[rules.owner[row]] > place:
            _assign(rows, rules, row, slot)


@routine
def remove_rule(rows: Rows, rules: EditableList, slot: int) -> None:
    """Make the rule the first free slot, with its tests and its scores intact."""
    place = rules.position[slot]
    _move(rules, slot, rules.size.length)
    rules.size.length -= 1
    rules.size.conditions -= rules.n_conditions[slot]
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        if rules.owner[row] == slot:
            heir = place
            while not rules.matches[rules.order[heir], signed(row) >> 10, signed(row) >> 6 & 15] & bit(signed(row)):
                heir += 1
            _assign(rows, rules, row, rules.order[heir])


@routine
def best_place(rows: Rows, rules: EditableList, slot: int) -> tuple[int, float]:
    """The position at which a rule from outside the list would save the most loss, the last on a tie, and that much."""
    for row in rules.listed[: list_rows(rules.matches[slot], rules.listed)]:
        rules.taken[rules.owner[row], rows.labels[row]] += rules.weights[row]
    own, best, best_gain, saved = rules.counts[slot], rules.size.length, -np.inf, 0.0
    for label in range(len(own)):
        own[label] = 0.0
    for place in range(rules.size.length, -1, -1):
        other, moved = rules.order[place], 0.0
        taken = rules.taken[other]
        for weight in taken:
            moved += weight
        if moved == 0.0:
            continue
        for label in range(len(own)):
            own[label] += taken[label]
            taken[label] = rules.counts[other, label] - taken[label]
        saved += rules.loss[other] - loss_of(taken, rows.shares)
        for label in range(len(own)):
            taken[label] = 0.0
        gain = saved - loss_of(own, rows.shares)
        if gain > best_gain:
            best, best_gain = place, gain
    return best, best_gain
