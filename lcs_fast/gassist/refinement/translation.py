"""Between the rules that users see and runs of levels."""

import math
from collections.abc import Sequence

import numpy as np

from lcs_fast._base.arrays import Array, runs_of
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.refinement.bank import MOST_RUNS, RuleBank, new_bank
from lcs_fast.gassist.refinement.rows import Rows
from lcs_fast.gassist.rules import Condition, Rule

Cuts = Sequence[Array | None]


def as_bank(rules: list[Rule], data: TrainingData, cuts: Cuts, rows: Rows) -> RuleBank:
    """A threshold moves up to the next cut. A rule with too many runs loses its last tests."""
    bank = new_bank(len(rules))
    for slot, rule in enumerate(rules):
        runs: list[tuple[int, ...]] = []
        for condition in rule.conditions:
            index, each = condition.attribute, cuts[condition.attribute]
            levels = np.arange(rows.first_column[index + 1] - rows.first_column[index] - 1)
            values = levels if each is None else np.array([-math.inf, *each, data.attributes[index].fill])[levels]
            more = [(index, *run) for run in runs_of(~condition.passes(values)).tolist()]
            runs += more if len(runs) + len(more) <= MOST_RUNS else []
        bank.runs[slot, : len(runs)], bank.n_runs[slot] = np.reshape(runs, (-1, 3)), len(runs)
    return bank


def as_rules(bank: RuleBank, labels: Array, cuts: Cuts, rows: Rows) -> list[Rule]:
    rules = []
    for runs, count, label in zip(*bank, labels.tolist(), strict=True):
        conditions = []
        for index in np.unique(runs[:count, 0]).tolist():
            passing, each = np.ones(rows.first_column[index + 1] - rows.first_column[index] - 1, bool), cuts[index]
            for _, start, stop in runs[:count][runs[:count, 0] == index]:
                passing[start:stop] = False
            edges = np.array([-math.inf, *(np.arange(1.0, len(passing)) if each is None else each), math.inf])
            ranges = tuple((low, high) for low, high in edges[runs_of(passing[: len(edges) - 1])].tolist())
            conditions.append(Condition(index, ranges, bool(passing[-1]) if len(passing) == len(edges) else None))
        rules.append(Rule(tuple(conditions), label))
    return rules
