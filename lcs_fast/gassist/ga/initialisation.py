"""The initial population."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import bit
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.ilas import Windows
from lcs_fast.gassist.ga.encoding import WORD_VALUES, Encoding, count_intervals, grid_of, interval_bits, interval_bounds
from lcs_fast.gassist.ga.genes import new_numeric_test, random_other_class
from lcs_fast.gassist.ga.pool import new_rule, offspring_row
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, CLASSWISE, UNSEEDED, GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.kernels.random import random_below, random_uniform


@routine
def initialise(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Draw the lists that the user has not given."""
    lists, first = state.lists, offspring_row(state)
    for row in range(first + state.progress.n_given, first + settings.population_size):
        default = settings.default_class
        if default == AUTO_DEFAULT:
            default = random_below(state.random, settings.n_classes)
        lists.default[row], lists.length[row] = (default, min(settings.initial_rules, settings.most_explicit_rules))
        for position in range(lists.length[row]):
            rule = lists.rules[row, position] = new_rule(state)
            _draw_tests(settings, encoding, state.random, state.pool.genes[rule])
            if settings.initialisation == UNSEEDED:
                state.pool.label[rule] = random_other_class(settings.n_classes, state.random, default, -1)
            else:
                label, seed = _draw_seed(settings, windows, state.random, state.niches.left, default)
                state.pool.label[rule] = label
                _cover_seed(encoding, windows.table, state.pool.genes[rule], seed)


@kernel
def _draw_tests(settings: GAssistSettings, encoding: Encoding, random: Array, genes: Array) -> None:
    for word in range(len(genes)):
        genes[word] = 0
    for attribute in range(len(encoding.n_values)):
        word = encoding.first_word[attribute]
        if encoding.n_values[attribute] == 0:
            genes[word] = new_numeric_test(
                random, encoding.grid_bins[word], settings.max_intervals, settings.one_probability
            )
        for value in range(encoding.n_values[attribute]):
            passes = random_uniform(random) < settings.one_probability
            genes[word + value // WORD_VALUES] |= int(passes) << (value % WORD_VALUES)


@kernel
def _draw_seed(
    settings: GAssistSettings, windows: Windows, random: Array, left: Array, default: int
) -> tuple[int, int]:
    """A class other than the default, and one of its rows, without replacement. `left` counts each class's pool."""
    starts, rows, total = windows.class_starts, windows.rows_by_class, 0
    for label in range(settings.n_classes):
        if left[label] == 0:
            left[label] = starts[label + 1] - starts[label]
        total += left[label] * (label != default)
    if settings.initialisation == CLASSWISE:
        label = random_other_class(settings.n_classes, random, default, -1)
    else:
        label, target = -1, random_below(random, total)
        while target >= 0:
            label += 1
            target -= left[label] * (label != default)
    drawn = starts[label] + random_below(random, left[label])
    left[label] -= 1
    last = starts[label] + left[label]
    rows[drawn], rows[last] = rows[last], rows[drawn]
    return label, rows[last]


@kernel
def _reaches(table: Array, column: int, row: int) -> bool:
    return table[row // LANE_BITS, column, row % LANE_BITS // 64] & bit(row) != np.uint64(0)


@kernel
def _cover_seed(encoding: Encoding, table: Array, genes: Array, seed: int) -> None:
    """Set the bits that the seed row needs. The table tells its value: the last level that it reaches."""
    for attribute in range(len(encoding.n_values)):
        word = encoding.first_word[attribute]
        if encoding.n_values[attribute]:
            value = 0
            while _reaches(table, encoding.first_column[attribute] + value + 1, seed):
                value += 1
            genes[word + value // WORD_VALUES] |= 1 << (value % WORD_VALUES)
            continue
        test = genes[word]
        bins, columns = (encoding.grid_bins[word, grid_of(test)], encoding.grid_columns[word, grid_of(test)])
        for interval in range(count_intervals(test)):
            if not _reaches(table, columns[interval_bounds(test, bins, interval)[1]], seed):
                genes[word] |= interval_bits(test, bins, interval)
                break
