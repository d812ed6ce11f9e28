"""What a rule would win and lose on each row, and at each level of an attribute."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.gassist.loops import fill
from lcs_fast.gassist.refinement.editable_list import list_rows
from lcs_fast.gassist.refinement.exclusions import SearchRule, apply_tests
from lcs_fast.gassist.refinement.state import EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.random import random_below

WON = 0  # the sides of a histogram and of a sample
LOST = 1
_ENOUGH_ROWS = 250  # winners, and twice as many losers, to choose the next attribute by; more find no cheaper lists


@kernel
def list_claimed(table: LevelTable, current: EditableList, search: Search, rule: SearchRule, skipped: int) -> int:
    """List the rows that the rule would decide without its test of `skipped`, and return how many they are."""
    apply_tests(table.blocks, rule, skipped, search.reaching, search.mask)
    return list_rows(search.mask, current.listed)


@kernel
def _gain(table: LevelTable, current: EditableList, search: Search, row: int) -> float:
    """Return the loss that is saved if the proposed rule decides a row."""
    label = table.labels[row]
    return current.weights[row] * (search.scores[label] - current.scores[current.deciding[row], label])


@routine
def exact_histogram(table: LevelTable, current: EditableList, search: Search, rule: SearchRule, attribute: int) -> None:
    """Sum the gains at each level of an attribute, of all rows that pass the rule's other tests. Losses are netted."""
    _clear(table, search.histogram, attribute)
    first = table.first_column[attribute]
    for row in current.listed[: list_claimed(table, current, search, rule, attribute)]:
        search.histogram[WON, first + table.cells[row, attribute]] += _gain(table, current, search, row)


@kernel
def _clear(table: LevelTable, histogram: Array, attribute: int) -> None:
    for side in (WON, LOST):
        fill(histogram[side, table.first_column[attribute] : table.first_column[attribute + 1]], 0.0)


@routine
def sample_rows(table: LevelTable, current: EditableList, search: Search, rule: SearchRule) -> tuple[float, float]:
    """Sample the rows on which the rule would win, and those on which it would lose. Return its wins and its losses."""
    listed = current.listed[: list_claimed(table, current, search, rule, -1)]
    for place, row in enumerate(listed):
        search.gains[place] = _gain(table, current, search, row)
    n_winners = 0
    for place in range(len(listed)):  # Each place is written to both sides, and kept on one.
        wins = search.gains[place] > 0.0
        search.sampled[WON, n_winners] = search.sampled[LOST, place - n_winners] = place
        n_winners += wins
    n_losers = len(listed) - n_winners
    return _thin(search, listed, WON, n_winners, _ENOUGH_ROWS), _thin(search, listed, LOST, n_losers, 2 * _ENOUGH_ROWS)


@kernel
def _thin(search: Search, listed: Array, side: int, count: int, most: int) -> float:
    """Keep every so many of one side's places in `listed`, with their gains scaled up, and return the sum of these."""
    step = 1 + count // most
    n_kept = 0
    summed = 0.0
    for place in search.sampled[side, random_below(search.random, step) : count : step]:
        search.sampled[side, n_kept] = listed[place]
        search.sampled_gains[side, n_kept] = gain = step * abs(search.gains[place])
        summed += gain
        n_kept += 1
    for padding in range(3):  # `sampled_histogram` reads four at a time.
        search.sampled_gains[side, n_kept + padding] = 0.0
    search.n_sampled[side] = n_kept
    return summed


@routine
def sampled_histogram(table: LevelTable, search: Search, attributes: Array) -> None:
    """Sum the wins and the losses of the sample at each level of these attributes."""
    cells = table.cells
    for attribute in attributes:
        _clear(table, search.histogram, attribute)
    for side in range(2):
        sums = search.histogram[side]
        rows = search.sampled[side]
        gains = search.sampled_gains[side]
        for place in range(0, search.n_sampled[side], 4):  # Four rows share the work of finding an attribute.
            a, b, c, d = cells[rows[place]], cells[rows[place + 1]], cells[rows[place + 2]], cells[rows[place + 3]]
            four_gains = gains[place], gains[place + 1], gains[place + 2], gains[place + 3]
            for attribute in attributes:
                first = table.first_column[attribute]
                levels = a[attribute], b[attribute], c[attribute], d[attribute]
                for one in range(4):
                    sums[first + levels[one]] += four_gains[one]
