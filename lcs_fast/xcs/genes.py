"""XCS's genes in the shared covering and GA: an action, and a ternary or a real condition."""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ALL_BITS, ZERO, bit
from lcs_fast._compiler.switch import extends, usual
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.random import random_below, random_bits, random_uniform
from lcs_fast.kernels.sieve import Sieve
from lcs_fast.kernels.slots import digest_of
from lcs_fast.kernels.ternary import DONT_CARE, ternary_insert
from lcs_fast.michigan import genes
from lcs_fast.xcs.state import BitSettings, BoxSettings

_copy_box, _mutate_box, _hash_box, _same_box, _settle_box = map(
    usual, (genes.copy_genes, genes.mutate_genes, genes.hash_genes, genes.same_genes, genes.settle_genes)
)
_ODD, _HALF_WORD = np.uint64(0xD1342543DE82EF95), np.uint64(32)


@kernel
def position(population: Any, slot: int, i: int) -> int:
    """What a ternary condition asks of input `i`: 0, 1, or -1 for #."""
    _check_position(population, slot, i)
    if not population.tested[slot, i >> 6] & bit(i):
        return DONT_CARE
    return 1 if population.bits[slot, i >> 6] & bit(i) else 0


@kernel
def set_position(population: Any, slot: int, i: int, value: float) -> None:
    """Makes a ternary condition ask 0 or 1 of input `i`, or with -1 nothing."""
    _check_position(population, slot, i)
    if value != 0 and value != 1 and value != DONT_CARE:
        raise ValueError("a position must be 0, 1 or -1 for #")
    _write(population, slot, i, value != DONT_CARE, value == 1)


@kernel
def _check_position(pop: Any, slot: int, i: int) -> None:
    if not (0 <= i < pop.params.n_inputs and 0 <= slot < len(pop.tested) and pop.tested.shape[1]):
        raise IndexError("there is no such position of a ternary condition")


@kernel
def _write(pop: Any, slot: int, i: int, tests: bool, one: bool) -> None:
    word, mask = i >> 6, bit(i)
    pop.tested[slot, word] = pop.tested[slot, word] & ~mask | (mask if tests else ZERO)
    pop.bits[slot, word] = pop.bits[slot, word] & ~mask | (mask if tests and one else ZERO)


@extends(genes.cover_genes, BitSettings)
def _cover_bits(pop: Any, slot: int, x: Array, random: Array) -> None:
    for i in range(len(x)):
        _write(pop, slot, i, random_uniform(random) >= pop.params.dont_care, x[i] == 1.0)


@extends(genes.blank_genes, BitSettings)
def _blank_bits(pop: Any, slot: int, x: Array) -> None:
    for word in range(pop.tested.shape[1]):
        pop.tested[slot, word] = pop.bits[slot, word] = ZERO


@extends(genes.copy_genes, BitSettings)
def _copy_bits(pop: Any, source: int, target: int) -> None:
    for word in range(pop.tested.shape[1]):
        pop.tested[target, word], pop.bits[target, word] = pop.tested[source, word], pop.bits[source, word]
    pop.action[target] = pop.action[source]


@extends(genes.copy_genes, BoxSettings)
def _copy_box_rule(pop: Any, source: int, target: int) -> None:
    _copy_box(pop, source, target)
    pop.action[target] = pop.action[source]


@extends(genes.cross_genes, BitSettings)
def _cross_bits(pop: Any, first: int, second: int, random: Array) -> None:
    for word in range(pop.tested.shape[1]):
        coins = random_bits(random)
        for array in (pop.tested, pop.bits):
            swapped = (array[first, word] ^ array[second, word]) & coins
            array[first, word] ^= swapped
            array[second, word] ^= swapped


@extends(genes.mutate_genes, BitSettings)
def _mutate_bits(pop: Any, slot: int, random: Array) -> None:
    """Niche mutation, between # and the input's bit."""
    rate = pop.params.mutation_rate
    for i in range(len(pop.input)):
        if random_uniform(random) < rate:
            _write(pop, slot, i, not pop.tested[slot, i >> 6] & bit(i), pop.input[i] == 1.0)
    _mutate_action(pop, slot, random)


@extends(genes.mutate_genes, BoxSettings)
def _mutate_box_rule(pop: Any, slot: int, random: Array) -> None:
    _mutate_box(pop, slot, random)
    _mutate_action(pop, slot, random)


@kernel
def _mutate_action(pop: Any, slot: int, random: Array) -> None:
    if random_uniform(random) < pop.params.mutation_rate and pop.params.n_actions > 1:
        other = random_below(random, pop.params.n_actions - 1)
        pop.action[slot] = other + (other >= pop.action[slot])


@kernel
def _stirred(digest: np.uint64, word: np.uint64) -> np.uint64:
    product = (digest ^ word) * _ODD
    return product ^ product >> _HALF_WORD


@extends(genes.hash_genes, BitSettings)
def _hash_bits(pop: Any, slot: int) -> np.uint32:
    digest = _stirred(ZERO, np.uint64(pop.action[slot]))
    for word in range(pop.tested.shape[1]):
        digest = _stirred(_stirred(digest, pop.tested[slot, word]), pop.bits[slot, word])
    return digest_of(digest)


@extends(genes.hash_genes, BoxSettings)
def _hash_box_rule(pop: Any, slot: int) -> np.uint32:
    return digest_of(_stirred(np.uint64(_hash_box(pop, slot)), np.uint64(pop.action[slot])))


@extends(genes.same_genes, BitSettings)
def _same_bits(pop: Any, first: int, second: int) -> bool:
    same = pop.action[first] == pop.action[second]
    for word in range(pop.tested.shape[1]):
        same &= pop.tested[first, word] == pop.tested[second, word]
        same &= pop.bits[first, word] == pop.bits[second, word]
    return same


@extends(genes.same_genes, BoxSettings)
def _same_box_rule(pop: Any, first: int, second: int) -> bool:
    return pop.action[first] == pop.action[second] and _same_box(pop, first, second)


@extends(genes.make_findable, BitSettings)
def _enter_bits(pop: Any, index: MatchIndex, sieve: Sieve, slot: int) -> None:
    ternary_insert(index, pop.tested, pop.bits, slot)


@extends(genes.settle_genes, BitSettings, BoxSettings)
def _settle_rule(pop: Any, slot: int) -> None:
    _settle_box(pop, slot)
    if not 0 <= pop.action[slot] < pop.params.n_actions:
        raise ValueError("it left an action that is not from 0 to n_actions - 1")
    for word in range(pop.tested.shape[1]):
        pop.tested[slot, word] &= ALL_BITS >> np.uint64(max(64 * (word + 1) - pop.params.n_inputs, 0))
        pop.bits[slot, word] &= pop.tested[slot, word]
