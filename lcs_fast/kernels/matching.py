"""Match sets: by scanning, through an index, and by closeness."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ZERO, keep_marked
from lcs_fast.kernels.geometry import (
    CONDITION_ARGUMENTS,
    RECTANGLE,
    check_conditions,
    is_round,
    matches,
)
from lcs_fast.kernels.index import MatchIndex, check_index, list_candidates, screen_candidates, surely_holds
from lcs_fast.kernels.measuring import measure_slots
from lcs_fast.kernels.sieve import can_sift
from lcs_fast.kernels.sifting import list_marked, sift_candidates, unmark_misses

_QUERY = {**CONDITION_ARGUMENTS, "x": "float64[n]", "members": "int[N+]!"}
_CLOSEST = {**_QUERY, "numerosity": "int[N]", "copies": "int", "distances": "float64[N+]!"}


@kernel
def keep_below(members: Array, count: int, distances: Array, limit: float) -> int:
    """Move the members whose distances are below `limit` to the front of both arrays, and return their number."""
    kept = 0
    for start in range(0, count, 64):
        inside = ZERO
        for position in range(min(start + 64, count) - 1, start - 1, -1):
            inside += inside + np.uint64(distances[position] < limit)
        keep_marked(distances, kept, start, inside)
        kept = keep_marked(members, kept, start, inside)
    return kept


@public(check_index, **_QUERY)
def match_index(
    index: MatchIndex, shape: int, centres: Array, stretches: Array, rotations: Array, x: Array, members: Array
) -> int:
    """Give exactly `match_scan`'s answer for the slots in `index`. Changes `members` and the index's scratch.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> index, members = new_index(2, 1), np.zeros(2, np.int64)
    >>> for slot in range(2):
    ...     index_insert(index, *conditions, slot)
    >>> members[: match_index(index, *conditions, np.array([0.4]), members)].tolist()
    [0, 1]
    """
    if shape == RECTANGLE:
        return _match_rectangles(index, centres, stretches, rotations, x, members)
    sifts = can_sift(index.sieve, shape, x)
    count = sift_candidates(index, shape, x, members) if sifts else list_candidates(index, x, members)
    measure_slots((shape, centres, stretches, rotations), members[:count], x, index.distances)
    if not sifts:
        return keep_below(members, count, index.distances, 1.0)
    unmark_misses(index, members[:count], index.distances)
    return list_marked(index, members)


@kernel
def _match_rectangles(
    index: MatchIndex, centres: Array, stretches: Array, rotations: Array, x: Array, members: Array
) -> int:
    count, sure = screen_candidates(index, members[: list_candidates(index, x, members)], members)
    if sure:
        return count
    kept = 0
    for slot in members[:count]:
        members[kept] = slot
        kept += surely_holds(index, slot) or matches(RECTANGLE, centres, stretches, rotations, slot, x)
    return kept


@public(check_conditions, **_QUERY, numerosity="int[N]")
def match_scan(
    shape: int, centres: Array, stretches: Array, rotations: Array, numerosity: Array, x: Array, members: Array
) -> int:
    """Write the slots that match `x` to the front of `members`, in rising order, and return their number.

    The conditions and `x` are as for `distance`. Slots with `numerosity` 0, integer (N,), are empty.
    `members` is an integer array of at least N entries.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.2], [0.6]]), np.full((2, 1), 0.3), np.zeros((2, 0, 0))
    >>> members = np.zeros(2, np.int64)
    >>> members[: match_scan(*conditions, np.array([1, 1]), np.array([0.8]), members)].tolist()
    [1]
    """
    count = 0
    for slot in range(len(numerosity)):
        members[count] = slot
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
        members[place] = members[place - 1]
        distances[place] = distances[place - 1]
        place -= 1
    members[place] = slot
    distances[place] = d
    count = count + 1
    held = held + int(numerosity[slot])
    while count > 1 and held - int(numerosity[members[count - 1]]) >= copies:
        count -= 1
        held -= int(numerosity[members[count]])
    return count, held


@routine
def keep_closest(
    numerosity: Array, copies: int, members: Array, n: int, found: Array, distances: Array
) -> tuple[int, int]:
    """Of the first `n` members, at the distances `found`, keep the closest. Returns their number and their copies."""
    count = held = 0
    for position in range(n):
        count, held = _offer(members[position], found[position], numerosity, copies, members, distances, count, held)
    return count, held


@kernel
def list_living(numerosity: Array, slots: Array) -> int:
    count = 0
    for slot in range(len(numerosity)):
        slots[count] = slot
        count += numerosity[slot] > 0
    return count


def _check_closest(copies: int, **arguments: Any) -> None:
    require(copies >= 1, "copies must be at least 1")
    (check_index if "index" in arguments else check_conditions)(**arguments)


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

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.1], [0.5], [0.7]]), np.full((3, 1), 0.1), np.zeros((3, 0, 0))
    >>> members, distances = np.zeros(3, np.int64), np.zeros(3)
    >>> count = match_closest(*conditions, np.array([9, 9, 2]), np.array([0.9]), 5, members, distances)
    >>> members[:count].tolist()
    [2, 1]
    """
    count = list_living(numerosity, members)
    measure_slots((shape, centres, stretches, rotations), members[:count], x, distances)
    return keep_closest(numerosity, copies, members, count, distances, distances)[0]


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
    """Give exactly `match_closest`'s answer, with no scan if `copies` lie within the index's reach.

    The index must hold the slots whose numerosity is above 0. Also changes the index's scratch.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.1], [0.5]]), np.full((2, 1), 0.1), np.zeros((2, 0, 0))
    >>> index, members, distances = new_index(2, 1, reach=2), np.zeros(2, np.int64), np.zeros(2)
    >>> for slot in range(2):
    ...     index_insert(index, *conditions, slot)
    >>> match_closest_index(index, *conditions, np.array([9, 9]), np.array([0.6]), 5, members, distances)
    1
    """
    within = index.reach * index.reach if is_round(shape) else index.reach
    if can_sift(index.sieve, shape, x):
        sift_candidates(index, shape, x, members)
        near = list_marked(index, members)
    else:
        near = list_candidates(index, x, members)
    measure_slots((shape, centres, stretches, rotations), members[:near], x, distances)
    near = keep_below(members, near, distances, within)
    count, held = keep_closest(numerosity, copies, members, near, distances, distances)
    if held >= copies:
        return count
    used = numerosity[: 64 * index.used_words[0]]
    return match_closest(shape, centres, stretches, rotations, used, x, copies, members, distances)
