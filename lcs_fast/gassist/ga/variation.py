"""Crossover, mutation, and the split, merge and reinitialise operators of ADI."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import prefetch_words
from lcs_fast.gassist.ga.encoding import WORD_VALUES, Encoding, count_intervals, grid_of, interval_bits, ones
from lcs_fast.gassist.ga.genes import merge_test, new_numeric_test, random_other_class, split_test
from lcs_fast.gassist.ga.pool import copy_rules, new_rule, offspring_row, own_rule
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.gassist.ga.views import EditedEncoding, EditedState
from lcs_fast.kernels.random import random_below, random_uniform

_CLASS_MUTATION = 0.1
_SPLIT, _MERGE, _REINITIALISE = range(3)


@kernel
def _locate_bit(encoding: Encoding | EditedEncoding, gene: int) -> tuple[int, int]:
    """The word and the place in it of a rule's bit, when all attributes are nominal."""
    attribute = 0
    for boundary in encoding.first_bit[1:]:
        attribute += boundary <= gene
    value = gene - encoding.first_bit[attribute]
    return encoding.first_word[attribute] + value // WORD_VALUES, value % WORD_VALUES


@kernel
def _draw_cut(encoding: Encoding, random: Array) -> tuple[int, int, bool]:
    """Where a hybrid rule turns from head to tail, as a word and a bit, and whether the class is the head's."""
    n_attributes = len(encoding.n_values)
    if len(encoding.numeric):
        attribute = random_below(random, n_attributes + 1)
        return encoding.first_word[attribute], 0, attribute == n_attributes
    n_bits = encoding.first_bit[n_attributes]
    gene = random_below(random, n_bits + 2)
    word, place = _locate_bit(encoding, min(gene, n_bits))
    return word, place, gene > n_bits


@kernel
def _splice(
    settings: GAssistSettings,
    state: GAssistState,
    head: int,
    i: int,
    tail: int,
    j: int,
    cut: tuple[int, int, bool],
    child: int,
) -> None:
    """The head's rules before i, a hybrid of its rule i and the tail's rule j, and the tail's rules after j."""
    lists, genes = state.lists, state.pool.genes
    left, right, hybrid = lists.rules[head, i], lists.rules[tail, j], signed(lists.rules[head, i])
    if left != right:
        hybrid = new_rule(state)
        cut_word, place, head_class = cut
        for word in range(genes.shape[1]):
            from_head = -1 if word < cut_word else ones(place) if word == cut_word else 0
            genes[hybrid, word] = genes[left, word] & from_head | genes[right, word] & ~from_head
        state.pool.label[hybrid] = state.pool.label[left if head_class else right]
    length = min(i + lists.length[tail] - j, settings.most_explicit_rules)
    for position in range(length):
        source, offset = (head, 0) if position < i else (tail, j - i)
        lists.rules[child, position] = lists.rules[source, position + offset]
    lists.rules[child, i] = hybrid
    lists.length[child], lists.default[child] = length, lists.default[head]


