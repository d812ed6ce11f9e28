"""Working with the processor's cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.mviewbuf import memoryview_get_buffer
from numba.np.arrayobj import populate_array

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import call_llvm, element_address, instruction

CACHE_LINE = 64  # bytes
LINE_WORDS = CACHE_LINE // 8


def address_of(array: Any) -> int:
    """Return where an array's or a record's data begin. `ctypes.data` takes eight times as long."""
    return memoryview_get_buffer(array, True)


def aligned_array(shape: tuple[int, ...], dtype: type, allocate: Callable[..., Array] = np.zeros) -> Array:
    """An array that starts on a cache line, so that a row touches as few lines as it can."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = allocate(size + CACHE_LINE, np.uint8)
    start = -address_of(spare) % CACHE_LINE
    return spare[start : start + size].view(dtype).reshape(shape)


def stack_array(shape: tuple[int, ...], dtype: type) -> Callable[[], Array]:
    """Return a function that gives a kernel a small uninitialised array, which lasts until that kernel returns."""
    kind = types.Array(from_dtype(np.dtype(dtype)), len(shape), "C")
    model: Array = np.empty(shape, dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(context.get_data_type(kind.dtype), model.size)
        data.align = CACHE_LINE
        array = context.make_array(kind)(context, builder)
        sizes = [context.get_constant(types.intp, size) for size in shape]
        strides = [context.get_constant(types.intp, stride) for stride in model.strides]
        populate_array(array, data, sizes, strides, model.itemsize, meminfo=None)
        return array._getvalue()

    return instruction(lambda typing: (kind(), generate))(lambda: np.empty_like(model))


def _prefetch(typing: Any, array: Any, first: Any, further: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        indices = [args[1]] + [args[1].type(0)] * (array.ndim - 1)
        address = builder.gep(element_address(context, builder, array, args[0], indices), [args[2]])
        flags = map(ir.IntType(32), (0, 3, 1))  # to be read; into every cache; data
        call_llvm(builder, "prefetch.p0", ir.VoidType(), builder.bitcast(address, cgutils.voidptr_t), *flags)

    return types.none(array, types.int64, types.int64), generate


@instruction(_prefetch)
def prefetch(array: Array, first: int, further: int) -> None:
    """Start loading the cache line that lies `further` elements beyond the start of `array[first]`."""


@kernel
def prefetch_words(words: Array) -> None:
    """Start loading a row of 8-byte numbers."""
    for word in range(0, len(words), LINE_WORDS):
        prefetch(words, word, 0)
