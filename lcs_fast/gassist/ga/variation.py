"""Crossover, mutation, and the split, merge and reinitialise operators of ADI."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.simd.memory import prefetch_words
from lcs_fast.gassist.ga.genes import merge_test, new_numeric_test, random_other_class, split_test
from lcs_fast.gassist.ga.genotype import WORD_VALUES, Encoding, count_test_parts, grid_of, locate_part, ones
from lcs_fast.gassist.ga.pool import copy_list, new_rule, offspring_rows, own_rule
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import Chromosomes, Niches
from lcs_fast.gassist.loops import fill
from lcs_fast.kernels.random import random_below, random_uniform

_CLASS_MUTATION = 0.1
_SPLIT = 0
_MERGE = 1

Cut = tuple[int, int, bool]  # a word, a bit in it, and whether the class lies before them


@routine
def cross(settings: GAssistSettings, encoding: Encoding, lists: Chromosomes, niches: Niches, random: Array) -> None:
    """Make the offspring from the selected parents. A parent waits for a mate with the same default class."""
    waiting = niches.waiting
    fill(waiting, -1)
    child = lists.progress.first_offspring
    for parent in niches.selected:
        niche = lists.default[parent] + 1
        mate = waiting[niche]
        if random_uniform(random) >= settings.crossover_rate:
            copy_list(lists, parent, child)
            child += 1
        elif mate < 0:
            waiting[niche] = parent
        else:
            waiting[niche] = -1
            i = random_below(random, lists.length[parent])
            j = random_below(random, lists.length[mate])
            cut = _draw_cut(encoding, random)
            _splice(settings, lists, parent, i, mate, j, cut, child)
            _splice(settings, lists, mate, j, parent, i, cut, child + 1)
            child += 2
    for unmated in waiting:
        if unmated >= 0:
            copy_list(lists, unmated, child)
            child += 1


@kernel
def _draw_cut(encoding: Encoding, random: Array) -> Cut:
    """Draw where a hybrid rule turns from head to tail: between two tests, or between bits if all are nominal."""
    n_attributes = len(encoding.n_values)
    if len(encoding.numeric_words):
        attribute = random_below(random, n_attributes + 1)
        return encoding.first_word[attribute], 0, attribute == n_attributes
    n_bits = encoding.first_bit[n_attributes]
    gene = random_below(random, n_bits + 2)
    attribute, value = _nominal_value(encoding, min(gene, n_bits))
    return encoding.first_word[attribute] + value // WORD_VALUES, value % WORD_VALUES, gene > n_bits


@kernel
def _nominal_value(encoding: Encoding, gene: int) -> tuple[int, int]:
    """Return the attribute and the value that a rule's bit stands for, when all attributes are nominal."""
    attribute = 0
    for boundary in encoding.first_bit[1:]:
        attribute += boundary <= gene
    return attribute, gene - encoding.first_bit[attribute]


@kernel
def _splice(
    settings: GAssistSettings, lists: Chromosomes, head: int, i: int, tail: int, j: int, cut: Cut, child: int
) -> None:
    """Join the head's rules before i, a hybrid of its rule i and the tail's rule j, and the tail's rules after j."""
    genes = lists.genes
    left = signed(lists.rules[head, i])
    right = signed(lists.rules[tail, j])
    hybrid = left
    if left != right:
        hybrid = new_rule(lists)
        cut_word, cut_bit, has_heads_class = cut
        for word in range(genes.shape[1]):
            from_head = -1 if word < cut_word else ones(cut_bit) * (word == cut_word)
            genes[hybrid, word] = genes[left, word] & from_head | genes[right, word] & ~from_head
        lists.label[hybrid] = lists.label[left if has_heads_class else right]
    length = min(i + lists.length[tail] - j, settings.most_explicit_rules)
    for position in range(length):
        source, offset = (head, 0) if position < i else (tail, j - i)
        lists.rules[child, position] = lists.rules[source, position + offset]
    lists.rules[child, i] = hybrid
    lists.length[child] = length
    lists.default[child] = lists.default[head]


@routine
def mutate(settings: GAssistSettings, encoding: Encoding, lists: Chromosomes, random: Array) -> None:
    for row in offspring_rows(settings, lists.progress):
        if random_uniform(random) < settings.mutation_rate:
            mutate_row(settings.n_classes, encoding, lists, row, random)


@kernel
def mutate_row(n_classes: int, encoding: Encoding, lists: Chromosomes, row: int, random: Array) -> None:
    """In one random rule of a list, change the class or flip one part of a test."""
    rule = own_rule(lists, row, random_below(random, lists.length[row]))
    if random_uniform(random) < _CLASS_MUTATION:
        label = random_other_class(n_classes, random, lists.default[row], lists.label[rule])
        if label >= 0:
            lists.label[rule] = label
            return
    genes = lists.genes[rule]
    n_attributes = len(encoding.n_values)
    if len(encoding.numeric_words):
        attribute = random_below(random, n_attributes)
        part = random_below(random, count_test_parts(encoding, genes, attribute))
    else:
        attribute, part = _nominal_value(encoding, random_below(random, encoding.first_bit[n_attributes]))
    word, bits = locate_part(encoding, genes, attribute, part)
    genes[word] ^= bits


@routine
def adapt_intervals(settings: GAssistSettings, encoding: Encoding, lists: Chromosomes, random: Array) -> None:
    """Split, merge and reinitialise: each hits every numeric test of every offspring with its own probability."""
    n_numeric = len(encoding.numeric_words)
    elapsed = lists.progress.generation / settings.n_generations
    first_rate = settings.reinitialise_begin
    reinitialise_rate = first_rate + (settings.reinitialise_end - first_rate) * elapsed
    for operator, rate in enumerate((settings.split_rate, settings.merge_rate, reinitialise_rate)):
        if rate < 1e-15 or n_numeric == 0:
            continue
        scale = 1.0 / math.log1p(-rate) if rate < 1.0 else 0.0
        hit = _gap(random, scale)
        for row in offspring_rows(settings, lists.progress):
            for upcoming in lists.rules[row + 1, : lists.length[row + 1]]:
                prefetch_words(lists.genes[upcoming])
            n_tests = lists.length[row] * n_numeric
            while hit < n_tests:
                position = signed(np.uint64(hit) // np.uint64(n_numeric))  # Division without a sign is faster.
                word = encoding.numeric_words[hit - position * n_numeric]
                grid_bins = encoding.grid_bins[word]
                test = lists.genes[lists.rules[row, position], word]
                if operator == _SPLIT:
                    changed = split_test(random, test, grid_bins[grid_of(test)], settings.max_intervals)
                elif operator == _MERGE:
                    changed = merge_test(random, test, grid_bins[grid_of(test)])
                else:
                    changed = new_numeric_test(random, grid_bins, settings.max_intervals, settings.one_probability)
                hit += 1 + _gap(random, scale)  # before the branch, so that a misprediction does not delay it
                if changed != test:
                    lists.genes[own_rule(lists, row, position), word] = changed
            hit -= n_tests


@kernel
def _gap(random: Array, scale: float) -> int:
    """Return how many tests pass before the next one is hit. One geometric draw replaces a draw for each test."""
    return int(min(math.log(1.0 - random_uniform(random)) * scale, 1e15))
