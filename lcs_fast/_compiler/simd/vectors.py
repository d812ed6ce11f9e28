"""A vector: a fixed number of floats or integers that stay in the processor's widest registers.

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
from lcs_fast._compiler.simd.bits import call_llvm, element_address, instruction

Place = tuple[int, ...]  # the indices of a vector's first element, in an array whose last axis is contiguous

_INT32 = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype = dtype
        self.width = width
        super().__init__(name=f"lcs_fast.Vector({dtype}, {width})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), kind.width))


def _holds_vectors(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C"


def _indices(array: Any) -> Any:
    return types.UniTuple(types.int64, array.ndim)


def _pointer(context: Any, builder: Any, array: Any, values: Any, vector: _Vector) -> Any:
    address = element_address(context, builder, array, values[0], cgutils.unpack_tuple(builder, values[1]))
    return builder.bitcast(address, context.get_value_type(vector).as_pointer())


def _repeated(builder: Any, value: Any, width: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, width)(None))


@functools.cache
def loader(width: int) -> Callable[[Array, Place], Array]:
    """A function (array, place) that loads `width` numbers."""

    def typer(typing: Any, array: Any, place: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, array, values, signature.return_type), align=2)

        return (_Vector(array.dtype, width)(array, _indices(array)), generate) if _holds_vectors(array) else None

    return instruction(typer)(lambda array, place: array[place[:-1]][place[-1] :][:width].copy())


@functools.cache
def padding_loader(width: int) -> Callable[[Array, Place, float], Array]:
    """A function (array, place, padding) that loads up to the end of a float64 row in any order, and pads the rest."""

    def typer(typing: Any, array: Any, place: Any, padding: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = signature.return_type
            last = array.ndim - 1
            view = context.make_array(array)(context, builder, values[0])
            left = builder.sub(builder.extract_value(view.shape, last), builder.extract_value(values[1], last))
            lanes = ir.VectorType(left.type, width)(list(range(width)))
            wanted = builder.icmp_signed("<", lanes, _repeated(builder, left, width))
            source = _pointer(context, builder, array, values, vector)
            name = f"masked.load.v{width}f64.p0"
            if array.layout != "C":
                steps = builder.mul(lanes, _repeated(builder, builder.extract_value(view.strides, last), width))
                addresses = builder.add(_repeated(builder, builder.ptrtoint(source, left.type), width), steps)
                source = builder.inttoptr(addresses, ir.VectorType(ir.DoubleType().as_pointer(), width))
                name = f"masked.gather.v{width}f64.v{width}p0"
            rest = _repeated(builder, values[2], width)
            return call_llvm(builder, name, rest.type, source, _INT32(1), wanted, rest)

        signature = _Vector(types.float64, width)(array, _indices(array), types.float64)
        return (signature, generate) if array.dtype == types.float64 else None

    return instruction(typer)(
        lambda a, place, padding: np.append(a[place[:-1]][place[-1] :], [padding] * width)[:width]
    )


def _store(typing: Any, array: Any, place: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values, vector), align=2)

    fits = _holds_vectors(array) and array.dtype == vector.dtype
    return (types.none(array, _indices(array), vector), generate) if fits else None


@instruction(_store)
def store(array: Array, place: Place, vector: Array) -> None:
    array[place[:-1]][place[-1] :][: len(vector)] = vector


def pairwise(build: Callable[[Any, Any, Any], Any], plain: Any, result: Any = None) -> Callable[[Array, Any], Any]:
    """A function of a vector and either another or a number."""

    def typer(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, values[0], values[1] if b == a else _repeated(builder, values[1], a.width))

        return (result or a)(a, a if b == a else a.dtype), generate

    return instruction(typer)(lambda a, b: plain(a, np.asarray(b, a.dtype)))


def reduction(build: Callable[[Any, Any], Any], plain: Any, result: Any) -> Callable[[Array], Any]:
    """A function from a vector to one number of the type `result`."""

    def typer(typing: Any, vector: Any) -> Any:
        return result(vector), lambda context, builder, signature, values: build(builder, values[0])

    return instruction(typer)(plain)


def as_word(builder: Any, flags: Any) -> Any:
    """Generate the word that has a bit for each of a vector's flags."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


def word_of_flags(flags: Array) -> np.uint64:
    """Return what `as_word` generates, for runs without the JIT."""
    return np.uint64(sum(1 << int(place) for place in np.flatnonzero(flags)))


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    return as_word(builder, builder.fcmp_ordered("<", a, b))


def _none_above(builder: Any, a: Any, b: Any) -> Any:
    return cgutils.is_false(builder, as_word(builder, builder.icmp_signed(">", a, b)))


