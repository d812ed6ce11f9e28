"""Passing an index's candidates through its sieve."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ZERO, append_positions, bit, signed
from lcs_fast.kernels.index import MatchIndex, append_slots, locate, mark_words, word_place
from lcs_fast.kernels.sieve import sift_word


@routine
def sift_candidates(index: MatchIndex, shape: int, x: Array, doubtful: Array) -> int:
    """In `index.found`, mark the slots that may lie within reach of `x`, which `can_sift` has accepted.

    Those that do not surely match are also listed in `doubtful`. Returns their number.
    """
    sieve = index.sieve
    n_words = index.used_words[0]
    for i in range(len(x)):
        sieve.point[i] = np.rint(2**15 * (x[i] - 0.5))
    locate(index, x)
    for first in range(0, n_words, 64):
        mark_words(index, first)
    for word in range(n_words):
        slots = index.found[word_place(word)]
        near = sure = ZERO
        if slots:
            near, sure = sift_word(sieve.rows[word], shape, sieve.point)
        index.found[word_place(word)] = slots & near
        sieve.doubtful[word] = slots & near & ~sure
    # In the loop above, each mispredicted branch of this one would wait for a word's arithmetic.
    count = 0
    for word in range(n_words):
        count = append_positions(doubtful, count, word, sieve.doubtful[word])
    return count


@kernel
def unmark_misses(index: MatchIndex, slots: Array, distances: Array) -> None:
    for position in range(len(slots)):
        slot = signed(slots[position])
        index.found[word_place(slot >> 6)] ^= ZERO if distances[position] < 1.0 else bit(slot)


@kernel
def list_marked(index: MatchIndex, members: Array) -> int:
    """List, in rising order, the slots that are marked in `index.found`."""
    count = 0
    for word in range(index.used_words[0]):
        count = append_slots(members, count, word, index.found[word_place(word)])
    return count
