"""The table that refinement searches: each value as a level, and each level as a bitset of rows."""

import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.grids import rank_attributes
from lcs_fast.gassist.data.levels import Layout, Levels, pack
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.rules import fine_cuts

CANDIDATES = 64  # the attributes that one edit looks at
_MOST_LEVELS = 256  # of a numeric attribute; the final thresholds are not bound to them
_FEWEST_LEVELS = 16
_LEVELS_IN_ALL = 16_384  # Wide tables get fewer for each attribute.
_DISTINCT_CUTS = 16  # Finer cuts differ too little to count as further choices.
_RULE_NATS = 4.0  # for its length, its place and its frequencies


class LevelTable(NamedTuple):
    """An attribute's levels are its ordered ones, from low to high, and then those without order, such as "missing"."""

    blocks: Array  # the packed table
    first_column: Array
    n_ordered: Array
    n_levels: Array
    cells: Array  # (rows, attributes): each value's level
    labels: Array
    shares: Array  # of the classes
    part_nats: Array  # the code length of a bound, or of a listed value, of each attribute
    attribute_nats: Array  # the code length of each attribute's name
    fewest_nats: float  # the least of those
    rule_nats: float
    # An edit draws its attributes by a row of these, which rise to 1. A second row is for the favoured attributes.
    cumulative_odds: Array


def make_table(data: TrainingData) -> tuple[Layout, LevelTable]:
    """Return the columns of the packed table, and all that the search knows of the rows."""
    width = len(data.attributes)
    most_levels = min(max(_LEVELS_IN_ALL // width, _FEWEST_LEVELS), _MOST_LEVELS)
    all_levels = []
    n_ordered = np.zeros(width, np.int64)
    cells = np.empty(data.table.shape, np.uint16)
    for index, attribute in enumerate(data.attributes):
        if attribute.values is None:
            apart = data.keeps_missing_apart(index)
            known = data.column(index)[~(apart & np.isnan(data.table[:, index]))]
            levels = Levels(index, fine_cuts(known, most_levels), apart)
            n_ordered[index] = len(levels) - apart
        else:
            levels = Levels.of_values(index, attribute)
        all_levels.append(levels)
        cells[:, index] = levels.of_rows(data)

    layout = Layout(all_levels)
    n_levels = np.diff(layout.first_columns) - 1
    varying = n_levels > 1
    odds = [_odds(data) * varying + 1e-12 if width > CANDIDATES else np.ones(width)]
    attribute_nats = np.full(width, math.log(max(varying.sum(), 2)))
    # A bit says that an attribute is a favoured one. That shortens its code only if they are fewer than half.
    if 0 < 2 * len(data.favoured) < varying.sum():
        attribute_nats[list(data.favoured)] = math.log(2 * len(data.favoured))
        odds.append(np.isin(np.arange(width), data.favoured))
    cumulative_odds = np.cumsum(odds, axis=1)
    totals = np.bincount(data.labels, data.weights())
    return layout, LevelTable(
        blocks=pack(cells.T, layout.first_columns, slice(len(cells)), len(cells)),
        first_column=layout.first_columns,
        n_ordered=n_ordered,
        n_levels=n_levels,
        cells=cells,
        labels=data.labels,
        shares=(totals + 1) / (totals.sum() + len(totals)),
        part_nats=np.log(np.where(n_ordered, np.minimum(2 * n_ordered - 2, 2 * _DISTINCT_CUTS), n_levels).clip(2)),
        attribute_nats=attribute_nats,
        fewest_nats=float(attribute_nats.min()),
        rule_nats=_RULE_NATS + math.log(len(totals)),
        cumulative_odds=cumulative_odds / cumulative_odds[:, -1:],
    )


def _odds(data: TrainingData) -> Array:
    """Half of the draws favour attributes that tell something alone, and half give those that do not their chance."""
    by_rank = 1 / (CANDIDATES / 4 + np.argsort(rank_attributes(data)))
    return by_rank / by_rank.sum() + 1 / len(by_rank)
