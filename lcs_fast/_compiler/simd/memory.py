"""Working with the processor's cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import element_address, instruction

CACHE_LINE = 64  # bytes


def aligned_array(shape: tuple[int, ...], dtype: type, allocate: Callable[..., Array] = np.zeros) -> Array:
    """An array that starts on a cache line, so that a row touches as few lines as it can."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = allocate(size + CACHE_LINE, np.uint8)
    start = -spare.ctypes.data % CACHE_LINE
    return spare[start : start + size].view(dtype).reshape(shape)


def _fetch(context: Any, builder: Any, kind: Any, array: Any, first: Any, further: Any) -> None:
    address = element_address(context, builder, kind, array, [first] + [first.type(0)] * (kind.ndim - 1))
    flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to be read; into every cache; data
    values = [builder.bitcast(builder.gep(address, [further]), cgutils.voidptr_t), *flags]
    signature = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0"), values)


def _prefetch(typing: Any, array: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _fetch(context, builder, array, args[0], args[1], args[1].type(0))

    return types.none(array, types.int64), generate


@instruction(_prefetch)
def prefetch(array: Array, first: int) -> None:
    """Start loading the cache line in which `array[first]` begins."""


def _prefetch_row(typing: Any, array: Any, first: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        with cgutils.for_range_slice(builder, args[2].type(0), args[2], args[2].type(CACHE_LINE // 8)) as (word, _):
            _fetch(context, builder, array, args[0], args[1], word)

    return types.none(array, types.int64, types.int64), generate


@instruction(_prefetch_row)
def prefetch_row(array: Array, first: int, words: int) -> None:
    """Start loading `array[first]`, which has that many 8-byte numbers."""


@kernel
def prefetch_words(words: Array) -> None:
    """Start loading a row of 8-byte numbers."""
    for word in range(0, len(words), CACHE_LINE // 8):
        prefetch(words, word)
