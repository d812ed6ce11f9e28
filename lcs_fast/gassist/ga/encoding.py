"""Rules as integers.

A nominal (GABIL) test is one bit per value, 32 to a word. A numeric (ADI) test is one word: a bit for each bin
that passes, a bit for each bin at which an interval starts, and the number of its grid.
"""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import popcount, trailing_zeros
from lcs_fast.gassist.data.grids import CUT_COUNTS, make_grids, readable_thresholds
from lcs_fast.gassist.data.packing import Levels, nominal_thresholds
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import MOST_BINS, GAssistParams

WORD_VALUES = 32
START_BITS = (2**MOST_BINS - 1) << MOST_BINS
GRID_SHIFT = 2 * MOST_BINS
_USUAL_INTERVALS = 5


class Encoding(NamedTuple):
    """Where each attribute's test lies in a rule's genes and in the packed table."""

    first_word: Array  # (A + 1,)
    first_bit: Array  # (A + 1,): nominal bits before each attribute
    first_column: Array  # (A + 1,); the last is the label's
    n_values: Array  # (A,): 0 for a numeric attribute
    numeric: Array  # the numeric attributes
    start_bits: Array  # (words,): the bits that mark where intervals start; none in a nominal word
    grid_bins: Array  # (words, grids); a nominal word has one grid, whose bins are its values
    grid_columns: Array  # (words, grids, bins + 1): the column at which each bin starts


def make_encoding(params: GAssistParams, data: TrainingData) -> tuple[Levels, Encoding]:
    thresholds: list[Array] = []
    words: list[tuple[int, list[Array]]] = []  # each word's attribute, and the levels at its grids' bin edges
    n_values = np.zeros(len(data.attributes), np.int64)
    for index, attribute in enumerate(data.attributes):
        if attribute.values is not None:
            thresholds.append(nominal_thresholds(attribute))
            n_values[index] = len(thresholds[-1]) + 1
            edges = np.arange(n_values[index] + 1)
            words += [(index, [edges[first:][: WORD_VALUES + 1]]) for first in edges[:-1:WORD_VALUES]]
            continue
        column = data.column(index)
        ordered = np.sort(column)
        grids = make_grids(params.grids, column, ordered, data.labels)
        cuts, starts = readable_thresholds(np.concatenate(grids), ordered)
        thresholds.append(cuts)
        inner_edges = np.split(starts, np.cumsum([len(grid) for grid in grids])[:-1])
        words.append((index, [np.array([0, *inner, len(cuts) + 1]) for inner in inner_edges]))

    levels = Levels(thresholds)
    first_columns, owners = levels.first_columns, [index for index, _ in words]
    grid_bins = np.ones((len(words), len(CUT_COUNTS)), np.int64)
    grid_columns = np.zeros((*grid_bins.shape, WORD_VALUES + 1), np.uint32)
    for word, (index, grid_edges) in enumerate(words):
        for grid, edges in enumerate(grid_edges):
            grid_bins[word, grid] = len(edges) - 1
            grid_columns[word, grid, : len(edges)] = first_columns[index] + edges
    return levels, Encoding(
        first_word=np.cumsum([0, *np.bincount(owners)]),
        first_bit=np.cumsum([0, *n_values]),
        first_column=first_columns,
        n_values=n_values,
        numeric=np.flatnonzero(n_values == 0).copy(),
        start_bits=np.where(n_values[owners], 0, START_BITS),
        grid_bins=grid_bins,
        grid_columns=grid_columns,
    )


def allowed_columns(encoding: Encoding, genes: Array) -> Array:
    """For each column of the table, whether a rule lets its level pass. Python only."""
    allowed = np.ones(encoding.first_column[-1], bool)
    for word, test in enumerate(genes.tolist()):
        grid = test >> GRID_SHIFT
        edges = encoding.grid_columns[word, grid]
        for cell in range(encoding.grid_bins[word, grid]):
            if not test >> cell & 1:
                allowed[edges[cell] : edges[cell + 1]] = False
    return allowed


@kernel
def ones(count: int) -> int:
    return (1 << count) - 1


@kernel
def _starts(test: int) -> int:
    return (test >> MOST_BINS) & ones(MOST_BINS)


@kernel
def grid_of(test: int) -> int:
    return test >> GRID_SHIFT


@kernel
def count_intervals(test: int) -> int:
    return popcount(_starts(test))


@kernel
def interval_bounds(test: int, bins: int, interval: int) -> tuple[int, int]:
    """The first bin of an interval, and the first one after it."""
    starts = _starts(test) | (1 << bins)
    for skipped in range(_USUAL_INTERVALS - 1):  # a loop of fixed length has no branch to mispredict
        starts &= starts - (skipped < interval)
    for _ in range(_USUAL_INTERVALS - 1, interval):
        starts &= starts - 1
    return trailing_zeros(starts), trailing_zeros(starts & (starts - 1))


@kernel
def interval_bits(test: int, bins: int, interval: int) -> int:
    start, stop = interval_bounds(test, bins, interval)
    return ones(stop) - ones(start)
