"""Learning batch after batch, when the first batch says little of what is to come.

XCSF forgets a region that stops coming, as in a table that is sorted by an input. A stream may keep no rows to learn
again, so it keeps made-up ones, with the model's own answers from when their region was fresh, and rehearses those
(pseudo-rehearsal, Robins 1995).
"""

import dataclasses
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression import outliers
from lcs_fast.estimators.regression.batch import Matched, absorb
from lcs_fast.estimators.regression.growth import make_room
from lcs_fast.estimators.regression.intervals import MOST_SCORES
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rehearsal import Rehearsal
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.scouting import Findings
from lcs_fast.estimators.regression.settings import Settings, target_for
from lcs_fast.estimators.regression.summaries import summarise
from lcs_fast.estimators.regression.targets import TargetScale
from lcs_fast.estimators.regression.widening import with_readings_for
from lcs_fast.estimators.saved import list_of, of_type

_SETTLED = 200  # rows; until then the model starts afresh whenever their number doubles, to find better scales
_PIECE = 200  # rows that are predicted before they are learned
_ONLINE_SHARE = 0.25  # of the usual error, as ε0: without a batch fit, each model must do more alone
_ORDINARY_TAILS = 1.5  # the root mean square of errors over their mean, which is 1.25 for normal ones
_MOST_STRAYS = 3
_MEMORY, _SURPRISING = 50, 2.0  # rows, and their mean error in usual errors


@dataclass(frozen=True, eq=False)
class Stream:
    """What `partial_fit` remembers."""

    scaled_on: int = 0  # how many of a stream's rows gave the present scales
    surprise: float | None = None  # while the models are still those of a batch fit
    absorbed: int = 0  # rows that those models have taken in
    grows: bool = True  # whether the scales follow new values
    strays: int = 0  # far-off targets since the last batch without one
    blank: tuple[int, ...] = ()  # the columns that have had no value, and so have no type yet
    rehearsal: Rehearsal | None = None
    rehearsed: int = 0  # iterations on made-up rows

    def rows_seen(self, mixture: Mixture) -> int:
        return mixture.engine.iteration + self.absorbed - self.rehearsed

    @classmethod
    def restore(cls, saved: dict[str, Any], n_columns: int, outputs: int) -> Self:
        saved = _migrated(saved)
        scaled_on, absorbed, strays, rehearsed = (
            whole_number(name, saved[name], 0, 2**62) for name in ("scaled_on", "absorbed", "strays", "rehearsed")
        )
        surprise = None if saved["surprise"] is None else real_number("surprise", saved["surprise"], "[0, inf)")
        grows = of_type("grows", saved["grows"], bool)
        blank = tuple(list_of("blank columns", list(saved["blank"]), int))
        if (rehearsal := of_type("rehearsal", saved["rehearsal"], dict | None)) is not None:
            rehearsal = Rehearsal.restore(rehearsal, n_columns, outputs)
        return cls(scaled_on, surprise, absorbed, grows, strays, blank, rehearsal, rehearsed)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_migrated(state))


def _migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 2 kept a stream's first rows. The model has learned them already, so they are dropped."""
    if "early" not in saved:
        return saved
    saved = dataclasses.asdict(Stream()) | saved
    if (early := saved.pop("early")) is not None:
        saved["blank"] = blank_columns(early.table if isinstance(early, Rows) else early["table"])
    return saved


def blank_columns(table: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.isnan(table).all(axis=0)).tolist())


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
    """Return a new model of `rows`. It reads every column with a value, since one that is idle may not stay so."""
    random = np.random.default_rng(seed)
    rows = rows[random.permutation(len(rows))]
    if settings.drop_outliers:
        rows = rows[~outliers.mistakes(rows, callers_level=4)]
    targets = TargetScale.fit(rows, is_vector, settings.extrapolate)
    rows = targets.scaled(rows)
    noise = Findings.scouted(rows, columns, random).noise
    blank = blank_columns(rows.table)
    used = [index for index in range(len(columns)) if index not in blank] or [0]
    inputs = Findings(used, used, [], noise).inputs(rows, rows, columns, len(columns) * 8, settings.extrapolate)
    engine = settings.new_engine(inputs, targets, len(rows), _ONLINE_SHARE * noise, seed)
    mixture = Mixture(engine, inputs, targets, span=np.zeros((2, engine.n_outputs)))
    mixture.note_targets(rows)
    mixture.learn(rows[:1])
    _evolve(mixture, rows[1:], rows[:0], settings, random)
    rehearsal = Rehearsal.of(mixture, len(rows), random)
    return mixture, Stream(len(rows), blank=blank, rehearsal=rehearsal)


