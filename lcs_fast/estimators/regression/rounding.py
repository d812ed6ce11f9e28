"""Turns the search's rules into the user's units, with as few digits as their error warrants."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.attributes import among, is_missing
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.inputs import GAP, INDICATOR, NUMBER, Reading
from lcs_fast.estimators.regression.list_search import Piece, owners_of
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.model_list import LocalModel, ModelList, Term
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import UNLIMITED
from lcs_fast.gassist.data.grids import shortest_between
from lcs_fast.gassist.rules import Attribute, Condition

_MARGIN = 0.05  # of the range, by which a limit may move inwards
_NEGLIGIBLE = 0.02  # of a rule's error, for each number that is rounded


def written_out(
    pieces: list[Piece], grids: list[Grid], attributes: tuple[Attribute, ...], mixture: Mixture, rows: Rows
) -> ModelList:
    terms = tuple(_term(reading, attributes[reading.column]) for reading in mixture.inputs.all_terms)
    owners, rules = owners_of(pieces), []
    for place, piece in enumerate(pieces):
        own, used = rows[owners == place], np.flatnonzero(piece.model[1:]).tolist()
        values = np.array([terms[term].values(attributes, own.table) for term in used]).reshape(len(used), len(own)).T
        intercept, slopes = _short_model(values, own, float(mixture.targets.scale[0]))
        conditions = _conditions(piece, grids, rows.table[owners >= place])
        rules.append(LocalModel(conditions, intercept, tuple((t, s) for t, s in zip(used, slopes, strict=True) if s)))
    low, high = float(mixture.targets.low[0]), float(mixture.targets.high[0])
    if high < UNLIMITED:
        ends = float(rows.targets.min()), float(rows.targets.max())
        low, high = (
            -_shortened(-low, _MARGIN * (high - low), -ends[0]) + 0.0,
            _shortened(high, _MARGIN * (high - low), ends[1]),
        )
    return ModelList(attributes, terms, tuple(rules), low, high)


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


def _short_model(values: Array, rows: Rows, scale: float) -> tuple[float, list[float]]:
    """Least squares on the terms as they are printed. The intercept makes up for the slopes' rounding."""
    targets, roots = rows.targets[:, 0], np.sqrt(rows.weights)
    centred = values - rows.mean(values)
    spreads = np.sqrt(rows.mean(centred**2)) + 1e-300
    slopes = np.linalg.lstsq(centred / spreads * roots[:, None], (targets - rows.mean(targets)) * roots)[0] / spreads
    error = math.sqrt(rows.mean((targets - rows.mean(targets) - centred @ slopes) ** 2))
    slack = _NEGLIGIBLE * max(error, 1e-6 * scale)
    short = [_within(slope, slack / spread) for slope, spread in zip(slopes.tolist(), spreads.tolist(), strict=True)]
    return _within(float(rows.mean(targets - values @ np.array(short))), slack), short


def _within(value: float, slack: float) -> float:
    if abs(value) <= slack:
        return 0.0
    return shortest_between(value - slack, value + slack)


def _shortened(limit: float, slack: float, extreme: float) -> float:
    """A short number just below an upper limit, unless the highest target lies on it."""
    least = max(limit - slack, extreme)
    return shortest_between(least, limit) if limit > least else limit
