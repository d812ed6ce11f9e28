"""`distance` for a list of slots, with the axes side by side in a vector. The results are the same to the last bit."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.simd.bits import larger, signed
from lcs_fast._compiler.simd.memory import stack_array
from lcs_fast._compiler.simd.vectors import minus, over, padding_loader, plus, store, times
from lcs_fast.kernels.geometry import is_round, rotates

_BATCH = 32
_WIDTH = 4
_load = padding_loader(_WIDTH)
_new_terms = stack_array((_BATCH, _WIDTH), float)


@routine
def measure_slots(conditions: Any, slots: Array, x: Array, distances: Array) -> None:
    """Write the slots' distances from `x`. `conditions` is (shape, centres, stretches, rotations)."""
    shape, centres, stretches, rotations = conditions
    terms = _new_terms()
    for start in range(0, len(slots), _BATCH):
        batch = slots[start : start + _BATCH]
        totals = distances[start:]
        for first in range(0, len(x), _WIDTH):
            for j in range(len(batch)):
                slot = signed(batch[j])
                if rotates(shape):
                    along = times(_load(rotations, (slot, 0, first), 0.0), x[0] - centres[slot, 0])
                    for i in range(1, len(x)):
                        along = plus(along, times(_load(rotations, (slot, i, first), 0.0), x[i] - centres[slot, i]))
                else:
                    along = minus(_load(x, (first,), 0.0), _load(centres, (slot, first), 0.0))
                u = over(along, _load(stretches, (slot, first), 1.0))
                store(terms, (j, 0), times(u, u) if is_round(shape) else u)
            # The sums have a pass of their own, in which the slots overlap.
            for j in range(len(batch)):
                total = totals[j] if first else 0.0
                for axis in range(_WIDTH):
                    total = total + terms[j, axis] if is_round(shape) else larger(total, abs(terms[j, axis]))
                totals[j] = total
