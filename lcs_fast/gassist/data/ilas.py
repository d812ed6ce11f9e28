"""Incremental learning with alternating strata: each generation is scored on one window of the training set."""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.labels import stratify  # noqa: F401  # MOVED
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.lanes import LANE_BITS
from lcs_fast.gassist.data.packing import Levels, pack
from lcs_fast.gassist.data.training import TrainingData


class Windows(NamedTuple):
    """The packed training set. Each stratum is a run of blocks."""

    table: Array
    blocks_per_stratum: int
    class_weights: Array  # (1,) unless rows are counted by class
    total_weight: Array  # of each stratum, and then of the whole set
    class_rows: Array  # (strata + 1, C), likewise
    n_rows: Array  # (strata + 1,)
    rows_by_class: Array  # positions in the table
    class_starts: Array  # (C + 1,)


def make_windows(data: TrainingData, levels: Levels, strata: Array, n_strata: int, by_class: bool) -> Windows:
    """With `by_class`, or with class weights, correct rows are counted for each class."""
    positions, blocks = _row_positions(strata, n_strata)
    n_classes = len(data.classes)
    weights = np.array(data.class_weights or [1.0] * (n_classes if by_class else 1))
    class_rows = np.bincount(strata * n_classes + data.labels, minlength=(n_strata + 1) * n_classes).reshape(
        -1, n_classes
    )
    class_rows[-1] = class_rows.sum(axis=0)
    totals = np.bincount(strata, weights[data.labels] if data.class_weights else None, n_strata).astype(float)
    return Windows(
        table=pack(data, levels, positions, blocks * n_strata),
        blocks_per_stratum=blocks,
        class_weights=weights,
        total_weight=np.append(totals, totals.sum()),
        class_rows=class_rows,
        n_rows=class_rows.sum(axis=1),
        rows_by_class=positions[np.argsort(data.labels, kind="stable")],
        class_starts=np.cumsum([0, *np.bincount(data.labels)]),
    )


def _row_positions(strata: Array, n_strata: int) -> tuple[Array, int]:
    """Each row's place in a table that starts every stratum on a new block, and the blocks per stratum."""
    sizes = np.bincount(strata, minlength=n_strata)
    blocks = -(-int(sizes.max()) // LANE_BITS)
    order = np.argsort(strata, kind="stable")
    positions = np.empty(len(strata), np.int64)
    positions[order] = np.arange(len(strata)) + np.repeat(
        np.arange(n_strata) * blocks * LANE_BITS - (sizes.cumsum() - sizes), sizes
    )
    return positions, blocks


@kernel
def open_window(windows: Windows, progress: Any, last: bool) -> None:
    """Take the next stratum. The last generation sees the whole training set, which counts as one stratum more."""
    n_strata, blocks = len(windows.total_weight) - 1, windows.blocks_per_stratum
    progress.window = n_strata if last else (progress.generation + 1) % n_strata
    progress.first_block = 0 if last else progress.window * blocks
    progress.end_block = len(windows.table) if last else progress.first_block + blocks
