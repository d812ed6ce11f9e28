"""Where numeric attributes may be cut."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.rules import information

CUT_COUNTS = (4, 5, 6, 7, 8, 10, 15, 20, 25)
_CANDIDATES = 1024  # supervised cuts are sought among this many quantiles


def make_grids(kind: str, values: Array, ordered: Array, labels: Array) -> list[Array]:
    """One rising array of cut points for each of `CUT_COUNTS`. `ordered` is `values` sorted."""
    if kind == "equal_width":
        low, high = ordered[0], ordered[-1]
        return [np.minimum(low + (high - low) * np.arange(1, n + 1) / (n + 1), high) for n in CUT_COUNTS]
    if kind == "equal_frequency":
        return [quantile_cuts(ordered, count) for count in CUT_COUNTS]
    cuts = entropy_cuts(values, ordered, labels, max(CUT_COUNTS))
    # An attribute that matters only with others shows no gain alone, so quantiles make up the number.
    return [np.union1d(cuts[:count], quantile_cuts(ordered, max(count - len(cuts), 0))) for count in CUT_COUNTS]


def quantile_cuts(ordered: Array, count: int) -> Array:
    """Up to `count` cuts between bins of equal frequency, each with values below it."""
    cuts = ordered[np.arange(1, count + 1) * len(ordered) // (count + 1)]
    second_value = ordered[min(int(np.searchsorted(ordered, ordered[0], "right")), len(ordered) - 1)]
    return np.unique(np.maximum(cuts, second_value)) if second_value > ordered[0] else cuts[:0]


def fine_cuts(values: Array, levels: int) -> Array:
    """Up to `levels` of the values, closer together in the tails, where rare classes tend to lie."""
    distinct = np.unique(values)
    if len(distinct) <= levels:
        return distinct[1:]
    even = np.arange(1, levels) / levels
    shares = (even + np.sin(np.pi / 2 * even) ** 2) / 2
    # Half of them go by the rows and half by the distinct values, which differ where many rows share one.
    by_rows, by_values = (
        np.sort(values)[(shares[::2] * len(values)).astype(int)],
        distinct[(shares[1::2] * len(distinct)).astype(int)],
    )
    cuts = np.union1d(by_rows, [distinct[1], *by_values])
    return cuts[cuts > distinct[0]]


def relevance(data: TrainingData) -> Array:
    """How much each attribute tells of the class on its own, beyond what chance would, from a few bins."""
    n_classes, found = len(data.classes), []
    for index, attribute in enumerate(data.attributes):
        column = data.column(index)
        if attribute.values is None:
            column = np.searchsorted(quantile_cuts(np.sort(column), 7), column, "right") + 1
            column[np.isnan(data.table[:, index])] = 0
        cells = np.unique(column, return_inverse=True)[1] * n_classes + data.labels
        counts = np.bincount(cells, data.weights, (cells.max() // n_classes + 1) * n_classes).reshape(-1, n_classes)
        chance = (len(counts) - 1) * (n_classes - 1) / 2
        found.append(information(counts.sum(axis=0)) - information(counts).sum() - chance if chance else -math.inf)
    return np.array(found)


def entropy_cuts(values: Array, ordered: Array, labels: Array, count: int) -> Array:
    """Up to `count` cuts, in the order in which splitting greedily by class entropy finds them."""
    candidates = quantile_cuts(ordered, min(_CANDIDATES, len(ordered)))
    n_classes = int(labels.max()) + 1
    cells = np.searchsorted(candidates, values, "right") * n_classes + labels
    histogram = np.bincount(cells, minlength=(len(candidates) + 1) * n_classes).reshape(-1, n_classes)
    below = np.vstack([np.zeros(n_classes), histogram.cumsum(axis=0)])

    def best_split(start: int, stop: int) -> tuple[float, int, int, int]:
        inner = below[start + 1 : stop]
        if not len(inner):
            return 0.0, start, stop, start
        cost = information(inner - below[start]) + information(below[stop] - inner)
        return (
            float(information(below[stop] - below[start]) - cost.min()),
            start,
            stop,
            start + 1 + int(cost.argmin()),
        )

    segments, cuts = [best_split(0, len(histogram))], list[float]()
    while len(cuts) < count and (best := max(segments))[0] > 1e-9:
        segments.remove(best)
        _, start, stop, split = best
        cuts.append(candidates[split - 1])
        segments += [best_split(start, split), best_split(split, stop)]
    return np.array(cuts)


def readable_thresholds(cuts: Array, ordered: Array) -> tuple[Array, Array]:
    """Distinct thresholds that divide the training values as `cuts` do, and the level at which each cut starts.

    A cut with nothing below it needs no threshold and starts at level 0.
    """
    ranks = np.searchsorted(ordered, cuts)
    distinct = np.unique(ranks[ranks > 0])
    thresholds = [shortest_between(float(ordered[rank - 1]), float(ordered[rank])) for rank in distinct]
    return np.array(thresholds, float), np.searchsorted(distinct, ranks, "right")


def threshold_between(below: float, above: float, whole: bool) -> float:
    """A short number from the middle of a gap, so that rounding to float32 moves neither value across it."""
    quarter = above / 4 - below / 4
    low, high = below + quarter, above - quarter
    if whole:
        low, high = math.floor(low), math.ceil(high)
    return shortest_between(low, high) if below <= low < high <= above else above


def shortest_between(below: float, above: float) -> float:
    """The number in (below, above] with the fewest digits, and of those the closest to the middle."""
    middle = below / 2 + above / 2
    coarsest = -math.floor(math.log10(max(abs(below), abs(above))))
    for decimals in range(coarsest, coarsest + 17):
        for candidate in (round(middle, decimals), round(above, decimals)):
            if below < candidate <= above:
                return candidate + 0.0  # never -0
    return above
