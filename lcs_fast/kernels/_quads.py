"""A quad: four floats in one vector register, for rows too short for LLVM to vectorise.

Without the JIT it is an array of four.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from lcs_fast._checks import Array
from lcs_fast.kernels._bits import element_address, instruction

QUAD = 4
_REALS, _WHOLES = ir.VectorType(ir.DoubleType(), QUAD), ir.VectorType(ir.IntType(64), QUAD)
_INT32 = ir.IntType(32)


class _QuadType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lcs_fast.Quad")


@register_model(_QuadType)
class _QuadModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _REALS)


_QUAD = _QuadType()


def _holds_quads(*kinds: Any) -> bool:
    return all(isinstance(k, types.Array) and (k.dtype, k.layout) == (types.float64, "C") for k in kinds)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    return builder.bitcast(element_address(context, builder, kind, array, indices), _REALS.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, QUAD)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, QUAD)(None))


def _load(typing: Any, row: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, row, args[0], [args[1]]), align=8)

    return (_QUAD(row, types.int64), generate) if _holds_quads(row) else None


def _store(typing: Any, row: Any, first: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, row, args[0], [args[1]]), align=8)

    return (types.none(row, types.int64, _QUAD), generate) if _holds_quads(row) else None


def _with_number(build: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, args[0], _repeated(builder, args[1]))

    return lambda typing, quad, number: (_QUAD(_QUAD, types.float64), generate)


def _add(typing: Any, a: Any, b: Any) -> Any:
    return _QUAD(_QUAD, _QUAD), lambda context, builder, signature, args: builder.fadd(*args)


@instruction(_load)
def load_quad(row: Array, first: int) -> Array:
    return row[first : first + QUAD].copy()


@instruction(_store)
def store_quad(row: Array, first: int, quad: Array) -> None:
    row[first : first + QUAD] = quad


@instruction(_with_number(lambda builder, a, b: builder.fmul(a, b)))
def times(quad: Array, number: float) -> Array:
    return quad * number


@instruction(_add)
def plus(a: Array, b: Array) -> Array:
    return np.add(a, b)


def _inside_box_plain(centres: Array, stretches: Array, slot: int, x: Array, first: int) -> bool:
    inside = True
    for axis in range(first, min(first + QUAD, len(x))):
        inside &= abs(x[axis] - centres[slot, axis]) < stretches[slot, axis]
    return inside


def _inside_box(typing: Any, centres: Any, stretches: Any, slot: Any, x: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _holds_quads(centres, stretches, x):
            return context.compile_internal(builder, _inside_box_plain, signature, args)
        remaining = builder.sub(context.make_array(x)(context, builder, args[3]).nitems, args[4])
        present = builder.icmp_signed("<", _WHOLES(list(range(QUAD))), _repeated(builder, remaining))

        def call(name: str, *values: Any) -> Any:
            kind = ir.FunctionType(_REALS, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        def load(kind: Any, array: Any, *indices: Any) -> Any:
            address = _pointer(context, builder, kind, array, [*indices, args[4]])
            return call("llvm.masked.load.v4f64.p0", address, _INT32(8), present, _REALS(None))

        offset = call("llvm.fabs.v4f64", builder.fsub(load(x, args[3]), load(centres, args[0], args[2])))
        outside = builder.and_(builder.fcmp_unordered(">=", offset, load(stretches, args[1], args[2])), present)
        return cgutils.is_false(builder, builder.bitcast(outside, ir.IntType(QUAD)))

    return types.boolean(centres, stretches, types.int64, x, types.int64), generate


# Whether x lies strictly inside the slot's intervals on up to four axes from `first`.
inside_box = instruction(_inside_box)(_inside_box_plain)
