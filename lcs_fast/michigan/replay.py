"""The memory from which a learner replays its experience (Stein, Maier, Rosenbauer and Hähner 2020).

A learner decides what a row holds. When the memory is full, each new row replaces the oldest.
"""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._compiler.jit import kernel
from lcs_fast._store.migrations import State
from lcs_fast.kernels.random import random_below
from lcs_fast.michigan.storage import check_rows

_USUAL_ROWS = 1_000_000
_USUAL_NUMBERS = 2**25  # they take 256 MiB


class ReplayMemory(NamedTuple):
    """A ring of rows."""

    rows: Array
    added: Array  # (1,): how many rows there have been in all


def new_memory(size: int | None, width: int) -> ReplayMemory:
    """Return an empty memory for the parameter `memory_size`, or for 0 none. Only the rows in use take up space."""
    rows = min(_USUAL_ROWS, _USUAL_NUMBERS // width) if size is None else size
    must_fit_in_memory(8 * rows * width, f"a replay memory of {rows:,} rows", "lower memory_size")
    return ReplayMemory(np.zeros((rows, width)), np.zeros(1, np.int64))


@kernel
def next_row(memory: ReplayMemory) -> int:
    """Count one more row, and return the place at which the caller must write it."""
    memory.added[0] += 1
    return (memory.added[0] - 1) % len(memory.rows)


@kernel
def draw_row(memory: ReplayMemory, random: Array) -> int:
    """Return the place of a row that is drawn uniformly."""
    return random_below(random, min(memory.added[0], len(memory.rows)))


def remembered(memory: ReplayMemory) -> Array:
    """Return a copy of the rows, the oldest first."""
    added = int(memory.added[0])
    return np.roll(memory.rows[:added], -added, axis=0)


def export_memory(memory: ReplayMemory) -> State:
    added = int(memory.added[0])
    return {"rows": memory.rows[:added].copy(), "added": added}


def import_memory(like: ReplayMemory, saved: State | None, low: Array | float, high: Array | float) -> ReplayMemory:
    """Return the saved memory, if it fits `like` and its columns lie within these limits. None is an empty one."""
    memory = new_memory(*like.rows.shape)
    if saved is not None:
        added = whole_number("added", saved["added"], 0, 2**62 if len(memory.rows) else 0)
        rows = check_rows("the replay memory", saved["rows"], memory.rows[:added])
        if not ((rows >= low) & (rows <= high)).all():
            raise ValueError("the replay memory is damaged")
        memory.rows[:added] = rows
        memory.added[0] = added
    return memory
