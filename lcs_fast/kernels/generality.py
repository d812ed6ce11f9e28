"""Whether one condition holds another, as subsumption asks."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.kernels.geometry import (
    CONDITION_ARGUMENTS,
    RECTANGLE,
    check_conditions,
    is_round,
    local_coordinate,
    rotates,
)


def _check_pair(a: int, b: int, **arguments: Any) -> None:
    check_conditions(**arguments, in_use=[a, b])


@public(_check_pair, **CONDITION_ARGUMENTS, a="int<N", b="int<N")
def more_general(shape: int, centres: Array, stretches: Array, rotations: Array, a: int, b: int) -> bool:
    """Return whether slot `a` holds slot `b`: all of it for rectangles, and the ends of its axes for ellipsoids.

    The conditions are as for `distance`. Changes nothing.

    Examples
    --------
    >>> conditions = RECTANGLE, np.array([[0.5], [0.6]]), np.array([[0.3], [0.1]]), np.zeros((2, 0, 0))
    >>> more_general(*conditions, 0, 1), more_general(*conditions, 1, 0)
    (True, False)
    """
    if shape != RECTANGLE:
        return _holds(shape, centres, stretches, rotations, a, b)
    inside = True
    for axis in range(centres.shape[1]):
        inside &= abs(centres[a, axis] - centres[b, axis]) + stretches[b, axis] <= stretches[a, axis]
    return inside


@kernel
def _axis_in_frame(shape: int, stretches: Array, rotations: Array, a: int, b: int, i: int, j: int) -> float:
    """M_ij of M = S_A⁻¹·R_Aᵀ·R_B·S_B: component i, in A's coordinates, of B's half-axis j."""
    cosine = 1.0 if i == j else 0.0
    if rotates(shape):
        cosine = 0.0
        for k in range(stretches.shape[1]):
            cosine += rotations[a, k, i] * rotations[b, k, j]
    return cosine * stretches[b, j] / stretches[a, i]


@routine
def _holds(shape: int, centres: Array, stretches: Array, rotations: Array, a: int, b: int) -> bool:
    n = centres.shape[1]  # equality counts, whatever the rounding
    limit = 1.0 + 1e-12
    if not is_round(shape):
        for i in range(n):
            corner = abs(local_coordinate(shape, centres, stretches, rotations, a, centres[b], i))
            for j in range(n):
                corner += abs(_axis_in_frame(shape, stretches, rotations, a, b, i, j))
            if corner > limit:
                return False
        return True
    for j in range(n):
        if not rotates(shape) and centres[a, j] == centres[b, j] and stretches[a, j] == stretches[b, j]:
            continue
        forward = backward = 0.0
        for i in range(n):
            middle = local_coordinate(shape, centres, stretches, rotations, a, centres[b], i)
            half_axis = _axis_in_frame(shape, stretches, rotations, a, b, i, j)
            forward += (middle + half_axis) * (middle + half_axis)
            backward += (middle - half_axis) * (middle - half_axis)
        if max(forward, backward) > limit:
            return False
    return True
