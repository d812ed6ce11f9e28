"""A lane: a vector of 1,024 bits. Without the JIT it is an array of 16 words."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd import vectors
from lcs_fast._compiler.simd.bits import call_llvm
from lcs_fast._compiler.simd.memory import aligned_array

LANE_WORDS = 16
LANE_BITS = 64 * LANE_WORDS

_load = vectors.loader(LANE_WORDS)


def lane_array(*shape: int) -> Array:
    """Zeroed lanes, uint64 (*shape, 16)."""
    return aligned_array((*shape, LANE_WORDS), np.uint64)


@kernel
def load(lanes: Array, row: int) -> Array:
    return _load(lanes, (row, 0))


@kernel
def store(lanes: Array, row: int, lane: Array) -> None:
    vectors.store(lanes, (row, 0), lane)


def _without(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, builder.xor(b, b.type([-1] * LANE_WORDS)))


def _any_set(builder: Any, lane: Any) -> Any:
    return cgutils.is_true(builder, call_llvm(builder, "vector.reduce.or.v16i64", lane.type.element, lane))


def _nonzero_words(builder: Any, lane: Any) -> Any:
    return vectors.as_word(builder, builder.icmp_unsigned("!=", lane, lane.type(None)))


def _count_set(builder: Any, lane: Any) -> Any:
    counts = call_llvm(builder, "ctpop.v16i64", lane.type, lane)
    return call_llvm(builder, "vector.reduce.add.v16i64", lane.type.element, counts)


def _count_common(builder: Any, a: Any, b: Any) -> Any:
    return call_llvm(builder, "ctpop.v16i64", a.type, builder.and_(a, b))


both = vectors.pairwise(ir.IRBuilder.and_, operator.and_)
either = vectors.pairwise(ir.IRBuilder.or_, operator.or_)
without = vectors.pairwise(_without, lambda a, b: a & ~b)
any_set = vectors.reduction(_any_set, np.any, types.boolean)
nonzero_words = vectors.reduction(_nonzero_words, vectors.word_of_flags, types.uint64)  # a bit for each word
count_set = vectors.reduction(_count_set, lambda lane: int(np.bitwise_count(lane).sum()), types.int64)

# These take a lane for 16 separate numbers.
count_common = vectors.pairwise(_count_common, lambda a, b: np.bitwise_count(a & b).astype(np.uint64))
add_counts = vectors.pairwise(ir.IRBuilder.add, operator.add)
subtract_counts = vectors.pairwise(ir.IRBuilder.sub, operator.sub)
multiply_counts = vectors.pairwise(ir.IRBuilder.mul, operator.mul)
