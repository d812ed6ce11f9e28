"""Arithmetic on vectors of int16. Sums and products wrap round, unless the name says otherwise."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from lcs_fast._compiler.simd.bits import call_llvm
from lcs_fast._compiler.simd.vectors import as_word, pairwise, word_of_flags


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    wide = ir.VectorType(ir.IntType(32), a.type.count)
    product = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
    return builder.trunc(builder.lshr(product, wide([16] * wide.count)), a.type)


def _llvm_function(name: str) -> Any:
    return lambda builder, a, b: call_llvm(builder, f"{name}.v{a.type.count}i16", a.type, a, b)


def _capped_magnitude(builder: Any, a: Any, cap: Any) -> Any:
    return _llvm_function("smin")(builder, _llvm_function("abs")(builder, a, ir.IntType(1)(0)), cap)


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    return as_word(builder, builder.icmp_signed("<", a, b))


plus = pairwise(ir.IRBuilder.add, operator.add)
times = pairwise(ir.IRBuilder.mul, operator.mul)
high_product = pairwise(_high_product, lambda a, b: np.int16(a.astype(int) * b >> 16))  # ⌊a·b / 2¹⁶⌋
saturating_plus = pairwise(_llvm_function("sadd.sat"), lambda a, b: np.int16(np.clip(a.astype(int) + b, -32768, 32767)))
maximum = pairwise(_llvm_function("smax"), np.maximum)
capped_magnitude = pairwise(_capped_magnitude, lambda a, cap: np.minimum(abs(a), cap))
bits_below = pairwise(_bits_below, lambda a, b: word_of_flags(a < b), types.uint64)
