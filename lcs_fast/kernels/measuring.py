"""`distance` for a list of slots, with the axes side by side in a vector. The results are the same to the last bit."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, signed
from lcs_fast._compiler.simd.vectors import add_up, element, minus, over, padding_loader, plus, times
from lcs_fast.kernels.geometry import is_round, rotates


def _in_vectors_of(width: int) -> Any:
    load = padding_loader(width)

    def measure(
        shape: int, centres: Array, stretches: Array, rotations: Array, slots: Array, x: Array, distances: Array
    ) -> None:
        for first in range(0, len(x), width):
            for position in range(len(slots)):
                slot = signed(slots[position])
                if rotates(shape):
                    along = times(load(rotations, (slot, 0, first), 0.0), x[0] - centres[slot, 0])
                    for i in range(1, len(x)):
                        along = plus(along, times(load(rotations, (slot, i, first), 0.0), x[i] - centres[slot, i]))
                else:
                    along = minus(load(x, (first,), 0.0), load(centres, (slot, first), 0.0))
                u, total = over(along, load(stretches, (slot, first), 1.0)), distances[position] if first else 0.0
                if is_round(shape):
                    total = add_up(total, times(u, u))
                else:
                    for axis in range(width):
                        total = larger(total, abs(element(u, axis)))
                distances[position] = total

    measure.__qualname__ += f"_{width}"
    return kernel(measure)


_measure_few, _measure_many = _in_vectors_of(4), _in_vectors_of(8)


@routine
def measure_slots(
    shape: int, centres: Array, stretches: Array, rotations: Array, slots: Array, x: Array, distances: Array
) -> None:
    """All arrays are in C order."""
    if len(x) <= 4:
        _measure_few(shape, centres, stretches, rotations, slots, x, distances)
    else:
        _measure_many(shape, centres, stretches, rotations, slots, x, distances)
