"""The table that refinement searches: each value as a level, and each level as a bitset of rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.simd.lanes import LANE_BITS, LANE_WORDS, lane_array
from lcs_fast.gassist.data.grids import fine_cuts, relevance
from lcs_fast.gassist.data.training import TrainingData

_MOST_LEVELS, _FEWEST_LEVELS = 256, 16  # of a numeric attribute; the final thresholds are not bound to them
_LEVELS_IN_ALL = 16_384  # wide tables get fewer for each attribute
_DISTINCT_CUTS = 16  # finer cuts differ too little to count as further choices
_RULE_NATS = 4.0  # for its length, its place and its frequencies
CANDIDATES = 64  # the attributes that one edit looks at


class Rows(NamedTuple):
    """An attribute's levels are its ordered ones, from low to high, and then those without order, such as "missing"."""

    at_least: (
        Array  # (columns, lanes, 16): for each level, the rows at or beyond it. An empty column ends an attribute.
    )
    first_column: Array
    n_ordered: Array
    cells: Array  # (rows, attributes): each value's level
    labels: Array
    shares: Array  # of the classes
    part_nats: Array  # the code length of a bound, or of a listed value, of each attribute
    attribute_nats: float
    rule_nats: float
    appeal: Array  # rising to 1: where there are too many attributes, each edit draws some by these steps


def make_cuts(data: TrainingData) -> list[Array | None]:
    """For each numeric attribute, the value at which each level but the first starts."""
    levels = min(max(_LEVELS_IN_ALL // len(data.attributes), _FEWEST_LEVELS), _MOST_LEVELS)
    return [
        None if attribute.values is not None else fine_cuts(data.known_values(index), levels)
        for index, attribute in enumerate(data.attributes)
    ]


def make_rows(data: TrainingData, cuts: Sequence[Array | None], weights: Array) -> Rows:
    n_rows, width, n_classes = len(data.labels), len(cuts), len(data.classes)
    n_ordered = np.array([0 if each is None else len(each) + 1 for each in cuts])
    n_levels = n_ordered + [data.unordered_levels(index) for index in range(width)]
    first, cells = np.cumsum([0, *(n_levels + 1)]), np.empty((n_rows, width), np.uint16)
    for index, each in enumerate(cuts):
        column = data.column(index)
        levels = column.astype(np.uint16) if each is None else np.searchsorted(each, column, "right").astype(np.uint16)
        if each is not None and data.unordered_levels(index):
            levels[np.isnan(data.table[:, index])] = n_ordered[index]
        cells[:, index] = levels
    varying = n_levels > 1
    appeal = np.cumsum(_appeal(data) * varying + 1e-12 if width > CANDIDATES else np.ones(width))
    totals = np.bincount(data.labels, weights, n_classes)
    return Rows(
        at_least=_packed(cells, first),
        first_column=first,
        n_ordered=n_ordered,
        cells=cells,
        labels=data.labels.astype(np.int64),
        shares=(totals + 1) / (totals.sum() + n_classes),
        part_nats=np.log(np.where(n_ordered, np.clip(2 * n_ordered - 2, 2, 2 * _DISTINCT_CUTS), n_levels.clip(2))),
        attribute_nats=math.log(max(varying.sum(), 2)),
        rule_nats=_RULE_NATS + math.log(n_classes),
        appeal=appeal / appeal[-1],
    )


def _packed(cells: Array, first: Array) -> Array:
    words = -(-len(cells) // LANE_BITS) * LANE_WORDS
    must_fit_in_memory(8 * int(first[-1]) * words, "the packed table", "use fewer attributes or categories")
    lanes = lane_array(first[-1], words // LANE_WORDS)
    packed = lanes.reshape(first[-1], words).view(np.uint8)
    for index, levels in enumerate(np.ascontiguousarray(cells.T)):
        for start in range(first[index], first[index + 1], _MOST_LEVELS):
            columns = np.arange(start, min(start + _MOST_LEVELS, first[index + 1]))
            marks = levels >= (columns - first[index]).astype(np.uint16)[:, None]
            packed[columns, : -(-len(cells) // 8)] = np.packbits(marks, 1, "little")
    return lanes


def _appeal(data: TrainingData) -> Array:
    """Half of the draws favour attributes that tell something alone, and half give those that do not their chance."""
    by_rank = 1 / (CANDIDATES / 4 + np.argsort(np.argsort(-relevance(data), kind="stable")))
    return by_rank / by_rank.sum() + 1 / len(by_rank)