@routine
def cross(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> None:
    """Make the offspring from the selected parents. A parent waits for a mate with the same default class."""
    lists, waiting, random, child = state.lists, state.niches.waiting, state.random, offspring_row(state)
    for niche in range(len(waiting)):
        waiting[niche] = -1
    for parent in state.niches.selected:
        niche = lists.default[parent] + 1
        if random_uniform(random) >= settings.crossover_rate:
            copy_rules(lists, parent, child)
            child += 1
        elif waiting[niche] < 0:
            waiting[niche] = parent
        else:
            mate, waiting[niche] = waiting[niche], -1
            i, j = random_below(random, lists.length[parent]), random_below(random, lists.length[mate])
            cut = _draw_cut(encoding, random)
            _splice(settings, state, parent, i, mate, j, cut, child)
            _splice(settings, state, mate, j, parent, i, cut, child + 1)
            child += 2
    for odd_one in waiting:
        if odd_one >= 0:
            copy_rules(lists, odd_one, child)
            child += 1


@routine
def mutate(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> None:
    first = offspring_row(state)
    for row in range(first, first + settings.population_size):
        if random_uniform(state.random) < settings.mutation_rate:
            mutate_row(settings.n_classes, encoding, state, row, state.random)


@kernel
def mutate_row(
    n_classes: int, encoding: Encoding | EditedEncoding, state: GAssistState | EditedState, row: int, random: Array
) -> None:
    lists, pool = state.lists, state.pool
    rule = own_rule(state, row, random_below(random, lists.length[row]))
    label = -1
    if random_uniform(random) < _CLASS_MUTATION:
        label = random_other_class(n_classes, random, lists.default[row], pool.label[rule])
    if label >= 0:
        pool.label[rule] = label
    else:
        _flip_bit(encoding, random, pool.genes[rule])


@kernel
def _flip_bit(encoding: Encoding | EditedEncoding, random: Array, genes: Array) -> None:
    n_attributes = len(encoding.n_values)
    if len(encoding.numeric) == 0:
        word, place = _locate_bit(encoding, random_below(random, encoding.first_bit[n_attributes]))
        genes[word] ^= 1 << place
        return
    attribute = random_below(random, n_attributes)
    word = encoding.first_word[attribute]
    if encoding.n_values[attribute]:
        value = random_below(random, encoding.n_values[attribute])
        genes[word + value // WORD_VALUES] ^= 1 << (value % WORD_VALUES)
    else:
        test = genes[word]
        bins = encoding.grid_bins[word, grid_of(test)]
        genes[word] ^= interval_bits(test, bins, random_below(random, count_intervals(test)))


@kernel
def _gap(random: Array, scale: float) -> int:
    """How many tests pass before the next one is hit. One geometric draw replaces a draw for each test."""
    return int(min(math.log(1.0 - random_uniform(random)) * scale, 1e15))


@kernel
def _prefetch_genes(state: GAssistState, row: int) -> None:
    for rule in state.lists.rules[row, : state.lists.length[row]]:
        prefetch_words(state.pool.genes[rule])


@routine
def adapt_intervals(settings: GAssistSettings, encoding: Encoding, state: GAssistState) -> None:
    """Split, merge and reinitialise: each hits every numeric test of every offspring with its own probability."""
    lists, random, first, n_numeric = state.lists, state.random, offspring_row(state), len(encoding.numeric)
    progress = state.progress.generation / settings.n_generations
    reinitialise_rate = (
        settings.reinitialise_begin + (settings.reinitialise_end - settings.reinitialise_begin) * progress
    )
    for operator, rate in enumerate((settings.split_rate, settings.merge_rate, reinitialise_rate)):
        if rate < 1e-15 or n_numeric == 0:
            continue
        scale = 1.0 / math.log1p(-rate) if rate < 1.0 else 0.0
        hit = _gap(random, scale)
        for row in range(first, first + settings.population_size):
            _prefetch_genes(state, row + 1)
            while hit < lists.length[row] * n_numeric:
                position, place = np.uint64(hit) // np.uint64(n_numeric), np.uint64(hit) % np.uint64(n_numeric)
                word = encoding.first_word[encoding.numeric[place]]
                grid_bins = encoding.grid_bins[word]
                test = state.pool.genes[lists.rules[row, position], word]
                if operator == _SPLIT:
                    changed = split_test(random, test, grid_bins[grid_of(test)], settings.max_intervals)
                elif operator == _MERGE:
                    changed = merge_test(random, test, grid_bins[grid_of(test)])
                else:
                    changed = new_numeric_test(random, grid_bins, settings.max_intervals, settings.one_probability)
                if changed != test:
                    state.pool.genes[own_rule(state, row, signed(position)), word] = changed
                hit += 1 + _gap(random, scale)
            hit -= lists.length[row] * n_numeric
