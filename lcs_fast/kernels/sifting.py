"""Passing an index's candidates through its sieve."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.simd.bits import ONE, ZERO, bit, popcount, signed, trailing_zeros
from lcs_fast._compiler.simd.vectors import bits_below, maximum, plus
from lcs_fast.kernels.geometry import is_round, rotates
from lcs_fast.kernels.index import MatchIndex, append_slots, locate, mark_words, word_place
from lcs_fast.kernels.sieve import MARGIN, axis_squares

_FEWEST_WORTH_SIEVING = 5  # among 64 slots; fewer candidates are cheaper to test one by one


@routine
def sift_candidates(index: MatchIndex, shape: int, x: Array, reach: float, accept: bool, members: Array) -> int:
    """List, in rising order, the slots that may lie within `reach` radii of `x`.

    With `accept`, those that surely match are not listed but stay marked in the index, for `list_accepted`.
    """
    (rows, widened, point) = index.sieve
    usable = len(rows) > 0 and rotates(shape)
    for i in range(len(x)):
        point[i] = x[i] - 0.5
        usable &= abs(x[i] - 0.5) <= 1.0
    locate(index, x)
    count = 0
    for first in range(0, index.used_words[0], 64):
        occupied = mark_words(index, first)
        while occupied:
            word = first + trailing_zeros(occupied)
            slots = index.found[word_place(word)]
            sure = ZERO
            if usable and popcount(slots) >= _FEWEST_WORTH_SIEVING:
                total = axis_squares(rows, word, 0, point)
                for axis in range(1, rows.shape[1]):
                    squares = axis_squares(rows, word, axis, point)
                    total = plus(total, squares) if is_round(shape) else maximum(total, squares)
                slots &= bits_below(total, (reach + MARGIN) ** 2)
                sure = slots & ~widened[word] & bits_below(total, (1 - MARGIN) ** 2) if accept else ZERO
            index.found[word_place(word)] = sure
            count = append_slots(members, count, word, slots ^ sure)
            occupied &= occupied - ONE
    return count


@routine
def list_accepted(index: MatchIndex, members: Array, count: int, distances: Array) -> int:
    """List the sure matches together with those of the first `count` members that the exact test has accepted."""
    for position in range(count):
        slot = signed(members[position])
        index.found[word_place(slot >> 6)] |= bit(slot) if distances[position] < 1.0 else ZERO
    count = 0
    for word in range(index.used_words[0]):
        count = append_slots(members, count, word, index.found[word_place(word)])
    return count
