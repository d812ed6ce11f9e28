"""A second filter for rotated conditions, whose bounding boxes hold far more than they do.

The sieve computes local coordinates u = Mᵀ(x − c) in 16-bit integers, for 64 slots side by side. Each slot has its own
scale, and two thresholds that allow for the worst rounding. Only a point between the two needs the exact test.

A rectangle has M = RS⁻¹. An ellipsoid needs only the length of u, so it takes the Cholesky factor of RS⁻²Rᵀ instead.
That is triangular, which halves the bytes to read, and those are what a scan waits for.
"""

import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd import shorts
from lcs_fast._compiler.simd.bits import larger
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import loader
from lcs_fast.kernels.geometry import ROTATING_ELLIPSOID, ROTATING_SHAPES, is_round, rotates

_LARGEST = 32_000  # of a scaled number, which leaves room for rounding in an int16
_MOST_INPUTS = 256  # the rounding of more could outgrow that room and the ridge
_RIDGE = 1e-13  # for each input; it outweighs float64's rounding, so that the Cholesky factor exists
# A word's first rows. Then each coordinate has its value at the cube's middle, and a coefficient per input.
_CAP, _MULTIPLIER, _OUTER, _INNER, _COORDINATES = range(5)
_load = loader(64)


class Sieve(NamedTuple):
    rows: Array  # int16 (words, rows, 64)
    error: float  # bounds the length of a scaled u's rounding error
    matrices: Array  # float64 (2, n, n), scratch for insertion
    point: Array  # int16 (n,), scratch: 2¹⁵(x − 1/2)
    doubtful: Array  # uint64 (words,), scratch: the slots that need the exact test


def new_sieve(capacity: int, n_inputs: int, shape: int | None) -> Sieve:
    """Return an empty sieve. It has no rows if the shape does not rotate."""
    n = n_inputs if shape in (None, *ROTATING_SHAPES) and n_inputs <= _MOST_INPUTS else 0
    n_coefficients = n * (n + 1) // 2 if shape == ROTATING_ELLIPSOID else n * n
    rows = aligned_array((-(-capacity // 64) if n else 0, _COORDINATES + n + n_coefficients, 64), np.int16)
    # A term is off by up to 1/4 for its coefficient, 1/4 for its input and 1/2 for their product. So a coordinate of
    # k terms and a rounded constant is off by k + 1/2. A further 1/2 covers the ridge and float64's rounding.
    error = math.hypot(*range(2, n + 2))
    return Sieve(rows, error, np.zeros((2, n, n)), np.zeros(n, np.int16), np.zeros(len(rows), np.uint64))


def share_sieve(sieve: Sieve) -> Sieve:
    """Return the same sieve with scratch space of its own for queries."""
    return sieve._replace(point=sieve.point.copy(), doubtful=sieve.doubtful.copy())


@kernel
def serves(sieve: Sieve, shape: int) -> bool:
    """Return whether the sieve has the rows for conditions of this shape."""
    n = sieve.matrices.shape[1]
    return rotates(shape) and n > 0 and (is_round(shape) or sieve.rows.shape[1] == _COORDINATES + n + n * n)


@kernel
def _first_input(shape: int, coordinate: int) -> int:
    return coordinate if is_round(shape) else 0


@kernel
def _factorise(axes: Array, factor: Array) -> None:
    """Write the Cholesky factor of axes·axesᵀ to the lower triangle of `factor`."""
    n = len(axes)
    for j in range(n):
        inverse = 0.0
        for i in range(j, n):
            total = 0.0
            for k in range(n):
                total += axes[i, k] * axes[j, k]
            for k in range(j):
                total -= factor[i, k] * factor[j, k]
            if i == j:
                total += n * _RIDGE
                inverse = 1.0 / math.sqrt(total)
            factor[i, j] = total * inverse


@routine
def sieve_insert(
    sieve: Sieve, shape: int, centre: Array, stretches: Array, rotation: Array, reach: float, slot: int
) -> None:
    """Enter one condition, so that the sieve passes all points within `reach` times its radius."""
    n = len(centre)
    rows = sieve.rows[slot >> 6]
    lane = slot & 63
    radius = 1.0 / reach  # in units that keep the matrix's entries within ±1
    for stretch in stretches:
        radius = min(radius, stretch)
    matrix = sieve.matrices[0]
    for axis in range(n):
        weight = radius / stretches[axis]
        for i in range(n):
            matrix[i, axis] = rotation[i, axis] * weight
    if is_round(shape):
        _factorise(matrix, sieve.matrices[1])
        matrix = sieve.matrices[1]

    largest_sum = 1.0
    off_centre = 0.0
    for j in range(n):
        total = 0.0
        for i in range(_first_input(shape, j), n):
            total += abs(matrix[i, j])
        largest_sum = larger(total, largest_sum)
        off_centre += (centre[j] - 0.5) ** 2
    # No coordinate overflows while each |x_i − 1/2| is below 1, and no coefficient though it is doubled.
    scale = _LARGEST / (largest_sum * (1.0 + larger(1.0, math.sqrt(off_centre))))

    row = _COORDINATES
    for j in range(n):
        first = _first_input(shape, j)
        constant = 0.5 * (n - first)  # the products are rounded down
        for i in range(first, n):
            rows[row + 1 + i - first, lane] = np.rint(2.0 * scale * matrix[i, j])
            constant += scale * matrix[i, j] * (0.5 - centre[i])
        rows[row, lane] = np.rint(constant)
        row += 1 + n - first

    # A square keeps only its upper 16 bits. So each coordinate is capped just outside the condition, and scaled up.
    outer = scale * radius * reach + sieve.error
    inner = larger(scale * radius - sieve.error, 0.0)
    cap = np.ceil(1.01 * outer)
    multiplier = np.floor(_LARGEST / cap)
    rows[_CAP, lane] = cap
    rows[_MULTIPLIER, lane] = multiplier
    rows[_OUTER, lane] = (outer * multiplier) ** 2 / 2**16 + 1
    rows[_INNER, lane] = (inner * multiplier) ** 2 / 2**16 - n


@kernel
def can_sift(sieve: Sieve, shape: int, x: Array) -> bool:
    """Return whether the sieve serves the shape, and `x` lies close enough to the unit cube."""
    if not serves(sieve, shape):
        return False
    for value in x:
        if not abs(value - 0.5) < 0.9999:
            return False
    return True


@kernel
def sift_word(rows: Array, shape: int, point: Array) -> tuple[np.uint64, np.uint64]:
    """Of a word's 64 slots, return those that may lie within reach of the point, and those that surely match it."""
    if rows.shape[1] != 64:
        raise ValueError("the sieve has another size")  # this tells the compiler the stride
    cap = _load(rows, (_CAP, 0))
    multiplier = _load(rows, (_MULTIPLIER, 0))
    total = shorts.times(cap, 0)
    row = _COORDINATES
    for j in range(len(point)):
        u = _load(rows, (row, 0))
        row += 1
        for i in range(_first_input(shape, j), len(point)):
            u = shorts.plus(u, shorts.high_product(_load(rows, (row, 0)), point[i]))
            row += 1
        u = shorts.times(shorts.capped_magnitude(u, cap), multiplier)
        square = shorts.high_product(u, u)
        total = shorts.saturating_plus(total, square) if is_round(shape) else shorts.maximum(total, square)
    return shorts.bits_below(total, _load(rows, (_OUTER, 0))), shorts.bits_below(total, _load(rows, (_INNER, 0)))
