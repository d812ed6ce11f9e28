"""A second filter for rotated conditions, whose bounding boxes hold far more than they do.

The sieve keeps the rows of S⁻¹Rᵀ in float32, with 64 slots side by side. With few inputs it has every axis, and leaves
only the conditions whose boundary lies close for the exact test. With more it has the thinnest axes, and only rejects.
"""

import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE, ZERO, bit, popcount, signed, trailing_zeros
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import bits_below, loader, maximum, plus, times
from lcs_fast.kernels.geometry import is_round
from lcs_fast.kernels.index import MatchIndex, append_slots, locate, mark_words, word_place

_MARGIN = 0.004  # on the radius; it covers float32's rounding
_ROUNDING = 2.0**-24
_FEWEST_WORTH_SIEVING = 5  # among 64 slots; fewer candidates are cheaper to test one by one
_load = loader(64)


class Sieve(NamedTuple):
    rows: Array  # float32 (words, axes, n + 1, 64): u = Σ a_i·(x_i − 1/2) + a_n
    widened: Array  # uint64 (words,): the slots with an axis too thin for float32, which are never sure to match
    point: Array  # float32 (n,), scratch


def new_sieve(capacity: int, n_inputs: int) -> Sieve:
    """One with a capacity of 0 passes everything."""
    # From about seven inputs on, a further axis costs more than the exact tests that it spares.
    words = -(-capacity // 64)
    axes = n_inputs if n_inputs <= 6 else 4
    rows = aligned_array((words, axes, n_inputs + 1, 64), np.float32)
    return Sieve(rows, np.zeros(words, np.uint64), np.zeros(n_inputs, np.float32))


@routine
def sieve_insert(sieve: Sieve, centres: Array, stretches: Array, rotations: Array, slot: int) -> None:
    """The centre must lie in the unit cube."""
    n = centres.shape[1]
    axes = sieve.rows.shape[1]
    word = slot >> 6
    # With |x_i − 1/2| ≤ 1, each u is off by under 1.5(n + 3)√n/s roundings. So thinner axes are widened.
    thinnest = (n + 3) * 1.5 * math.sqrt(n * axes) * _ROUNDING / (_MARGIN / 2)
    sieve.widened[word] &= ~bit(slot)
    for axis in range(n):
        sieve.widened[word] |= bit(slot) if stretches[slot, axis] < thinnest else ZERO
        rank = 0
        for other in range(n):
            rank += (stretches[slot, other], other) < (stretches[slot, axis], axis)
        if rank < axes:
            scale = 1.0 / max(stretches[slot, axis], thinnest)
            offset = 0.0
            for i in range(n):
                sieve.rows[word, rank, i, slot & 63] = rotations[slot, i, axis] * scale
                offset += rotations[slot, i, axis] * scale * (0.5 - centres[slot, i])
            sieve.rows[word, rank, n, slot & 63] = offset


@kernel
def _squares(rows: Array, word: int, axis: int, point: Array) -> Array:
    u = _load(rows, (word, axis, len(point), 0))
    for i in range(len(point)):
        u = plus(u, times(_load(rows, (word, axis, i, 0)), point[i]))
    return times(u, u)


@kernel
def can_accept(sieve: Sieve) -> bool:
    return len(sieve.rows) > 0 and sieve.rows.shape[1] == len(sieve.point)


@routine
def sift_candidates(
    index: MatchIndex, sieve: Sieve, shape: int, x: Array, reach: float, accept: bool, members: Array
) -> int:
    """List, in rising order, the slots that may lie within `reach` radii of `x`.

    With `accept`, those that surely match are not listed but stay marked in the index, for `list_accepted`.
    """
    (rows, widened, point) = sieve
    usable = len(sieve.rows) > 0
    for i in range(len(x)):
        point[i] = x[i] - 0.5
        usable &= abs(x[i] - 0.5) <= 1.0
    locate(index, x)
    count = 0
    for first in range(0, index.used_words[0], 64):
        occupied = mark_words(index, first)
        while occupied:
            word = first + trailing_zeros(occupied)
            slots = index.found[word_place(word)]
            sure = ZERO
            if usable and popcount(slots) >= _FEWEST_WORTH_SIEVING:
                total = _squares(rows, word, 0, point)
                for axis in range(1, rows.shape[1]):
                    squares = _squares(rows, word, axis, point)
                    total = plus(total, squares) if is_round(shape) else maximum(total, squares)
                slots &= bits_below(total, (reach + _MARGIN) ** 2)
                sure = slots & ~widened[word] & bits_below(total, (1 - _MARGIN) ** 2) if accept else ZERO
            index.found[word_place(word)] = sure
            count = append_slots(members, count, word, slots ^ sure)
            occupied &= occupied - ONE
    return count


@routine
def list_accepted(index: MatchIndex, members: Array, count: int, distances: Array) -> int:
    """List the sure matches together with those of the first `count` members that the exact test has accepted."""
    for position in range(count):
        slot = signed(members[position])
        index.found[word_place(slot >> 6)] |= bit(slot) if distances[position] < 1.0 else ZERO
    count = 0
    for word in range(index.used_words[0]):
        count = append_slots(members, count, word, index.found[word_place(word)])
    return count
