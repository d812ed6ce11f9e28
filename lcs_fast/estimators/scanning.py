"""From an encoded table to what the scan for interactions finds in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import warn
from lcs_fast._base.labels import encode_groups
from lcs_fast._base.weights import check_sample_weight, repeated_measurements
from lcs_fast.estimators.encoding import Column
from lcs_fast.screening import Screening, screen

_WIDE = 32  # columns; among fewer, the learners find interactions unaided
_ALPHA = 0.01  # so seldom does a table of noise lead a learner to any column
_MOST_ROWS = 20_000
_FEWEST_ROWS = 2_000
_MOST_WORK = 4e11  # rows times the square of the columns, which takes a few seconds


def screen_table(
    table: Array,
    columns: Sequence[Column],
    targets: Array,
    *,
    seed: int,
    sample_weight: Any = None,
    groups: Any = None,
    bounded: bool = False,
    **options: Any,
) -> Screening:
    """Scan a table as `TableEncoder` gives it. The result counts columns as `columns` does.

    The p-values need independent rows, so one random row stands for each of the `groups`, which by default are the
    repeated measurements. If the work is `bounded`, a large table is scanned on a sample of its rows. The `options`
    are those of `lcs_fast.screening.screen`: `target`, `order`, `n_jobs` and `progress`.
    """
    weights = check_sample_weight(sample_weight, len(table))
    cases = row_groups(table, columns, groups)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(weights))
    rows = rows[np.sort(np.unique(cases[rows], return_index=True)[1])]
    if bounded:
        rows = rows[: int(np.clip(_MOST_WORK / len(columns) ** 2, _FEWEST_ROWS, _MOST_ROWS))]
    elif len(rows) < np.count_nonzero(weights):
        warn(f"the scan takes {len(rows):,} of {len(table):,} rows: one of each group, or of repeated measurements")
    scanned = np.zeros(len(table))  # The other rows get no weight, so that the table need not be copied.
    scanned[rows] = weights[rows]
    return screen(table, targets, seed=seed, sample_weight=scanned, categorical=unordered(columns), **options)


def significant_columns(table: Array, columns: Sequence[Column], targets: Array, **options: Any) -> list[int]:
    """Return the columns of a wide table that matter beyond doubt, alone or together, and none of a narrow table.

    A learner may validate on the same rows, since noise does not pass. The `options` are those of `screen_table`.
    """
    if len(columns) <= _WIDE:
        return []
    return sorted(screen_table(table, columns, targets, bounded=True, **options).significant(_ALPHA).tolist())


def row_groups(table: Array, columns: Sequence[Column], groups: Any) -> Array:
    """Return each row's group as a number. Unless the user gives `groups`, they are the repeated measurements."""
    return repeated_measurements(table, unordered(columns)) if groups is None else encode_groups(groups, len(table))


def unordered(columns: Sequence[Column]) -> list[bool]:
    """Flag the columns whose numbers stand for categories without an order."""
    return [column.categories is not None and not column.ordered for column in columns]
