"""Match sets: by scanning, through a bitset index, and by closeness."""

import math
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._checks import Array, whole_number
from lcs_fast._jit import kernel
from lcs_fast.kernels._bits import ALL_BITS, ONE, ZERO, bit, keep_marked, larger, popcount, trailing_zeros
from lcs_fast.kernels._public import public, require
from lcs_fast.kernels._quads import QUAD, inside_box
from lcs_fast.kernels.geometry import (
    CONDITION_ARGUMENTS,
    RECTANGLE,
    check_rotations,
    distance,
    half_extent,
    is_round,
    matches,
    rotates,
)

_BLIND_WRITES = 4
_QUERY = {**CONDITION_ARGUMENTS, "x": "float64[n]", "members": "int[N+]"}
_CLOSEST = {**_QUERY, "numerosity": "int[N]", "copies": "int", "distances": "float64[N+]"}


class MatchIndex(NamedTuple):
    """For each axis and bin of [0, 1], the slots whose bounding box touches the bin."""

    cells: Array  # uint64 (n, bins, words); the end bins reach to infinity
    spans: Array  # uint8 (N, n, 2): the half-open range of bins in which each slot's bit is set
    live: Array  # uint64 (words,): removal clears only this bit and leaves the cells to the slot's next user
    used_words: Array  # int64 (1,): no live slot lies beyond
    found: Array  # uint64 (words,), scratch
    sums: Array  # float64 (2, N), scratch
    reach: float  # boxes are scaled by this; above 1 they also hold near misses, for closest matching


