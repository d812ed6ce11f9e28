"""Synthetic rows, from which a stream's model relearns the regions that have stopped coming.

This is pseudo-rehearsal (Robins 1995). The rows are drawn from summaries, since a model may store no training row.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.input_encoding import InputEncoding
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.summaries import FEWEST_AVERAGED, SUMMARY_SIZE, drawn_from, known_values, summarise

_SIZE = 1000  # rows
_WINDOW = 100  # rows that count as recent, unless the last batch had more
_FEW = 25  # rows, whose summaries would be much narrower than their columns
_NEAR = 0.1  # of the part of an axis that the recent rows span
_MOST_REPEATED = 2.0  # synthetic rows for each real one


@dataclass(frozen=True, eq=False)
class SyntheticRows:
    """A uniform sample of a stream's history, each row of which was drawn from the summaries of its time.

    `targets` has the model's scaled predictions from when similar rows last came. `recent` has values from the
    summaries of the latest batches, the oldest first.
    """

    table: Annotated[Array, Shape("rows", "columns", finite=False)]
    targets: Annotated[Array, Shape("rows", "outputs")]
    recent: Annotated[Array, Shape(SUMMARY_SIZE, "columns", finite=False)]

    @classmethod
    def of(cls, mixture: Mixture, n_seen: int, random: np.random.Generator) -> Self:
        summaries = mixture.inputs.summaries
        table = drawn_from(summaries, min(n_seen, _SIZE), random)
        return cls(table, mixture.predict_scaled(table), random.permuted(summaries, axis=0))

    def with_batch(
        self, table: Array, columns: tuple[Column, ...], used: set[int], n_seen: int, random: np.random.Generator
    ) -> Self:
        """Give a further batch its share of the recent values."""
        share = len(table) / min(n_seen + len(table), _WINDOW)
        count = min(int(SUMMARY_SIZE * share + random.random()), SUMMARY_SIZE)
        new = random.permuted(summarise(table, columns, used), axis=0)[:count]
        for index in used:
            if columns[index].categories is None and len(table) < _FEW:
                # Each of too few cells to summarise is averaged with four copies of the nearest recent value.
                cells = random.choice(table[:, index], count)
                neighbours = _nearest(self.recent[:, index], cells)
                new[:, index] = neighbours + (cells - neighbours) / FEWEST_AVERAGED
        return replace(self, recent=np.vstack([self.recent[count:], new]))

    def stale(self, inputs: InputEncoding) -> Array:
        """Flag the rows that lie far from all recent values on some axis."""
        stale = np.zeros(len(self.table), bool)
        for axis in inputs.axes:
            recent = axis(self.recent[:, axis.column])
            places = axis(self.table[:, axis.column])
            stale |= abs(places - _nearest(recent, places)) > _NEAR * np.ptp(recent) + 1e-9
        return stale

    def to_repeat(self, stale: Array, n_real: int, random: np.random.Generator) -> Rows:
        """Draw stale rows, so that beside `n_real` real ones they come about as often as they used to."""
        odds = min(stale.sum() / max((~stale).sum(), 1), _MOST_REPEATED)
        chosen = random.choice(np.flatnonzero(stale), int(odds * n_real + random.random()))
        return Rows(self.table[chosen], self.targets[chosen], np.ones(len(chosen)))

    def resampled(self, mixture: Mixture, stale: Array, n_new: int, n_seen: int, random: np.random.Generator) -> Self:
        """Give the last `n_new` rows their share of the sample, and ask the model again where rows still come."""
        size = min(n_seen + n_new, _SIZE)
        count = max(int(size * n_new / (n_seen + n_new) + random.random()), size - len(self.table))
        kept = random.permutation(len(self.table))[: size - count]
        table = np.vstack([self.table[kept], drawn_from(self.recent, count, random)])
        targets = mixture.predict_scaled(table)
        targets[np.flatnonzero(stale[kept])] = self.targets[kept[stale[kept]]]
        return replace(self, table=table, targets=targets)

    def summaries(self, inputs: InputEncoding, columns: tuple[Column, ...]) -> Array:
        """Summarise the whole stream, whose range so far the `inputs` know."""
        known = np.vstack([inputs.summaries, self.recent])
        table = np.vstack([self.table, np.fmin.reduce(known), np.fmax.reduce(known)])
        return summarise(table, columns, inputs.used_columns)


def _nearest(candidates: Array, values: Array) -> Array:
    """Return the candidate that is nearest to each value, or the values if all candidates are missing."""
    known = known_values(candidates)
    return known[np.searchsorted((known[1:] + known[:-1]) / 2, values)] if len(known) else values
