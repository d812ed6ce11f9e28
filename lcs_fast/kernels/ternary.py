"""Conditions over bits, in which each position is 0, 1 or # ("don't care"), and their index.

A condition has two words per 64 inputs: the positions that it tests, and their values. For each group of four inputs
and each of its 16 values, the index has a bitset of the slots that accept it, so a match set is one AND per group.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numeric_array, refuse_cells
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ONE, ZERO, bit, signed, trailing_zeros
from lcs_fast._compiler.simd.lanes import lane_array
from lcs_fast.kernels.index import MatchIndex, check_index, list_located, mark_live, new_index, word_place
from lcs_fast.kernels.slots import digest_of

DONT_CARE = -1

_ODD = np.uint64(0xD1342543DE82EF95)
_NIBBLE = np.uint64(15)
# At 16·tested + bits, a mask of the values of four inputs that pass.
_ACCEPTED = np.array(
    [sum(1 << value for value in range(16) if not (value ^ code) & code >> 4) for code in range(256)], np.uint16
).view(np.int16)
_SYMBOLS = {"0": 0, "1": 1, "#": DONT_CARE}


def as_positions(conditions: ArrayLike) -> Array:
    """Strings such as "01#", or rows of 0, 1 and -1, as checked int8 rows."""
    require(not isinstance(conditions, str), "conditions must be a list, even of one string")
    texts = np.asarray(conditions, object)
    if texts.ndim == 1 and all(isinstance(text, str) for text in texts):
        for text in texts:
            if len(text) != len(texts[0]) or set(text) - set(_SYMBOLS):
                raise ValueError(f"conditions must be equally long and consist of 0, 1 and #, unlike {text!r:.80}")
        conditions = [[_SYMBOLS[symbol] for symbol in text] for text in texts]
    positions = numeric_array("conditions", conditions)
    require(positions.ndim == 2, "conditions must be a list of strings such as '01#', or a table of 0, 1 and -1")
    refuse_cells("conditions", positions, ~np.isin(positions, list(_SYMBOLS.values())), "is not 0, 1 or -1 for #")
    return positions.astype(np.int8)


def pack_conditions(conditions: ArrayLike) -> tuple[Array, Array]:
    """Return `tested` and `bits`, uint64 (N, ⌈n/64⌉), for strings such as "01#" or rows of 0, 1 and -1. Python only.

    Input i is bit i % 64 of word i // 64. Where `tested` is 0, so is `bits`.

    Examples
    --------
    >>> [words.tolist() for words in pack_conditions(["01#", "##1"])]
    [[[3], [4]], [[2], [4]]]
    """
    positions = as_positions(conditions)

    def words(marks: Array) -> Array:
        padded = np.pad(marks, ((0, 0), (0, -marks.shape[1] % 64)))
        return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view("<u8").astype(np.uint64)

    return words(positions != DONT_CARE), words(positions == 1)


def unpack_conditions(tested: Array, bits: Array, n_inputs: int) -> Array:
    def marks(words: Array) -> Array:
        return np.unpackbits(words.astype("<u8").view(np.uint8), axis=1, bitorder="little")[:, :n_inputs]

    return np.where(marks(tested), marks(bits).astype(np.int8), np.int8(DONT_CARE))


def new_ternary_index(capacity: int, n_inputs: int) -> MatchIndex:
    """Return an empty index of ternary conditions, which `index_remove` and `share_index` take too. Python only.

    Examples
    --------
    >>> match_ternary(new_ternary_index(capacity=9, n_inputs=3), np.zeros(3), np.zeros(9, int))
    0
    """
    groups = -(-whole_number("n_inputs", n_inputs, 1) // 4)
    index = new_index(capacity, groups, shape=0)
    index.edges[:] = 0  # here they hold each group's mask of accepted values
    # No index of boxes has a negative reach, so that marks this kind and keeps its number of inputs.
    return index._replace(cells=lane_array(len(index.live), 16 * groups), bins=16, reach=-float(n_inputs))


def _checked_inputs(index: MatchIndex, slot: int = 0) -> int:
    check_index(index, slot=slot)
    require(index.bins == 16 and -(index.reach // 4) == len(index.columns), "index must come from new_ternary_index")
    return int(-index.reach)


def _check_insertion(index: MatchIndex, slot: int, tested: Array, **_: Any) -> None:
    n = _checked_inputs(index, slot)
    fits = tested.shape[1] == -(-n // 64) and not int(tested[slot, -1]) >> (n - 1) % 64 + 1
    require(fits, f"the condition must have the index's {n} inputs")


@public(_check_insertion, tested="uint64[N,w]", bits="uint64[N,w]", slot="int<N")
def ternary_insert(index: MatchIndex, tested: Array, bits: Array, slot: int) -> None:
    """Enter `slot`, or bring it up to date. `tested` and `bits` are as `pack_conditions` gives them. Changes `index`.

    Examples
    --------
    >>> index = new_ternary_index(2, 3)
    >>> ternary_insert(index, *pack_conditions(["01#", "##1"]), 1)
    >>> match_ternary(index, np.array([0.0, 1.0, 1.0]), np.zeros(2, int))
    1
    """
    block, word = word_place(slot >> 6)
    mask = bit(slot)
    for group in range(len(index.columns)):
        shift = np.uint64(4 * group & 63)
        tests = tested[slot, group >> 4] >> shift & _NIBBLE
        values = bits[slot, group >> 4] >> shift & _NIBBLE
        accepted = _ACCEPTED[16 * signed(tests) + signed(values)]
        changed = np.uint64((signed(accepted) ^ signed(index.edges[group >> 4, slot, group & 15])) & 0xFFFF)
        index.edges[group >> 4, slot, group & 15] = accepted
        while changed:
            index.cells[block, 16 * group + trailing_zeros(changed), word] ^= mask
            changed &= changed - ONE
    mark_live(index, slot)


def check_bits(x: Array) -> None:
    require(np.isin(x, (0, 1)).all(), "x must hold only 0 and 1")


def _check_match(index: MatchIndex, x: Array, members: Array, **_: Any) -> None:
    n = _checked_inputs(index)
    capacity = index.edges.shape[1]
    require(len(x) == n, f"x must have the index's {n} inputs")
    check_bits(x)
    require(min(len(members), np.iinfo(members.dtype).max) >= capacity, f"members must have room for {capacity} slots")


@public(_check_match, x="float64[n]", members="int[m]!")
def match_ternary(index: MatchIndex, x: Array, members: Array) -> int:
    """Write the slots that match `x`, float64 (n,) of 0 and 1, to `members` in rising order. Returns their number.

    `members` is integer, with room for all of the index's slots.

    Examples
    --------
    >>> index, members = new_ternary_index(3, 3), np.zeros(3, int)
    >>> for slot in range(3):
    ...     ternary_insert(index, *pack_conditions(["01#", "1##", "##1"]), slot)
    >>> members[: match_ternary(index, np.array([0.0, 1.0, 1.0]), members)].tolist()
    [0, 2]
    """
    whole = len(x) >> 2
    for group in range(whole):
        four = x[4 * group :]
        index.columns[group] = 16 * group + int(four[0] + 2.0 * four[1] + (4.0 * four[2] + 8.0 * four[3]))
    if whole < len(index.columns):
        value = 0
        for i in range(len(x) & 3):
            value |= int(x[4 * whole + i]) << i
        index.columns[whole] = 16 * whole + value
    return list_located(index, members)


@public(tested="uint64[N,w]", bits="uint64[N,w]", general="int<N", specific="int<N")
def ternary_holds(tested: Array, bits: Array, general: int, specific: int) -> bool:
    """Return whether the condition in `general` matches all that the one in `specific` does, as subsumption asks.

    `tested` and `bits` are as `pack_conditions` gives them. A condition holds itself. Changes nothing.

    Examples
    --------
    >>> conditions = pack_conditions(["0##", "01#"])
    >>> ternary_holds(*conditions, 0, 1), ternary_holds(*conditions, 1, 0)
    (True, False)
    """
    excluded = ZERO
    for word in range(tested.shape[1]):
        excluded |= tested[general, word] & (~tested[specific, word] | (bits[general, word] ^ bits[specific, word]))
    return excluded == ZERO


@public(tested="uint64[N,w]", bits="uint64[N,w]", first="int<N", second="int<N")
def same_ternary(tested: Array, bits: Array, first: int, second: int) -> bool:
    """Return whether two conditions are identical. The arrays are as for `ternary_holds`. Changes nothing.

    Examples
    --------
    >>> conditions = pack_conditions(["01#", "01#", "010"])
    >>> same_ternary(*conditions, 0, 1), same_ternary(*conditions, 0, 2)
    (True, False)
    """
    return ternary_holds(tested, bits, first, second) & ternary_holds(tested, bits, second, first)


@kernel
def ternary_hash(tested: Array, bits: Array, slot: int) -> np.uint32:
    mixed = ZERO
    for word in range(tested.shape[1]):
        for array in (tested, bits):
            product = (mixed ^ array[slot, word]) * _ODD
            mixed = product ^ product >> np.uint64(32)
    return digest_of(mixed)
