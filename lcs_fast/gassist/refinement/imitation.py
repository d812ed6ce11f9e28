"""Made-up rows, labelled by the vote of many lists.

A vote is more accurate than any of its lists. One list that learns from these rows too takes on what they agree on,
and sheds what only the noise of its own sample supports.
"""

import numpy as np

from lcs_fast._base.arrays import Array

_MIXING = 0.3  # the chance that an attribute comes from the second parent


def crossed_rows(cells: Array, labels: Array, weights: Array, count: int, random: np.random.Generator) -> Array:
    """Uniform crossover of pairs of rows that have the same class."""
    by_class = np.argsort(labels, kind="stable")
    starts, sizes = np.searchsorted(labels[by_class], labels), np.bincount(labels)[labels]
    firsts = random.choice(len(labels), count, p=weights / weights.sum())
    seconds = by_class[starts[firsts] + random.integers(sizes[firsts])]
    return np.where(random.random((count, cells.shape[1]), np.float32) < _MIXING, cells[seconds], cells[firsts])


def drawn_labels(votes: Array, random: np.random.Generator) -> Array:
    """By the fourth power of the votes, which removes most of the noise but not the difference between two risks."""
    totals = np.cumsum(votes**4, axis=1)
    return (totals < random.random((len(votes), 1)) * totals[:, -1:]).sum(axis=1)
