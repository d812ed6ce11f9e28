"""Single words: counting bits, and listing them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import JIT_DISABLED, kernel

ZERO = np.uint64(0)
ONE = np.uint64(1)
ALL_BITS = ~ZERO


def instruction(typer: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Replace the decorated Python body by the intrinsic that `typer` defines."""
    return lambda python_body: python_body if JIT_DISABLED else intrinsic(typer)


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """For intrinsics: generate a call of one of LLVM's own functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)


def element_address(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    """For intrinsics: a pointer into an array, which NUMBA_BOUNDSCHECK checks like any other access."""
    view = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, view, indices, boundscheck=context.enable_boundscheck)


def _popcount(typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _trailing_zeros(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


@instruction(_popcount)
def popcount(word: np.uint64 | int) -> int:
    return int(word).bit_count()


@instruction(_trailing_zeros)
def trailing_zeros(word: np.uint64 | int) -> int:
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def _signed(typing: Any, value: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: args[0]


@instruction(_signed)
def signed(value: Any) -> int:
    """A narrow unsigned integer as int64. In Numba `int` keeps it unsigned, and uint64 + int64 is a float."""
    return int(value)


def _rarely(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag = context.is_true(builder, signature.args[0], args[0])
        return call_llvm(builder, "expect.i1", flag.type, flag, flag.type(0))

    return types.boolean(value), generate


@instruction(_rarely)
def rarely(value: Any) -> bool:
    """`bool(value)`, with a hint that keeps the true branch's code and spills out of the way of the other."""
    return bool(value)


@kernel
def larger(a: float, b: float) -> float:
    """One instruction, where the built-in `max` adds a slow test for NaN."""
    return a if a > b else b


@kernel
def bit(position: int) -> np.uint64:
    """The bit that stands for `position` in its 64-bit word."""
    return ONE << np.uint64(position & 63)


@kernel
def append_positions(listed: Array, count: int, word: int, bits: np.uint64) -> int:
    """Append the positions of the bits set in a bitset's word number `word`. Returns the new count."""
    while bits:
        listed[count] = 64 * word + trailing_zeros(bits)
        count += 1
        bits &= bits - ONE
    return count


@kernel
def keep_marked(values: Array, kept: int, start: int, marks: np.uint64) -> int:
    """Append `values[start + i]`, for each bit i of `marks`, to the first `kept` values.

    Filters collect marks in a register first: a store whose address waits for a test stalls every later load.
    """
    while marks:
        values[kept] = values[start + trailing_zeros(marks)]
        kept += 1
        marks &= marks - ONE
    return kept
