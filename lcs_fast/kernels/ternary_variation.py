"""Covering, crossover and mutation of ternary conditions."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ZERO, bit
from lcs_fast.kernels.random import random_bits, random_uniform
from lcs_fast.kernels.ternary import check_bits

_VARIED = {"state": "uint64[4]!", "tested": "uint64[N,w]!", "bits": "uint64[N,w]!"}


@kernel
def clear_ternary(tested: Array, bits: Array, slot: int) -> None:
    """Make every position #."""
    for word in range(tested.shape[1]):
        tested[slot, word] = bits[slot, word] = ZERO


@kernel
def write_position(tested: Array, bits: Array, slot: int, i: int, tests: bool, one: bool) -> None:
    """Make position `i` # unless it `tests`, and otherwise 1 or 0."""
    word = i >> 6
    mask = bit(i)
    tested[slot, word] = tested[slot, word] & ~mask | (mask if tests else ZERO)
    bits[slot, word] = bits[slot, word] & ~mask | (mask if tests and one else ZERO)


def _check_input(tested: Array, x: Array, **_: Any) -> None:
    require(tested.shape[1] == -(-len(x) // 64), "tested and bits must have a word for every 64 inputs of x")
    check_bits(x)


@public(_check_input, **_VARIED, slot="int<N", x="float64[n]")
def cover_ternary(state: Array, tested: Array, bits: Array, slot: int, x: Array, dont_care: float) -> None:
    """Write to `slot` a condition that matches `x`, in which each position is # with the probability `dont_care`.

    `tested` and `bits` are uint64 (N, ⌈n/64⌉), and `x` is float64 (n,) of 0 and 1. Changes `state` and the slot.

    Examples
    --------
    >>> tested, bits = pack_conditions(["###"])
    >>> cover_ternary(random_state(1), tested, bits, 0, np.array([1.0, 0.0, 1.0]), 0.0)
    >>> bin(tested.item()), bin(bits.item())
    ('0b111', '0b101')
    """
    clear_ternary(tested, bits, slot)
    for i in range(len(x)):
        write_position(tested, bits, slot, i, random_uniform(state) >= dont_care, x[i] == 1.0)


@public(**_VARIED, first="int<N", second="int<N")
def cross_ternary(state: Array, tested: Array, bits: Array, first: int, second: int) -> None:
    """Swap each position of two conditions with the probability 1/2, which is uniform crossover.

    `tested` and `bits` are uint64 (N, ⌈n/64⌉). Changes `state` and both slots.

    Examples
    --------
    >>> tested, bits = pack_conditions(["1111", "####"])
    >>> cross_ternary(random_state(1), tested, bits, 0, 1)
    >>> bin(tested.sum())
    '0b1111'
    """
    for word in range(tested.shape[1]):
        coins = random_bits(state)
        for array in (tested, bits):
            swapped = (array[first, word] ^ array[second, word]) & coins
            array[first, word] ^= swapped
            array[second, word] ^= swapped


@public(_check_input, **_VARIED, slot="int<N", x="float64[n]")
def mutate_ternary(state: Array, tested: Array, bits: Array, slot: int, x: Array, rate: float) -> None:
    """With the probability `rate` for each position, turn a test into #, and # into the bit of `x`.

    This is niche mutation: a condition that matches `x` still does. The arrays are as for `cover_ternary`.
    Changes `state` and the slot.

    Examples
    --------
    >>> tested, bits = pack_conditions(["##1"])
    >>> mutate_ternary(random_state(1), tested, bits, 0, np.array([1.0, 0.0, 1.0]), 1.0)
    >>> bin(tested.item()), bin(bits.item())
    ('0b11', '0b1')
    """
    for i in range(len(x)):
        if random_uniform(state) < rate:
            write_position(tested, bits, slot, i, not tested[slot, i >> 6] & bit(i), x[i] == 1.0)
