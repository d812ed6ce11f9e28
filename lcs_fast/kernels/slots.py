"""A population's bookkeeping: which slots are taken, and a hash table that finds identical conditions."""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ALL_BITS, bit, signed, trailing_zeros
from lcs_fast.kernels.variation import GENES, check_genes, copy_condition


class Slots(NamedTuple):
    taken: Array  # a bitset, with room for a bit beyond the last slot
    bounds: Any  # no slot is free in a word before `open_word`, and none is taken from `end` on
    buckets: Array  # the first slot of each bucket, or -1
    chain: Array  # each slot's successor in its bucket, or -1
    hashes: Array


def new_slots(capacity: int) -> Slots:
    """Return the bookkeeping of an empty population of `capacity` slots. Its fields are private. Python only.

    Give the population's arrays a few more rows than that, in which to prepare offspring.

    Examples
    --------
    >>> find_identical(new_slots(1), np.zeros((2, 1)), np.ones((2, 1)), np.zeros((2, 0)), 1, -1)
    -1
    """
    size = whole_number("capacity", capacity, 1)
    return Slots(
        taken=np.zeros(size // 64 + 1, np.uint64),
        bounds=new_record(open_word=0, end=0),
        buckets=np.full(2 << size.bit_length(), -1, np.int32),
        chain=np.zeros(size, np.int32),
        hashes=np.zeros(size, np.uint32),
    )


def _check_slots(slots: Slots, sizes: dict[str, int], **_: Any) -> None:
    require(isinstance(slots, Slots), "slots must come from new_slots")
    require(sizes["N"] >= len(slots.chain), f"the arrays must have a row for each of the {len(slots.chain)} slots")


def _require_taken(slots: Slots, name: str, slot: int) -> None:
    require(0 <= slot < len(slots.chain) and int(slots.taken[slot >> 6]) >> slot % 64 & 1, f"{name} must be in use")


@kernel
def condition_hash(centres: Array, stretches: Array, angles: Array, slot: int) -> np.uint32:
    blend = 0.0
    for axis in range(centres.shape[1]):
        blend = 0.7 * blend + centres[slot, axis] + 0.37 * stretches[slot, axis]
    for pair in range(angles.shape[1]):
        blend = 0.7 * blend + angles[slot, pair]
    return digest_of(np.float64(blend).view(np.uint64))


@kernel
def digest_of(bits: np.uint64) -> np.uint32:
    return np.uint32((bits * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32))


@kernel
def take_slot(slots: Slots, slot: int, digest: np.uint32) -> None:
    """Enter a free slot, under a digest of what makes it the same as another."""
    bucket = signed(digest) & (len(slots.buckets) - 1)
    slots.hashes[slot] = digest
    slots.chain[slot] = slots.buckets[bucket]
    slots.buckets[bucket] = slot
    slots.taken[slot >> 6] |= bit(slot)
    slots.bounds.end = max(slots.bounds.end, slot + 1)


@kernel
def lowest_free(slots: Slots) -> int:
    """Filling the lowest slot keeps the population dense. The capacity stands for none."""
    word = slots.bounds.open_word
    while slots.taken[word] == ALL_BITS:
        word += 1
    slots.bounds.open_word = word
    return 64 * word + trailing_zeros(~slots.taken[word])


def _check_insertion(**arguments: Any) -> None:
    _check_slots(**arguments)
    check_genes(**arguments)


@public(_check_insertion, **GENES, numerosity="int[N]!", source="int<N")
def insert_condition(
    slots: Slots, centres: Array, stretches: Array, angles: Array, rotations: Array, numerosity: Array, source: int
) -> int:
    """Copy the condition in row `source` to the lowest free slot, with a numerosity of 1, and return that slot.

    Returns -1 if none is free. The arrays are as for `mutate_condition`, and `numerosity` is integer (N,).
    Fill in the slot's other values yourself, and do not change its condition while it is in use.

    Examples
    --------
    >>> genes = np.array([[0.0], [0.5]]), np.ones((2, 1)), np.zeros((2, 0)), np.zeros((2, 0, 0))
    >>> slots, numerosity = new_slots(1), np.zeros(2, int)
    >>> [insert_condition(slots, *genes, numerosity, 1) for _ in range(2)], genes[0][0].item()
    ([0, -1], 0.5)
    """
    slot = lowest_free(slots)
    if slot == len(slots.chain):
        return -1
    copy_condition(centres, stretches, angles, rotations, source, slot)
    take_slot(slots, slot, condition_hash(centres, stretches, angles, slot))
    numerosity[slot] = 1
    return slot


@kernel
def same_condition(centres: Array, stretches: Array, angles: Array, a: int, b: int) -> bool:
    same = True
    for axis in range(centres.shape[1]):
        same &= centres[a, axis] == centres[b, axis]
        same &= stretches[a, axis] == stretches[b, axis]
    for pair in range(angles.shape[1]):
        same &= angles[a, pair] == angles[b, pair]
    return same


@kernel
def next_with_digest(slots: Slots, digest: np.uint32, after: int) -> int:
    """The first slot in use under `digest` if `after` is -1, and otherwise the next. -1 stands for none."""
    other = signed(slots.chain[after] if after >= 0 else slots.buckets[signed(digest) & (len(slots.buckets) - 1)])
    while other >= 0 and slots.hashes[other] != digest:
        other = signed(slots.chain[other])
    return other


def _check_search(slots: Slots, after: int, **arguments: Any) -> None:
    _check_slots(slots, **arguments)
    if after != -1:
        _require_taken(slots, "after", after)


@public(
    _check_search, centres="float64[N,n]", stretches="float64[N,n]", angles="float64[N,a]", row="int<N", after="int"
)
def find_identical(slots: Slots, centres: Array, stretches: Array, angles: Array, row: int, after: int) -> int:
    """Return a slot in use with exactly the condition in `row`, or -1. Changes nothing.

    `after` is -1, or an earlier result to get the next one, as when classifiers also differ by a label.

    Examples
    --------
    >>> genes = np.array([[0.0], [0.5]]), np.ones((2, 1)), np.zeros((2, 0)), np.zeros((2, 0, 0))
    >>> slots = new_slots(1)
    >>> slot = insert_condition(slots, *genes, np.zeros(2, int), 1)
    >>> find_identical(slots, *genes[:3], 1, -1), find_identical(slots, *genes[:3], 1, slot)
    (0, -1)
    """
    digest = condition_hash(centres, stretches, angles, row)
    other = next_with_digest(slots, digest, after)
    while other >= 0 and not same_condition(centres, stretches, angles, other, row):
        other = next_with_digest(slots, digest, other)
    return other


def _check_deletion(slots: Slots, slot: int, **arguments: Any) -> None:
    _check_slots(slots, **arguments)
    _require_taken(slots, "slot", slot)


@public(_check_deletion, numerosity="int[N]!", slot="int<N")
def delete_copy(slots: Slots, numerosity: Array, slot: int) -> bool:
    """Take one copy from `slot`, which is in use. Returns whether that was its last, which frees the slot.

    `deletion_vote` and `spin_wheel` choose the slot.

    Examples
    --------
    >>> genes = np.zeros((2, 1)), np.ones((2, 1)), np.zeros((2, 0)), np.zeros((2, 0, 0))
    >>> slots, numerosity = new_slots(1), np.zeros(2, int)
    >>> numerosity[insert_condition(slots, *genes, numerosity, 1)] += 1
    >>> delete_copy(slots, numerosity, 0), numerosity[0].item()
    (False, 1)
    """
    numerosity[slot] -= 1
    if numerosity[slot] > 0:
        return False
    bucket = signed(slots.hashes[slot]) & (len(slots.buckets) - 1)
    if slots.buckets[bucket] == slot:
        slots.buckets[bucket] = slots.chain[slot]
    else:
        before = slots.buckets[bucket]
        while slots.chain[before] != slot:
            before = slots.chain[before]
        slots.chain[before] = slots.chain[slot]
    slots.taken[slot >> 6] &= ~bit(slot)
    slots.bounds.open_word = min(slots.bounds.open_word, slot >> 6)
    return True
