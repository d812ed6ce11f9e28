"""A rule's genes, as integers.

A nominal (GABIL) test is one bit per value, 32 to a word. A numeric (ADI) test is one word: a bit for each bin
that passes, a bit for each bin at which an interval starts, and the number of its grid. The values of a nominal test
and the intervals of a numeric one are its *parts*.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import popcount, trailing_zeros
from lcs_fast.gassist.data.grids import CUT_COUNTS, make_grids
from lcs_fast.gassist.data.levels import Layout, Levels
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import MOST_BINS

WORD_VALUES = 32
GRID_SHIFT = 2 * MOST_BINS
_START_BITS = (2**MOST_BINS - 1) << MOST_BINS
_USUAL_INTERVALS = 5


class Encoding(NamedTuple):
    """Where each attribute's test lies in a rule's genes and in the packed table."""

    first_word: Array  # (attributes + 1,)
    first_bit: Array  # (attributes + 1,): the nominal bits before each attribute
    n_values: Array  # (attributes,): 0 for a numeric one
    numeric_words: Array
    start_bits: Array  # (words,): the bits that mark where intervals start; none in a nominal word
    grid_bins: Array  # (words, grids); a nominal word has one grid, whose bins are its values
    grid_columns: Array  # (words, grids, bins + 1): the column at which each bin starts


def make_encoding(kind_of_grids: str, data: TrainingData, attributes: Iterable[int]) -> tuple[Layout, Encoding]:
    """Return the packed table's columns for these attributes, and the genes that test them."""
    all_levels = []
    n_values = []
    owners = []  # of each word
    word_edges = []  # for each word and grid, the levels at which its bins start and end
    for place, index in enumerate(attributes):
        attribute = data.attributes[index]
        if attribute.values is None:
            thresholds, grids = make_grids(kind_of_grids, data, index)
            levels = Levels(index, thresholds)
            words = [[np.array([0, *cuts, len(levels)]) for cuts in grids]]
        else:
            levels = Levels.of_values(index, attribute)
            edges = np.arange(len(levels) + 1)
            words = [[edges[first:][: WORD_VALUES + 1]] for first in edges[:-1:WORD_VALUES]]
        all_levels.append(levels)
        n_values.append(0 if attribute.values is None else len(levels))
        owners += [place] * len(words)
        word_edges += words

    layout = Layout(all_levels)
    grid_bins = np.ones((len(owners), len(CUT_COUNTS)), np.int64)
    grid_columns = np.zeros((*grid_bins.shape, WORD_VALUES + 1), np.uint32)
    for word, owner in enumerate(owners):
        for grid, edges in enumerate(word_edges[word]):
            grid_bins[word, grid] = len(edges) - 1
            grid_columns[word, grid, : len(edges)] = layout.first_columns[owner] + edges
    is_numeric = np.take(n_values, owners) == 0
    return layout, Encoding(
        first_word=np.cumsum([0, *np.bincount(owners)]),
        first_bit=np.cumsum([0, *n_values]),
        n_values=np.array(n_values),
        numeric_words=np.flatnonzero(is_numeric).copy(),  # NumPy may return a read-only view, which is another type.
        start_bits=np.where(is_numeric, _START_BITS, 0),
        grid_bins=grid_bins,
        grid_columns=grid_columns,
    )


def exclusions_of(encoding: Encoding, genes: Array) -> Array:
    """Return the pair of columns around each bin that a rule rejects."""
    edges = encoding.grid_columns[np.arange(len(genes)), genes >> GRID_SHIFT]
    ends = edges[:, 1:]  # They are 0 beyond a word's last bin.
    fails = (genes[:, None] >> np.arange(WORD_VALUES) & 1 == 0) & (ends > 0)
    return np.column_stack([edges[:, :-1][fails], ends[fails]])


@kernel
def ones(count: int) -> int:
    return (1 << count) - 1


@kernel
def grid_of(test: int) -> int:
    return test >> GRID_SHIFT


@kernel
def count_intervals(test: int) -> int:
    return popcount(test & _START_BITS)


@kernel
def interval_bounds(test: int, bins: int, interval: int) -> tuple[int, int]:
    """Return the first bin of an interval, and the first one after it."""
    starts = (test & _START_BITS) >> MOST_BINS | 1 << bins
    for skipped in range(_USUAL_INTERVALS - 1):  # A loop of fixed length has no branch to mispredict.
        starts &= starts - (skipped < interval)
    for _ in range(_USUAL_INTERVALS - 1, interval):
        starts &= starts - 1
    return trailing_zeros(starts), trailing_zeros(starts & (starts - 1))


@kernel
def count_test_parts(encoding: Encoding, genes: Array, attribute: int) -> int:
    return encoding.n_values[attribute] or count_intervals(genes[encoding.first_word[attribute]])


@kernel
def locate_part(encoding: Encoding, genes: Array, attribute: int, part: int) -> tuple[int, int]:
    """Return the word of a rule's genes that says whether a part passes, and the part's bits there."""
    word = encoding.first_word[attribute]
    if encoding.n_values[attribute]:
        return word + part // WORD_VALUES, 1 << (part % WORD_VALUES)
    start, stop = interval_bounds(genes[word], encoding.grid_bins[word, grid_of(genes[word])], part)
    return word, ones(stop) - ones(start)
