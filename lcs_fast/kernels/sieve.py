"""A second filter for rotated conditions, whose bounding boxes hold far more than they do.

The sieve keeps the rows of S⁻¹Rᵀ for each condition's thinnest axes, in float32 and with 64 slots side by side. It
passes every condition that matches and a few more, which the exact test then rejects.
"""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE, popcount, trailing_zeros
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import bits_below, loader, maximum, plus, times
from lcs_fast.kernels.geometry import is_round
from lcs_fast.kernels.index import MatchIndex, append_slots, locate, mark_words, word_place

_MARGIN = 0.01  # on the radius; it covers float32's rounding
_ROUNDING = 2.0**-24
_FEWEST_WORTH_SIEVING = 5  # among 64 slots; fewer candidates are cheaper to test one by one
_load = loader(64)


def sieved_axes(n_inputs: int) -> int:
    """Each further axis costs as much as the first and rejects fewer."""
    return min(n_inputs // 2 + 1, 4)


def new_sieve(capacity: int, n_inputs: int) -> Array:
    """(words, axes, n + 1, 64): u = Σ a_i·(x_i − 1/2) + a_n. A capacity of 0 makes one that is not used."""
    return aligned_array((-(-capacity // 64), sieved_axes(n_inputs), n_inputs + 1, 64), np.float32)


@routine
def sieve_insert(sieve: Array, centres: Array, stretches: Array, rotations: Array, slot: int) -> None:
    """The centre must lie in the unit cube."""
    n, axes = centres.shape[1], sieve.shape[1]
    # With |x_i − 1/2| ≤ 1, each u is off by under 1.5(n + 3)√n/s roundings. So thinner axes are widened.
    thinnest = (n + 3) * 1.5 * math.sqrt(n * axes) * _ROUNDING / (_MARGIN / 2)
    for axis in range(n):
        rank = 0
        for other in range(n):
            rank += (stretches[slot, other], other) < (stretches[slot, axis], axis)
        if rank < axes:
            scale, offset = 1.0 / max(stretches[slot, axis], thinnest), 0.0
            for i in range(n):
                sieve[slot >> 6, rank, i, slot & 63] = rotations[slot, i, axis] * scale
                offset += rotations[slot, i, axis] * scale * (0.5 - centres[slot, i])
            sieve[slot >> 6, rank, n, slot & 63] = offset


@kernel
def _squares(sieve: Array, word: int, axis: int, point: Array) -> Array:
    u = _load(sieve, (word, axis, len(point), 0))
    for i in range(len(point)):
        u = plus(u, times(_load(sieve, (word, axis, i, 0)), point[i]))
    return times(u, u)


@routine
def sift_candidates(
    index: MatchIndex, sieve: Array, shape: int, x: Array, reach: float, members: Array, point: Array
) -> int:
    """List, in rising order, the slots that may lie within `reach` radii of `x`. `point` is float32 scratch, (n,)."""
    usable, limit = len(sieve) > 0, (reach + _MARGIN) ** 2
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
            if usable and popcount(slots) >= _FEWEST_WORTH_SIEVING:
                total = _squares(sieve, word, 0, point)
                for axis in range(1, sieve.shape[1]):
                    squares = _squares(sieve, word, axis, point)
                    total = plus(total, squares) if is_round(shape) else maximum(total, squares)
                slots &= bits_below(total, limit)
            count = append_slots(members, count, word, slots)
            occupied &= occupied - ONE
    return count
