"""Comparing rows of sixteen 16-bit integers with one vector instruction."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.bits import element_address, instruction

TICK_ROW = 16
_ROW = ir.VectorType(ir.IntType(16), TICK_ROW)


def _none_above(typing: Any, a: Any, i: Any, b: Any, j: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def load(array: Any, row: Any) -> Any:
            address = element_address(context, builder, a, array, [row, row.type(0)])
            return builder.load(builder.bitcast(address, _ROW.as_pointer()), align=2)

        above = builder.icmp_signed(">", load(*args[:2]), load(*args[2:]))
        return cgutils.is_false(builder, builder.bitcast(above, ir.IntType(TICK_ROW)))

    rows = types.Array(types.int16, 2, "C")
    return types.boolean(rows, types.int64, rows, types.int64), generate


@instruction(_none_above)
def none_above(a: Array, i: int, b: Array, j: int) -> bool:
    return bool((a[i] <= b[j]).all())
