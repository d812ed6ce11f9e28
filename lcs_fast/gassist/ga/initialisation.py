"""The initial population."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import bit, popcount
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.ga.genes import new_numeric_test, random_other_class
from lcs_fast.gassist.ga.genotype import WORD_VALUES, Encoding, count_test_parts, grid_of, locate_part
from lcs_fast.gassist.ga.ilas import Windows
from lcs_fast.gassist.ga.pool import new_rule
from lcs_fast.gassist.ga.selection import count_undrawn, draw_member
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, RANDOM_RULES, SMART, GAssistSettings
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.gassist.loops import fill
from lcs_fast.kernels.random import random_below, random_uniform


@routine
def initialise(settings: GAssistSettings, encoding: Encoding, windows: Windows, state: GAssistState) -> None:
    """Draw the lists that the user has not given. Unless they are random, each rule covers a row of its class."""
    lists = state.lists
    random = state.random
    left = state.niches.left  # Selection does not need it yet, so it counts the rows of each class.
    first = state.progress.first_offspring
    for row in range(first + state.progress.n_given, first + settings.population_size):
        default = settings.default_class
        if default == AUTO_DEFAULT:
            default = random_below(random, settings.n_classes)
        lists.default[row] = default
        lists.length[row] = min(settings.initial_rules, settings.most_explicit_rules)
        for position in range(lists.length[row]):
            rule = new_rule(lists)
            lists.rules[row, position] = rule
            _draw_tests(settings, encoding, random, lists.genes[rule])
            if settings.initialisation == SMART:
                label = _class_of_any_row(windows.class_starts, left, default, random)
            else:
                label = random_other_class(settings.n_classes, random, default, -1)
            lists.label[rule] = label
            if settings.initialisation != RANDOM_RULES:
                covered = draw_member(windows.rows_by_class, windows.class_starts, left, label, random)
                _cover(encoding, windows.table, lists.genes[rule], covered)


@kernel
def _draw_tests(settings: GAssistSettings, encoding: Encoding, random: Array, genes: Array) -> None:
    fill(genes, 0)
    for attribute, n_values in enumerate(encoding.n_values):
        word = encoding.first_word[attribute]
        if n_values == 0:
            genes[word] = new_numeric_test(
                random, encoding.grid_bins[word], settings.max_intervals, settings.one_probability
            )
        for value in range(n_values):
            passes = random_uniform(random) < settings.one_probability
            genes[word + value // WORD_VALUES] |= int(passes) << (value % WORD_VALUES)


@kernel
def _class_of_any_row(class_starts: Array, left: Array, default: int, random: Array) -> int:
    """Draw a class other than the default, in proportion to its rows that have not been drawn yet."""
    n_rows = 0
    for label in range(len(left)):
        n_rows += count_undrawn(class_starts, left, label) * (label != default)
    target = random_below(random, n_rows)
    label = -1
    while target >= 0:
        label += 1
        target -= count_undrawn(class_starts, left, label) * (label != default)
    return label


@kernel
def _cover(encoding: Encoding, table: Array, genes: Array, row: int) -> None:
    """Make each test pass the part that a row lies in: the first one whose end it does not reach."""
    words = table[row // LANE_BITS, :, row % LANE_BITS // 64]
    for attribute in range(len(encoding.n_values)):
        for part in range(count_test_parts(encoding, genes, attribute)):
            word, bits = locate_part(encoding, genes, attribute, part)
            end = popcount(bits | (bits - 1))
            if not words[encoding.grid_columns[word, grid_of(genes[word]), end]] & bit(row):
                genes[word] |= bits
                break
