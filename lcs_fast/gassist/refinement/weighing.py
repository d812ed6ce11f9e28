"""What a rule would win and lose at each level of an attribute."""

from typing import Any, NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.gassist.refinement.bank import apply_tests, count_levels
from lcs_fast.gassist.refinement.editable_list import EditableList, list_rows
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.kernels.random import random_below

_ENOUGH_ROWS = 500  # of winners, and of losers, to choose the next attribute by


class Search(NamedTuple):
    """Scratch space for one rule."""

    terms: Any  # a record of the `price` of a nat, the shares of the kinds of edits, and the limits
    scores: Array  # the rule's, for each class
    reach: Array  # the training rows that no earlier rule claims
    mask: Array
    gains: Array  # of each listed row, if the rule decided it
    stakes: Array  # (columns, 2): the sums of a level's positive gains, and of the size of its negative ones
    candidates: Array  # attributes
    tested: Array
    trial: Array  # whether each level of one attribute passes
    best: Array
    random: Array


@routine
def list_gains(rows: Rows, rules: EditableList, search: Search, slot: int, skipped: int) -> int:
    """List the rows that the rule would decide without its test of `skipped`, with their gains."""
    apply_tests(rows, rules.bank, slot, skipped, search.reach, search.mask)
    count = list_rows(search.mask, rules.listed)
    for place in range(count):
        row = rules.listed[place]
        label = rows.labels[row]
        search.gains[place] = rules.weights[row] * (search.scores[label] - rules.scores[rules.owner[row], label])
    return count


@routine
def thin_out(listed: Array, gains: Array, count: int, random: Array) -> int:
    """Keep every so many winners and losers, with their gains scaled up."""
    winners = 0
    for gain in gains[:count]:
        winners += gain > 0.0
    win_step, loss_step = 1 + winners // _ENOUGH_ROWS, 1 + (count - winners) // (2 * _ENOUGH_ROWS)
    if win_step == loss_step == 1:
        return count
    kept, next_win, next_loss = 0, random_below(random, win_step), random_below(random, loss_step)
    for place in range(count):
        gain, wins = gains[place], gains[place] > 0.0
        keeps = (next_win if wins else next_loss) == 0
        listed[kept], gains[kept] = listed[place], gain * (win_step if wins else loss_step)
        kept += keeps
        next_win += wins * (keeps * win_step - 1)
        next_loss += (not wins) * (keeps * loss_step - 1)
    return kept


@routine
def weigh_levels(rows: Rows, listed: Array, gains: Array, attributes: Array, stakes: Array) -> None:
    for attribute in attributes:
        first = rows.first_column[attribute]
        for column in range(first, first + count_levels(rows, attribute)):
            stakes[column, 0] = stakes[column, 1] = 0.0
    for place in range(len(listed)):
        cells, side, stake = rows.cells[listed[place]], 1 * (gains[place] < 0.0), abs(gains[place])
        for attribute in attributes:
            stakes[rows.first_column[attribute] + cells[attribute], side] += stake
