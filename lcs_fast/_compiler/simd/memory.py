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


def _prefetch(typing: Any, array: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = element_address(context, builder, array, args[0], [args[1]] + [args[1].type(0)] * (array.ndim - 1))
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to be read; into every cache; data
        values = [builder.bitcast(address, cgutils.voidptr_t), *flags]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values)

    return types.none(array, types.int64), generate


@instruction(_prefetch)
def prefetch(array: Array, first: int) -> None:
    """Start loading the cache line in which `array[first]` begins."""


@kernel
def prefetch_words(words: Array) -> None:
    """Start loading a row of 8-byte numbers."""
    for word in range(0, len(words), CACHE_LINE // 8):
        prefetch(words, word)
