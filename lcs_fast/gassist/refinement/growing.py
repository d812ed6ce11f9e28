"""Grows a rule around one row, its seed."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast.gassist.loops import fill, total
from lcs_fast.gassist.refinement.editable_list import list_rows, score_classes
from lcs_fast.gassist.refinement.exclusions import SearchRule, list_tested, read_test, write_test
from lcs_fast.gassist.refinement.histograms import LOST, WON, sample_rows, sampled_histogram
from lcs_fast.gassist.refinement.state import EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.random import random_below, random_uniform

_MOST_STEPS = 24
_ENOUGH_FOR_A_SEED = 4000  # rows

Step = tuple[float, int, int, int]  # its gain, its attribute, the first level that it keeps, and the first after those


@routine
def draw_seed(table: LevelTable, current: EditableList, search: Search, among: Array) -> int:
    """Draw a training row of the bitset `among`, in proportion to its loss. Return -1 if there is none."""
    count = list_rows(among, current.listed)
    step = 1 + count // _ENOUGH_FOR_A_SEED
    listed = current.listed[random_below(search.random, step) : count : step]
    loss = 0.0
    for place, row in enumerate(listed):
        loss -= current.weights[row] * current.scores[current.deciding[row], table.labels[row]]
        search.gains[place] = loss
    target = random_uniform(search.random) * loss
    for place, row in enumerate(listed):
        if search.gains[place] > target:
            return signed(row)
    return -1


@routine
def grow_rule(
    table: LevelTable, current: EditableList, search: Search, rule: SearchRule, seed: int, attributes: Array
) -> None:
    """Add the tests with the most information gain that the `seed` row passes, until no test could pay for itself."""
    _guess_scores(table, search, current.counts[current.deciding[seed]], table.labels[seed])
    for _ in range(_MOST_STEPS):
        wins, losses = sample_rows(table, current, search, rule)
        is_full = list_tested(rule, search.tested) >= current.size.room
        if is_full or wins == 0.0 or losses <= search.price * table.fewest_nats:
            return
        sampled_histogram(table, search, attributes)
        best = 1e-6, -1, 0, 0
        for attribute in attributes:
            best = _best_side(table, search.histogram, attribute, seed, wins, losses, best)
        _, attribute, low, high = best
        if attribute < 0:
            return
        read_test(table, rule, attribute, search.trial)
        fill(search.trial[:low], False)
        fill(search.trial[high : table.n_levels[attribute]], False)
        if not write_test(table, rule, attribute, search.trial):
            return


@kernel
def _guess_scores(table: LevelTable, search: Search, counts: Array, seed_label: int) -> None:
    """Hope for the `counts` of the seed's present rule, shifted towards the seed's class by a random share."""
    shift = 0.1 + 0.89 * math.sqrt(random_uniform(search.random))
    for label in range(len(counts)):
        search.scores[label] = (1.0 - shift) * counts[label]
    search.scores[seed_label] += shift * total(counts)
    score_classes(search.scores, table.shares, search.scores)


@kernel
def _best_side(
    table: LevelTable, histogram: Array, attribute: int, seed: int, wins: float, losses: float, best: Step
) -> Step:
    """Return `best` or a better step, which keeps the seed's side of a cut, or just its level if that has no order."""
    own = signed(table.cells[seed, attribute])
    n_ordered = table.n_ordered[attribute]
    first = table.first_column[attribute]
    purity = wins / (wins + losses)
    won = histogram[WON, first:]
    lost = histogram[LOST, first:]
    if own >= n_ordered:
        return _better(best, won[own], lost[own], purity, attribute, own, own + 1)
    for level in range(n_ordered, table.n_levels[attribute]):
        wins -= won[level]
        losses -= lost[level]
    won_below = lost_below = 0.0
    for level in range(own + 1):
        if _may_beat(best, wins - won_below, losses - lost_below, purity) and (level == own or won[level] > 0.0):
            best = _better(best, wins - won_below, losses - lost_below, purity, attribute, level, n_ordered)
        won_below += won[level]
        lost_below += lost[level]
    for level in range(own + 1, n_ordered + 1):
        if _may_beat(best, won_below, lost_below, purity) and (level == own + 1 or won[level - 1] > 0.0):
            best = _better(best, won_below, lost_below, purity, attribute, 0, level)
        won_below += won[level]
        lost_below += lost[level]
    return best


@kernel
def _may_beat(best: Step, won: float, lost: float, purity: float) -> bool:
    """Bound the gain without a logarithm or a division: log(r) is at most (r - 1) / sqrt(r)."""
    expected = (won + lost) * purity
    excess = won - expected
    return rarely(won * excess * abs(excess) > best[0] * best[0] * expected)


@kernel
def _better(best: Step, won: float, lost: float, purity: float, attribute: int, low: int, high: int) -> Step:
    """Return the step that keeps these levels, if FOIL's information gain is higher for it than for `best`."""
    gain = won * math.log(won / ((won + lost) * purity)) if won > 1e-9 else 0.0
    return (gain, attribute, low, high) if gain > best[0] else best
