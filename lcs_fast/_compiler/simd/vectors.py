"""A vector: a fixed number of floats that stay in registers. LLVM maps it onto the widest that the processor has.

Each operation rounds as the same one on single numbers would. Without the JIT a vector is an array.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.bits import element_address, instruction

Place = tuple[int, ...]  # the indices of a vector's first element, in an array whose last axis is contiguous

_INT32 = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.llvm = ir.VectorType(ir.DoubleType() if dtype == types.float64 else ir.FloatType(), width)
        super().__init__(name=f"lcs_fast.Vector({dtype}, {width})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, kind.llvm)


def _holds_vectors(kind: Any) -> bool:
    return isinstance(kind, types.Array) and isinstance(kind.dtype, types.Float) and kind.layout == "C"


def _indices(array: Any) -> Any:
    return types.UniTuple(types.int64, array.ndim)


def _pointer(context: Any, builder: Any, array: Any, values: Any, vector: _Vector) -> Any:
    address = element_address(context, builder, array, values[0], cgutils.unpack_tuple(builder, values[1]))
    return builder.bitcast(address, vector.llvm.as_pointer())


def _repeated(builder: Any, value: Any, width: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, width)(None))


@functools.cache
def loader(width: int) -> Callable[[Array, Place], Array]:
    """A function (array, place) that loads `width` numbers."""

    def typer(typing: Any, array: Any, place: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, array, values, signature.return_type), align=4)

        return (_Vector(array.dtype, width)(array, _indices(array)), generate) if _holds_vectors(array) else None

    return instruction(typer)(lambda array, place: array[place[:-1]][place[-1] :][:width].copy())


@functools.cache
def padding_loader(width: int) -> Callable[[Array, Place, float], Array]:
    """A function (array, place, padding) that loads up to the end of a float64 row, and pads the rest."""

    def typer(typing: Any, array: Any, place: Any, padding: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector, last = signature.return_type, array.ndim - 1
            length = builder.extract_value(context.make_array(array)(context, builder, values[0]).shape, last)
            left = builder.sub(length, builder.extract_value(values[1], last))
            lanes = ir.VectorType(left.type, width)(list(range(width)))
            wanted = builder.icmp_signed("<", lanes, _repeated(builder, left, width))
            pointer, rest = _pointer(context, builder, array, values, vector), _repeated(builder, values[2], width)
            kind = ir.FunctionType(vector.llvm, [pointer.type, _INT32, wanted.type, vector.llvm])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.masked.load.v{width}f64.p0")
            return builder.call(function, [pointer, _INT32(8), wanted, rest])

        signature = _Vector(types.float64, width)(array, _indices(array), types.float64)
        return (signature, generate) if _holds_vectors(array) and array.dtype == types.float64 else None

    return instruction(typer)(
        lambda a, place, padding: np.append(a[place[:-1]][place[-1] :], [padding] * width)[:width]
    )


def _store(typing: Any, array: Any, place: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values, vector), align=4)

    fits = _holds_vectors(array) and array.dtype == vector.dtype
    return (types.none(array, _indices(array), vector), generate) if fits else None


@instruction(_store)
def store(array: Array, place: Place, vector: Array) -> None:
    array[place[:-1]][place[-1] :][: len(vector)] = vector


def _pairwise(build: Callable[[Any, Any, Any], Any], plain: Any, result: Any = None) -> Callable[[Array, Any], Any]:
    """A function of a vector and either another or a number."""

    def typer(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, values[0], values[1] if b == a else _repeated(builder, values[1], a.width))

        return (result or a)(a, a if b == a else a.dtype), generate

    return instruction(typer)(lambda a, b: plain(a, np.asarray(b, a.dtype)))


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(a.type.count)), ir.IntType(64))


plus = _pairwise(ir.IRBuilder.fadd, operator.add)
minus = _pairwise(ir.IRBuilder.fsub, operator.sub)
times = _pairwise(ir.IRBuilder.fmul, operator.mul)
over = _pairwise(ir.IRBuilder.fdiv, operator.truediv)
maximum = _pairwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b), np.maximum)
bits_below = _pairwise(
    _bits_below, lambda a, b: np.uint64(sum(1 << int(i) for i in np.flatnonzero(a < b))), types.uint64
)


def _element(typing: Any, vector: Any, position: Any) -> Any:
    return vector.dtype(vector, types.int64), lambda context, builder, _, values: builder.extract_element(*values)


@instruction(_element)
def element(vector: Array, position: int) -> float:
    return vector[position]


def _prepend(typing: Any, first: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        order = ir.VectorType(_INT32, vector.width + 1)([0, *range(vector.width)])
        return builder.insert_element(builder.shuffle_vector(values[1], values[1], order), values[0], _INT32(0))

    return _Vector(vector.dtype, vector.width + 1)(vector.dtype, vector), generate


@instruction(_prepend)
def prepend(first: float, vector: Array) -> Array:
    return np.append(first, vector)


def _total_of_four(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        swapped = builder.shuffle_vector(args[0], args[0], ir.VectorType(_INT32, 4)([2, 3, 0, 1]))
        halves = builder.fadd(args[0], swapped)
        return builder.fadd(builder.extract_element(halves, _INT32(0)), builder.extract_element(halves, _INT32(1)))

    return vector.dtype(vector), generate


@instruction(_total_of_four)
def total_of_four(vector: Array) -> float:
    return float((vector[0] + vector[2]) + (vector[1] + vector[3]))
