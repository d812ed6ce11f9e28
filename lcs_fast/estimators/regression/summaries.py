"""What a regressor remembers of a column: its range, and means of neighbouring values, but none of its cells."""

import math
from collections.abc import Collection

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column

SUMMARY_SIZE = 256
FEWEST_AVERAGED = 5  # rows in each mean


def summarise(table: Array, columns: tuple[Column, ...], used: Collection[int]) -> Array:
    """Return a summary of each `used` column, and NaN for the others."""
    summaries = np.full((SUMMARY_SIZE, len(columns)), np.nan)
    for index in used:
        summaries[:, index] = summary_of(table[:, index], columns[index])
    return summaries


def summary_of(cells: Array, column: Column) -> Array:
    """Return `SUMMARY_SIZE` values that are distributed like the cells.

    They rise from the low end of the range to the high end, and then NaN stands for the share of missing cells.
    """
    summary = np.full(SUMMARY_SIZE, np.nan)
    values = known_values(cells)
    if not len(values):
        return summary
    size = max(SUMMARY_SIZE * len(values) // len(cells), 3)
    if column.categories is None:
        summary[:size] = _block_means(values, size)
        summary[[0, size - 1]] = _rounded_range(values)
    else:
        summary[:size] = values[np.linspace(0, len(values) - 1, size).round().astype(int)]
    return summary


def known_values(cells: Array) -> Array:
    """Return the cells that are not missing, in rising order."""
    return np.sort(cells[~np.isnan(cells)])


def drawn_from(summaries: Array, count: int, random: np.random.Generator) -> Array:
    """Return a table of synthetic rows, whose columns are drawn independently from their summaries."""
    places = random.integers(1, SUMMARY_SIZE - 1, (count, summaries.shape[1]))
    return np.take_along_axis(summaries, places, axis=0)


def range_of(table: Array) -> tuple[Array, Array]:
    """Return each column's lowest and highest value. They are infinite if it has none."""
    return np.nan_to_num(np.fmin.reduce(table), nan=-np.inf), np.nan_to_num(np.fmax.reduce(table), nan=np.inf)


def _block_means(values: Array, size: int) -> Array:
    """Divide rising values into equal blocks, and return the blocks' means, repeated to fill `size`."""
    blocks = min(max(len(values) // FEWEST_AVERAGED, 1), size)
    edges = np.arange(blocks + 1) * len(values) // blocks
    means = np.add.reduceat(values, edges[:-1]) / np.diff(edges)
    means = means.clip(values[edges[:-1]], values[edges[1:] - 1])  # equal values must give exactly that value
    return means[((np.arange(size) + 0.5) * blocks / size).astype(int)]


def _rounded_range(values: Array) -> tuple[float, float]:
    """Return the ends of rising values, rounded outwards to about a hundredth of their spread."""
    low, high = values[[0, -1]].tolist()
    trimmed = len(values) // 50
    spread = values[-1 - trimmed] - values[trimmed] or high - low
    if spread < 1e-290:
        return low, high
    digits = 2 - math.floor(math.log10(spread))
    return -_rounded_up(-low, digits), _rounded_up(high, digits)


def _rounded_up(value: float, digits: int) -> float:
    nearest = round(value, digits)
    return nearest if nearest >= value else nearest + 10.0**-digits
