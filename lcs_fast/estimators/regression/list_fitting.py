"""From a fitted population to a list of a few local models, of the size that held-out rows ask for.

The search takes a sample of a large table, and the last fit takes all rows. Regions to start from are all that the
population gives to the rules. A large correction for a rare flag or category is added to every formula.
"""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Shape, Within
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.attributes import attribute_of
from lcs_fast.estimators.regression.features import Feature, Features
from lcs_fast.estimators.regression.fitting import Fit
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.input_encoding import InputEncoding
from lcs_fast.estimators.regression.intervals import half_widths, scores_of, unit_of
from lcs_fast.estimators.regression.list_search import (
    ListSearch,
    Rules,
    Tests,
    deciding_rules,
    has_leverage,
    row_losses,
)
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.residuals import RARE, variance_inflation
from lcs_fast.estimators.regression.rounding import rounded_effect, rounded_list
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.rules import Attribute, FormulaList, SizePath, Term, summands

_MOST_ROWS = 30_000
_MOST_REGIONS = 200
_LARGE_EFFECT = 4.0  # It is measured in usual errors.
_TOLERANCE = 0.005  # A shorter list may have this share more squared error.


@dataclass(frozen=True, eq=False)
class FittedList:
    """A list of local models, with the path from which its size was chosen, and the scores for its intervals."""

    models: FormulaList
    path: SizePath
    scores: Annotated[Array, Shape("scores", 1)]
    usual_error: Annotated[float, Within("[0, inf)")]

    def predict_interval(self, table: Array, coverage: float, mixture: Mixture) -> tuple[Array, Array]:
        """Return the ends of the intervals. The `mixture` says how much they widen beyond the data."""
        errors = np.array([rule.error for rule in self.models.rules])[self.models.apply(table)]
        units = unit_of(errors, self.usual_error) + mixture.extrapolation_errors(table) * mixture.targets.scale
        widths = half_widths(self.scores, units, coverage)[:, 0]
        bounds = self.models.low, self.models.high
        low, high = mixture.interval_around(self.models.predict(table), widths, *bounds)
        return low.clip(*bounds), high.clip(*bounds)

    def check_columns(self, columns: tuple[Column, ...]) -> None:
        """Raise a ValueError unless a stored list reads the columns of its model."""
        if [attribute.value_names for attribute in self.models.attributes] != [column.categories for column in columns]:
            raise ValueError("its list does not fit its columns")


def fit_list(fit: Fit, columns: tuple[Column, ...], most_models: int) -> FittedList:
    """Grow lists without the held-out rows, choose one by those rows, and then fit it to all rows."""
    inputs = fit.mixture.inputs
    scale = float(fit.scale.scale[0])
    bounds = fit.mixture.targets.scaled_limits()[:, 0]
    attributes = tuple(map(attribute_of, columns, inputs.summaries.T))
    grids = [Grid(axis, attributes[axis.column], fit.rows.table[:, axis.column]) for axis in inputs.axes]
    corrections = _rare_corrections(fit, attributes)
    inflation = variance_inflation(fit.residuals[:, 0] * fit.rows.weights, fit.groups)

    def search_on(rows: Rows, inputs: InputEncoding) -> ListSearch:
        uncorrected = rows.targets[:, 0] - summands(corrections, attributes, rows.table).sum(axis=0) / scale
        data = np.column_stack([np.ones(len(rows)), Features(_terms(inputs))(rows.table), uncorrected])
        return ListSearch(grids, rows.table, data, rows.weights, bounds, inflation)

    search = search_on(_sample(fit), fit.training_inputs)
    held_out = search_on(fit.held_out, fit.training_inputs)
    lists: list[Rules] = []
    # A new rule may make others idle, so a step need not lengthen the list.
    for rules in itertools.islice(search.growing_lists(_regions(fit, grids)), 2 * most_models + 1):
        lists = [shorter for shorter in lists if len(shorter) < len(rules)] + [rules]
        if len(rules) >= most_models:
            break
        if fit.reporter.due():
            fit.reporter.say(f"choosing local models: {len(rules)} of at most {most_models}")
    path = _size_path(lists, held_out, fit.held_out)
    scores, usual_error = _interval_scores(lists[path.chosen], search, held_out)

    final = search_on(fit.rows, inputs)
    rules = final.adopted(lists[path.chosen])
    for _ in range(3):
        rules = final.refined(rules)
    models = rounded_list(rules, _terms(inputs), corrections, attributes, fit)
    return FittedList(_with_training_errors(models, fit), path, scores, usual_error * scale)


def _terms(inputs: InputEncoding) -> list[Feature]:
    """Return the terms that each formula chooses from. Bends are the rules' job."""
    return [term for term in inputs.all_terms if term.kind != "hinge"]