def continued(
    mixture: Mixture, stream: Stream, rows: Rows, columns: tuple[Column, ...], settings: Settings
) -> tuple[Mixture, Stream]:
    seen = stream.rows_seen(mixture)
    random = np.random.default_rng([mixture.engine.seed, seen])
    if (rehearsal := stream.rehearsal) is None:
        # Format 2 stored cells in place of summaries.
        typical = summarise(mixture.inputs.typical, columns, mixture.inputs.used_columns)
        mixture = replace(mixture, inputs=replace(mixture.inputs, typical=typical))
        rehearsal = Rehearsal.of(mixture, seen, random)
    filled = set(stream.blank) - set(blank_columns(rows.table))
    outgrown = 0 < stream.scaled_on < _SETTLED and seen + len(rows) >= min(2 * stream.scaled_on, _SETTLED)
    if outgrown or filled & mixture.inputs.used_columns:
        made_up = rehearsal.in_user_units(mixture.targets)
        return begun(made_up.followed_by(rows), mixture.targets.is_vector, columns, settings, mixture.engine.seed)

    stream = replace(stream, blank=tuple(sorted(set(stream.blank) - filled)))
    if seen >= _SETTLED:
        reach = max(mixture.scores.max(initial=0) * mixture.usual_error, 2)  # the recent errors, or two deviations
        far = outliers.far_from_known(mixture.targets.scaled(rows).targets, rehearsal.targets, reach)
        rows, stream = _without_strays(rows, far, stream, settings.drop_outliers)
    if not len(rows):
        return mixture, stream
    mixture = make_room(mixture, rows.table, columns, settings.extrapolate) if stream.grows else replace(mixture)
    mixture.targets = mixture.targets.widened(rows.targets, settings.extrapolate)
    waiting = mixture.targets.scaled(rows[random.permutation(len(rows))])
    mixture.note_targets(waiting)
    while len(waiting) and stream.surprise is not None:
        stream = _absorb(mixture, stream, waiting[:_PIECE])
        waiting = waiting[_PIECE:]
    if stream.grows and len(waiting):
        mixture = with_readings_for(mixture, waiting, columns, settings.extrapolate, filled)

    rehearsal = rehearsal.after(rows.table, columns, mixture.inputs.used_columns, seen, random)
    absent = rehearsal.absent(mixture.inputs)
    reminders = rehearsal.reminders(absent, len(waiting), random)
    _evolve(mixture, waiting, reminders, settings, random)
    rehearsal = rehearsal.renewed(mixture, absent, len(rows), seen, random)
    if stream.grows:
        mixture.inputs = replace(mixture.inputs, typical=rehearsal.summaries(mixture.inputs, columns))
    return mixture, replace(stream, rehearsal=rehearsal, rehearsed=stream.rehearsed + len(reminders))


def _without_strays(rows: Rows, far: Array, stream: Stream, drop: bool) -> tuple[Rows, Stream]:
    """Name a few far-off targets, and leave them out if asked. Those that keep coming are a change, and no mistake."""
    strays = stream.strays + int(far.sum()) if far.any() else 0
    if 0 < strays <= _MOST_STRAYS + len(rows) // 200:
        outliers.name(rows.targets[far], drop, callers_level=5)
        rows = rows[~far] if drop else rows
    return rows, replace(stream, strays=strays)


def _absorb(mixture: Mixture, stream: Stream, rows: Rows) -> Stream:
    """Refine a batch fit. Evolution would pull it apart, so that resumes only when new rows are unlike the old."""
    errors = _calibrate(mixture, rows) / (mixture.usual_error + 1e-3)
    absorb(mixture.engine, Matched.of(mixture.engine, mixture.inputs, rows, mixture.targets.scaled_limits()))
    kept = (1 - 1 / _MEMORY) ** len(rows)
    surprise = kept * (stream.surprise or 0) + (1 - kept) * float(errors.clip(0, 4 * _SURPRISING).mean())
    return replace(stream, surprise=surprise if surprise < _SURPRISING else None, absorbed=stream.absorbed + len(rows))


def _evolve(mixture: Mixture, rows: Rows, reminders: Rows, settings: Settings, random: np.random.Generator) -> None:
    """Learn each row once, with the reminders spread among them.

    The last rows calibrate the intervals. Whenever the iterations double, the rows just before that set ε0 again.
    """
    starts = range(0, len(rows), _PIECE)
    for place, start in enumerate(starts):
        piece, before = rows[start : start + _PIECE], mixture.engine.iteration
        doubling = 1 << before.bit_length()
        if min(len(rows) - start, doubling - before) < MOST_SCORES + _PIECE:
            error = float(_calibrate(mixture, piece).mean())
            share = len(piece) / min(before + len(piece), MOST_SCORES / 2)
            mixture.usual_error += share * (error - mixture.usual_error)
        piece = piece.followed_by(reminders[place :: len(starts)])
        mixture.learn(piece[random.permutation(len(piece))])
        if settings.follows_noise and mixture.engine.iteration >= doubling:
            # With heavy tails, a low ε0 would favour the rules that have met none of the large targets.
            tails = np.sqrt(np.mean(mixture.scores**2)) / (np.mean(mixture.scores) + 1e-300)
            mixture.aim_at(target_for(max(_ONLINE_SHARE, tails - _ORDINARY_TAILS) * mixture.usual_error))


def _calibrate(mixture: Mixture, rows: Rows) -> Array:
    """Note the errors on rows that are yet to be learned, and return them."""
    errors = abs(mixture.predict_scaled(rows.table).clip(*mixture.targets.scaled_limits()) - rows.targets)
    mixture.usual_error = mixture.usual_error or float(errors.sum(axis=1).mean())
    scores = errors / mixture.error_units(rows.table)[:, None]
    mixture.scores = np.vstack([mixture.scores.reshape(-1, errors.shape[1]), scores])[-MOST_SCORES:]
    return errors.sum(axis=1)
