"""Grows a rule around one row, its seed."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.loops import fill, total
from lcs_fast.gassist.refinement.editable_list import list_rows, score_classes
from lcs_fast.gassist.refinement.exclusions import SearchRule, list_tested, read_test, write_test
from lcs_fast.gassist.refinement.histograms import LOST, WON, fill_histogram, list_gains, subsample, wins_and_losses
from lcs_fast.gassist.refinement.state import EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.random import random_below, random_uniform

_MOST_STEPS = 24
_ATTRIBUTE_SHARE = 0.7  # Each step looks at a random share, so that repeated attempts differ.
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
        count = subsample(current.listed, search.gains, list_gains(table, current, search, rule, -1), search.random)
        wins, losses = wins_and_losses(search.gains[:count])
        is_full = list_tested(rule, search.tested) >= current.size.room
        if is_full or wins == 0.0 or losses <= search.price * table.attribute_nats:
            return
        chosen = attributes[: _choose_some(attributes, search.random)]
        fill_histogram(table, current.listed[:count], search.gains, chosen, search.histogram)
        best = 1e-6, -1, 0, 0
        for attribute in chosen:
            best = _best_side(table, search.histogram, attribute, seed, wins / (wins + losses), best)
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
    score_classes(search.scores, table.shares, 0.0, search.scores)


@kernel
def _choose_some(attributes: Array, random: Array) -> int:
    """Move a random share of the attributes to the front, and return how many they are."""
    count = 0
    for place in range(len(attributes)):
        if random_uniform(random) < _ATTRIBUTE_SHARE or len(attributes) <= 3:
            attributes[count], attributes[place] = attributes[place], attributes[count]
            count += 1
    return max(count, 1)


@kernel
def _best_side(table: LevelTable, histogram: Array, attribute: int, seed: int, purity: float, best: Step) -> Step:
    """Return `best` or a better step, which keeps the seed's side of a cut, or just its level if that has no order."""
    own = signed(table.cells[seed, attribute])
    n_ordered = table.n_ordered[attribute]
    lowest, highest = (0, n_ordered - 1) if own < n_ordered else (own, own)
    levels = histogram[table.first_column[attribute] :]
    for first, end, direction in ((lowest, highest + 1, 1), (highest, lowest, -1)):
        won = lost = 0.0
        for level in range(first, end, direction):
            won += levels[level, WON]
            lost += levels[level, LOST]
            if level == own or ((level - own) * direction > 0 and levels[level, WON] > 0.0):
                gain = _foil_gain(won, lost, purity, best[0])
                if gain > best[0]:
                    best = gain, attribute, min(first, level), max(first, level) + 1
    return best


@kernel
def _foil_gain(won: float, lost: float, purity: float, to_beat: float) -> float:
    """Return FOIL's information gain, or 0 if a bound on it without the logarithm is already too low."""
    ratio = won / ((won + lost) * purity) if won > 1e-9 else 0.0
    return won * math.log(ratio) if ratio > 1.0 and won * (ratio - 1.0) > to_beat * math.sqrt(ratio) else 0.0
