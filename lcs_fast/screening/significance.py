"""What a screening has found, with p-values from the best scores on shuffled labels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number
from lcs_fast.screening.scan import BestSets


class Interaction(NamedTuple):
    """A pair or a triple of columns, scored by what it tells about the target beyond the best of its subsets.

    Attributes
    ----------
    columns : tuple of int
        The positions of its two or three columns, in rising order.
    score : float
        The strength of the evidence, where higher is stronger. `screen` defines it.
    p_value : float
        The chance that the whole search finds so high a score if the labels are shuffled.
    """

    columns: tuple[int, ...]
    score: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Screening:
    """The result of `screen`.

    Attributes
    ----------
    scores : ndarray
        Each column's best score, alone or in a set. It is at least 0.
    p_values : ndarray
        For each column, the chance that the whole search finds so high a score if the labels are shuffled.
    interactions : tuple of Interaction
        The best pair of each column, and its best triple if triples were scanned, best first.
    order : int
        The size of the largest sets that were scanned.
    """

    scores: Array
    p_values: Array
    interactions: tuple[Interaction, ...] = field(repr=False)
    order: int

    @property
    def ranking(self) -> Array:
        """All columns, best first."""
        return np.argsort(-self.scores, kind="stable")

    def significant(self, alpha: float = 0.05) -> Array:
        """Return the columns whose p-value is at most `alpha`, best first."""
        ranking = self.ranking
        return ranking[self.p_values[ranking] <= real_number("alpha", alpha, "[0, 1]")]


def summarise(found: BestSets, chance_scores: Array, order: int) -> Screening:
    """Return the result of a scan, given the best scores that chance would give to the whole search."""
    p_values = _p_values(found.scores, chance_scores)
    is_set = found.members[..., 1] >= 0
    entries = zip(found.scores[is_set].tolist(), p_values[is_set].tolist(), found.members[is_set].tolist(), strict=True)
    interactions: dict[tuple[int, ...], Interaction] = {}
    for score, p_value, members in sorted(entries, reverse=True):
        columns = tuple(member for member in members if member >= 0)
        interactions.setdefault(columns, Interaction(columns, score, p_value))
    return Screening(found.scores.max(axis=0), p_values.min(axis=0), tuple(interactions.values()), order)


def _p_values(scores: Array, chance_scores: Array) -> Array:
    """Extend the tail of the chance scores by Gumbel's distribution, which is that of the largest of many values."""
    # A score is minus the logarithm of a chance, so its scale is 1. Very unequal weights can widen it.
    scale = max(1.0, chance_scores.std() * np.sqrt(6) / np.pi)
    location = -scale * np.log(np.mean(np.exp(-chance_scores / scale)))
    return np.exp(np.minimum((location - scores) / scale, 0))
