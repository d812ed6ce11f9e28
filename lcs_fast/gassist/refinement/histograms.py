"""What a rule would win and lose on each row, and at each level of an attribute."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.gassist.refinement.editable_list import list_rows
from lcs_fast.gassist.refinement.exclusions import SearchRule, apply_tests
from lcs_fast.gassist.refinement.state import EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.random import random_below

WON = 0  # the columns of a histogram
LOST = 1
_ENOUGH_ROWS = 500  # winners, and twice as many losers, to choose the next attribute by


@routine
def list_gains(table: LevelTable, current: EditableList, search: Search, rule: SearchRule, skipped: int) -> int:
    """List the rows that the rule would decide without its test of `skipped`, with their gains. Return how many."""
    apply_tests(table.blocks, rule, skipped, search.reaching, search.mask)
    count = list_rows(search.mask, current.listed)
    for place, row in enumerate(current.listed[:count]):
        label = table.labels[row]
        difference = search.scores[label] - current.scores[current.deciding[row], label]
        search.gains[place] = current.weights[row] * difference
    return count


@routine
def wins_and_losses(gains: Array) -> tuple[float, float]:
    """Return the sum of the positive gains, and the size of that of the negative ones."""
    wins = losses = 0.0
    for gain in gains:
        wins += max(gain, 0.0)
        losses += max(-gain, 0.0)
    return wins, losses


@routine
def subsample(listed: Array, gains: Array, count: int, random: Array) -> int:
    """Keep every so many winners and losers, with their gains scaled up, and return how many are left."""
    n_winners = 0
    for gain in gains[:count]:
        n_winners += gain > 0.0
    win_step = 1 + n_winners // _ENOUGH_ROWS
    loss_step = 1 + (count - n_winners) // (2 * _ENOUGH_ROWS)
    if win_step == loss_step == 1:
        return count
    next_win = random_below(random, win_step)
    next_loss = random_below(random, loss_step)
    n_kept = 0
    for place, gain in enumerate(gains[:count]):  # Its arithmetic avoids branches, which could not be predicted.
        wins = gain > 0.0
        keeps = (next_win if wins else next_loss) == 0
        listed[n_kept] = listed[place]
        gains[n_kept] = gain * (win_step if wins else loss_step)
        n_kept += keeps
        next_win += wins * (keeps * win_step - 1)
        next_loss += (not wins) * (keeps * loss_step - 1)
    return n_kept


@routine
def fill_histogram(table: LevelTable, listed: Array, gains: Array, attributes: Array, histogram: Array) -> None:
    """Sum the wins and the losses of the listed rows at each level of these attributes."""
    for attribute in attributes:
        for column in range(table.first_column[attribute], table.first_column[attribute + 1]):
            histogram[column, WON] = histogram[column, LOST] = 0.0
    for place, row in enumerate(listed):
        cells = table.cells[row]
        side = LOST if gains[place] < 0.0 else WON
        size = abs(gains[place])
        for attribute in attributes:
            histogram[table.first_column[attribute] + cells[attribute], side] += size
