"""Made-up rows that remind a stream's model of the regions that have stopped coming."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import Inputs
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.summaries import SUMMARY_SIZE, blurred, drawn_from, nearest, summarise
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.estimators.saved import finite_array, table_with_gaps

_SIZE = 1000  # made-up rows
_WINDOW = 100  # rows that count as recent, unless the last batch had more
_FEW = 25  # rows, whose summaries would be much narrower than their columns
_NEAR = 0.1  # of the stretch of an axis that the recent rows span
_MOST_REMINDERS = 2.0  # for each real row


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """The made-up rows are a uniform sample of the stream's history. Each was drawn from the summaries of its time."""

    table: Array
    targets: Array  # the model's scaled predictions from when rows like it last came
    recent: Array  # values from the summaries of the latest batches, the oldest first

    @classmethod
    def of(cls, mixture: Mixture, seen: int, random: np.random.Generator) -> Self:
        table = drawn_from(mixture.inputs.typical, min(seen, _SIZE), random)
        return cls(table, mixture.predict_scaled(table), random.permuted(mixture.inputs.typical, axis=0))

    @classmethod
    def restore(cls, saved: dict[str, Any], n_columns: int, outputs: int) -> Self:
        count = max(len(np.atleast_1d(saved["targets"])), 1)
        return cls(
            table_with_gaps("made-up rows", saved["table"], (count, n_columns)),
            finite_array("made-up targets", saved["targets"], (count, outputs)),
            table_with_gaps("recent summaries", saved["recent"], (SUMMARY_SIZE, n_columns)),
        )

    def after(
        self, table: Array, columns: tuple[Column, ...], used: Collection[int], seen: int, random: np.random.Generator
    ) -> Self:
        """Give a further batch its share of the summaries of the recent rows."""
        count = min(int(SUMMARY_SIZE * len(table) / min(seen + len(table), _WINDOW) + random.random()), SUMMARY_SIZE)
        new = random.permuted(summarise(table, columns, used), axis=0)[:count]
        for index in used:
            if columns[index].categories is None and len(table) < _FEW:
                new[:, index] = blurred(random.choice(table[:, index], count), self.recent[:, index])
        return replace(self, recent=np.vstack([self.recent[count:], new]))

    def absent(self, inputs: Inputs) -> Array:
        """Flag the made-up rows that lie far from all recent rows in some column."""
        absent = np.zeros(len(self.table), bool)
        for axis in inputs.axes:
            recent = np.unique(axis(self.recent[:, axis.column]))
            places = axis(self.table[:, axis.column])
            absent |= abs(places - nearest(recent, places)) > _NEAR * np.ptp(recent) + 1e-9
        return absent

    def reminders(self, absent: Array, n_real: int, random: np.random.Generator) -> Rows:
        """Draw absent rows, so that beside `n_real` real ones they come about as often as they used to."""
        odds = min(absent.sum() / max((~absent).sum(), 1), _MOST_REMINDERS)
        chosen = random.choice(np.flatnonzero(absent), int(odds * n_real + random.random()))
        return Rows(self.table[chosen], self.targets[chosen], np.ones(len(chosen)))

    def renewed(self, mixture: Mixture, absent: Array, n_new: int, seen: int, random: np.random.Generator) -> Self:
        """Give the last `n_new` rows their share of the sample, and ask the model again where rows still come."""
        size = min(seen + n_new, _SIZE)
        count = max(int(size * n_new / (seen + n_new) + random.random()), size - len(self.table))
        kept = random.permutation(len(self.table))[: size - count]
        table = np.vstack([self.table[kept], drawn_from(self.recent, count, random)])
        targets = np.vstack([self.targets[kept], np.empty((count, self.targets.shape[1]))])
        present = np.append(~absent[kept], np.ones(count, bool))
        if present.any():
            targets[present] = mixture.predict_scaled(table[present])
        return replace(self, table=table, targets=targets)

    def summaries(self, inputs: Inputs, columns: tuple[Column, ...]) -> Array:
        """Summarise the whole stream, whose range so far the `inputs` know."""
        known = np.vstack([inputs.typical, self.recent])
        table = np.vstack([self.table, np.fmin.reduce(known), np.fmax.reduce(known)])
        return summarise(table, columns, inputs.used_columns)

    def in_user_units(self, scale: TargetScale) -> Rows:
        targets = scale.in_user_units(self.targets).reshape(self.targets.shape)
        return Rows(self.table, targets, np.ones(len(targets)))
