"""A lane: 1,024 bits that stay in vector registers. Without the JIT it is an array of 16 words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.bits import element_address, instruction
from lcs_fast._compiler.simd.memory import aligned_array

LANE_WORDS = 16
LANE_BITS = 64 * LANE_WORDS
_VECTOR = ir.VectorType(ir.IntType(64), LANE_WORDS)


def lane_array(*shape: int) -> Array:
    """Zeroed lanes, uint64 (*shape, 16)."""
    return aligned_array((*shape, LANE_WORDS), np.uint64)


class _LaneType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lcs_fast.Lane")


@register_model(_LaneType)
class _LaneModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANE = _LaneType()


def _holds_lanes(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.uint64, 2, "C")


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = element_address(context, builder, signature.args[0], args[0], [args[1], args[1].type(0)])
    return builder.bitcast(address, _VECTOR.as_pointer())


def _load(typing: Any, lanes: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args), align=8)

    return (_LANE(lanes, types.int64), generate) if _holds_lanes(lanes) else None


def _store(typing: Any, lanes: Any, row: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=8)

    return (types.none(lanes, types.int64, _LANE), generate) if _holds_lanes(lanes) else None


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    return lambda typing, a, b: (_LANE(_LANE, _LANE), lambda context, builder, signature, args: build(builder, *args))


def _call(builder: Any, name: str, result: Any, lane: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [_VECTOR]), f"llvm.{name}.v16i64")
    return builder.call(function, [lane])


def _any(typing: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.is_true(builder, _call(builder, "vector.reduce.or", _VECTOR.element, args[0]))

    return types.boolean(_LANE), generate


def _nonzero(typing: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_unsigned("!=", args[0], _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANE_WORDS)), _VECTOR.element)

    return types.uint64(_LANE), generate


def _count(typing: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.add", _VECTOR.element, _call(builder, "ctpop", _VECTOR, args[0]))

    return types.int64(_LANE), generate


@instruction(_load)
def load(lanes: Array, row: int) -> Array:
    return lanes[row].copy()


@instruction(_store)
def store(lanes: Array, row: int, lane: Array) -> None:
    lanes[row] = lane


@instruction(_binary(lambda builder, a, b: builder.and_(a, b)))
def both(a: Array, b: Array) -> Array:
    return a & b


@instruction(_binary(lambda builder, a, b: builder.or_(a, b)))
def either(a: Array, b: Array) -> Array:
    return a | b


@instruction(_binary(lambda builder, a, b: builder.and_(a, builder.xor(b, _VECTOR([-1] * LANE_WORDS)))))
def without(a: Array, b: Array) -> Array:
    return a & ~b


@instruction(_any)
def any_set(lane: Array) -> bool:
    return bool(lane.any())


@instruction(_nonzero)
def nonzero_words(lane: Array) -> np.uint64:
    """A bit for each word that is not 0."""
    return np.uint64(sum(1 << int(word) for word in np.flatnonzero(lane)))


@instruction(_count)
def count_set(lane: Array) -> int:
    return int(np.bitwise_count(lane).sum())
