"""Inserting and removing rules, and what that does to a list's loss.

A rule's loss is the code length of its rows' labels under their smoothed frequencies, plus a penalty for each error.
"""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd import vectors
from lcs_fast._compiler.simd.bits import ONE, bit, larger, popcount, signed, trailing_zeros
from lcs_fast._compiler.simd.lanes import LANE_BITS, LANE_WORDS, either, load, nonzero_words
from lcs_fast.gassist.loops import fill, total
from lcs_fast.gassist.refinement.state import EditableList
from lcs_fast.gassist.refinement.table import LevelTable

ERROR_PENALTY = 1.0  # nats; without it, many conditions would only polish probabilities

# For each byte, the positions of its set bits come first.
_BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8)) & 1
_SET_BITS = np.argsort(-_BITS_OF_BYTES, kind="stable").astype(np.uint32)
_load_eight = vectors.loader(8)


@routine
def list_rows(mask: Array, listed: Array) -> int:
    """Write the numbers of a bitset's rows, and return how many they are. `listed` needs eight spare entries."""
    count = 0
    for block in range(len(mask)):
        occupied = nonzero_words(load(mask, block))
        while occupied:
            word = trailing_zeros(occupied)
            bits = signed(mask[block, word])
            first = LANE_BITS * block + 64 * word
            for shift in range(0, 64, 8):  # A loop over the set bits would end in a mispredicted branch.
                byte = bits >> shift & 255
                positions = _load_eight(_SET_BITS, (byte, 0))
                vectors.store(listed, (count,), either(positions, first + shift))
                count += popcount(byte)
            occupied &= occupied - ONE
    return count


@routine
def _loss_of(counts: Array, shares: Array) -> float:
    weight = total(counts)
    largest = loss = 0.0
    for label, count in enumerate(counts):
        largest = larger(count, largest)
        if count > 1e-9:
            loss -= count * math.log((count + shares[label]) / (weight + 1.0))
    return loss + ERROR_PENALTY * (weight - largest)


@routine
def score_classes(counts: Array, shares: Array, scores: Array) -> None:
    """Write minus the loss of one more row of each class. `scores` may be `counts`."""
    weight = total(counts)
    best = 0
    for label in range(len(counts)):
        if counts[label] > counts[best]:
            best = label
    for label in range(len(counts)):
        share = (larger(counts[label], 0.0) + shares[label]) / (weight + 1.0)
        scores[label] = math.log(share) - ERROR_PENALTY * (label != best)


@routine
def refresh(table: LevelTable, current: EditableList, with_scores: bool) -> float:
    """Bring the changed rules' losses up to date, and their scores if asked. Return the list's loss."""
    loss = 0.0
    for slot in current.order[: current.size.length + 1]:
        if current.changed[slot]:
            current.loss[slot] = _loss_of(current.counts[slot], table.shares)
            if with_scores:
                score_classes(current.counts[slot], table.shares, current.scores[slot])
                current.changed[slot] = False
        loss += current.loss[slot]
    return loss


@routine
def recount(table: LevelTable, current: EditableList) -> None:
    """Count every rule's rows anew, which clears the rounding errors of the running counts."""
    for slot in current.order[: current.size.length + 1]:
        current.changed[slot] = True
        fill(current.counts[slot], 0.0)
    for row, slot in enumerate(current.deciding):
        current.counts[slot, table.labels[row]] += current.weights[row]


@kernel
def _assign(table: LevelTable, current: EditableList, row: int, slot: int) -> None:
    former = current.deciding[row]
    current.counts[former, table.labels[row]] -= current.weights[row]
    current.counts[slot, table.labels[row]] += current.weights[row]
    current.deciding[row] = slot
    current.changed[former] = current.changed[slot] = True


@kernel
def _move(current: EditableList, slot: int, place: int) -> None:
    origin = current.position[slot]
    step = 1 if place > origin else -1
    for vacant in range(origin, place, step):
        current.order[vacant] = current.order[vacant + step]
        current.position[current.order[vacant]] = vacant
    current.order[place] = slot
    current.position[slot] = place


@routine
def insert_rule(table: LevelTable, current: EditableList, slot: int, place: int) -> None:
    """Put the rule of a free slot into the list."""
    _move(current, slot, place)
    current.size.length += 1
    current.size.room -= current.n_conditions[slot]
    current.changed[slot] = True
    fill(current.counts[slot], 0.0)
    for row in current.listed[: list_rows(current.matches[slot], current.listed)]:
        if current.position[current.deciding[row]] > place:
            _assign(table, current, row, slot)


@routine
def remove_rule(table: LevelTable, current: EditableList, slot: int) -> None:
    """Make the rule's slot the first free one, with its tests and its scores intact."""
    place = current.position[slot]
    _move(current, slot, current.size.length)
    current.size.length -= 1
    current.size.room += current.n_conditions[slot]
    for row in current.listed[: list_rows(current.matches[slot], current.listed)]:
        if current.deciding[row] == slot:
            block, word = divmod(signed(row) >> 6, LANE_WORDS)
            successor = place
            while not current.matches[current.order[successor], block, word] & bit(signed(row)):
                successor += 1
            _assign(table, current, row, current.order[successor])


@routine
def best_place(table: LevelTable, current: EditableList, slot: int) -> tuple[int, float]:
    """Return the position at which a free slot's rule would save the most loss, the last on a tie, and that much."""
    for row in current.listed[: list_rows(current.matches[slot], current.listed)]:
        current.taken[current.deciding[row], table.labels[row]] += current.weights[row]
    own = current.counts[slot]
    fill(own, 0.0)
    best = current.size.length
    best_gain = -math.inf
    saved = 0.0
    for place in range(current.size.length, -1, -1):
        other = current.order[place]
        taken = current.taken[other]
        if total(taken) == 0.0:
            continue
        for label in range(len(own)):
            own[label] += taken[label]
            taken[label] = current.counts[other, label] - taken[label]  # what the other rule would keep
        saved += current.loss[other] - _loss_of(taken, table.shares)
        fill(taken, 0.0)
        gain = saved - _loss_of(own, table.shares)
        if gain > best_gain:
            best = place
            best_gain = gain
    return best, best_gain
