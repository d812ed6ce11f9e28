"""A rule as the runs of levels that it rejects, and the steps that read and change its tests."""

from collections.abc import Iterable

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.simd.lanes import load, store, without
from lcs_fast.gassist.data.levels import Layout
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.loops import fill
from lcs_fast.gassist.refinement.table import LevelTable
from lcs_fast.kernels.decision_lists import rows_between
from lcs_fast.rules import Condition

MOST_RUNS = 64


class SearchRule:
    """The fields of a record of `SEARCH_RULE`. An attribute's runs lie together, and in rising order."""

    n_runs: int
    attribute: Array  # of each run
    exclusions: Array  # each run's first column in the packed table, and the first one after it


SEARCH_RULE = np.dtype(
    (np.record, [("n_runs", int), ("attribute", int, MOST_RUNS), ("exclusions", int, (MOST_RUNS, 2))])
)


def encode_rule(conditions: Iterable[Condition], data: TrainingData, layout: Layout, rule: SearchRule) -> None:
    """Add tests to a rule, as far as it has room for their runs."""
    for condition in conditions:
        index = condition.attribute
        runs = runs_of(~layout.levels[index].passing(condition, data.attributes[index]))
        end = rule.n_runs + len(runs)
        if end <= MOST_RUNS:
            rule.attribute[rule.n_runs : end] = index
            rule.exclusions[rule.n_runs : end] = layout.first_columns[index] + runs
            rule.n_runs = end


@routine
def list_tested(rule: SearchRule, tested: Array) -> int:
    """Write the attributes that a rule tests, and return their number: that of its conditions."""
    count = 0
    for attribute in rule.attribute[: rule.n_runs]:
        if count == 0 or attribute != tested[count - 1]:
            tested[count] = attribute
            count += 1
    return count


@routine
def have_same_tests(one: SearchRule, other: SearchRule) -> bool:
    """Return whether two rules have the same runs, in any order."""
    n_shared = 0
    for run in one.exclusions[: one.n_runs]:
        for others in other.exclusions[: other.n_runs]:
            n_shared += run[0] == others[0] and run[1] == others[1]
    return n_shared == one.n_runs == other.n_runs


@routine
def read_test(table: LevelTable, rule: SearchRule, attribute: int, passing: Array) -> bool:
    """Write whether each level of an attribute passes, and return whether the rule tests it."""
    fill(passing[: table.n_levels[attribute]], True)
    first = table.first_column[attribute]
    is_tested = False
    for run in range(rule.n_runs):
        if rule.attribute[run] == attribute:
            fill(passing[rule.exclusions[run, 0] - first : rule.exclusions[run, 1] - first], False)
            is_tested = True
    return is_tested


@routine
def drop_test(rule: SearchRule, attribute: int) -> None:
    n_kept = 0
    for run in range(rule.n_runs):
        if rule.attribute[run] != attribute:
            rule.attribute[n_kept] = rule.attribute[run]
            for end in range(2):
                rule.exclusions[n_kept, end] = rule.exclusions[run, end]
            n_kept += 1
    rule.n_runs = n_kept


@routine
def write_test(table: LevelTable, rule: SearchRule, attribute: int, passing: Array) -> bool:
    """Replace the test of an attribute. Without room for the new one, leave the rule with neither and return False."""
    drop_test(rule, attribute)
    count = rule.n_runs
    for level in range(table.n_levels[attribute]):
        if passing[level]:
            continue
        column = table.first_column[attribute] + level
        if level == 0 or passing[level - 1]:
            if count == MOST_RUNS:
                return False
            rule.attribute[count] = attribute
            rule.exclusions[count, 0] = column
            count += 1
        rule.exclusions[count - 1, 1] = column + 1
    rule.n_runs = count
    return True


@routine
def nats_of_test(table: LevelTable, attribute: int, passing: Array) -> float:
    """A test's code names its attribute, and then each bound, or the shorter of the passing and the failing values."""
    n_levels = table.n_levels[attribute]
    n_ordered = table.n_ordered[attribute]
    n_parts = n_failing = 0
    for level in range(1, n_ordered):
        n_parts += passing[level] != passing[level - 1]
    for level in range(n_ordered, n_levels):
        n_failing += not passing[level]
    if passing[0] and n_parts == n_failing == 0:
        return 0.0
    if not n_ordered:
        n_parts = min(n_failing, n_levels - n_failing)
    return table.attribute_nats[attribute] + max(n_parts, 1) * table.part_nats[attribute]


@routine
def apply_tests(blocks: Array, rule: SearchRule, skipped: int, source: Array, mask: Array) -> None:
    """Set `mask` to the rows of `source` that pass every test but that of the attribute `skipped`."""
    for index in range(len(blocks)):
        rows = load(source, index)
        for run in range(rule.n_runs):
            if rule.attribute[run] != skipped:
                rows = without(rows, rows_between(blocks[index], rule.exclusions[run, 0], rule.exclusions[run, 1]))
        store(mask, index, rows)
