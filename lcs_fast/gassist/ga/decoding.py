"""Turns a generation's rules into what the table is matched with.

Most changes to a numeric test only move its interval boundaries, so many rules with different genes exclude the
same rows. Those that also have the same class share one *meaning*, which is matched once.
"""

import numpy as np

from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE, ZERO, popcount, signed, trailing_zeros
from lcs_fast.gassist.ga.encoding import Encoding, grid_of, ones
from lcs_fast.gassist.ga.state import GAssistState, Meanings, RulePool

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _decode(encoding: Encoding, pool: RulePool, rule: int, meanings: Meanings, end: int) -> int:
    """Set a rule's theory length and size, append its exclusions at `end`, and return their new end."""
    genes, nominal_bits = pool.genes[rule], encoding.first_bit[len(encoding.n_values)]
    intervals = restrictions = 0
    for first in range(0, len(genes), 64):
        # Few tests reject anything, so find those without branches.
        restricting = ZERO
        for step in range(min(len(genes) - first, 64)):
            word = first + step
            intervals += popcount(genes[word] & encoding.start_bits[word])
            failing = ~genes[word] & ones(encoding.grid_bins[word, grid_of(genes[word])])
            restricting |= np.uint64(failing != 0) << np.uint64(step)
        while restricting:
            word = first + trailing_zeros(restricting)
            restricting &= restricting - ONE
            grid = grid_of(genes[word])
            bins, columns = encoding.grid_bins[word, grid], encoding.grid_columns[word, grid]
            failing = ~genes[word] & ones(bins)
            changes = popcount((failing ^ (failing >> 1)) & ones(bins - 1)) - (failing & 1) - (failing >> (bins - 1))
            restrictions += changes if encoding.start_bits[word] else popcount(failing)
            while failing:
                carried = failing + (failing & -failing)  # the carry clears the lowest run and marks its end
                low, high = columns[trailing_zeros(failing)], columns[trailing_zeros(carried)]
                meanings.exclusions[end, 0], meanings.exclusions[end, 1] = low, high
                end += low != high  # bins that hold no training value need no work
                failing &= carried
    pool.theory_length[rule] = nominal_bits + intervals + len(encoding.numeric) + restrictions
    pool.size[rule] = nominal_bits + intervals + 1
    return end


@kernel
def _same(meanings: Meanings, a: int, b: int) -> bool:
    pairs, first, second = meanings.exclusions, meanings.starts[a], meanings.starts[b]
    length = meanings.starts[a + 1] - first
    if meanings.starts[b + 1] - second != length or meanings.label[a] != meanings.label[b]:
        return False
    same = True
    for i in range(length):
        same &= (pairs[first + i, 0] == pairs[second + i, 0]) & (pairs[first + i, 1] == pairs[second + i, 1])
    return same


@kernel
def _first_alike(meanings: Meanings, newest: int, hash_bits: int) -> int:
    """An earlier meaning that equals the newest; else the newest, which then enters the hash table."""
    digest = np.uint64(meanings.label[newest]) * _MIXER
    for i in range(meanings.starts[newest], meanings.starts[newest + 1]):
        digest = (digest + (np.uint64(meanings.exclusions[i, 0]) << np.uint64(16)) + meanings.exclusions[i, 1]) * _MIXER
    bucket = np.int64(digest >> np.uint64(64 - hash_bits))
    while meanings.buckets[bucket] >= 0:
        if _same(meanings, meanings.buckets[bucket], newest):
            return signed(meanings.buckets[bucket])
        bucket = (bucket + 1) & ones(hash_bits)
    meanings.buckets[bucket] = newest
    return newest


@kernel
def _sort_by_length(meanings: Meanings, count: int) -> None:
    """A counting sort. In this order the processor can predict how long matching loops."""
    starts, places = meanings.starts, meanings.length_places
    for length in range(len(places)):
        places[length] = 0
    for meaning in range(count):
        places[starts[meaning + 1] - starts[meaning]] += 1
    for length in range(1, len(places)):
        places[length] += places[length - 1]
    for meaning in range(count - 1, -1, -1):
        length = starts[meaning + 1] - starts[meaning]
        places[length] -= 1
        meanings.order[places[length]] = meaning


@routine
def decode_rules(encoding: Encoding, state: GAssistState) -> None:
    """Give each of the generation's distinct rules its meaning, theory length and size."""
    pool, meanings, count, hash_bits = state.pool, state.meanings, 0, 1
    while 1 << hash_bits < 2 * state.progress.n_distinct:
        hash_bits += 1
    for bucket in range(1 << hash_bits):
        meanings.buckets[bucket] = -1
    meanings.starts[0] = 0
    for rule in state.distinct[: state.progress.n_distinct]:
        meanings.starts[count + 1] = _decode(encoding, pool, rule, meanings, meanings.starts[count])
        meanings.label[count] = pool.label[rule]
        meaning = pool.meaning[rule] = _first_alike(meanings, count, hash_bits)
        count += meaning == count
    _sort_by_length(meanings, count)
    state.progress.n_meanings = count
