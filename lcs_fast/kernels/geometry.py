"""The four condition shapes.

Conditions are rows ("slots") of `centres` (N, n), `stretches` (N, n) and `rotations` (N, n, n). A stretch
is a half-width. The shapes that do not rotate never read `rotations`, which may then be (N, 0, 0).
"""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger

RECTANGLE, ELLIPSOID, ROTATING_RECTANGLE, ROTATING_ELLIPSOID = range(4)
ROTATING_SHAPES = ROTATING_RECTANGLE, ROTATING_ELLIPSOID

CONDITION_ARGUMENTS = {
    "shape": "int<4",
    "centres": "float64[N,n]",
    "stretches": "float64[N,n]",
    "rotations": "float64[N,r,r]",
}


def check_conditions(shape: int, stretches: Array, sizes: dict[str, int], in_use: Any = None, **arguments: Any) -> None:
    """Only the slots that the kernel reads need stretches: `in_use`, the one `slot`, or those with a numerosity."""
    require(shape < ROTATING_RECTANGLE or sizes["r"] == sizes["n"], "rotations must have shape (N, n, n)")
    if in_use is None:
        in_use = arguments["slot"] if "slot" in arguments else arguments["numerosity"] > 0
    require((stretches[in_use] > 0).all(), "stretches must be above 0")


@kernel
def is_round(shape: int) -> bool:
    return shape & 1 == 1


@kernel
def rotates(shape: int) -> bool:
    return shape >= ROTATING_RECTANGLE


def _check_angles(sizes: dict[str, int], **_: Any) -> None:
    require(sizes["a"] == math.comb(sizes["n"], 2), "angles must have shape (N, n(n-1)/2)")


@public(_check_angles, angles="float64[N,a]", rotations="float64[N,n,n]!", slot="int<N")
def set_rotation(angles: Array, rotations: Array, slot: int) -> None:
    """Overwrite `rotations[slot]` with R = G_last···G_1, one plane rotation for each axis pair i < j.

    `angles` is float64 (N, n(n-1)/2) and `rotations` float64 (N, n, n).

    Examples
    --------
    >>> rotations = np.zeros((1, 2, 2))
    >>> set_rotation(np.array([[np.pi / 2]]), rotations, 0)
    >>> rotations[0].round().tolist()
    [[0.0, -1.0], [1.0, 0.0]]
    """
    n = rotations.shape[1]
    for i in range(n):
        for j in range(n):
            rotations[slot, i, j] = 1.0 if i == j else 0.0
    pair = 0
    for i in range(n):
        for j in range(i + 1, n):
            cos = math.cos(angles[slot, pair])
            sin = math.sin(angles[slot, pair])
            pair += 1
            for column in range(n):
                upper = rotations[slot, i, column]
                lower = rotations[slot, j, column]
                rotations[slot, i, column] = cos * upper - sin * lower
                rotations[slot, j, column] = sin * upper + cos * lower


@kernel
def set_angles(rotation: Array, angles: Array) -> None:
    """The reverse of `set_rotation` for one matrix, up to the sign of its last column. Overwrites the matrix."""
    n = len(rotation)
    pair = 0
    for i in range(n):
        for j in range(i + 1, n):
            angles[pair] = math.atan2(-rotation[i, j], rotation[i, i]) % (2 * math.pi)
            cos = math.cos(angles[pair])
            sin = math.sin(angles[pair])
            pair += 1
            for row in range(i, n):
                left = rotation[row, i]
                right = rotation[row, j]
                rotation[row, i] = cos * left - sin * right
                rotation[row, j] = sin * left + cos * right
    if rotation[n - 1, n - 1] < 0.0:  # a reflection is left in the last row; this moves it to the last column
        for i in range(n - 1):
            pair = (i + 1) * (2 * n - i - 2) // 2 - 1  # that of the axes i and n − 1
            angles[pair] = -angles[pair] % (2 * math.pi)


@kernel
def local_coordinate(
    shape: int, centres: Array, stretches: Array, rotations: Array, slot: int, x: Array, axis: int
) -> float:
    """One component of u = S⁻¹Rᵀ(x − c)."""
    if not rotates(shape):
        return (x[axis] - centres[slot, axis]) / stretches[slot, axis]
    along = 0.0
    for i in range(len(x)):
        along += rotations[slot, i, axis] * (x[i] - centres[slot, i])
    return along / stretches[slot, axis]


@public(check_conditions, **CONDITION_ARGUMENTS, slot="int<N", x="float64[n]")
def distance(shape: int, centres: Array, stretches: Array, rotations: Array, slot: int, x: Array) -> float:
    """Return the distance of `x` from the condition in `slot`. A distance below 1 is a match. Changes nothing.

    Let u be the offset of `x` from the centre, along the condition's axes and in units of its stretches. The distance
    is then max|u_i| for rectangles, and Σu_i² for ellipsoids.

    `centres` and `stretches` are float64 (N, n), `rotations` float64 (N, n, n) and `x` float64 (n,).

    Examples
    --------
    >>> centres, stretches, rotations = np.full((1, 2), 0.5), np.full((1, 2), 0.25), np.zeros((1, 0, 0))
    >>> distance(ELLIPSOID, centres, stretches, rotations, 0, np.array([0.75, 0.75]))
    2.0
    """
    total = 0.0
    for axis in range(len(x)):
        u = local_coordinate(shape, centres, stretches, rotations, slot, x, axis)
        total = total + u * u if is_round(shape) else larger(total, abs(u))
    return total


@kernel
def matches(shape: int, centres: Array, stretches: Array, rotations: Array, slot: int, x: Array) -> bool:
    """distance < 1. For rectangles the comparison without the division is exactly equivalent."""
    if shape != RECTANGLE:
        return distance(shape, centres, stretches, rotations, slot, x) < 1.0
    inside = True
    for axis in range(len(x)):
        inside &= abs(x[axis] - centres[slot, axis]) < stretches[slot, axis]
    return inside


@kernel
def half_extent(shape: int, stretches: Array, rotations: Array, slot: int, axis: int) -> float:
    """Half the width of the condition's bounding box."""
    if not rotates(shape):
        return stretches[slot, axis]
    total = 0.0
    for j in range(stretches.shape[1]):
        part = rotations[slot, axis, j] * stretches[slot, j]
        total += part * part if is_round(shape) else abs(part)
    return math.sqrt(total) if is_round(shape) else total
