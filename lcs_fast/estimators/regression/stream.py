"""Learning batch after batch, when the first batch says little of what is to come.

The encoding grows with the data (`growth.py`). XCSF forgets a region that stops coming, as in a table that is sorted
by an input, so synthetic rows from such regions are mixed into each batch (`synthetic.py`).
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Below, Within
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression import outliers
from lcs_fast.estimators.regression.batch import refine
from lcs_fast.estimators.regression.growth import add_features, stretch_features
from lcs_fast.estimators.regression.input_encoding import fit_encoding
from lcs_fast.estimators.regression.intervals import MOST_SCORES
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.selection import Selection
from lcs_fast.estimators.regression.settings import Settings, target_error_for
from lcs_fast.estimators.regression.synthetic import SyntheticRows
from lcs_fast.estimators.regression.targets import TargetScale

_SETTLED = 200  # rows; until then the model starts afresh whenever their number doubles, to find better scales
_CHUNK = 200  # rows that are predicted before they are learned
_ONLINE_SHARE = 0.25  # of the usual error, as ε0: without a batch fit, each model must do more alone
_ORDINARY_TAILS = 1.5  # the root mean square of errors over their mean, which is 1.25 for normal ones
_MOST_OUTLIERS = 3  # in a row
_DRIFT_WINDOW = 50  # rows
_DRIFT = 2.0  # their mean error, in usual errors, at which evolution resumes

Count = Annotated[int, Within("[0, inf)")]


@dataclass(eq=False)
class Stream:
    """What `partial_fit` remembers beside the model."""

    blank: tuple[Annotated[int, Below("columns")], ...]  # the columns that have had no value, and so have no type yet
    scaled_on: Count = 0  # how many of a stream's rows gave the present scales
    extra_rows: int = 0  # the real rows that were learned, less the engine's iterations
    n_outliers: Count = 0  # since the last batch without one
    # The recent error in usual errors, as long as the models are those of a batch fit.
    error_ratio: Annotated[float, Within("[0, inf)")] | None = None
    synthetic: SyntheticRows | None = None


def blank_columns(table: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.isnan(table).all(axis=0)).tolist())


def repeated(rows: Rows) -> Rows:
    """Repeat each row as often as its weight says, since an iteration has no weight."""
    if (rows.weights % 1).any() or rows.weights.mean() > 1000:
        raise ValueError(
            "partial_fit repeats rows, so sample_weight must be whole numbers with a mean of at most 1,000"
        )
    copies = np.repeat(np.arange(len(rows)), rows.weights.astype(np.int64))
    return replace(rows[copies], weights=np.ones(len(copies)))


def start(
    rows: Rows, is_vector: bool, columns: tuple[Column, ...], settings: Settings, seed: int
) -> tuple[Mixture, Stream]:
    """Return a new model of `rows`. It reads every column with a value, since an irrelevant one may not stay so."""
    random = np.random.default_rng(seed)
    rows = rows[random.permutation(len(rows))]
    if settings.drop_outliers:
        rows = rows[outliers.drop_mistakes(rows)]
    targets = TargetScale.fit(rows, is_vector, settings.extrapolate)
    rows = targets.scaled(rows)
    blank = blank_columns(rows.table)
    used = [index for index in range(len(columns)) if index not in blank] or [0]
    selection = Selection(used, used, [], noise=_ONLINE_SHARE)  # the first errors will tell the noise
    inputs = fit_encoding(selection, rows.table, rows, columns, 8 * len(columns), settings.extrapolate)
    mixture = settings.new_mixture(inputs, targets, rows, selection.noise, seed)
    mixture.learn(rows[:1])
    _evolve(mixture, rows[1:], rows[:0], settings, random)
    return mixture, Stream(blank, len(rows), synthetic=SyntheticRows.of(mixture, len(rows), random))


def update(
    mixture: Mixture, stream: Stream, rows: Rows, columns: tuple[Column, ...], settings: Settings
) -> tuple[Mixture, Stream]:
    """Return the model after a further batch. It may share its engine with the given one."""
    seed = mixture.engine.seed
    n_seen = mixture.engine.iteration + stream.extra_rows
    random = np.random.default_rng([seed, n_seen])
    synthetic = stream.synthetic or SyntheticRows.of(mixture, n_seen, random)
    filled = set(stream.blank) - set(blank_columns(rows.table))
    outgrown = 0 < stream.scaled_on < _SETTLED and n_seen + len(rows) >= min(2 * stream.scaled_on, _SETTLED)
    if outgrown or filled & mixture.inputs.used_columns:
        past = Rows(synthetic.table, mixture.targets.unscaled(synthetic.targets), np.ones(len(synthetic.table)))
        return start(past.followed_by(rows), mixture.targets.is_vector, columns, settings, seed)

    stream = replace(stream, blank=tuple(index for index in stream.blank if index not in filled))
    if n_seen >= _SETTLED:
        # Ordinary targets reach as far as the predictions, the recent errors, or two standard deviations.
        errors = mixture.scores.max(initial=0) * mixture.usual_error
        reach = abs(synthetic.targets).max(axis=0, initial=max(errors, 2))
        far = outliers.far_beyond(mixture.targets.scaled(rows).targets, reach)
        rows = _without_outliers(stream, rows, far, settings.drop_outliers)
    if not len(rows):
        return mixture, stream
    mixture = replace(mixture, targets=mixture.targets.widened(rows.targets, settings.extrapolate))
    stretch_features(mixture, rows.table, columns, settings.extrapolate)
    waiting = mixture.targets.scaled(rows[random.permutation(len(rows))])
    mixture.widen_target_range(waiting)
    waiting = _refine_until_drift(mixture, stream, waiting)
    if len(waiting):
        add_features(mixture, waiting.table, columns, settings.extrapolate, filled)

    synthetic = synthetic.with_batch(rows.table, columns, mixture.inputs.used_columns, n_seen, random)
    stale = synthetic.stale(mixture.inputs)
    past = synthetic.to_repeat(stale, len(waiting), random)
    _evolve(mixture, waiting, past, settings, random)
    stream.extra_rows -= len(past)
    stream.synthetic = synthetic.resampled(mixture, stale, len(rows), n_seen, random)
    mixture.inputs = replace(mixture.inputs, summaries=stream.synthetic.summaries(mixture.inputs, columns))
    return mixture, stream


def _without_outliers(stream: Stream, rows: Rows, far: Array, drop: bool) -> Rows:
    """Name a few far-off targets, and leave them out if asked. Those that keep coming are a change, and no mistake."""
    stream.n_outliers = stream.n_outliers + int(far.sum()) if far.any() else 0
    if stream.n_outliers > _MOST_OUTLIERS + len(rows) // 200:
        return rows
    outliers.name(rows.targets[far], drop)
    return rows[~far] if drop else rows


def _refine_until_drift(mixture: Mixture, stream: Stream, rows: Rows) -> Rows:
    """Refine a batch fit, which evolution would pull apart, while the rows are like the old ones. Return the rest."""
    while len(rows) and stream.error_ratio is not None:
        chunk = rows[:_CHUNK]
        rows = rows[_CHUNK:]
        ratios = _calibrate(mixture, chunk) / (mixture.usual_error + 1e-3)
        refine(mixture, chunk)
        stream.extra_rows += len(chunk)
        kept = (1 - 1 / _DRIFT_WINDOW) ** len(chunk)
        ratio = kept * stream.error_ratio + (1 - kept) * ratios.clip(0, 4 * _DRIFT).mean()
        stream.error_ratio = ratio if ratio < _DRIFT else None
    return rows


def _evolve(mixture: Mixture, rows: Rows, past: Rows, settings: Settings, random: np.random.Generator) -> None:
    """Learn each row once, with the synthetic rows of the `past` spread among them.

    The last rows calibrate the intervals. Whenever the iterations double, the rows just before that set ε0 again.
    """
    starts = range(0, len(rows), _CHUNK)
    for place, first in enumerate(starts):
        chunk = rows[first : first + _CHUNK]
        before = mixture.engine.iteration
        doubled = 1 << before.bit_length()
        if min(len(rows) - first, doubled - before) < MOST_SCORES + _CHUNK:
            error = _calibrate(mixture, chunk).mean()
            share = len(chunk) / min(before + len(chunk), MOST_SCORES / 2)
            mixture.usual_error += share * (error - mixture.usual_error)
        chunk = chunk.followed_by(past[place :: len(starts)])
        mixture.learn(chunk[random.permutation(len(chunk))])
        if settings.follows_noise and mixture.engine.iteration >= doubled:
            # With heavy tails, a low ε0 would favour the rules that have met none of the large targets.
            tails = np.sqrt(np.mean(mixture.scores**2)) / (mixture.scores.mean() + 1e-300)
            share = max(_ONLINE_SHARE, tails - _ORDINARY_TAILS)
            mixture.set_target_error(target_error_for(share * mixture.usual_error))


def _calibrate(mixture: Mixture, rows: Rows) -> Array:
    """Keep the conformity scores of rows that are yet to be learned, and return their errors."""
    errors = abs(mixture.predict_scaled(rows.table).clip(*mixture.targets.scaled_limits()) - rows.targets)
    totals = errors.sum(axis=1)
    mixture.usual_error = mixture.usual_error or totals.mean()
    scores = errors / mixture.error_units(rows.table)[:, None]
    mixture.scores = np.vstack([mixture.scores, scores])[-MOST_SCORES:]
    return totals