def new_index(capacity: int, n_inputs: int, reach: float = 1.0) -> MatchIndex:
    """An empty index for `capacity` slots. Python only.

    A `reach` above 1 lets `match_closest_index` avoid more scans, at some cost to `match_index`.

    >>> new_index(capacity=100, n_inputs=2).cells.shape
    (2, 64, 4)
    """
    require(1.0 <= reach < math.inf, "reach must be at least 1")
    words = -(-whole_number("capacity", capacity, 1) // 256) * 4
    # In more dimensions conditions are wider, so fine bins cost more upkeep and filter no better.
    bins = 128 if whole_number("n_inputs", n_inputs, 1) == 1 else 64 if n_inputs <= 3 else 32
    return MatchIndex(
        np.zeros((n_inputs, bins, words), np.uint64),
        np.zeros((capacity, n_inputs, 2), np.uint8),
        np.zeros(words, np.uint64),
        np.zeros(1, np.int64),
        np.zeros(words, np.uint64),
        np.zeros((2, capacity)),
        float(reach),
    )


def share_index(index: MatchIndex) -> MatchIndex:
    """The same index with scratch space of its own, so that another thread can query it. Python only.

    >>> index = new_index(100, 2)
    >>> share_index(index).cells is index.cells
    True
    """
    return index._replace(found=np.empty_like(index.found), sums=np.empty_like(index.sums))


def _check_index(index: MatchIndex, **arguments: Any) -> None:
    require(isinstance(index, MatchIndex), "index must come from new_index")
    capacity, n, _ = index.spans.shape
    words = len(index.live)
    require(
        index.cells.shape[::2] == (n, words) == (n, len(index.found)) and index.sums.shape[1] == capacity <= 64 * words,
        "index must come from new_index",
    )
    require(0 <= arguments.get("slot", 0) < capacity, f"slot must lie in 0..{capacity - 1}")
    if "centres" in arguments:
        check_rotations(**arguments)
        require(arguments["centres"].shape == (capacity, n), f"the index is for centres of {(capacity, n)}")


@kernel
def _bin_of(value: float, bins: int) -> int:
    position = value * bins
    return int(-larger(-larger(position, 0.0), 1.0 - bins))


@public(_check_index, **CONDITION_ARGUMENTS, slot="int<N")
def index_insert(index: MatchIndex, shape: int, centres: Array, stretches: Array, rotations: Array, slot: int) -> None:
    """Enter `slot`, or bring it up to date after its condition changed. Changes `index`.

    The conditions are as for `distance`, with as many rows as the index has slots.

    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> index = new_index(2, 1)
    >>> index_insert(index, *conditions, 1)
    >>> int(index.live[0])
    2
    """
    word, mask, bins = slot >> 6, bit(slot), index.cells.shape[1]
    for axis in range(centres.shape[1]):
        # The margin covers rounding, so that the box never misses a point that the exact test accepts.
        half = half_extent(shape, stretches, rotations, slot, axis) * index.reach * (1 + 1e-9) + 1e-12
        start, stop = _bin_of(centres[slot, axis] - half, bins), _bin_of(centres[slot, axis] + half, bins) + 1
        old_start, old_stop = int(index.spans[slot, axis, 0]), int(index.spans[slot, axis, 1])
        index.spans[slot, axis, 0], index.spans[slot, axis, 1] = start, stop
        # Flip the symmetric difference of the two ranges: between the sorted ends 1 and 2, and 3 and 4.
        inner_a, inner_b = max(start, old_start), min(stop, old_stop)
        for cell in range(min(start, old_start), min(inner_a, inner_b)):
            index.cells[axis, np.uint32(cell), word] ^= mask
        for cell in range(max(inner_a, inner_b), max(stop, old_stop)):
            index.cells[axis, np.uint32(cell), word] ^= mask
    index.live[word] |= mask
    index.used_words[0] = max(index.used_words[0], word + 1)


@public(_check_index, slot="int")
def index_remove(index: MatchIndex, slot: int) -> None:
    """Take `slot` out. Changes `index`.

    >>> conditions = RECTANGLE, np.array([[0.5]]), np.array([[0.3]]), np.zeros((1, 0, 0))
    >>> index = new_index(1, 1)
    >>> index_insert(index, *conditions, 0)
    >>> index_remove(index, 0)
    >>> int(index.live[0])
    0
    """
    index.live[slot >> 6] &= ~bit(slot)


@kernel
def _candidates(index: MatchIndex, x: Array, members: Array) -> int:
    """List, in rising order, the slots whose boxes touch the bins of `x`."""
    words, found, bins = index.used_words[0], index.found, index.cells.shape[1]
    row = index.cells[0, _bin_of(x[0], bins)]
    for word in range(words):
        found[word] = index.live[word] & row[word]
    for axis in range(1, len(x)):
        row = index.cells[axis, _bin_of(x[axis], bins)]
        for word in range(words):
            found[word] &= row[word]
    count = 0
    for word in range(words):
        bits = found[word]
        if count + _BLIND_WRITES <= len(members):
            # Writing a few entries whether or not they exist is cheaper than a mispredicted loop.
            present = min(popcount(bits), _BLIND_WRITES)
            for offset in range(_BLIND_WRITES):
                members[np.uint32(count + offset)] = 64 * word + trailing_zeros(bits)
                bits &= bits - ONE
            count += present
        while bits:
            members[np.uint32(count)] = 64 * word + trailing_zeros(bits)
            count += 1
            bits &= bits - ONE
    return count


@kernel
def _keep_within(
    index: MatchIndex,
    shape: int,
    centres: Array,
    stretches: Array,
    rotations: Array,
    x: Array,
    members: Array,
    count: int,
    limit: float,
) -> int:
    """Keep the members whose `distance` is below `limit`, and leave it in `index.sums[0]`.

    Axes are the outer loop: one long loop over members is three times faster than a short loop for each.
    """
    total, along = index.sums[0], index.sums[1]
    for position in range(count):
        total[position] = 0.0
    for axis in range(len(x)):
        for i in range(len(x) if rotates(shape) else 0):
            value = x[i]
            for position in range(count):
                slot = members[position]
                part = rotations[slot, i, axis] * (value - centres[slot, i])
                along[position] = along[position] + part if i else part
        value = x[axis]
        for position in range(count):
            slot = members[position]
            u = (along[position] if rotates(shape) else value - centres[slot, axis]) / stretches[slot, axis]
            total[position] = total[position] + u * u if is_round(shape) else larger(total[position], abs(u))
    kept = 0
    for start in range(0, count, 64):
        inside = ZERO
        for position in range(min(start + 64, count) - 1, start - 1, -1):
            inside += inside + np.uint64(total[np.uint32(position)] < limit)
        keep_marked(total, kept, start, inside)
        kept = keep_marked(members, kept, start, inside)
    return kept


@public(_check_index, **_QUERY)
def match_index(
    index: MatchIndex, shape: int, centres: Array, stretches: Array, rotations: Array, x: Array, members: Array
) -> int:
    """Exactly `match_scan`'s answer for the slots in `index`. Changes `members` and the index's scratch.

    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> index, members = new_index(2, 1), np.zeros(2, np.int64)
    >>> for slot in range(2):
    ...     index_insert(index, *conditions, slot)
    >>> members[: match_index(index, *conditions, np.array([0.4]), members)].tolist()
    [0, 1]
    """
    count = _candidates(index, x, members)
    if shape != RECTANGLE:
        return _keep_within(index, shape, centres, stretches, rotations, x, members, count, 1.0)
    kept = 0
    for start in range(0, count, 64):
        group = members[start : min(start + 64, count)]
        inside = ALL_BITS
        for axis in range(0, len(x), QUAD):
            passed = ZERO
            for position in range(len(group) - 1, -1, -1):
                passed += passed + np.uint64(inside_box(centres, stretches, group[position], x, axis))
            inside &= passed
        kept = keep_marked(members, kept, start, inside)
    return kept


@public(check_rotations, **_QUERY, numerosity="int[N]")
def match_scan(
    shape: int, centres: Array, stretches: Array, rotations: Array, numerosity: Array, x: Array, members: Array
) -> int:
    """Write the slots that match `x` to the front of `members`, in rising order, and return their number.

    The conditions and `x` are as for `distance`. Slots with `numerosity` 0, integer (N,), are empty.
    `members` is an integer array of at least N entries.

    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> members = np.zeros(2, np.int64)
    >>> members[: match_scan(*conditions, np.array([1, 1]), np.array([0.8]), members)].tolist()
    [1]
    """
    count = 0
    for slot in range(len(numerosity)):
        members[np.uint32(count)] = slot
        count += (numerosity[slot] > 0) & matches(shape, centres, stretches, rotations, slot, x)
    return count


@kernel
def _offer(
    slot: int, d: float, numerosity: Array, copies: int, members: Array, distances: Array, count: int, held: int
) -> tuple[int, int]:
    """Insert into the sorted list of the closest, and drop the far ones that it no longer needs."""
    if held >= copies and not d < distances[count - 1]:
        return count, held
    place = count
    while place > 0 and distances[place - 1] > d:
        members[place], distances[place] = members[place - 1], distances[place - 1]
        place -= 1
    members[place], distances[place] = slot, d
    count, held = count + 1, held + int(numerosity[slot])
    while count > 1 and held - int(numerosity[members[count - 1]]) >= copies:
        count -= 1
        held -= int(numerosity[members[count]])
    return count, held


def _check_closest(copies: int, **arguments: Any) -> None:
    require(copies >= 1, "copies must be at least 1")
    (_check_index if "index" in arguments else check_rotations)(**arguments)


@public(_check_closest, **_CLOSEST)
def match_closest(
    shape: int,
    centres: Array,
    stretches: Array,
    rotations: Array,
    numerosity: Array,
    x: Array,
    copies: int,
    members: Array,
    distances: Array,
) -> int:
    """Take slots by rising distance until their numerosities sum to `copies`; the lower slot wins a tie.

    Writes them to the front of `members` and their distances to `distances`, float64 with at least N
    entries, and returns their number. The other arguments are as for `match_scan`.

    >>> conditions = RECTANGLE, np.array([[0.1], [0.5], [0.7]]), np.full((3, 1), 0.1), np.zeros((3, 0, 0))
    >>> members, distances = np.zeros(3, np.int64), np.zeros(3)
    >>> count = match_closest(*conditions, np.array([9, 9, 2]), np.array([0.9]), 5, members, distances)
    >>> members[:count].tolist()
    [2, 1]
    """
    count = held = 0
    for slot in range(len(numerosity)):
        if numerosity[slot] > 0:
            d = distance(shape, centres, stretches, rotations, slot, x)
            count, held = _offer(slot, d, numerosity, copies, members, distances, count, held)
    return count


@public(_check_closest, **_CLOSEST)
def match_closest_index(
    index: MatchIndex,
    shape: int,
    centres: Array,
    stretches: Array,
    rotations: Array,
    numerosity: Array,
    x: Array,
    copies: int,
    members: Array,
    distances: Array,
) -> int:
    """Exactly `match_closest`'s answer, with no scan if `copies` lie within the index's reach.

    The index must hold the slots whose numerosity is above 0. Also changes the index's scratch.

    >>> conditions = RECTANGLE, np.array([[0.1], [0.5]]), np.full((2, 1), 0.1), np.zeros((2, 0, 0))
    >>> index, members, distances = new_index(2, 1, reach=2), np.zeros(2, np.int64), np.zeros(2)
    >>> for slot in range(2):
    ...     index_insert(index, *conditions, slot)
    >>> match_closest_index(index, *conditions, np.array([9, 9]), np.array([0.6]), 5, members, distances)
    1
    """
    within = index.reach * index.reach if is_round(shape) else index.reach
    near = _candidates(index, x, members)
    count = held = 0
    for position in range(_keep_within(index, shape, centres, stretches, rotations, x, members, near, within)):
        slot, d = members[position], index.sums[0, position]
        count, held = _offer(slot, d, numerosity, copies, members, distances, count, held)
    if held >= copies:
        return count
    used = numerosity[: 64 * index.used_words[0]]
    return match_closest(shape, centres, stretches, rotations, used, x, copies, members, distances)
