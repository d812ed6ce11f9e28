"""Turns a generation's rules into the exclusions that the table is matched with.

Most changes to a numeric test only move its interval boundaries, so many rules with different genes exclude the
same rows. Those that also have the same class share one phenotype, which is matched once.
"""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE, ZERO, popcount, signed, trailing_zeros
from lcs_fast.gassist.ga.genotype import Encoding, grid_of, ones
from lcs_fast.gassist.ga.state import GAssistState, Phenotypes
from lcs_fast.gassist.loops import counting_sort, fill

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@routine
def decode_rules(encoding: Encoding, state: GAssistState) -> None:
    """Give each of the generation's distinct rules its phenotype, theory length and size."""
    decoded = state.decoded
    phenotypes = state.phenotypes
    nominal_bits = encoding.first_bit[len(encoding.n_values)]
    hash_bits = 1
    while 1 << hash_bits < 2 * state.progress.n_distinct:
        hash_bits += 1
    fill(phenotypes.buckets[: 1 << hash_bits], -1)
    count = 0
    for rule in decoded.distinct[: state.progress.n_distinct]:
        start = phenotypes.starts[count]
        end, intervals, restrictions = _decode(encoding, state.lists.genes[rule], phenotypes.exclusions, start)
        decoded.theory_length[rule] = nominal_bits + intervals + len(encoding.numeric_words) + restrictions
        decoded.size[rule] = nominal_bits + intervals + 1
        phenotypes.starts[count + 1] = end
        phenotypes.length[count] = end - start
        phenotypes.label[count] = state.lists.label[rule]
        phenotype = _first_equal(phenotypes, count, hash_bits)
        decoded.phenotype[rule] = phenotype
        count += phenotype == count
    # In this order the processor can predict how long matching loops.
    counting_sort(phenotypes.length[:count], phenotypes.length_starts, phenotypes.order)
    state.progress.n_phenotypes = count


@kernel
def _decode(encoding: Encoding, genes: Array, exclusions: Array, end: int) -> tuple[int, int, int]:
    """Append a rule's exclusions at `end`. Return their new end, its intervals, and the code of its restrictions."""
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
            bins = encoding.grid_bins[word, grid]
            columns = encoding.grid_columns[word, grid]
            failing = ~genes[word] & ones(bins)
            changes = popcount((failing ^ (failing >> 1)) & ones(bins - 1)) - (failing & 1) - (failing >> (bins - 1))
            restrictions += changes if encoding.start_bits[word] else popcount(failing)
            while failing:
                carried = failing + (failing & -failing)  # The carry clears the lowest run and marks its end.
                low = columns[trailing_zeros(failing)]
                high = columns[trailing_zeros(carried)]
                exclusions[end, 0] = low
                exclusions[end, 1] = high
                end += low != high  # Bins that hold no training value need no work.
                failing &= carried
    return end, intervals, restrictions


@kernel
def _first_equal(phenotypes: Phenotypes, newest: int, hash_bits: int) -> int:
    """Return an earlier phenotype that equals the newest; or else the newest, which then enters the hash table."""
    digest = np.uint64(phenotypes.label[newest]) * _MIXER
    for place in range(phenotypes.starts[newest], phenotypes.starts[newest + 1]):
        digest = (digest + _as_word(phenotypes.exclusions, place)) * _MIXER
    bucket = np.int64(digest >> np.uint64(64 - hash_bits))
    while phenotypes.buckets[bucket] >= 0:
        if _are_equal(phenotypes, phenotypes.buckets[bucket], newest):
            return signed(phenotypes.buckets[bucket])
        bucket = (bucket + 1) & ones(hash_bits)
    phenotypes.buckets[bucket] = newest
    return newest


@kernel
def _are_equal(phenotypes: Phenotypes, one: int, other: int) -> bool:
    if phenotypes.length[one] != phenotypes.length[other] or phenotypes.label[one] != phenotypes.label[other]:
        return False
    pairs = phenotypes.exclusions
    offset = phenotypes.starts[other] - phenotypes.starts[one]
    equal = True
    for place in range(phenotypes.starts[one], phenotypes.starts[one + 1]):
        equal &= _as_word(pairs, place) == _as_word(pairs, place + offset)
    return equal


@kernel
def _as_word(exclusions: Array, place: int) -> np.uint64:
    return np.uint64(exclusions[place, 1]) << np.uint64(32) | exclusions[place, 0]
