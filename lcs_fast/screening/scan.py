"""Scans all sets of up to three attributes, in short tasks."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.simd.lanes import LANE_WORDS, lane_array
from lcs_fast.screening.counts import count_terms, whole_weights
from lcs_fast.screening.loop import scan_prefixes
from lcs_fast.screening.packing import PackedLevels, pack
from lcs_fast.screening.tasks import run_tasks

_TITLES = ("Attributes", "Pairs", "Triples")
_WORK_OF_A_TASK = 3e8  # some 30 ms
_WORK_OF_A_CLASS = 8  # Looking up its count's term takes as long as counting so many words.
_AFFORDABLE_WORK = 5e9  # about that of all triples of 300 SNPs in 1,000 rows
_SHUFFLES = 50
_SHARE_OF_SETS = 0.01  # that each shuffle scans
_FEWEST_SHUFFLED_COLUMNS = 15


class BestSets(NamedTuple):
    """Each column's best set of each size."""

    scores: Array  # (sizes, columns)
    members: Array  # (sizes, columns, 3): rising columns, padded in front with -1


class Scan:
    """A table of levels, uint8 (columns, rows), which is scanned with its own labels or with shuffled ones.

    `order` is the size of the largest sets. None takes in triples where that is quick.
    """

    def __init__(
        self, levels: Array, labels: Array, weights: Array, order: int | None, threads: int, progress: bool
    ) -> None:
        self.levels = levels
        self.labels = labels
        self.weights = whole_weights(weights, labels)
        self.threads = threads
        self.progress = progress
        self._terms = count_terms(labels, self.weights)
        self._table = pack(levels, labels, self.weights, self._terms)
        if order is None:
            order = 3 if math.comb(len(levels), 3) * _work_of_a_set(self._table, 3) <= _AFFORDABLE_WORK else 2
        self.order = min(order, len(levels))

    def best_sets(self) -> BestSets:
        """Scan all sets with the table's own labels."""
        return self._scan(self._table, self.progress)

    def chance_scores(self, random: np.random.Generator) -> Array:
        """Return the best score of the whole scan for each of several shuffles of the labels."""
        title = "Shuffles" if self.progress else None
        return np.fromiter(run_tasks(self._chance_score, [random] * _SHUFFLES, 1, title), float)

    def _chance_score(self, random: np.random.Generator) -> float:
        """Shuffle the labels, and estimate the best score from a random sample of the columns."""
        n_columns = len(self.levels)
        wanted = max(round(n_columns * _SHARE_OF_SETS ** (1 / self.order)), _FEWEST_SHUFFLED_COLUMNS)
        sample = random.permutation(n_columns)[:wanted]
        rows = random.permutation(len(self.labels))  # A weight may depend on the label, so they move together.
        table = pack(self.levels[sample], self.labels[rows], self.weights[rows], self._terms)
        # Scores already allow for a column's number of sets. The best of k times as many columns is higher by log k.
        return self._scan(table, progress=False).scores.max() + math.log(n_columns / len(sample))

    def _scan(self, table: PackedLevels, progress: bool) -> BestSets:
        n_columns = table.n_attributes - 1
        fits = np.zeros((table.n_attributes if self.order == 3 else 1, table.n_attributes, 2))
        scores = []
        members = []
        for size, title in enumerate(_TITLES[: self.order], 1):
            evidence, sets = _scan_size(table, size, fits, self.threads, title if progress else None)
            # Chernoff's bound grows looser in the tail. The root of twice the evidence is close to normal.
            minus_log_p = -math.log(2) - log_ndtr(-np.sqrt(2 * evidence[1:]))
            # The best of many sets is good by chance, so each set pays for the number that a column is in.
            scores.append(minus_log_p - math.log(math.comb(n_columns - 1, size - 1)))
            members.append(sets[1:] - 1)
        return BestSets(np.array(scores), np.array(members))


def _work_of_a_set(table: PackedLevels, size: int) -> float:
    """Estimate the time that one set of a size takes, in words counted."""
    return table.n_levels.mean() ** size * (table.blocks.shape[2] + _WORK_OF_A_CLASS * len(table.runs))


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
    task_of_prefix = sets_so_far * _work_of_a_set(table, size) // _WORK_OF_A_TASK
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
