"""The exact test for rectangles on four axes at once, which LLVM would not vectorise by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcs_fast._checks import Array
from lcs_fast.kernels._bits import element_address, instruction

AXES_AT_ONCE = 4


def _inside_box_plain(centres: Array, stretches: Array, slot: int, x: Array, first: int) -> bool:
    inside = True
    for axis in range(first, min(first + AXES_AT_ONCE, len(x))):
        inside &= abs(x[axis] - centres[slot, axis]) < stretches[slot, axis]
    return inside


def _inside_box(typing: Any, centres: Any, stretches: Any, slot: Any, x: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if any(kind.layout != "C" or kind.dtype != types.float64 for kind in (centres, stretches, x)):
            return context.compile_internal(builder, _inside_box_plain, signature, args)
        reals, wholes = (
            ir.VectorType(ir.DoubleType(), AXES_AT_ONCE),
            ir.VectorType(ir.IntType(64), AXES_AT_ONCE),
        )
        remaining = builder.sub(context.make_array(x)(context, builder, args[3]).nitems, args[4])
        remaining = builder.insert_element(wholes(ir.Undefined), remaining, ir.IntType(32)(0))
        remaining = builder.shuffle_vector(
            remaining, remaining, ir.VectorType(ir.IntType(32), AXES_AT_ONCE)(None)
        )
        present = builder.icmp_signed("<", wholes(list(range(AXES_AT_ONCE))), remaining)

        def call(name: str, *values: Any) -> Any:
            kind = ir.FunctionType(reals, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        def load(kind: Any, array: Any, indices: list[Any]) -> Any:
            address = builder.bitcast(
                element_address(context, builder, kind, array, indices), reals.as_pointer()
            )
            return call("llvm.masked.load.v4f64.p0", address, ir.IntType(32)(8), present, reals(None))

        offset = builder.fsub(load(x, args[3], [args[4]]), load(centres, args[0], [args[2], args[4]]))
        width = load(stretches, args[1], [args[2], args[4]])
        outside = builder.and_(builder.fcmp_unordered(">=", call("llvm.fabs.v4f64", offset), width), present)
        return builder.icmp_unsigned(
            "==", builder.bitcast(outside, ir.IntType(AXES_AT_ONCE)), ir.IntType(AXES_AT_ONCE)(0)
        )

    return types.boolean(centres, stretches, types.int64, x, types.int64), generate


# Whether x lies strictly inside the slot's intervals on four axes from `first`.
inside_box = instruction(_inside_box)(_inside_box_plain)
