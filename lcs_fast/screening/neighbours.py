"""MultiSURF (Urbanowicz et al. 2018), which scores attributes by how they differ between rows that are near."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._compiler.jit import entry
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import add_differences, row_distance
from lcs_fast.screening.inputs import FEW_VALUES, Inputs, category_levels, check_inputs
from lcs_fast.screening.tasks import run_tasks

_ROWS_OF_A_TASK = 16
_MOST_CATEGORIES = 255
_MISSING = -1.0  # At least 1 away from every scaled value.


class ReliefTable(NamedTuple):
    """A table as the kernels take it."""

    codes: Array
    reals: Array
    limits: Array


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
    """Return each column's MultiSURF score, from -1 to 1. The arguments are those of `screen`.

    A column scores by differing between neighbours of different classes, and loses by differing between those of one
    class. Real attributes are not binned. The time grows with the columns times the square of the rows.
    """
    threads = resolve_jobs(n_jobs, "n_jobs")
    inputs = check_inputs(X, y, sample_weight, categorical, target)
    table, places = _encode(inputs)
    n_rows = len(inputs.rows)

    def work(rows: Array) -> Array:
        distances = np.empty((len(rows), n_rows))
        _measure(table, rows, distances)
        factors = _factors(inputs, rows, _are_near(rows, distances))
        scores = np.zeros_like(table.limits)
        _score(table, rows, factors, np.empty(n_rows, np.int64), scores)
        return scores

    tasks = np.split(np.arange(n_rows), range(_ROWS_OF_A_TASK, n_rows, _ROWS_OF_A_TASK))
    totals = sum(run_tasks(work, tasks, threads, "MultiSURF" if progress else None), np.zeros(len(table.limits)))
    return totals[places] / n_rows


def _encode(inputs: Inputs) -> tuple[ReliefTable, Array]:
    """Return the table with its real attributes scaled to 0..1, and the place of each column's score."""
    codes = {}
    reals = {}
    spreads = []
    for column, (values, distinct) in enumerate(inputs.columns()):
        if inputs.categorical[column] or len(distinct) <= FEW_VALUES:
            codes[column] = category_levels(values, distinct, _MOST_CATEGORIES).astype(np.uint8)
        else:
            scaled = (values - distinct[0]) / (distinct[-1] - distinct[0])
            reals[column] = np.nan_to_num(scaled, nan=_MISSING).astype(np.float32)
            spreads.append(np.nanstd(scaled))
    code_table = _padded_table(codes, len(inputs.rows), np.uint8)
    real_table = _padded_table(reals, len(inputs.rows), np.float32)
    real_places = code_table.shape[1] + np.arange(len(reals))
    limits = np.ones(code_table.shape[1] + real_table.shape[1], np.float32)
    if codes:  # Beside categories, which differ by 1, real attributes would otherwise score too low.
        limits[real_places] = spreads
    places = np.append(np.arange(len(codes)), real_places)
    return ReliefTable(code_table, real_table, limits), places[np.argsort([*codes, *reals])]


def _padded_table(columns: dict[int, Array], n_rows: int, dtype: type) -> Array:
    table = aligned_array((n_rows, -(-len(columns) // 64) * 64), dtype)
    for place, values in enumerate(columns.values()):
        table[:, place] = values
    return table


def _are_near(rows: Array, distances: Array) -> Array:
    """Flag each row's neighbours: the other rows that are nearer than their mean less half a standard deviation."""
    others = np.arange(distances.shape[1]) != rows[:, None]
    n_others = max(distances.shape[1] - 1, 1)
    deviations = others * (distances - distances.sum(axis=1, keepdims=True) / n_others)
    return deviations < -np.sqrt((deviations**2).sum(axis=1, keepdims=True) / n_others) / 2


def _factors(inputs: Inputs, rows: Array, near: Array) -> Array:
    """Return the factor of each neighbour's differences. A row's misses share its weight, and its hits minus that."""
    gaps = np.abs(inputs.y[rows, None] - inputs.y)
    alike = gaps < inputs.y.std(ddof=1) if inputs.y.dtype.kind == "f" else gaps == 0
    factors = np.zeros(near.shape)
    for sign, chosen in ((-1, near & alike), (1, near & ~alike)):
        weights = chosen * inputs.weights
        totals = weights.sum(axis=1, keepdims=True)
        factors += weights * (sign * inputs.weights[rows, None] / np.where(totals, totals, 1))
    return factors


@entry()
def _measure(table: ReliefTable, rows: Array, distances: Array) -> None:
    for other in range(len(table.codes)):
        for place, row in enumerate(rows):
            distances[place, other] = row_distance(table.codes, table.reals, row, other)


@entry()
def _score(table: ReliefTable, rows: Array, factors: Array, neighbours: Array, scores: Array) -> None:
    for place, row in enumerate(rows):
        count = 0
        for other in range(len(neighbours)):
            neighbours[count] = other
            count += factors[place, other] != 0
        add_differences(table.codes, table.reals, table.limits, row, neighbours[:count], factors[place], scores)
