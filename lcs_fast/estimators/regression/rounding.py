"""Turns the search's rules into the user's units, with as few digits as their error warrants."""

from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.features import Feature
from lcs_fast.estimators.regression.fitting import Fit
from lcs_fast.estimators.regression.list_search import Rules, Tests, deciding_rules
from lcs_fast.estimators.regression.targets import unbiasing_shift
from lcs_fast.rules import UNLIMITED, Attribute, Condition, FormulaList, FormulaRule, Term, shortest_between, summands

_SHARE_OF_ERROR = 0.02  # Rounding a number may add so much to a rule's error.
_SHARE_OF_SIZE = 0.002  # It may change a correction or the mean prediction by so much.


def rounded_list(
    rules: Rules, features: list[Feature], corrections: list[Term], attributes: tuple[Attribute, ...], fit: Fit
) -> FormulaList:
    """Return the list as it is printed. Its models have the `features`, and each ends with the `corrections`."""
    scale = fit.scale.scale[0]
    low = 0.0 - _short_bound(-fit.scale.low[0], -fit.user_rows.targets.min())
    high = _short_bound(fit.scale.high[0], fit.user_rows.targets.max())
    deciding = deciding_rules(rules)
    written = []
    for position, rule in enumerate(rules):
        rows = fit.rows[deciding == position]
        targets = rows.targets[:, 0] * scale + fit.scale.mean
        terms = [_term(features[index], attributes) for index in np.flatnonzero(rule.model[1:])]
        factors = summands(terms, attributes, rows.table).T
        corrected = summands(corrections, attributes, rows.table).sum(axis=0)
        slopes, slack = _short_slopes(factors, targets - corrected, rows.weights, scale)
        terms = [replace(term, slope=slope) for term, slope in zip(terms, slopes, strict=True) if slope]

        # The intercept gives the rule's rows the mean of their targets, within the bounds.
        rest = factors @ slopes + corrected
        intercept = float(rows.mean(targets - rest))
        intercept += unbiasing_shift(rest + intercept, targets, rows.weights, low, high)
        # The error of a heavy-tailed target can be many times its mean.
        intercept = _rounded(intercept, min(slack, _SHARE_OF_SIZE * float(rows.mean(abs(targets)))))
        conditions = _conditions(rule.tests, fit.rows.table[deciding >= position])
        written.append(FormulaRule(conditions, intercept, (*terms, *corrections)))
    return FormulaList(attributes, tuple(written), low, high)


def rounded_effect(effect: float) -> float:
    """Return a correction's effect with few digits."""
    return _rounded(effect, _SHARE_OF_SIZE * abs(effect))


def _term(feature: Feature, attributes: tuple[Attribute, ...]) -> Term:
    column = feature.column
    if feature.kind == "number":
        return Term(column, 1.0)
    if feature.kind == "gap":
        return Term(column, 1.0, Condition.is_missing(column, attributes[column]))
    if feature.kind == "indicator":
        return Term(column, 1.0, Condition.among(column, feature.outputs > 0))
    effects = np.append(feature.outputs, feature.missing).round(4) + 0.0
    return Term(column, 1.0, effects=tuple(effects.tolist()))


def _conditions(tests: Tests, reaching: Array) -> tuple[Condition, ...]:
    """Return a rule's conditions. Each takes its bounds from the rows that reach the rule and pass all its others."""
    failing = {grid: ~test[grid.bins(reaching[:, grid.column])] for grid, test in tests.items()}
    conditions = []
    for grid in sorted(tests, key=lambda grid: grid.column):
        cells = reaching[:, grid.column]
        rejected = failing.pop(grid)
        divided = ~np.any([np.zeros_like(rejected), *failing.values()], axis=0)
        if rejected[divided].any():
            conditions.append(grid.condition(tests[grid], cells[divided]))
            failing[grid] = ~conditions[-1].holds(grid.attribute, cells)
    return tuple(conditions)


def _short_slopes(factors: Array, targets: Array, weights: Array, scale: float) -> tuple[list[float], float]:
    """Return rounded least-squares slopes on the terms as they are printed, and the error that rounding may add."""
    shares = weights / weights.sum()
    factors = np.sqrt(shares)[:, None] * (factors - shares @ factors)
    targets = np.sqrt(shares) * (targets - shares @ targets)
    spreads = np.linalg.norm(factors, axis=0) + 1e-300
    slopes = np.linalg.lstsq(factors / spreads, targets)[0] / spreads
    slack = _SHARE_OF_ERROR * max(float(np.linalg.norm(targets - factors @ slopes)), 1e-6 * scale)
    return list(map(_rounded, slopes, slack / spreads)), slack


def _rounded(value: float, slack: float) -> float:
    return 0.0 if abs(value) <= slack else shortest_between(float(value - slack), float(value + slack))


def _short_bound(bound: float, highest: float) -> float:
    """Return a short number between the highest target and an upper bound that leaves a margin."""
    has_margin = highest < bound < UNLIMITED and bound != 0
    return shortest_between(float(highest), float(bound)) if has_margin else float(bound)
