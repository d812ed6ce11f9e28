"""Moves a rule's thresholds, and drops and adds tests, for as long as that pays."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.gassist.refinement.bank import count_levels, list_tested, nats_of_test, read_test, write_test
from lcs_fast.gassist.refinement.editable_list import EditableList, score_classes
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.refinement.weighing import Search, list_gains, thin_out, weigh_levels
from lcs_fast.kernels.random import random_below, random_uniform

_MOST_SWEEPS = 5
_BOLDEST_SMOOTHING = 0.2


@routine
def tune_rule(rows: Rows, rules: EditableList, search: Search, slot: int, attributes: Array) -> None:
    """In turn, fit the class frequencies to the rule's rows, and its tests to those frequencies."""
    # A pure rule would never dare to take in a row of another class, so the first sweep sees it as less pure.
    smoothing = _BOLDEST_SMOOTHING * random_uniform(search.random) ** 3
    for sweep in range(_MOST_SWEEPS):
        _estimate(rows, rules, search, slot, 0.0 if sweep else smoothing)
        changed, count = False, list_tested(rules.bank, slot, search.tested)
        for left in range(count, 0, -1):
            place = random_below(search.random, left)
            search.tested[place], search.tested[left - 1] = search.tested[left - 1], search.tested[place]
            changed |= _improve(rows, rules, search, slot, search.tested[left - 1 : left], True)
        if list_tested(rules.bank, slot, search.tested) < search.terms.room:
            changed |= _improve(rows, rules, search, slot, attributes, False)
        if not changed:
            return


@kernel
def _estimate(rows: Rows, rules: EditableList, search: Search, slot: int, smoothing: float) -> None:
    count = list_gains(rows, rules, search, slot, -1)
    for label in range(len(search.scores)):
        search.scores[label] = 0.0
    for row in rules.listed[:count]:
        search.scores[rows.labels[row]] += rules.weights[row]
    score_classes(search.scores, rows.shares, smoothing, search.scores)


@routine
def _improve(rows: Rows, rules: EditableList, search: Search, slot: int, attributes: Array, tested: bool) -> bool:
    """Replace the test of one `tested` attribute, or else add the best new one. Returns whether that helped."""
    count, price = list_gains(rows, rules, search, slot, attributes[0] if tested else -1), search.terms.price
    losses = 0.0
    for gain in search.gains[:count]:
        losses += max(-gain, 0.0)
    if not tested:
        if losses <= price * rows.attribute_nats:
            return False
        count = thin_out(rules.listed, search.gains, count, search.random)
    weigh_levels(rows, rules.listed[:count], search.gains, attributes, search.stakes)
    best, least_cost = -1, 0.0
    for attribute in attributes:
        stakes = search.stakes[rows.first_column[attribute] :][: count_levels(rows, attribute)]
        if tested:
            read_test(rows, rules.bank, slot, attribute, search.trial)
            least_cost = _cost(rows, stakes, attribute, search.trial, price)
        elif _tests(rules.bank.runs[slot, : rules.bank.n_runs[slot]], attribute):
            continue
        for form in range(0 if tested else 1, 2 if rows.n_ordered[attribute] else 3):
            _propose_test(stakes, rows.n_ordered[attribute], form, price * rows.part_nats[attribute], search.trial)
            cost = _cost(rows, stakes, attribute, search.trial, price)
            if cost < least_cost - 1e-6:
                best, least_cost = attribute, cost
                for level in range(len(stakes)):
                    search.best[level] = search.trial[level]
    return best >= 0 and write_test(rows, rules.bank, slot, best, search.best)


@kernel
def _tests(runs: Array, attribute: int) -> bool:
    for run in runs:
        if run[0] == attribute:
            return True
    return False


@kernel
def _cost(rows: Rows, stakes: Array, attribute: int, passing: Array, price: float) -> float:
    """Beside having no test of the attribute: its price, and the gains that it forgoes."""
    cost = price * nats_of_test(rows, attribute, passing)
    for level in range(len(stakes)):
        cost += 0.0 if passing[level] else stakes[level, 0] - stakes[level, 1]
    return cost


@kernel
def _propose_test(stakes: Array, ordered: int, form: int, part_price: float, passing: Array) -> None:
    """Form 0 is no test. Form 1 is the best interval, or lists the clear winners, and 2 excludes the clear losers."""
    low, high = _best_interval(stakes, ordered, part_price) if form and ordered else (0, 0)
    margin = 0.0 if ordered else part_price * (1 if form == 1 else -1)
    for level in range(len(stakes)):
        wanted = low <= level < high if level < ordered else stakes[level, 0] - stakes[level, 1] > margin
        passing[level] = wanted or form == 0


@kernel
def _best_interval(stakes: Array, ordered: int, price: float) -> tuple[int, int]:
    """The run of levels with the highest net gain, less `price` for each bound. Bounds sit in the middle of a gap."""
    low, high, run_start, run = 0, 0, 0, 0.0
    best = 0.0 if ordered < len(stakes) else -math.inf  # no number need pass if "missing" can
    for level in range(ordered):
        if run <= -price and level > 0:
            run_start, run = level, -price
        run += stakes[level, 0] - stakes[level, 1]
        total = run - price * (level + 1 < ordered)
        if total > best:
            low, high, best = run_start, level + 1, total
    below, above = low, high
    while below > 0 and stakes[below - 1, 0] + stakes[below - 1, 1] == 0.0:
        below -= 1
    while 0 < above < ordered and stakes[above, 0] + stakes[above, 1] == 0.0:
        above += 1
    return (low + below + 1) // 2, (high + above) // 2
