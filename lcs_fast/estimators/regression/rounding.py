"""Turns the search's rules into the user's units, with as few digits as their error warrants."""

import math
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.attributes import among, is_missing
from lcs_fast.estimators.regression.corrections import Correction, total_effect
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.inputs import GAP, INDICATOR, NUMBER, Reading
from lcs_fast.estimators.regression.list_search import Piece, owners_of
from lcs_fast.estimators.regression.model_list import LocalModel, ModelList, Term
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import UNLIMITED, TargetScale, unbiasing_shift
from lcs_fast.gassist.data.grids import shortest_between
from lcs_fast.gassist.rules import Attribute, Condition

_MARGIN = 0.05  # of the range, by which a limit may move inwards
_NEGLIGIBLE = 0.02  # of a rule's error, for each number that is rounded


def written_out(
    pieces: list[Piece],
    grids: list[Grid],
    attributes: tuple[Attribute, ...],
    readings: tuple[Reading, ...],
    corrections: tuple[Correction, ...],
    targets: TargetScale,
    rows: Rows,
) -> ModelList:
    """`readings` are the terms of the pieces' models. Every formula ends with the `corrections`, of one span each."""
    terms = tuple(_term(reading, attributes[reading.column]) for reading in readings)
    scale, ending = float(targets.scale[0]), []
    for correction in corrections:
        span, effect = correction.region[0], float(correction.effects[0]) * scale
        ending.append((len(terms), _within(effect, _NEGLIGIBLE / 10 * abs(effect))))
        terms += (Term(span.column, span.condition(attributes[span.column])),)
    low, high = float(targets.low[0]), float(targets.high[0])
    owners, rules = owners_of(pieces), []
    for place, piece in enumerate(pieces):
        own, used = rows[owners == place], np.flatnonzero(piece.model[1:]).tolist()
        values = np.array([terms[term].values(attributes, own.table) for term in used]).reshape(len(used), len(own)).T
        added = total_effect(corrections, own.table, 1)[:, 0] * scale
        slopes, slack = _short_slopes(values, own.targets[:, 0] - added, own.weights, scale)
        intercept = _short_intercept(values @ slopes + added, own, low, high, slack)
        conditions = _conditions(piece, grids, rows.table[owners >= place])
        formula = tuple((term, slope) for term, slope in zip(used, slopes, strict=True) if slope)
        rules.append(LocalModel(conditions, intercept, (*formula, *ending)))
    return ModelList(attributes, terms, tuple(rules), low, high)


def with_short_limits(targets: TargetScale, rows: Rows) -> TargetScale:
    """Move limits that have a margin inwards to short numbers, but never past a target of `rows`."""
    low, high = float(targets.low[0]), float(targets.high[0])
    if low == -UNLIMITED or high == UNLIMITED:
        return targets
    slack = _MARGIN * (high - low)
    low = 0.0 - _shortened(-low, slack, -float(rows.targets.min()))
    high = _shortened(high, slack, float(rows.targets.max()))
    return replace(targets, low=np.array([low]), high=np.array([high]))


def _term(reading: Reading, attribute: Attribute) -> Term:
    if reading.kind == NUMBER:
        return Term(reading.column)
    if reading.kind == GAP:
        return Term(reading.column, is_missing(reading.column, attribute))
    if reading.kind == INDICATOR:
        return Term(reading.column, among(reading.column, np.append(reading.outputs > 0, False)))
    return Term(reading.column, effects=tuple((np.append(reading.outputs, reading.missing).round(4) + 0.0).tolist()))


def _conditions(piece: Piece, grids: list[Grid], reaching: Array) -> tuple[Condition, ...]:
    passing, conditions = {j: test[grids[j].bins(reaching)] for j, test in piece.tests.items()}, []
    for j, test in sorted(piece.tests.items()):
        divided = np.logical_and.reduce([np.ones(len(reaching), bool), *(p for i, p in passing.items() if i != j)])
        conditions.append(grids[j].condition(test, reaching[divided, grids[j].column]))
        passing[j] = conditions[-1].holds(grids[j].attribute, reaching[:, grids[j].column])
    return tuple(conditions)


def _short_slopes(values: Array, targets: Array, weights: Array, scale: float) -> tuple[list[float], float]:
    """Return rounded least-squares slopes on the terms as they are printed, and the error that rounding may add."""
    values, targets = (part - np.average(part, axis=0, weights=weights) for part in (values, targets))
    spreads = np.sqrt(np.average(values**2, axis=0, weights=weights)) + 1e-300
    roots = np.sqrt(weights)
    slopes = np.linalg.lstsq(values / spreads * roots[:, None], targets * roots)[0] / spreads
    error = math.sqrt(np.average((targets - values @ slopes) ** 2, weights=weights))
    slack = _NEGLIGIBLE * max(error, 1e-6 * scale)
    pairs = zip(slopes.tolist(), spreads.tolist(), strict=True)
    return [_within(slope, slack / spread) for slope, spread in pairs], slack


def _short_intercept(rest: Array, rows: Rows, low: float, high: float, slack: float) -> float:
    """Return the intercept that, beside the `rest` of a formula, gives a rule's rows the mean of their targets."""
    targets = rows.targets[:, 0]
    intercept = float(rows.mean(targets - rest))
    intercept += unbiasing_shift(rest + intercept, targets, rows.weights, low, high)
    # The error of a heavy-tailed target can be many times its mean.
    return _within(intercept, min(slack, _NEGLIGIBLE / 10 * float(rows.mean(abs(targets)))))


def _within(value: float, slack: float) -> float:
    if abs(value) <= slack:
        return 0.0
    return shortest_between(value - slack, value + slack)


def _shortened(limit: float, slack: float, extreme: float) -> float:
    """A short number just below an upper limit, unless the highest target lies on it."""
    least = max(limit - slack, extreme)
    return shortest_between(least, limit) if limit > least else limit
