"""Moves a rule's thresholds, and drops and adds tests, for as long as that pays."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger
from lcs_fast.gassist.loops import fill
from lcs_fast.gassist.refinement.editable_list import score_classes
from lcs_fast.gassist.refinement.exclusions import (
    SearchRule,
    have_same_tests,
    list_tested,
    nats_of_test,
    read_test,
    write_test,
)
from lcs_fast.gassist.refinement.histograms import (
    LOST,
    WON,
    exact_histogram,
    list_claimed,
    sample_rows,
    sampled_histogram,
)
from lcs_fast.gassist.refinement.state import EditableList, Search
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.random import random_below

_MOST_SWEEPS = 5
# The forms of a proposed test. The second is the best interval, or lists the values that clearly win.
_NO_TEST, _WINNERS, _ALL_BUT_LOSERS = range(3)


@routine
def tune_rule(
    table: LevelTable, current: EditableList, search: Search, rule: SearchRule, old: SearchRule, attributes: Array
) -> None:
    """In turn, fit the class frequencies to the rule's rows, and its tests to those frequencies.

    Most proposals find their way back to the `old` rule, which is tuned already, and stop there.
    """
    tested = search.tested
    for _ in range(_MOST_SWEEPS):
        fill(search.scores, 0.0)
        for row in current.listed[: list_claimed(table, current, search, rule, -1)]:
            search.scores[table.labels[row]] += current.weights[row]
        score_classes(search.scores, table.shares, search.scores)

        changed = False
        for last in range(list_tested(rule, tested) - 1, -1, -1):  # in random order
            drawn = random_below(search.random, last + 1)
            tested[drawn], tested[last] = tested[last], tested[drawn]
            changed |= _improve(table, current, search, rule, tested[last : last + 1], True)
        if list_tested(rule, tested) < current.size.room:
            changed |= _improve(table, current, search, rule, attributes, False)
        if not changed or have_same_tests(rule, old):
            return


@routine
def _improve(
    table: LevelTable, current: EditableList, search: Search, rule: SearchRule, attributes: Array, replaces: bool
) -> bool:
    """Replace the test of the one given attribute, or else add the best new test. Return whether that helped."""
    if replaces:
        exact_histogram(table, current, search, rule, attributes[0])
    elif sample_rows(table, current, search, rule)[LOST] > search.price * table.fewest_nats:
        sampled_histogram(table, search, attributes)
    else:
        return False
    best = -1
    least_cost = 0.0
    for attribute in attributes:
        levels = search.histogram[:, table.first_column[attribute] : table.first_column[attribute + 1] - 1].T
        n_ordered = table.n_ordered[attribute]
        least_price = search.price * (table.attribute_nats[attribute] + table.part_nats[attribute])
        if not replaces and least_price - _most_saved(levels, n_ordered) >= least_cost:
            continue
        if read_test(table, rule, attribute, search.trial) != replaces:
            continue
        if replaces:
            least_cost = _cost_of_trial(table, search, levels, attribute)
        last_form = _WINNERS if n_ordered else _ALL_BUT_LOSERS
        for form in range(_NO_TEST if replaces else _WINNERS, last_form + 1):
            _propose_test(levels, n_ordered, form, search.price * table.part_nats[attribute], search.trial)
            cost = 0.0 if form == _NO_TEST else _cost_of_trial(table, search, levels, attribute)
            if cost < least_cost - 1e-6:
                best = attribute
                least_cost = cost
                for level in range(len(levels)):
                    search.best[level] = search.trial[level]
    return best >= 0 and write_test(table, rule, best, search.best)


@kernel
def _net_gain(levels: Array, level: int) -> float:
    return levels[level, WON] - levels[level, LOST]


@kernel
def _most_saved(levels: Array, n_ordered: int) -> float:
    """Return a bound on the net losses that a test can shut out: those of the best lower and upper tail, and others."""
    below = lower_tail = highest = 0.0
    for level in range(n_ordered):
        below += _net_gain(levels, level)
        lower_tail = larger(lower_tail, -below)
        highest = larger(highest, below)
    saved = lower_tail + highest - below
    for level in range(n_ordered, len(levels)):
        saved += larger(-_net_gain(levels, level), 0.0)
    return saved


@kernel
def _cost_of_trial(table: LevelTable, search: Search, levels: Array, attribute: int) -> float:
    """Return what the test costs beside having none: its price, and the gains that it forgoes."""
    cost = search.price * nats_of_test(table, attribute, search.trial)
    for level in range(len(levels)):
        cost += 0.0 if search.trial[level] else _net_gain(levels, level)
    return cost


@kernel
def _propose_test(levels: Array, n_ordered: int, form: int, part_price: float, passing: Array) -> None:
    fill(passing[: len(levels)], form == _NO_TEST)
    if form == _NO_TEST:
        return
    margin = part_price if form == _WINNERS else -part_price
    if n_ordered:
        low, high = _best_interval(levels, n_ordered, part_price)
        fill(passing[low:high], True)
        margin = 0.0  # A test of a number says for free whether a missing one passes.
    for level in range(n_ordered, len(levels)):
        passing[level] = _net_gain(levels, level) > margin


@kernel
def _best_interval(levels: Array, n_ordered: int, price: float) -> tuple[int, int]:
    """Return the run of levels with the most net gain, less `price` for each bound. Bounds lie amid their gaps."""
    best = 0.0 if n_ordered < len(levels) else -math.inf  # No number need pass if "missing" can.
    low = high = run_start = 0
    run = 0.0
    for level in range(n_ordered):
        if run <= -price and level > 0:
            run_start = level
            run = -price
        run += _net_gain(levels, level)
        gain = run - price * (level + 1 < n_ordered)
        if gain > best:
            low = run_start
            high = level + 1
            best = gain
    below = low
    while below > 0 and _net_gain(levels, below - 1) == 0.0:
        below -= 1
    above = high
    while 0 < above < n_ordered and _net_gain(levels, above) == 0.0:
        above += 1
    return (low + below + 1) // 2, (high + above) // 2
