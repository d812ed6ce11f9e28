"""Grows a rule around one row."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.gassist.refinement.bank import count_levels, list_tested, read_test, write_test
from lcs_fast.gassist.refinement.editable_list import EditableList
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.refinement.weighing import Search, list_gains, thin_out, weigh_levels
from lcs_fast.kernels.random import random_uniform

_MOST_STEPS = 24
_ATTRIBUTE_SHARE = 0.7  # each step looks at a random share, so that repeated attempts differ


@routine
def _narrow(rows: Rows, rules: EditableList, search: Search, slot: int, attribute: int, low: int, high: int) -> bool:
    read_test(rows, rules.bank, slot, attribute, search.trial)
    for level in range(count_levels(rows, attribute)):
        search.trial[level] &= low <= level < high
    return write_test(rows, rules.bank, slot, attribute, search.trial)


@routine
def grow_rule(rows: Rows, rules: EditableList, search: Search, slot: int, seed: int, attributes: Array) -> None:
    """Add the tests with the most information gain that the `seed` row passes, until no test could pay for itself."""
    for _ in range(_MOST_STEPS):
        count = thin_out(rules.listed, search.gains, list_gains(rows, rules, search, slot, -1), search.random)
        wins = losses = 0.0
        for gain in search.gains[:count]:
            wins, losses = wins + max(gain, 0.0), losses + max(-gain, 0.0)
        full = list_tested(rules.bank, slot, search.tested) >= search.terms.room
        if full or wins == 0.0 or losses <= search.terms.price * rows.attribute_nats:
            return
        chosen = attributes[: _choose_some(attributes, search.random)]
        weigh_levels(rows, rules.listed[:count], search.gains, chosen, search.stakes)
        best_gain, best = 1e-6, (-1, 0, 0)
        for attribute in chosen:
            stakes = search.stakes[rows.first_column[attribute] :]
            own, ordered = signed(rows.cells[seed, attribute]), rows.n_ordered[attribute]
            gain, low, high = _best_side(stakes, own, ordered, wins, losses, best_gain)
            if gain > best_gain:
                best_gain, best = gain, (attribute, low, high)
        if best[0] < 0 or not _narrow(rows, rules, search, slot, *best):
            return


@kernel
def _choose_some(attributes: Array, random: Array) -> int:
    """Moves them to the front."""
    count = 0
    for place in range(len(attributes)):
        if random_uniform(random) < _ATTRIBUTE_SHARE or len(attributes) <= 3:
            attributes[count], attributes[place] = attributes[place], attributes[count]
            count += 1
    return max(count, 1)


@kernel
def _information(won: float, lost: float, purity: float, to_beat: float) -> float:
    """FOIL's gain, or 0 if a bound on it without the logarithm is already too low."""
    ratio = won / ((won + lost) * purity) if won > 1e-9 else 0.0
    return won * math.log(ratio) if ratio > 1.0 and won * (ratio - 1.0) > to_beat * math.sqrt(ratio) else 0.0


@routine
def _best_side(
    stakes: Array, own: int, ordered: int, wins: float, losses: float, to_beat: float
) -> tuple[float, int, int]:
    """The best levels to keep, with `own` among them: those on one side of a cut, or that one if it has no order."""
    purity = wins / (wins + losses)
    if own >= ordered:
        return _information(stakes[own, 0], stakes[own, 1], purity, to_beat), own, own + 1
    low, high, won, lost = 0, 0, 0.0, 0.0
    for level in range(ordered):
        won, lost = won + stakes[level, 0], lost + stakes[level, 1]
        if level == own or (level > own and stakes[level, 0] > 0.0):
            gain = _information(won, lost, purity, to_beat)
            if gain > to_beat:
                to_beat, low, high = gain, 0, level + 1
    won = lost = 0.0
    for level in range(ordered - 1, 0, -1):
        won, lost = won + stakes[level, 0], lost + stakes[level, 1]
        if level == own or (level < own and stakes[level, 0] > 0.0):
            gain = _information(won, lost, purity, to_beat)
            if gain > to_beat:
                to_beat, low, high = gain, level, ordered
    return to_beat if high else 0.0, low, high
