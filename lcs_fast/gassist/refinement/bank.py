"""Rules as runs of the levels that they reject. An attribute's runs lie together, and in rising order."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.lanes import load, store, without
from lcs_fast.gassist.refinement.rows import Rows

MOST_RUNS = 64


class RuleBank(NamedTuple):
    runs: Array  # (slots, MOST_RUNS, 3): the attribute, its first rejected level, and the first one after that
    n_runs: Array


def new_bank(slots: int) -> RuleBank:
    return RuleBank(np.zeros((slots, MOST_RUNS, 3), np.int64), np.zeros(slots, np.int64))


@kernel
def count_levels(rows: Rows, attribute: int) -> int:
    return rows.first_column[attribute + 1] - rows.first_column[attribute] - 1


@routine
def copy_rule(source: RuleBank, origin: int, target: RuleBank, slot: int) -> None:
    target.n_runs[slot] = source.n_runs[origin]
    for run in range(source.n_runs[origin]):
        for part in range(3):
            target.runs[slot, run, part] = source.runs[origin, run, part]


@routine
def list_tested(bank: RuleBank, slot: int, tested: Array) -> int:
    """Write the attributes that a rule tests, and return their number: that of its conditions."""
    count = 0
    for run in range(bank.n_runs[slot]):
        tested[count] = bank.runs[slot, run, 0]
        count += run == 0 or bank.runs[slot, run, 0] != bank.runs[slot, run - 1, 0]
    return count


@routine
def read_test(rows: Rows, bank: RuleBank, slot: int, attribute: int, passing: Array) -> None:
    for level in range(count_levels(rows, attribute)):
        passing[level] = True
    for run in range(bank.n_runs[slot]):
        if bank.runs[slot, run, 0] == attribute:
            for level in range(bank.runs[slot, run, 1], bank.runs[slot, run, 2]):
                passing[level] = False


@routine
def drop_test(bank: RuleBank, slot: int, attribute: int) -> None:
    kept = 0
    for run in range(bank.n_runs[slot]):
        for part in range(3):
            bank.runs[slot, kept, part] = bank.runs[slot, run, part]
        kept += bank.runs[slot, run, 0] != attribute
    bank.n_runs[slot] = kept


@routine
def write_test(rows: Rows, bank: RuleBank, slot: int, attribute: int, passing: Array) -> bool:
    """Whether there was room for it. If not, the rule is left without a test of the attribute."""
    drop_test(bank, slot, attribute)
    count = bank.n_runs[slot]
    for level in range(count_levels(rows, attribute)):
        if passing[level]:
            continue
        if level == 0 or passing[level - 1]:
            if count == MOST_RUNS:
                return False
            bank.runs[slot, count, 0], bank.runs[slot, count, 1] = attribute, level
            count += 1
        bank.runs[slot, count - 1, 2] = level + 1
    bank.n_runs[slot] = count
    return True


@routine
def nats_of_test(rows: Rows, attribute: int, passing: Array) -> float:
    """A test's code names its attribute, and then each bound, or the shorter of the passing and the failing values."""
    levels, ordered, n_passing, parts = count_levels(rows, attribute), rows.n_ordered[attribute], 0, 0
    for level in range(levels):
        n_passing += passing[level]
        parts += 0 < level < ordered and passing[level] != passing[level - 1]
    if n_passing == levels:
        return 0.0
    if not ordered:
        parts = min(n_passing, levels - n_passing)
    return rows.attribute_nats + max(parts, 1) * rows.part_nats[attribute]


@routine
def apply_tests(rows: Rows, bank: RuleBank, slot: int, skipped: int, source: Array, mask: Array) -> None:
    """Set `mask` to the rows of `source` that pass every test but that of the attribute `skipped`."""
    for lane in range(len(mask)):
        store(mask, lane, load(source, lane))
    for run in bank.runs[slot, : bank.n_runs[slot]]:
        if run[0] != skipped:
            first = rows.first_column[run[0]]
            low, high = rows.at_least[first + run[1]], rows.at_least[first + run[2]]
            for lane in range(len(mask)):
                store(mask, lane, without(load(mask, lane), without(load(low, lane), load(high, lane))))
