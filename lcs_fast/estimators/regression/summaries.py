"""What a regressor remembers of a column: its range, and means of neighbouring values, but none of its cells."""

import math
from collections.abc import Collection

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column

SUMMARY_SIZE = 256
_FEWEST_AVERAGED = 5  # rows in each mean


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
    values = np.sort(cells[~np.isnan(cells)])
    if not len(values):
        return summary
    size = max(SUMMARY_SIZE * len(values) // len(cells), 3)
    if column.categories is None:
        summary[:size] = _block_means(values, size)
        summary[[0, size - 1]] = _rounded_range(values)
    else:
        summary[:size] = values[np.linspace(0, len(values) - 1, size).round().astype(int)]
    return summary


def blurred(cells: Array, summary: Array) -> Array:
    """Average numbers that are too few to summarise, each with four times the nearest value of an earlier summary."""
    known = np.sort(summary[~np.isnan(summary)])
    if not len(known):
        return cells
    neighbours = nearest(known, cells)
    return neighbours + (cells - neighbours) / _FEWEST_AVERAGED


def nearest(rising: Array, values: Array) -> Array:
    return rising[np.searchsorted((rising[1:] + rising[:-1]) / 2, values)]


def drawn_from(summaries: Array, count: int, random: np.random.Generator) -> Array:
    """Return a table of made-up rows, whose columns are drawn independently from their summaries."""
    places = random.integers(1, SUMMARY_SIZE - 1, (count, summaries.shape[1]))
    return np.take_along_axis(summaries, places, axis=0)


def range_of(summaries: Array) -> tuple[Array, Array]:
    """Return each column's lowest and highest value. They are infinite if it has none."""
    lows, highs = np.fmin.reduce(summaries), np.fmax.reduce(summaries)
    return np.where(np.isnan(lows), -np.inf, lows), np.where(np.isnan(highs), np.inf, highs)


def _block_means(values: Array, size: int) -> Array:
    """Divide rising values into equal blocks, and return the blocks' means, repeated to fill `size`."""
    blocks = min(max(len(values) // _FEWEST_AVERAGED, 1), size)
    edges = np.arange(blocks + 1) * len(values) // blocks
    means = np.add.reduceat(values, edges[:-1]) / np.diff(edges)
    means = means.clip(values[edges[:-1]], values[edges[1:] - 1])  # equal values must give exactly that value
    return means[((np.arange(size) + 0.5) * blocks / size).astype(int)]


def _rounded_range(values: Array) -> tuple[float, float]:
    """Return the ends of rising values, rounded outwards to about a hundredth of their spread."""
    low, high = float(values[0]), float(values[-1])
    trimmed = len(values) // 50
    spread = float(values[-1 - trimmed] - values[trimmed]) or high - low
    if spread < 1e-290:
        return low, high
    digits = 2 - math.floor(math.log10(spread))
    step = 10.0**-digits
    near_low, near_high = round(low, digits), round(high, digits)
    return near_low - step * (near_low > low), near_high + step * (near_high < high)
