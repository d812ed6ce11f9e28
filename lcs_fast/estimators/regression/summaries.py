"""What a regressor remembers of a column: its range, and means of neighbouring values, but none of its cells."""

import math
from collections.abc import Collection

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column

SUMMARY_SIZE = 256
_FEWEST_AVERAGED = 5  # rows in each mean


def summarise(table: Array, columns: tuple[Column, ...], used: Collection[int], weights: Array | None = None) -> Array:
    """Return a summary of each `used` column, and NaN for the others. `weights` count rows."""
    summaries = np.full((SUMMARY_SIZE, len(columns)), np.nan)
    for index in used:
        summaries[:, index] = summary_of(table[:, index], columns[index], weights)
    return summaries


def summary_of(cells: Array, column: Column, weights: Array | None = None) -> Array:
    """Return `SUMMARY_SIZE` values that are distributed like the cells.

    They rise from the low end of the range to the high end, and then NaN stands for the share of missing cells.
    """
    equal = weights is None  # then the order of ties cannot matter, and a faster sort will do
    weights = np.ones(len(cells)) if weights is None else weights
    summary = np.full(SUMMARY_SIZE, np.nan)
    order = np.argsort(cells, kind=None if equal else "stable")[: np.count_nonzero(~np.isnan(cells))]
    if not len(order):
        return summary
    values = cells[order]
    missing_share = weights[np.isnan(cells)].sum() / weights.sum()
    size = max(SUMMARY_SIZE - math.ceil(SUMMARY_SIZE * missing_share), 3)
    if column.categories is None:
        summary[:size] = _block_means(values, weights[order], size)
        summary[[0, size - 1]] = _rounded_range(values)
    else:
        ends = np.cumsum(weights[order])
        summary[:size] = values[np.searchsorted(ends, np.linspace(0, ends[-1], size))]
    return summary


def drawn_from(summaries: Array, count: int, random: np.random.Generator) -> Array:
    """Return a table of made-up rows, whose columns are drawn independently from their summaries."""
    places = random.integers(1, SUMMARY_SIZE - 1, (count, summaries.shape[1]))
    return np.take_along_axis(summaries, places, axis=0)


def range_of(summaries: Array) -> tuple[Array, Array]:
    """Return each column's lowest and highest value. They are infinite if it has none."""
    lows, highs = np.fmin.reduce(summaries), np.fmax.reduce(summaries)
    return np.where(np.isnan(lows), -np.inf, lows), np.where(np.isnan(highs), np.inf, highs)


def _block_means(values: Array, weights: Array, size: int) -> Array:
    """Divide rising values into blocks of equal weight, and return the blocks' means, repeated to fill `size`."""
    ends = np.append(0, np.cumsum(weights))
    blocks = min(max(int(ends[-1] / _FEWEST_AVERAGED), 1), size)
    edges = np.linspace(0, ends[-1], blocks + 1)
    # The sums start from the middle, so that a huge outlier does not cost the other blocks their digits.
    middle = len(values) // 2
    parts = (values - values[middle]) * weights
    integral = np.concatenate([-np.cumsum(parts[:middle][::-1])[::-1], [0], np.cumsum(parts[middle:])])
    means = values[middle] + np.diff(np.interp(edges, ends, integral)) / np.diff(edges)
    # A block of equal values must give exactly that value.
    firsts = np.searchsorted(ends[1:-1], edges[:-1], "right")
    lasts = np.searchsorted(ends[1:-1], edges[1:])
    return means.clip(values[firsts], values[lasts])[np.arange(size) * blocks // size]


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
