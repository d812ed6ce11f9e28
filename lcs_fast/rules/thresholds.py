"""Where a condition's bounds go: the candidates, the best run between two of them, and numbers with few digits."""

import math

import numpy as np

from lcs_fast._base.arrays import Array


def fine_cuts(values: Array, levels: int) -> Array:
    """Return up to `levels` of the values, closer together in the tails, where rare cases tend to lie."""
    distinct = np.unique(values)
    if len(distinct) <= levels:
        return distinct[1:]
    even = np.arange(1, levels) / levels
    shares = (even + np.sin(np.pi / 2 * even) ** 2) / 2
    # Half of them go by the rows and half by the distinct values, which differ where many rows share one.
    by_rows = np.sort(values)[(shares[::2] * len(values)).astype(int)]
    by_values = distinct[(shares[1::2] * len(distinct)).astype(int)]
    cuts = np.union1d(by_rows, [distinct[1], *by_values])
    return cuts[cuts > distinct[0]]


def best_run(gains: Array, inner_price: float) -> tuple[float, int, int]:
    """Return the gain, start and stop of the run with the largest sum. One that reaches neither end pays a price."""
    sums = np.cumsum(np.append(0.0, gains))
    stop = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: stop + 1].argmin())
    inner = sums[stop] - sums[start] - inner_price, start, stop
    lowest = sums.max(), 0, int(sums.argmax())
    highest = sums[-1] - sums.min(), int(sums.argmin()), len(gains)
    return max(inner, lowest, highest)


def gap_threshold(distinct: Array, index: int, whole: bool) -> float:
    """Return a threshold between `distinct[:index]` and the rest of these rising values. At an end it is infinite."""
    if index == 0:
        return -math.inf
    if index == len(distinct):
        return math.inf
    return threshold_between(float(distinct[index - 1]), float(distinct[index]), whole)


def threshold_between(below: float, above: float, whole: bool) -> float:
    """Return a short number from the middle of a gap, so that rounding to float32 moves neither value across it."""
    quarter = above / 4 - below / 4
    low = below + quarter
    high = above - quarter
    if whole:
        low = math.floor(low)
        high = math.ceil(high)
    return shortest_between(low, high) if below <= low < high <= above else above


def shortest_between(below: float, above: float) -> float:
    """Return the number in (below, above] with the fewest digits, and of those the closest to the middle."""
    middle = below / 2 + above / 2
    coarsest = -math.floor(math.log10(max(abs(below), abs(above))))
    for decimals in range(coarsest, coarsest + 17):
        for candidate in (round(middle, decimals), round(above, decimals)):
            if below < candidate <= above:
                return candidate + 0.0  # This turns -0 into 0.
    return above