def _total_of_four(builder: Any, vector: Any) -> Any:
    halves = builder.fadd(vector, builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, 4)([2, 3, 0, 1])))
    return builder.fadd(builder.extract_element(halves, _INT32(0)), builder.extract_element(halves, _INT32(1)))


plus = pairwise(ir.IRBuilder.fadd, operator.add)
minus = pairwise(ir.IRBuilder.fsub, operator.sub)
times = pairwise(ir.IRBuilder.fmul, operator.mul)
over = pairwise(ir.IRBuilder.fdiv, operator.truediv)
bits_below = pairwise(_bits_below, lambda a, b: word_of_flags(a < b), types.uint64)
none_above = pairwise(_none_above, lambda a, b: bool((a <= b).all()), types.boolean)  # for signed integers
total_of_four = reduction(_total_of_four, lambda v: (v[0] + v[2]) + (v[1] + v[3]), types.float64)


def _padded(typing: Any, vector: Any) -> Any:
    width = -(-vector.width // 4) * 4
    order = ir.VectorType(_INT32, width)([min(place, vector.width) for place in range(width)])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(values[0], values[0].type(None), order)

    return _Vector(vector.dtype, width)(vector), generate


@instruction(_padded)
def padded(vector: Array) -> Array:
    """Append zeros up to a multiple of four numbers.

    LLVM loads whole registers from a `stack_array`, and such a load stalls after a store of only a part.
    """
    return np.pad(vector, (0, -len(vector) % 4))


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


def _gather(typing: Any, table: Any, places: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = places.width
        highest = call_llvm(builder, f"vector.reduce.umax.v{width}i64", ir.IntType(64), values[1])
        element_address(context, builder, table, values[0], [highest])  # only for NUMBA_BOUNDSCHECK
        start = builder.ptrtoint(context.make_array(table)(context, builder, values[0]).data, highest.type)
        addresses = builder.add(_repeated(builder, start, width), builder.mul(values[1], values[1].type([8] * width)))
        pointers = builder.inttoptr(addresses, ir.VectorType(ir.DoubleType().as_pointer(), width))
        floats = ir.VectorType(ir.DoubleType(), width)
        wanted = ir.VectorType(ir.IntType(1), width)([1] * width)
        return call_llvm(
            builder, f"masked.gather.v{width}f64.v{width}p0", floats, pointers, _INT32(8), wanted, floats(None)
        )

    fits = _holds_vectors(table) and table.dtype == types.float64
    return (_Vector(table.dtype, places.width)(table, places), generate) if fits else None


@instruction(_gather)
def gather(table: Array, places: Array) -> Array:
    """Look up a vector of 64-bit places in a contiguous float64 table of one axis."""
    return table[places]


def _zeros_like(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, _, values: values[0].type(None)


@instruction(_zeros_like)
def zeros_like(vector: Array) -> Array:
    return np.zeros_like(vector)


def _where_unequal(typing: Any, a: Any, b: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = _repeated(builder, values[2], a.width)
        return builder.select(builder.icmp_unsigned("!=", *values[:2]), numbers, numbers.type(None))

    return _Vector(types.float32, a.width)(a, a, types.float32), generate


@instruction(_where_unequal)
def where_unequal(a: Array, b: Array, number: float) -> Array:
    """Return, as float32, the number where two vectors of integers differ, and 0 elsewhere."""
    return np.float32(number) * (a != b)


def _bits_unequal(builder: Any, a: Any, b: Any) -> Any:
    return as_word(builder, builder.icmp_unsigned("!=", a, b))


def _distances(builder: Any, a: Any, b: Any) -> Any:
    return call_llvm(builder, f"fabs.v{a.type.count}f32", a.type, builder.fsub(a, b))


def _one_above(builder: Any, a: Any, limits: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, limits), a.type([1.0] * a.type.count), a)


def _total(builder: Any, vector: Any) -> Any:
    width = vector.type.count
    while width > 1:
        width //= 2
        halves = [ir.VectorType(_INT32, width)(list(range(start, start + width))) for start in (0, width)]
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, half) for half in halves))
    return builder.extract_element(vector, _INT32(0))


bits_unequal = pairwise(_bits_unequal, lambda a, b: word_of_flags(a != b), types.uint64)  # of integers
distances = pairwise(_distances, lambda a, b: np.abs(a - b))  # of float32 numbers
one_above = pairwise(_one_above, lambda a, limits: np.where(a > limits, 1, a))  # 1 in place of what exceeds its limit
total = reduction(_total, np.sum, types.float32)  # of float32 numbers, whose count is a power of two
