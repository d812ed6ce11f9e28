"""Where the genetic algorithm may cut a numeric attribute, and which attributes tell most on their own."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import entry, routine
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.rules import information, shortest_between

CUT_COUNTS = (4, 5, 6, 7, 8, 10, 15, 20, 25)
_CANDIDATES = 1024  # Supervised cuts are sought among this many quantiles.
_RANKING_CUTS = 7


def make_grids(kind: str, data: TrainingData, index: int) -> tuple[Array, list[Array]]:
    """Return a numeric attribute's thresholds, and for each of `CUT_COUNTS` the level at which each cut lies.

    A threshold is the shortest number that divides the training values as its cuts do. A cut that has no value below
    it needs none, and lies at level 0.
    """
    values = data.column(index)
    ordered = np.sort(values)
    if kind == "equal_width":
        grids = [_equal_width_cuts(ordered[0], ordered[-1], count) for count in CUT_COUNTS]
    elif kind == "equal_frequency":
        grids = [_quantile_cuts(ordered, count) for count in CUT_COUNTS]
    else:
        cuts = _entropy_cuts(data, values, _quantile_cuts(ordered, min(_CANDIDATES, len(ordered))))
        # An attribute that matters only with others shows no gain alone, so quantiles make up the number.
        grids = [np.union1d(cuts[:count], _quantile_cuts(ordered, max(count - len(cuts), 0))) for count in CUT_COUNTS]
    ranks = [np.searchsorted(ordered, grid) for grid in grids]
    distinct = np.setdiff1d(np.concatenate(ranks), 0)
    thresholds = [shortest_between(*ordered[rank - 1 : rank + 1].tolist()) for rank in distinct]
    return np.array(thresholds), [np.searchsorted(distinct, each, "right") for each in ranks]


def rank_attributes(data: TrainingData) -> Array:
    """Return the attributes in the order of what each tells of the class beyond chance, from a few bins."""
    gains = []
    for index, attribute in enumerate(data.attributes):
        column = data.column(index)
        if attribute.values is None:
            column = np.searchsorted(_quantile_cuts(np.sort(column), _RANKING_CUTS), column, "right")
            column[np.isnan(data.table[:, index])] = -1
        distinct, bins = np.unique(column, return_inverse=True)
        counts = data.tally(bins, len(distinct), data.sample_weights)
        chance = (len(distinct) - 1) * (len(data.classes) - 1) / 2
        gains.append(information(counts.sum(axis=0)) - information(counts).sum() - chance if chance else -math.inf)
    return np.argsort(np.negative(gains), kind="stable")


def _equal_width_cuts(low: float, high: float, count: int) -> Array:
    return np.minimum(low + (high - low) * np.arange(1, count + 1) / (count + 1), high)


def _quantile_cuts(ordered: Array, count: int) -> Array:
    """Return up to `count` cuts between bins of equal frequency, each with values below it."""
    n_lowest = np.searchsorted(ordered, ordered[0], "right")
    ranks = np.maximum(np.arange(1, count + 1) * len(ordered) // (count + 1), n_lowest)
    return np.unique(ordered[ranks[ranks < len(ordered)]])


def _entropy_cuts(data: TrainingData, values: Array, candidates: Array) -> list[float]:
    """Return the cuts in the order in which splitting greedily by class entropy finds them."""
    n_bins = len(candidates) + 1
    below = data.tally(np.searchsorted(candidates, values, "right") + 1, n_bins + 1).cumsum(axis=0)
    segments = [_best_split(below, 0, n_bins)]
    cuts: list[float] = []
    while len(cuts) < max(CUT_COUNTS):
        segments.sort()
        gain, start, stop, split = segments.pop()
        if gain <= 1e-9:
            break
        cuts.append(candidates[split - 1])
        segments += [_best_split(below, start, split), _best_split(below, split, stop)]
    return cuts


@entry()
def _best_split(below: Array, start: int, stop: int) -> tuple[float, int, int, int]:
    """Return the gain of the best split of these bins, their bounds, and the split. `below` sums each class's rows."""
    whole = least = _information_between(below, start, stop)
    best = start
    for split in range(start + 1, stop):
        remaining = _information_between(below, start, split) + _information_between(below, split, stop)
        if remaining < least:
            least = remaining
            best = split
    return whole - least, start, stop, best


@routine
def _information_between(below: Array, start: int, stop: int) -> float:
    n_rows = nats = 0.0
    for label in range(below.shape[1]):
        count = below[stop, label] - below[start, label]
        n_rows += count
        nats -= count * math.log(max(count, 1))
    return nats + n_rows * math.log(max(n_rows, 1))
