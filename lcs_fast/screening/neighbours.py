"""MultiSURF (Urbanowicz et al. 2018), which scores attributes by how they differ between rows that are near."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._compiler.jit import entry, kernel
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import add_differences, row_distance
from lcs_fast.screening.inputs import Inputs, category_levels, check_inputs
from lcs_fast.screening.tasks import run_tasks

_ROWS_OF_A_TASK = 16
_MOST_CATEGORIES = 255


class ReliefTable(NamedTuple):
    """A table as the kernels take it."""

    codes: Array
    reals: Array
    limits: Array
    code_weight: float


class ReliefTarget(NamedTuple):
    """The target of each row. Two rows are alike if their values differ by less than the tolerance."""

    values: Array
    tolerance: float
    classes: Array  # all 0 for a numeric target
    weights: Array


def multisurf(
    X: ArrayLike,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    categorical: ArrayLike | None = None,
    target: str = "auto",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Array:
    """Return each column's MultiSURF score (Urbanowicz et al. 2018), where higher is better.

    The arguments are those of `screen`, but real attributes are not binned.

    A row's neighbours are the rows that are nearer than its mean distance less half a standard deviation. A column
    gains by differing between neighbours of different classes, and loses by differing between those of one class. The
    time grows with the columns times the square of the rows.

    On complete tables the scores are those of skrebate 0.8.4. With gaps they differ. Here a missing category is a value
    of its own, and a missing real value counts as the column's mean. Of more than 255 categories in a column, the
    rarest count as one.
    """
    threads = resolve_jobs(n_jobs, "n_jobs")
    inputs = check_inputs(X, y, sample_weight, categorical, target)
    table, places = _encode(inputs)
    n_rows = len(inputs.rows)
    if inputs.is_numeric:
        targets = ReliefTarget(
            inputs.y, float(inputs.y.std(ddof=min(n_rows - 1, 1))), np.zeros(n_rows, np.int64), inputs.weights
        )
    else:
        targets = ReliefTarget(inputs.y.astype(float), 0.5, inputs.y, inputs.weights)
    width = table.codes.shape[1] + table.reals.shape[1]

    def work(rows: Array) -> Array:
        distances = np.empty((len(rows), n_rows))
        misses = np.empty(max(targets.classes.max() + 1, 2))
        scores = np.zeros(width, np.float32)
        _score_rows(table, targets, rows, distances, np.empty(n_rows, np.int64), np.empty(n_rows), misses, scores)
        return scores

    tasks = np.split(np.arange(n_rows), range(_ROWS_OF_A_TASK, n_rows, _ROWS_OF_A_TASK))
    totals = sum(run_tasks(work, tasks, threads, "MultiSURF" if progress else None), np.zeros(width))
    return totals[places] / n_rows


def _encode(inputs: Inputs) -> tuple[ReliefTable, Array]:
    """Return the table with its real attributes scaled to 0..1, and the place of each column's score."""
    codes = {}
    reals = {}
    spreads = []
    for column, (values, distinct, is_category) in enumerate(inputs.columns()):
        if is_category:
            codes[column] = category_levels(values, distinct, _MOST_CATEGORIES).astype(np.uint8)
        else:
            scaled = (values - distinct[0]) / (distinct[-1] - distinct[0])
            reals[column] = np.nan_to_num(scaled, nan=np.nanmean(scaled)).astype(np.float32)
            spreads.append(np.nanstd(scaled))
    code_table = _padded_table(codes, len(inputs.rows), np.uint8)
    real_table = _padded_table(reals, len(inputs.rows), np.float32)
    limits = np.ones(real_table.shape[1], np.float32)
    if codes:  # Beside categories, which differ by 1, real attributes would otherwise score too low.
        limits[: len(reals)] = spreads
    code_weight = inputs.X.shape[1] / max(len(codes), 1)  # as in skrebate
    places = np.append(np.arange(len(codes)), code_table.shape[1] + np.arange(len(reals)))
    return ReliefTable(code_table, real_table, limits, code_weight), places[np.argsort([*codes, *reals])]


def _padded_table(columns: dict[int, Array], n_rows: int, dtype: type) -> Array:
    table = aligned_array((n_rows, -(-len(columns) // 64) * 64), dtype)
    for place, values in enumerate(columns.values()):
        table[:, place] = values
    return table


@entry()
def _score_rows(
    table: ReliefTable,
    target: ReliefTarget,
    rows: Array,
    distances: Array,
    neighbours: Array,
    factors: Array,
    misses: Array,
    scores: Array,
) -> None:
    """Add to `scores` what these rows and their neighbours say. The four arguments before it are working space."""
    # In this order, the table passes through the cache once for all of the rows.
    for other in range(len(table.codes)):
        for place, row in enumerate(rows):
            distances[place, other] = row_distance(table.codes, table.reals, row, other, table.code_weight)
    for place, row in enumerate(rows):
        near = neighbours[: _find_neighbours(row, distances[place], neighbours)]
        _set_factors(target, row, near, misses, factors)
        add_differences(table.codes, table.reals, table.limits, row, near, factors, scores)


@kernel
def _find_neighbours(row: int, distances: Array, neighbours: Array) -> int:
    """List the other rows that are nearer than their mean less half a standard deviation, and return their number."""
    total = 0.0
    squares = 0.0
    for distance in distances:
        total += distance
        squares += distance * distance
    n_others = max(len(distances) - 1, 1)
    radius = (total - math.sqrt(max(n_others * squares - total * total, 0.0)) / 2) / n_others
    count = 0
    for other, distance in enumerate(distances):
        neighbours[count] = other
        count += (distance < radius) & (other != row)
    return count


@kernel
def _set_factors(target: ReliefTarget, row: int, near: Array, misses: Array, factors: Array) -> None:
    """Set the factor of each neighbour's differences: negative for a hit, whose target is alike, else positive."""
    all_hits = 0.0
    all_misses = 0.0
    for label in range(len(misses)):
        misses[label] = 0.0
    for other in near:
        is_hit = abs(target.values[row] - target.values[other]) < target.tolerance
        weight = target.weights[other]
        all_hits += is_hit * weight
        all_misses += (not is_hit) * weight
        misses[target.classes[other]] += (not is_hit) * weight
    for other in near:
        is_hit = abs(target.values[row] - target.values[other]) < target.tolerance
        weight = target.weights[row] * target.weights[other]
        if is_hit:
            factors[other] = -weight / all_hits
        else:
            # With two classes this is one over the misses. With more, it is what gives skrebate's scores.
            factors[other] = weight * (len(misses) - 1) * misses[target.classes[other]] / all_misses**2
