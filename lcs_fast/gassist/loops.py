"""What NumPy would do in one call, for compiled code that cannot allocate or assign slices."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel


@kernel
def fill(vector: Array, value: float) -> None:
    for place in range(len(vector)):
        vector[place] = value


@kernel
def total(vector: Array) -> Any:
    """Return the sum, in the vector's own type."""
    result = vector.dtype.type(0)
    for value in vector:
        result += value
    return result


@kernel
def counting_sort(keys: Array, starts: Array, order: Array) -> None:
    """Write the places of `keys` to `order`, by rising key and then by falling place.

    `starts` gets the position in `order` at which each key starts, so it must be longer than the largest key.
    """
    fill(starts, 0)
    for key in keys:
        starts[key] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for place, key in enumerate(keys):
        starts[key] -= 1
        order[starts[key]] = place
