"""An index of the conditions' bounding boxes, which narrows a match set down in two steps.

First, for each axis and bin of [0, 1], a bitset marks the slots whose box touches the bin. Then each box's edges,
rounded to 16-bit *ticks*, settle all but the points that lie within two ticks of an edge. Rotated conditions take
`sieve.py` as their second step instead.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import (
    ALL_BITS,
    ONE,
    ZERO,
    append_positions,
    bit,
    larger,
    popcount,
    signed,
    trailing_zeros,
)
from lcs_fast._compiler.simd.lanes import LANE_BITS, LANE_WORDS, both, lane_array, load, nonzero_words, store
from lcs_fast._compiler.simd.memory import aligned_array, prefetch
from lcs_fast._compiler.simd.vectors import loader, none_above
from lcs_fast.kernels.geometry import (
    CONDITION_ARGUMENTS,
    RECTANGLE,
    ROTATING_SHAPES,
    check_conditions,
    half_extent,
    rotates,
)
from lcs_fast.kernels.sieve import Sieve, new_sieve, serves, share_sieve, sieve_insert

_TICK_BITS = 15  # [0, 1] has 2**15 ticks, and tick 0 is its middle
_LAST_TICK = 32_000
_TICK_ROW = 16  # one vector instruction compares so many
_AXES_PER_ROW = _TICK_ROW // 2
_FARTHEST_CENTRE = 1000.0  # beyond it, a box's margin may exceed a tick
_BLIND_WRITES = 3
_CACHED_SLOTS = 8192  # the edges of more outgrow the second-level cache
_load_ticks = loader(_TICK_ROW)


class MatchIndex(NamedTuple):
    """Slots come in blocks of 1,024, and axes in groups of 8."""

    cells: Array  # uint64 (blocks, n·bins, 16); the end bins reach to infinity
    edges: Array  # int16 (groups, N, 16): for each axis the lower edge, and the upper one negated
    live: Array  # uint64 (blocks, 16): removal clears only this bit and leaves the cells to the slot's next user
    used_words: Array  # int64 (1,): no live slot lies beyond
    far_centre: Array  # bool (1,): some centre has lain beyond _FARTHEST_CENTRE
    found: Array  # uint64 (blocks, 16), scratch
    columns: Array  # uint32 (n,), scratch: the point's cells
    point: Array  # int16 (groups, 2, 16), scratch: the point as `edges` would hold it, and the same less 2
    distances: Array  # float64 (N,), scratch
    sieve: Sieve  # it has no rows if the conditions are known not to rotate
    bins: int
    reach: float  # boxes are scaled by this; above 1 they also hold near misses, for closest matching


def new_index(capacity: int, n_inputs: int, *, reach: float = 1.0, shape: int | None = None) -> MatchIndex:
    """Return an empty index for `capacity` slots. Its fields are private. Python only.

    A `reach` above 1 lets `match_closest_index` avoid more scans, at some cost to `match_index`.
    `shape`, if all conditions have the same one, only tunes the index. Giving it saves memory and time.

    An index finds the same matches as `match_scan`, but faster. It filters best for inputs between 0 and 1. For the
    shapes that rotate, it also tests 64 conditions at a time in 16-bit integers. Only those whose boundary passes
    close to `x` then need the exact test. This needs each input to lie between −0.5 and 1.5, and other points get the
    same answer more slowly.

    Examples
    --------
    >>> conditions = RECTANGLE, np.zeros((9, 2)), np.ones((9, 2)), np.zeros((9, 0, 0))
    >>> match_index(new_index(capacity=9, n_inputs=2), *conditions, np.zeros(2), np.zeros(9, int))
    0
    """
    require(1.0 <= reach < math.inf, "reach must be at least 1")
    require(shape is None or shape in range(4), "shape must be one of the four shape constants, or None")
    blocks = -(-whole_number("capacity", capacity, 1) // LANE_BITS)
    groups = -(-whole_number("n_inputs", n_inputs, 1) // _AXES_PER_ROW)
    # With more inputs or fewer slots conditions are wider, so fine bins cost more upkeep and filter no better.
    # For rectangles a false candidate is cheap, too: the ticks reject it.
    bins = 16 if shape == RECTANGLE and capacity <= _CACHED_SLOTS else 32
    if n_inputs <= 3:
        bins = 64
    if shape in ROTATING_SHAPES:  # their boxes are wide, and the sieve rejects 64 false candidates at once
        bins = 16
    edges = aligned_array((groups, capacity, _TICK_ROW), np.int16)
    for axis in range(n_inputs):
        group, place = divmod(2 * axis, _TICK_ROW)
        edges[group, :, place : place + 2] = _LAST_TICK  # an empty box
    return MatchIndex(
        cells=lane_array(blocks, n_inputs * bins),
        edges=edges,
        live=lane_array(blocks),
        used_words=np.zeros(1, np.int64),
        far_centre=np.zeros(1, bool),
        found=lane_array(blocks),
        columns=np.zeros(n_inputs, np.uint32),
        point=aligned_array((groups, 2, _TICK_ROW), np.int16),
        distances=np.zeros(capacity),
        sieve=new_sieve(capacity, n_inputs, shape),
        bins=bins,
        reach=float(reach),
    )


def share_index(index: MatchIndex) -> MatchIndex:
    """Return the same index with scratch space of its own, so that another thread can query it. Python only.

    Examples
    --------
    >>> conditions, index = (RECTANGLE, np.array([[0.5]]), np.array([[0.3]]), np.zeros((1, 0, 0))), new_index(1, 1)
    >>> index_insert(index, *conditions, 0)
    >>> match_index(share_index(index), *conditions, np.array([0.4]), np.zeros(1, int))
    1
    """
    check_index(index)
    return with_own_scratch(index)


def with_own_scratch(index: MatchIndex) -> MatchIndex:
    found, columns, point, distances = (
        aligned_array(old.shape, old.dtype.type) for old in (index.found, index.columns, index.point, index.distances)
    )
    sieve = share_sieve(index.sieve)
    return index._replace(found=found, columns=columns, point=point, distances=distances, sieve=sieve)


def check_index(index: MatchIndex, **arguments: Any) -> None:
    require(isinstance(index, MatchIndex), "index must come from new_index")
    (groups, capacity, _) = index.edges.shape
    n = len(index.columns)
    blocks = len(index.live)
    require(
        index.cells.shape[:2] == (blocks, n * index.bins)
        and len(index.found) == blocks
        and n <= groups * _AXES_PER_ROW == len(index.point) * _AXES_PER_ROW
        and len(index.distances) == capacity <= LANE_BITS * blocks,
        "index must come from new_index",
    )
    require(0 <= arguments.get("slot", 0) < capacity, f"slot must lie in 0..{capacity - 1}")
    if "centres" in arguments:
        require(index.reach >= 1, "index must come from new_index, not new_ternary_index")
        require(arguments["centres"].shape == (capacity, n), f"the index is for centres of {(capacity, n)}")
        live = np.unpackbits(index.live.astype("<u8").view(np.uint8), count=capacity, bitorder="little").view(bool)
        check_conditions(**arguments, in_use=arguments.get("slot", live))


@kernel
def word_place(word: int) -> tuple[int, int]:
    """The block of a word of 64 slots, and its place in the block."""
    return word >> 4, word & 15


@kernel
def _axis_place(axis: int) -> tuple[int, int]:
    """The group of an axis, and the place of its lower edge in the group's row."""
    return axis >> 3, 2 * axis & 15


