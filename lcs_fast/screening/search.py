"""The exhaustive search for attributes that matter alone, in pairs or in triples."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import check_limit, resolve_seed, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.screening.inputs import FEW_VALUES, Inputs, bin_levels, category_levels, check_inputs
from lcs_fast.screening.packing import count_terms, pack, whole_weights
from lcs_fast.screening.scan import scan, work_of_a_set
from lcs_fast.screening.significance import Screening, summarise
from lcs_fast.screening.tasks import run_tasks

MOST_TRIPLE_ATTRIBUTES = 2_000

_ATTRIBUTE_BINS = 4
_TARGET_BINS = 3
_AFFORDABLE_WORK = 5e9  # about that of all triples of 300 SNPs in 1,000 rows
_SHUFFLES = 50
_SHARE_OF_SETS = 0.01  # that each shuffle scans
_FEWEST_SHUFFLED_COLUMNS = 15


def screen(
    X: ArrayLike,
    y: ArrayLike,
    *,
    order: int | None = None,
    seed: int | None = 0,
    sample_weight: ArrayLike | None = None,
    categorical: ArrayLike | None = None,
    target: str = "auto",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Screening:
    """Score all columns, pairs and perhaps triples, with p-values that are corrected for the whole search.

    Args:
        X: Numbers of any type, (rows, columns). NaN is a missing value.
        y: Labels of any kind, or a numeric target.
        order: The size of the largest sets, from 1 to 3. By default, triples are scanned where that is quick.
        seed: Seeds the shuffles behind the p-values. The scores do not depend on it.
        sample_weight: How much each row counts beside the others of its class. The scale does not matter.
        categorical: The columns that hold unordered codes, as indices or as flags. Columns with up to ten
            distinct values are categories anyway, and the others go into four bins of equal frequency.
        target: "labels" or "numeric". With "auto", more than ten distinct numbers are a numeric target.
        n_jobs: The number of threads, by default one for each core. No result depends on it.
        progress: Whether to show progress on standard error.
    """
    random = np.random.default_rng(resolve_seed(seed))
    search = _Search(check_inputs(X, y, sample_weight, categorical, target), order, n_jobs, progress)
    scores, members = search.run()
    shuffles = run_tasks(search.best_by_chance, [random] * _SHUFFLES, 1, "Shuffles" if progress else None)
    return summarise(scores, members, np.array(list(shuffles)))


def pair_scores(
    X: ArrayLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    categorical: ArrayLike | None = None,
    target: str = "auto",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Array:
    """Return each column's best score, alone or in a pair. The arguments are those of `screen`."""
    scores, _ = _Search(check_inputs(X, y, sample_weight, categorical, target), 2, n_jobs, progress).run()
    return scores.max(axis=0)


def triple_scores(
    X: ArrayLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    categorical: ArrayLike | None = None,
    target: str = "auto",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Array:
    """Return each column's best score, alone, in a pair or in a triple. The arguments are those of `screen`.

    The limit is 2,000 columns.
    """
    scores, _ = _Search(check_inputs(X, y, sample_weight, categorical, target), 3, n_jobs, progress).run()
    return scores.max(axis=0)


class _Search:
    """A table in levels, which is scanned with its own labels or with shuffled ones."""

    def __init__(self, inputs: Inputs, order: int | None, n_jobs: int | None, progress: bool) -> None:
        n_columns = inputs.X.shape[1]
        self.order = 2 if order is None else whole_number("order", order, 1, 3)
        if self.order == 3:
            check_limit("attributes in a scan of all triples", n_columns, MOST_TRIPLE_ATTRIBUTES)
        self.threads = resolve_jobs(n_jobs, "n_jobs")
        self.progress = progress
        self.levels = _attribute_levels(inputs)
        self.labels = bin_levels(inputs.y, _TARGET_BINS) if inputs.is_numeric else inputs.y
        self.weights = whole_weights(inputs.weights, self.labels)
        self.table = pack(self.levels, self.labels, self.weights, count_terms(self.labels, self.weights))
        if order is None and math.comb(n_columns, 3) * work_of_a_set(self.table, 3) <= _AFFORDABLE_WORK:
            self.order = 3

    def run(self) -> tuple[Array, Array]:
        """Return the scores and the members of each column's best sets."""
        return scan(self.table, self.order, self.threads, self.progress)

    def best_by_chance(self, random: np.random.Generator) -> float:
        """Estimate the best score of the whole search on shuffled labels, from a random sample of the columns."""
        n_columns = len(self.levels)
        wanted = max(round(n_columns * _SHARE_OF_SETS ** (1 / self.order)), _FEWEST_SHUFFLED_COLUMNS)
        sample = random.permutation(n_columns)[:wanted]
        table = pack(self.levels[sample], random.permutation(self.labels), self.weights, self.table.terms)
        scores, _ = scan(table, self.order, self.threads, progress=False)
        # Scores already allow for a column's number of sets. The best of k times as many columns is higher by log k.
        return scores.max() + math.log(n_columns / len(sample))


def _attribute_levels(inputs: Inputs) -> Array:
    """Return the level of each value, uint8 (columns, rows)."""
    levels = np.empty((inputs.X.shape[1], len(inputs.rows)), np.uint8)
    for column, (values, distinct) in enumerate(inputs.columns()):
        if inputs.categorical[column] or len(distinct) <= FEW_VALUES:
            levels[column] = category_levels(values, distinct, FEW_VALUES)
        else:
            levels[column] = bin_levels(values, _ATTRIBUTE_BINS)
    return levels
