"""A second filter for rotated conditions, whose bounding boxes hold far more than they do.

The sieve keeps the rows of S⁻¹Rᵀ in float32, with 64 slots side by side. With few inputs it has every axis, and leaves
only the conditions whose boundary lies close for the exact test. With more it has the thinnest axes, and only rejects.
"""

import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ZERO, bit
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import loader, plus, times

MARGIN = 0.004  # on the radius; it covers float32's rounding
_ROUNDING = 2.0**-24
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
    n = centres.shape[1]
    axes = sieve.rows.shape[1]
    word = slot >> 6
    # With |x_i − 1/2| ≤ 1, each u is off by under 1.5(n + 3)√n/s roundings. So thinner axes are widened.
    thinnest = (n + 3) * 1.5 * math.sqrt(n * axes) * _ROUNDING / (MARGIN / 2)
    for i in range(n):  # the rounding grows with the centre's distance from the unit cube
        thinnest *= max(2 * abs(centres[slot, i] - 0.5), 1.0)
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
def axis_squares(rows: Array, word: int, axis: int, point: Array) -> Array:
    u = _load(rows, (word, axis, len(point), 0))
    for i in range(len(point)):
        u = plus(u, times(_load(rows, (word, axis, i, 0)), point[i]))
    return times(u, u)


@kernel
def can_accept(sieve: Sieve) -> bool:
    return len(sieve.rows) > 0 and sieve.rows.shape[1] == len(sieve.point)
