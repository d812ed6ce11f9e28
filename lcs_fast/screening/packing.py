"""Packs a table of levels into the bit columns that `cross_tabulate` counts."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.simd.lanes import LANE_WORDS, lane_array
from lcs_fast.screening.counts import inflations

_NO_ROW = 255  # the level of the bits that fill up a word


class PackedLevels(NamedTuple):
    """A table as bits. Its attribute 0 is a constant that is put before the others, and stands for no attribute."""

    blocks: Array  # uint64 (blocks of 16 attributes, levels, words, 16)
    n_levels: Array  # the most of any attribute in each block
    n_attributes: int  # with the constant
    runs: Array
    weights: Array
    terms: Array
    inflations: Array  # of each attribute


def pack(levels: Array, labels: Array, weights: Array, terms: Array) -> PackedLevels:
    """Pack `levels`, uint8 (attributes, rows), with the rows sorted into runs of one class and one whole weight."""
    bands, band_of_row = np.unique(weights, return_inverse=True)
    run_of_row = labels * len(bands) + band_of_row
    sizes = np.bincount(run_of_row, minlength=(labels.max() + 1) * len(bands))
    words = -(-sizes // 64)
    ends = np.cumsum(words)
    runs = np.column_stack([ends - words, ends]).reshape(-1, len(bands), 2)
    # Each run fills up a word, so a table of very many classes grows. Its bytes are held three times while packing.
    must_fit_in_memory(3 * 64 * ends[-1] * len(levels), "the scan", "give it fewer columns, rows or classes")
    is_row = np.arange(64 * ends[-1]) < np.repeat(64 * (ends - words) + sizes, 64 * words)
    rows = np.zeros(len(is_row), np.int64)
    rows[is_row] = np.argsort(run_of_row, kind="stable")

    n_blocks = len(levels) // LANE_WORDS + 1
    ordered = np.zeros((n_blocks * LANE_WORDS, len(rows)), np.uint8)
    ordered[1 : len(levels) + 1] = levels.take(rows, axis=1)
    n_levels = ordered.reshape(n_blocks, -1).max(axis=1).astype(np.int64) + 1
    ordered[:, ~is_row] = _NO_ROW
    blocks = lane_array(n_blocks, n_levels.max(), ends[-1])
    for level in range(n_levels.max()):
        bits = np.packbits(ordered == level, axis=1).view(np.uint64)
        blocks[:, level] = bits.reshape(n_blocks, LANE_WORDS, -1).transpose(0, 2, 1)
    factors = np.append(1.0, inflations(levels, weights))
    return PackedLevels(blocks, n_levels, len(levels) + 1, runs, bands, terms, factors)
