"""A quad: four floats in one vector register, for rows too short for LLVM to vectorise.

Without the JIT it is an array of four.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.bits import element_address, instruction

QUAD = 4
_REALS = ir.VectorType(ir.DoubleType(), QUAD)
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


def _total(typing: Any, quad: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        swapped = builder.shuffle_vector(args[0], args[0], ir.VectorType(_INT32, QUAD)([2, 3, 0, 1]))
        halves = builder.fadd(args[0], swapped)
        return builder.fadd(builder.extract_element(halves, _INT32(0)), builder.extract_element(halves, _INT32(1)))

    return types.float64(_QUAD), generate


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


@instruction(_total)
def total_of(quad: Array) -> float:
    return float((quad[0] + quad[2]) + (quad[1] + quad[3]))
