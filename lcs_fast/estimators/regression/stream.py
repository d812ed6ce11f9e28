"""Learning batch after batch, when the first batch says little of what is to come."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.batch import Matched, absorb
from lcs_fast.estimators.regression.growth import make_room
from lcs_fast.estimators.regression.intervals import MOST_SCORES
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.scouting import Findings
from lcs_fast.estimators.regression.settings import Settings
from lcs_fast.estimators.regression.strays import GAP, leave_out, without_strays
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.estimators.regression.widening import with_readings_for
from lcs_fast.estimators.saved import finite_array, of_type

SETTLED = 1000  # rows; until then they are kept, so that the scales can be found again
_PIECE = 200  # rows that are predicted before they are learned
_ONLINE_SHARE = 0.6  # of the noise, as the target error: without a batch fit, each model must do more alone
_MOST_STRAYS = 3
_MEMORY, _SURPRISING = 50, 2.0  # rows, and their mean error in usual errors


@dataclass(frozen=True, eq=False)
class Stream:
    """What `partial_fit` remembers."""

    early: Rows | None = None
    scaled_on: int = 0  # how many of the early rows gave the present scales
    surprise: float | None = None  # while the models are still those of a batch fit
    absorbed: int = 0  # rows that those models have taken in
    grows: bool = True  # whether the scales follow new values
    strays: int = 0  # far-off targets that were left out since the last batch without one

    @property
    def blank(self) -> list[int]:
        """The columns that have had no value, while the model can still start afresh."""
        return [] if self.early is None else np.flatnonzero(np.isnan(self.early.table).all(axis=0)).tolist()

    @classmethod
    def restore(cls, saved: dict[str, Any], n_columns: int, outputs: int) -> Self:
        if (early := of_type("early rows", saved["early"], dict | None)) is not None:
            count = np.size(early["weights"])
            finite_array("early rows", np.nan_to_num(of_type("table", early["table"], np.ndarray)), (count, n_columns))
            targets = finite_array("early targets", early["targets"], (count, outputs))
            early = Rows(early["table"], targets, finite_array("early weights", early["weights"], (count,)))
        surprise = None if saved["surprise"] is None else real_number("surprise", saved["surprise"], "[0, inf)")
        scaled_on, absorbed, strays = (
            whole_number(name, saved[name], 0, 2**62) for name in ("scaled_on", "absorbed", "strays")
        )
        return cls(early, scaled_on, surprise, absorbed, of_type("grows", saved["grows"], bool), strays)


def repeated(rows: Rows) -> Rows:
    """An iteration has no weight, so each row comes as often as its weight says."""
    if (rows.weights % 1).any() or rows.weights.sum() > 1000 * len(rows):
        raise ValueError(
            "partial_fit repeats rows, so sample_weight must be whole numbers with a mean of at most 1,000"
        )
    copies = np.repeat(np.arange(len(rows)), rows.weights.astype(np.int64))
    return Rows(rows.table[copies], rows.targets[copies], np.ones(len(copies)))


def begun(
    rows: Rows, is_vector: bool, columns: tuple[Column, ...], settings: Settings, seed: int
) -> tuple[Mixture, Stream]:
    """A new model of `rows`. It reads every column, since one that is idle so far may not stay so."""
    sound = without_strays(rows, callers_level=5) if settings.drop_outliers else rows
    targets = TargetScale.fit(sound, is_vector, settings.extrapolate)
    scaled, random = targets.scaled(sound), np.random.default_rng(seed)
    noise = Findings.scouted(scaled[random.permutation(len(scaled))], columns, random).noise
    everything = Findings(list(range(len(columns))), list(range(len(columns))), noise)
    inputs = everything.inputs(scaled, scaled, columns, len(columns) * 8, settings.extrapolate)
    mixture = Mixture(settings.new_engine(inputs, targets, len(rows), _ONLINE_SHARE * noise, seed), inputs, targets)
    mixture.learn(scaled[:1])
    _evolve(mixture, scaled[1:])
    return mixture, Stream(rows if len(rows) < SETTLED else None, len(rows))


def continued(
    mixture: Mixture, stream: Stream, rows: Rows, columns: tuple[Column, ...], settings: Settings
) -> tuple[Mixture, Stream]:
    if stream.early is not None:
        parts = zip(vars(stream.early).values(), vars(rows).values(), strict=True)
        early = Rows(*map(np.concatenate, parts))
        if len(early) >= min(2 * stream.scaled_on, SETTLED) or not np.isnan(rows.table[:, stream.blank]).all():
            return begun(early, mixture.targets.is_vector, columns, settings, mixture.engine.seed)
        stream = replace(stream, early=early)
    mixture = make_room(mixture, rows.table, columns, settings.extrapolate) if stream.grows else replace(mixture)
    if stream.early is None and settings.drop_outliers:
        rows, stream = _without_new_strays(mixture.targets, rows, stream)
    if len(rows):
        mixture.targets = mixture.targets.widened(rows.targets)
    rows = mixture.targets.scaled(rows)
    while len(rows) and stream.surprise is not None:
        piece, rows = rows[:_PIECE], rows[_PIECE:]
        stream = _surprised(stream, _calibrate(mixture, piece))
        absorb(mixture.engine, Matched.of(mixture.engine, mixture.inputs, piece, mixture.targets.scaled_limits()))
        stream = replace(stream, absorbed=stream.absorbed + len(piece))
    if stream.grows and len(rows):
        mixture = with_readings_for(mixture, rows, columns, settings.extrapolate)
    _evolve(mixture, rows)
    return mixture, stream


def _without_new_strays(targets: TargetScale, rows: Rows, stream: Stream) -> tuple[Rows, Stream]:
    """Far-off targets that keep coming are a change, and no mistake."""
    far = _beyond(targets, rows)
    if not far.all():  # where the range grows, the batch's other targets lead up to them
        far = _beyond(targets.widened(rows.targets[~far]), rows)
    strays = stream.strays + int(far.sum())
    if not far.any() or strays > _MOST_STRAYS + len(rows) // 200:
        return rows, replace(stream, strays=0)
    return leave_out(rows, far, callers_level=5), replace(stream, strays=strays)


def _beyond(targets: TargetScale, rows: Rows) -> Array:
    gap = np.where(targets.high > targets.low, GAP * (targets.high - targets.low), np.inf)
    return np.logical_or.reduce((rows.targets < targets.low - gap) | (rows.targets > targets.high + gap), axis=1)


def _evolve(mixture: Mixture, rows: Rows) -> None:
    if start := max(len(rows) - MOST_SCORES, 0):
        mixture.learn(rows[:start])
    for first in range(start, len(rows), _PIECE):
        _calibrate(mixture, rows[first : first + _PIECE])
        mixture.learn(rows[first : first + _PIECE])


def _surprised(stream: Stream, errors: Array) -> Stream:
    """Evolution would pull a batch fit apart, so it resumes only when the new rows are unlike the old."""
    kept = (1 - 1 / _MEMORY) ** len(errors)
    surprise = kept * (stream.surprise or 0) + (1 - kept) * float(errors.clip(0, 4 * _SURPRISING).mean())
    return replace(stream, surprise=surprise if surprise < _SURPRISING else None)


def _calibrate(mixture: Mixture, rows: Rows) -> Array:
    """Notes the errors on rows that are yet to be learned, and returns them in usual errors."""
    errors = abs(mixture.predict_scaled(rows.table).clip(*mixture.targets.scaled_limits()) - rows.targets)
    mixture.usual_error = mixture.usual_error or float(errors.sum(axis=1).mean())
    scores = errors / mixture.error_units(rows.table)[:, None]
    mixture.scores = np.vstack([mixture.scores.reshape(-1, errors.shape[1]), scores])[-MOST_SCORES:]
    return errors.sum(axis=1) / (mixture.usual_error + 1e-3)
