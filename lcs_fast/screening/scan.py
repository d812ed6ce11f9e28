"""Scans all sets of up to three attributes, in short tasks."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.lanes import LANE_WORDS, lane_array
from lcs_fast.screening.loop import scan_prefixes
from lcs_fast.screening.packing import PackedLevels
from lcs_fast.screening.tasks import run_tasks

_TITLES = ("Attributes", "Pairs", "Triples")
_WORK_OF_A_TASK = 3e8  # some 30 ms
_WORK_OF_A_CLASS = 8  # Looking up its count's term takes as long as counting so many words.


def work_of_a_set(table: PackedLevels, order: int) -> float:
    """Estimate the time that one set of `order` attributes takes, in words counted."""
    return table.n_levels.mean() ** order * (table.blocks.shape[2] + _WORK_OF_A_CLASS * len(table.runs))


def scan(table: PackedLevels, order: int, threads: int, progress: bool) -> tuple[Array, Array]:
    """Return the score and the members of each column's best set of each size up to `order`.

    The shapes are (order, columns) and (order, columns, 3). Members are columns, padded in front with -1.
    """
    n_columns = table.n_attributes - 1
    fits = np.zeros((table.n_attributes if order == 3 else 1, table.n_attributes, 2))
    scores = []
    members = []
    for size in range(1, min(order, n_columns) + 1):
        evidence, sets = _scan_size(table, size, fits, threads, _TITLES[size - 1] if progress else None)
        # The best of many sets is good by chance, so each set pays for the number that a column is in.
        scores.append(evidence[1:] - math.log(math.comb(n_columns - 1, size - 1)))
        members.append(sets[1:] - 1)
    return np.array(scores), np.array(members)


def _scan_size(table: PackedLevels, size: int, fits: Array, threads: int, title: str | None) -> tuple[Array, Array]:
    """Return each attribute's best evidence among the sets of one size, and the members of that set."""
    best = np.zeros(table.n_attributes)
    best[0] = np.inf  # No set is recorded for the constant.
    members = np.zeros((table.n_attributes, 3), np.int64)
    _, n_levels, n_words, _ = table.blocks.shape

    def work(prefixes: Array) -> tuple[Array, Array]:
        own_best = best.copy()  # What earlier tasks have found lets this one pass over more sets.
        own_members = np.zeros_like(members)
        cells = np.empty((n_levels**2, n_words), np.uint64)
        found = np.empty((2, LANE_WORDS))
        scan_prefixes(table, prefixes, fits, own_best, own_members, cells, lane_array(len(table.runs)), found)
        return own_best, own_members

    prefixes = _prefixes(table.n_attributes, size)
    sets_so_far = np.cumsum(table.n_attributes - prefixes[:, 1])
    task_of_prefix = sets_so_far * work_of_a_set(table, size) // _WORK_OF_A_TASK
    tasks = np.split(prefixes, np.flatnonzero(np.diff(task_of_prefix)) + 1)
    for own_best, own_members in run_tasks(work, tasks, threads, title):
        better = own_best > best
        best[better] = own_best[better]
        members[better] = own_members[better]
    return best, members


def _prefixes(n_attributes: int, size: int) -> Array:
    """Return the first two attributes of the sets of a size, int64 (prefixes, 2)."""
    if size == 3:
        return np.column_stack(np.triu_indices(n_attributes - 1, 1)) + 1
    second = np.arange(1, n_attributes) if size == 2 else np.array([0])
    return np.column_stack([np.zeros_like(second), second])