@kernel
def _tick_of(value: float) -> int:
    position = (value - 0.5) * 2**_TICK_BITS
    return int(-larger(-larger(position, -_LAST_TICK), -_LAST_TICK))


@kernel
def _bin_of(tick: int, bins: int) -> int:
    return min(max((tick + 2**_TICK_BITS // 2) * bins >> _TICK_BITS, 0), bins - 1)


@kernel
def _bins_between(low_tick: int, high_tick: int, bins: int) -> np.uint64:
    return (ALL_BITS << np.uint64(_bin_of(low_tick, bins))) & (ALL_BITS >> np.uint64(63 - _bin_of(high_tick, bins)))


@public(check_index, **CONDITION_ARGUMENTS, slot="int<N")
def index_insert(index: MatchIndex, shape: int, centres: Array, stretches: Array, rotations: Array, slot: int) -> None:
    """Enter `slot`, or bring it up to date after its condition changed. Changes `index`.

    The conditions are as for `distance`, with as many rows as the index has slots. Until a changed condition is
    entered again, matches of its slot may be wrong.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> index = new_index(2, 1)
    >>> index_insert(index, *conditions, 1)
    >>> match_index(index, *conditions, np.array([0.4]), np.zeros(2, int))
    1
    """
    block, word = word_place(slot >> 6)
    mask = bit(slot)
    bins = index.bins
    for axis in range(centres.shape[1]):
        # The margin covers rounding, so that the box never misses a point that the exact test accepts.
        half = half_extent(shape, stretches, rotations, slot, axis) * index.reach * (1 + 1e-9) + 1e-12
        centre = centres[slot, axis]
        group, place = _axis_place(axis)
        low = _tick_of(centre - half)
        high = _tick_of(centre + half)
        edges = index.edges[group, slot]
        changed = _bins_between(low, high, bins) ^ _bins_between(signed(edges[place]), -signed(edges[place + 1]), bins)
        edges[place] = low
        edges[place + 1] = -high
        index.far_centre[0] |= not abs(centre) < _FARTHEST_CENTRE
        while changed:
            index.cells[block, axis * bins + trailing_zeros(changed), word] ^= mask
            changed &= changed - ONE
    if serves(index.sieve, shape):
        sieve_insert(index.sieve, shape, centres[slot], stretches[slot], rotations[slot], index.reach, slot)
    mark_live(index, slot)


@kernel
def mark_live(index: MatchIndex, slot: int) -> None:
    index.live[word_place(slot >> 6)] |= bit(slot)
    index.used_words[0] = max(index.used_words[0], (slot >> 6) + 1)


@public(check_index, slot="int")
def index_remove(index: MatchIndex, slot: int) -> None:
    """Take `slot` out. Changes `index`.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.5]]), np.array([[0.3]]), np.zeros((1, 0, 0))
    >>> index = new_index(1, 1)
    >>> index_insert(index, *conditions, 0)
    >>> index_remove(index, 0)
    >>> match_index(index, *conditions, np.array([0.4]), np.zeros(1, int))
    0
    """
    index.live[word_place(slot >> 6)] &= ~bit(slot)


@kernel
def locate(index: MatchIndex, x: Array) -> None:
    for axis in range(len(x)):
        tick = _tick_of(x[axis])
        group, place = _axis_place(axis)
        index.columns[axis] = axis * index.bins + _bin_of(tick, index.bins)
        index.point[group, 0, place] = tick
        index.point[group, 0, place + 1] = -tick
        index.point[group, 1, place] = tick - 2
        index.point[group, 1, place + 1] = -tick - 2


@kernel
def append_slots(members: Array, count: int, word: int, bits: np.uint64) -> int:
    if count + _BLIND_WRITES <= len(members):
        # Writing a few entries whether or not they exist is cheaper than a mispredicted loop.
        present = min(popcount(bits), _BLIND_WRITES)
        for offset in range(_BLIND_WRITES):
            members[count + offset] = 64 * word + trailing_zeros(bits)
            bits &= bits - ONE
        count += present
    return append_positions(members, count, word, bits)


@kernel
def mark_words(index: MatchIndex, first: int) -> np.uint64:
    """In `index.found`, mark the located point's candidates in 64 words. Returns a bit for each word that has any."""
    occupied = ZERO
    for offset in range(0, min(index.used_words[0] - first, 64), LANE_WORDS):
        block = word_place(first + offset)[0]
        slots = load(index.live, block)
        cells = index.cells[block]
        for column in index.columns:
            slots = both(slots, load(cells, column))
        store(index.found, block, slots)
        occupied |= nonzero_words(slots) << np.uint64(offset)
    return occupied


@kernel
def list_candidates(index: MatchIndex, x: Array, members: Array) -> int:
    """List, in rising order, the slots whose boxes touch the bins of `x`."""
    locate(index, x)
    return list_located(index, members)


@kernel
def list_located(index: MatchIndex, members: Array) -> int:
    """List, in rising order, the slots that are in all of `index.columns`."""
    count = 0
    for first in range(0, index.used_words[0], 64):
        occupied = mark_words(index, first)
        while occupied:
            word = first + trailing_zeros(occupied)
            count = append_slots(members, count, word, index.found[word_place(word)])
            occupied &= occupied - ONE
    return count


@kernel
def _is_tight(index: MatchIndex) -> bool:
    """Whether every box lies within a tick of its condition's own."""
    return index.reach == 1.0 and not index.far_centre[0]


@kernel
def surely_holds(index: MatchIndex, slot: int) -> bool:
    """Whether the ticks alone show that the slot's own box holds the point last given to `list_candidates`."""
    sure = _is_tight(index)
    for group in range(len(index.edges)):
        sure &= none_above(_load_ticks(index.edges, (group, slot, 0)), _load_ticks(index.point, (group, 1, 0)))
    return sure


@kernel
def screen_candidates(index: MatchIndex, candidates: Array, kept: Array) -> tuple[int, bool]:
    """Write those whose boxes hold the point to `kept`. Returns their number, and whether all surely do."""
    count = len(candidates)
    sure = _is_tight(index)
    for group in range(len(index.edges)):
        edges = index.edges[group]
        point = _load_ticks(index.point, (group, 0, 0))
        inner_point = _load_ticks(index.point, (group, 1, 0))
        slots = (kept if group else candidates)[:count]
        if len(edges) > _CACHED_SLOTS:
            for slot in slots:
                prefetch(edges, slot, 0)
        count = well_inside = 0
        for position in range(len(slots)):
            slot = kept[count] = slots[position]
            box = _load_ticks(edges, (signed(slot), 0))
            count += none_above(box, point)
            well_inside += none_above(box, inner_point)
        sure &= well_inside == count
    return count, sure


@kernel
def screen_holders(
    index: MatchIndex, shape: int, centres: Array, stretches: Array, slot: int, members: Array, kept: Array
) -> int:
    """Write to `kept` the members whose boxes may hold the condition of `slot`, or if it rotates, its centre."""
    for axis in range(centres.shape[1]):
        half = 0.0 if rotates(shape) else stretches[slot, axis]
        group, place = _axis_place(axis)
        # One tick of slack covers rounding.
        index.point[group, 0, place] = _tick_of(centres[slot, axis] - half) + 1
        index.point[group, 0, place + 1] = 1 - _tick_of(centres[slot, axis] + half)
    return screen_candidates(index, members, kept)[0]
