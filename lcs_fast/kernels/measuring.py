"""`distance` for a list of slots, with the axes side by side in a vector. The results are the same to the last bit."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, signed
from lcs_fast._compiler.simd.memory import stack_array
from lcs_fast._compiler.simd.vectors import minus, over, padding_loader, plus, store, times
from lcs_fast._compiler.switch import switch
from lcs_fast.kernels.geometry import is_round, rotates

_BATCH = 32
_WIDEST = 8


def _in_vectors_of(width: int) -> Any:
    """The sums have a pass of their own, in which the slots overlap."""
    load = padding_loader(width)
    new_work = stack_array((_BATCH, width), float)

    def measure(conditions: Any, slots: Array, x: Array, distances: Array) -> None:
        shape, centres, stretches, rotations = conditions
        work = new_work()
        for start in range(0, len(slots), _BATCH):
            batch = slots[start : start + _BATCH]
            totals = distances[start:]
            for first in range(0, len(x), width):
                for j in range(len(batch)):
                    slot = signed(batch[j])
                    if rotates(shape):
                        along = times(load(rotations, (slot, 0, first), 0.0), x[0] - centres[slot, 0])
                        for i in range(1, len(x)):
                            along = plus(along, times(load(rotations, (slot, i, first), 0.0), x[i] - centres[slot, i]))
                    else:
                        along = minus(load(x, (first,), 0.0), load(centres, (slot, first), 0.0))
                    u = over(along, load(stretches, (slot, first), 1.0))
                    store(work, (j, 0), times(u, u) if is_round(shape) else u)
                for j in range(len(batch)):
                    total = totals[j] if first else 0.0
                    for axis in range(width):
                        total = total + work[j, axis] if is_round(shape) else larger(total, abs(work[j, axis]))
                    totals[j] = total

    measure.__qualname__ += f"_{width}"
    return kernel(measure)


_measure = switch([_in_vectors_of(width) for width in (2, 4, _WIDEST)])


@routine
def measure_slots(conditions: Any, slots: Array, x: Array, distances: Array) -> None:
    """`conditions` is (shape, centres, stretches, rotations)."""
    _measure((len(x) > 2) + (len(x) > 4), conditions, slots, x, distances)
