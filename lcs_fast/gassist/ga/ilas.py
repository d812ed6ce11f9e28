"""Incremental learning with alternating strata: each generation is scored on one window of the training set."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.levels import Layout, pack
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.state import Progress


class Windows(NamedTuple):
    """The packed training set. Each stratum is a run of blocks, and the whole set counts as one window more."""

    table: Array
    label_column: int
    blocks_per_stratum: int
    class_weights: Array  # (1,) unless rows are counted by class
    total_weight: Array  # (windows,)
    class_rows: Array  # (windows, classes)
    rows_by_class: Array  # positions in the table
    class_starts: Array  # (classes + 1,)


def make_windows(data: TrainingData, layout: Layout, strata: Array, by_class: bool) -> Windows:
    """Pack the rows by their `strata`. With `by_class`, or with class weights, each class is counted apart."""
    n_classes = len(data.classes)
    sizes = np.bincount(strata)
    blocks = math.ceil(sizes.max() / LANE_BITS)
    capacity = blocks * LANE_BITS
    # The rows of a stratum have consecutive ranks, so their remainders differ.
    ranks = np.argsort(np.argsort(strata, kind="stable"))
    positions = strata * capacity + ranks % capacity

    columns = itertools.chain((levels.of_rows(data) for levels in layout.levels), [data.labels])
    label_column = int(layout.first_columns[-1])
    first_columns = np.append(layout.first_columns, label_column + n_classes + 1)
    weights = np.bincount(strata, data.weights())
    class_rows = data.tally(strata, len(sizes))
    return Windows(
        table=pack(columns, first_columns, positions, capacity * len(sizes)),
        label_column=label_column,
        blocks_per_stratum=blocks,
        class_weights=np.array(data.class_weights or np.ones(n_classes if by_class else 1)),
        total_weight=np.append(weights, weights.sum()),
        class_rows=np.vstack([class_rows, class_rows.sum(axis=0)]),
        rows_by_class=positions[np.argsort(data.labels, kind="stable")],
        class_starts=np.cumsum([0, *np.bincount(data.labels)]),
    )


@kernel
def open_window(windows: Windows, progress: Progress, is_last: bool) -> None:
    """Take the next stratum, or for the last generation the whole training set."""
    n_strata = len(windows.total_weight) - 1
    progress.window = n_strata if is_last else (progress.generation + 1) % n_strata
    progress.first_block = progress.window % n_strata * windows.blocks_per_stratum
