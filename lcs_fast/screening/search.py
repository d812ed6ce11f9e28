"""The exhaustive search for attributes that matter alone, in pairs or in triples."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import check_limit, resolve_seed, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.screening.inputs import FEW_VALUES, Inputs, bin_levels, category_levels, check_inputs
from lcs_fast.screening.scan import BestSets, Scan
from lcs_fast.screening.significance import Screening, summarise

MOST_TRIPLE_ATTRIBUTES = 2_000

_ATTRIBUTE_BINS = 4
_TARGET_BINS = 3
_STRONG_SCORE = 25  # Chance does not reach it, even among a million columns.
_SECOND_LOOK_COLUMNS = 1_000
_LARGEST_FACTOR = 3  # on a weight. If a few rows carry a class, the p-values are too low.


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

    Parameters
    ----------
    X : array of shape (rows, columns)
        Numbers of any type. NaN is a missing value.
    y : array of shape (rows,)
        Labels of any kind, or a numeric target.
    order : int, optional
        The size of the largest sets, from 1 to 3. By default, triples are scanned where that is quick, which is up to
        about 300 three-valued columns in 1,000 rows. They are refused above 2,000 columns.
    seed : int or None
        Seeds the shuffles behind the p-values. The scores do not depend on it.
    sample_weight : array of shape (rows,), optional
        How much each row counts beside the others of its class. Weights are not numbers of copies. Their scale does not
        matter, and unequal ones lower the effective number of rows. They are rounded to steps of about √2, and those
        below about 7% of the mean count as 0.
    categorical : array of indices or of flags, optional
        The columns that hold unordered codes. Columns with up to ten distinct values are categories anyway, and the
        others go into four bins of equal frequency.
    target : "auto", "labels" or "numeric"
        What y holds. With "auto", more than ten distinct numbers are numeric.
    n_jobs : int, optional
        The number of threads, by default one for each core. They do not change the result.
    progress : bool
        Whether to show progress on standard error.

    Returns
    -------
    Screening
        Each column's score and p-value, and the best pairs and triples.

    Notes
    -----
    The method is our own. Ctrl-C stops it. It has five steps:

    1. Each column is reduced to a few levels. A column of categories has a level for each value, but of more than ten
       categories, all except the nine most common share one. A numeric target goes into three bins of equal frequency.
       NaN is a level of its own, so a pattern of gaps that predicts the target is found too.
    2. The classes are counted in each combination of levels. Each level is a column of bits, so this takes only AND and
       counting bits.
    3. A set of columns gets the G test of what it adds to each subset that lacks one column, and the weakest of these
       tests counts. So a strong column does not lift its partners. Two columns that each matter alone also score as a
       pair, so this is no test of departure from additivity. Sparse cells get the degrees of freedom that chance gives
       to cells of their size.
    4. A set's score is about minus the natural logarithm of the test's p-value, less the logarithm of the number of
       such sets that a column is in. A column has the score of its best set.
    5. A strong set is noise to a weaker one that acts in other rows. So if a score exceeds 25, the scan takes a second
       look. It reweights the rows until the best set hardly predicts the target, and scans the best 1,000 columns
       again, alone and in pairs.

    For the p-values, the labels are shuffled 50 times. Each shuffle scans a random sample of the columns that holds
    about a hundredth of the sets. Gumbel's distribution extends the best scores to the whole table, and to p-values
    below 1/50. Very small p-values are therefore extrapolated.

    The p-values are too low if the rows are not independent, and too high if the weights are very unequal.
    """
    random = np.random.default_rng(resolve_seed(seed))
    scan = _prepare(check_inputs(X, y, sample_weight, categorical, target), order, n_jobs, progress)
    found = scan.best_sets()
    chance_scores = scan.chance_scores(random)
    if found.scores.max() > _STRONG_SCORE:
        found, second_chance_scores = _second_look(scan, found, random)
        chance_scores = np.maximum(chance_scores, second_chance_scores)
    return summarise(found, chance_scores, scan.order)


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
    """Return each column's best score, alone or in a pair.

    The arguments are those of `screen`. This is quicker, since it computes no p-values and takes no second look.
    """
    scan = _prepare(check_inputs(X, y, sample_weight, categorical, target), 2, n_jobs, progress)
    return scan.best_sets().scores.max(axis=0)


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
    """Return each column's best score, alone, in a pair or in a triple.

    The arguments are those of `screen`. It computes no p-values and takes no second look. The limit is 2,000 columns.
    """
    scan = _prepare(check_inputs(X, y, sample_weight, categorical, target), 3, n_jobs, progress)
    return scan.best_sets().scores.max(axis=0)


def _prepare(inputs: Inputs, order: int | None, n_jobs: int | None, progress: bool) -> Scan:
    """Check the options, and return the scan of the table in levels."""
    threads = resolve_jobs(n_jobs, "n_jobs")
    n_columns = inputs.X.shape[1]
    if order is not None:
        order = whole_number("order", order, 1, 3)
    if order == 3:
        check_limit("attributes in a scan of all triples", n_columns, MOST_TRIPLE_ATTRIBUTES)
    levels = np.empty((n_columns, len(inputs.rows)), np.uint8)
    for column, (values, distinct, is_category) in enumerate(inputs.columns()):
        if is_category:
            levels[column] = category_levels(values, distinct, FEW_VALUES)
        else:
            levels[column] = bin_levels(values, _ATTRIBUTE_BINS)
    labels = bin_levels(inputs.y, _TARGET_BINS) if inputs.is_numeric else inputs.y
    return Scan(levels, labels, inputs.weights, order, threads, progress)


def _second_look(first: Scan, found: BestSets, random: np.random.Generator) -> tuple[BestSets, Array]:
    """Scan the best columns again, with rows weighted so that the best set no longer predicts the class.

    That set's effect is noise to all others, and can hide a weaker one. Also return the best scores by chance.
    """
    best_set = found.members.reshape(-1, 3)[found.scores.argmax()]
    weights = _balancing_weights(first.levels[best_set[best_set >= 0]], first.labels, first.weights)
    columns = np.sort(np.argsort(-found.scores.max(axis=0), kind="stable")[:_SECOND_LOOK_COLUMNS])
    second = Scan(first.levels[columns], first.labels, weights, min(first.order, 2), first.threads, first.progress)
    best = second.best_sets()
    # These columns were chosen by their scores, so they must pay for the search among all.
    penalty = math.log(len(first.levels) / len(columns))
    best.scores[1:] -= penalty
    scores = np.zeros_like(found.scores[:2])
    members = np.full_like(found.members[:2], -1)
    scores[:, columns] = best.scores
    members[:, columns] = np.append(columns, -1)[best.members]
    both = BestSets(np.vstack([found.scores, scores]), np.vstack([found.members, members]))
    return both, second.chance_scores(random) + penalty


def _balancing_weights(levels: Array, labels: Array, weights: Array) -> Array:
    """Reweight the rows so that each joint value of these attributes has about the whole table's mix of classes."""
    weights = np.maximum(weights, 1e-3)  # Rounding has taken the lightest to 0, and a cell may have only those.
    cells = np.ravel_multi_index(tuple(levels), levels.max(axis=1).astype(int) + 1)
    groups = cells * (labels.max() + 1) + labels
    expected = np.bincount(cells, weights)[cells] * np.bincount(labels, weights)[labels] / weights.sum()
    return weights * np.minimum(expected / np.bincount(groups, weights)[groups], _LARGEST_FACTOR)