def _sample(fit: Fit) -> Rows:
    """Return the rows to search on. All with high leverage are among them, since one can decide a slope alone."""
    terms_of = fit.training_inputs.terms_of
    ordinary = np.flatnonzero(~has_leverage(terms_of(fit.training.table)))
    extreme = np.flatnonzero(has_leverage(terms_of(fit.rows.table)))
    return fit.training[ordinary[:_MOST_ROWS]].followed_by(fit.rows[extreme[:_MOST_ROWS]])


def _rare_corrections(fit: Fit, attributes: tuple[Attribute, ...]) -> list[Term]:
    """Return the large effects of flags and categories that are too rare for each rule to learn."""
    terms = []
    for correction in fit.mixture.inputs.corrections:
        span, *others = correction.region
        is_large = abs(correction.effects[0]) > _LARGE_EFFECT * fit.mixture.usual_error
        if is_large and correction.share <= RARE and not others and span.column not in fit.tested_numbers:
            effect = rounded_effect(correction.effects[0] * fit.scale.scale[0])
            terms.append(Term(span.column, effect, span.condition(attributes[span.column])))
    return terms


def _regions(fit: Fit, grids: list[Grid]) -> list[Tests]:
    """Return the boxes of the best local models, and the regions of the corrections that rules can test."""
    population = fit.mixture.engine.population
    merits = population.fitness * population.experience  # Many of the fittest are too young to trust.
    best = population.subset(np.argsort(-merits, kind="stable")[:_MOST_REGIONS])
    regions = []
    for centre, reach in zip(best.centres, best.half_extents(), strict=True):
        tests = {grid: abs(grid.places - centre[axis]) <= reach[axis] for axis, grid in enumerate(grids)}
        regions.append({grid: test for grid, test in tests.items() if not test.all()})
    by_column = {grid.column: grid for grid in grids}
    for correction in fit.mixture.inputs.corrections:
        spans = {by_column.get(span.column): span for span in correction.region}
        if None not in spans:
            regions.append({grid: span.holds_for(grid.starts) for grid, span in spans.items() if grid})
    return regions


def _size_path(lists: list[Rules], held_out: ListSearch, rows: Rows) -> SizePath:
    losses = np.array([row_losses(held_out.adopted(rules)) for rules in lists])
    variation = rows.weights @ (rows.targets - rows.mean(rows.targets))[:, 0] ** 2
    return SizePath(
        rules=np.array([len(rules) for rules in lists], float),
        conditions=np.array([sum(len(rule.tests) for rule in rules) for rules in lists], float),
        terms=np.array([np.count_nonzero([rule.model[1:] for rule in rules]) for rules in lists], float),
        r2=1 - losses.sum(axis=1) / (variation or 1),
        chosen=_shortest_as_good(losses),
    )


def _shortest_as_good(losses: Array) -> int:
    """Choose by `losses`, of shape (lists, held-out rows). On few rows a long list is trusted until clearly worse."""
    totals = losses.sum(axis=1)
    n_rows = losses.shape[1]
    # Each list may lose one standard error of its difference from the best.
    limits = totals.min() + (losses - losses[totals.argmin()]).std(axis=1) * math.sqrt(n_rows)
    longest = totals[totals <= limits][-1]
    return int(np.argmax(totals <= (1 + _TOLERANCE) * np.minimum(longest, limits) + 1e-7 * n_rows))


def _interval_scores(rules: Rules, search: ListSearch, held_out: ListSearch) -> tuple[Array, float]:
    """Return the held-out errors, in units of their rule's mean error in the search, and their mean."""
    deciding = deciding_rules(rules)
    totals = np.bincount(deciding, np.sqrt(row_losses(rules) * search.weights))
    errors = totals / np.bincount(deciding, search.weights)
    rules = held_out.adopted(rules)
    residuals = np.sqrt(row_losses(rules) / held_out.weights)
    usual = float(np.average(residuals, weights=held_out.weights))
    return scores_of(residuals[:, None], unit_of(errors[deciding_rules(rules)], usual), held_out.weights), usual


def _with_training_errors(models: FormulaList, fit: Fit) -> FormulaList:
    """Return the list with each rule's support and mean error."""
    rows = fit.user_rows
    deciding = models.apply(rows.table)
    errors = abs(models.predict(rows.table) - rows.targets[:, 0])
    errors[errors < 1e-9 * fit.scale.scale] = 0  # These are the arithmetic's own.
    supports = np.bincount(models.apply(fit.given.table), fit.given.weights, len(models.rules))
    rules = []
    for position, rule in enumerate(models.rules):
        weights = rows.weights * (deciding == position)
        error = weights @ errors / (weights.sum() or 1)
        rules.append(replace(rule, support=float(supports[position]), error=float(error)))
    return replace(models, rules=tuple(rules))
