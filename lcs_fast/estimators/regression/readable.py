"""From a fitted population to a few local models, of the size that held-out rows ask for."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import real_number
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.attributes import attribute_of
from lcs_fast.estimators.regression.corrections import Correction, total_effect
from lcs_fast.estimators.regression.fitting import Fit
from lcs_fast.estimators.regression.grids import Grid
from lcs_fast.estimators.regression.inputs import HINGE, Inputs, Reading, read
from lcs_fast.estimators.regression.intervals import half_widths, scores_of, unit_of
from lcs_fast.estimators.regression.list_search import ListSearch, Piece, Tests, far_off, owners_of
from lcs_fast.estimators.regression.mixture import Mixture
from lcs_fast.estimators.regression.model_list import ModelList
from lcs_fast.estimators.regression.residuals import RARE, design_effect
from lcs_fast.estimators.regression.rounding import with_short_limits, written_out
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.saved import finite_array, of_type
from lcs_fast.gassist.refinement.validation import Path

_MOST_ROWS = 30_000
_BOXES = 200
_LARGE = 4.0  # usual errors
_AS_WELL = 0.005  # a shorter list may have this share more squared error


@dataclass(frozen=True, eq=False)
class ModelPath(Path):
    """Lists of growing length, from one fit. They learned without the held-out rows, on which they were judged.

    Attributes
    ----------
    rules, conditions, terms : array
        The sizes of each list.
    r2 : array
        Its R² on the held-out rows.
    chosen : int
        The entry that was then fitted to all rows.
    """

    rules: Array
    conditions: Array
    terms: Array
    r2: Array
    chosen: int

    _SIGNED = ("r2",)


@dataclass(frozen=True, eq=False)
class Readable:
    models: ModelList
    path: ModelPath
    scores: Array  # for intervals
    usual_error: float

    def predict_interval(self, table: Array, coverage: float, mixture: Mixture) -> tuple[Array, Array]:
        errors = np.array([rule.error for rule in self.models.rules])[self.models.apply(table)]
        units = unit_of(errors, self.usual_error) + mixture.extrapolation_errors(table) * mixture.targets.scale
        widths = half_widths(self.scores, units, coverage)[:, 0]
        bounds = self.models.low, self.models.high
        low, high = mixture.interval_around(self.models.predict(table), widths, *bounds)
        return low.clip(*bounds), high.clip(*bounds)

    @classmethod
    def restore(cls, saved: dict[str, Any], columns: tuple[Column, ...]) -> Self:
        models = ModelList.restore(of_type("list", saved["models"], dict))
        if [attribute.value_names for attribute in models.attributes] != [column.categories for column in columns]:
            raise ValueError("its list does not fit its columns")
        return cls(
            models,
            ModelPath.restored(of_type("path", saved["path"], dict)),
            finite_array("list's scores", saved["scores"], (np.size(saved["scores"]), 1)),
            real_number("usual_error", saved["usual_error"], "[0, inf)"),
        )


def make_readable(fit: Fit, columns: tuple[Column, ...], most_models: int) -> Readable:
    inputs, targets = fit.mixture.inputs, fit.mixture.targets
    attributes = tuple(map(attribute_of, columns, inputs.typical.T))
    grids = [Grid.of(axis, attributes[axis.column], fit.rows.table[:, axis.column]) for axis in inputs.axes]
    rare = _rare_corrections(fit)
    dependence = design_effect(fit.residuals[:, 0] * fit.rows.weights, fit.groups)

    def without_rare(rows: Rows) -> Rows:
        return dataclasses.replace(rows, targets=rows.targets - total_effect(rare, rows.table, 1))

    def search_on(rows: Rows, inputs: Inputs) -> ListSearch:
        cells = np.column_stack([np.ones(len(rows)), read(_terms(inputs), rows.table), without_rare(rows).targets])
        return ListSearch(grids, rows.table, cells, rows.weights, targets.scaled_limits()[:, 0], dependence)

    held = fit.held
    search = search_on(_sample(fit), fit.teaching_inputs)
    judge = search_on(held, fit.teaching_inputs)
    search.offer(_fittest_boxes(fit, grids) + _corrected_boxes(inputs, grids))
    lists = _growing_lists(search, most_models, fit)
    losses = np.array([judge.row_losses(judge.adopted(pieces)) for pieces in lists])
    chosen = _shortest_as_good(losses)
    scores, usual_error = _calibration(search, judge, lists[chosen])

    final = search_on(fit.rows, inputs)
    pieces = final.adopted(lists[chosen])
    for _ in range(3):
        pieces = final.polished(pieces)
    user_rows = dataclasses.replace(fit.rows, targets=fit.rows.targets * fit.scale.scale + fit.scale.mean)
    limited = with_short_limits(targets, fit.user_rows)
    models = written_out(pieces, grids, attributes, _terms(inputs), rare, limited, user_rows)
    sizes = [(len(ps), sum(len(p.tests) for p in ps), sum(np.count_nonzero(p.model[1:]) for p in ps)) for ps in lists]
    spread = held.weights @ (held.targets - held.mean(held.targets))[:, 0] ** 2
    rules, conditions, terms = np.array(sizes, float).T.copy()
    path = ModelPath(rules, conditions, terms, 1 - losses.sum(axis=1) / (spread or 1), chosen)
    return Readable(_with_records(models, fit), path, scores, usual_error * float(targets.scale[0]))


def _terms(inputs: Inputs) -> tuple[Reading, ...]:
    """Return the terms that each formula chooses from. Bends are the rules' job."""
    return tuple(term for term in inputs.all_terms if term.kind != HINGE)


def _sample(fit: Fit) -> Rows:
    """Return the rows to search on. All with a far-off input are among them, since one can decide a slope alone."""

    def far(rows: Rows) -> Array:
        return far_off(read(fit.teaching_inputs.terms, rows.table))

    ordinary = np.flatnonzero(~far(fit.teaching))
    return fit.teaching[ordinary[:_MOST_ROWS]].followed_by(fit.rows[np.flatnonzero(far(fit.rows))[:_MOST_ROWS]])


def _rare_corrections(fit: Fit) -> tuple[Correction, ...]:
    """Return the large effects of flags and categories that are too rare for each rule to learn."""
    return tuple(
        correction
        for correction in fit.mixture.inputs.corrections
        if len(correction.region) == 1
        and correction.region[0].column not in fit.tested_numbers
        and abs(correction.effects[0]) > _LARGE * fit.mixture.usual_error
        and correction.share <= RARE
    )


def _fittest_boxes(fit: Fit, grids: list[Grid]) -> list[Tests]:
    population = fit.mixture.engine.population
    best = population.subset(np.argsort(-population.fitness, kind="stable")[:_BOXES])
    boxes = []
    for centre, reach in zip(best.centres, best.half_extents(), strict=True):
        tests = {j: abs(grid.places - centre[j]) <= reach[j] for j, grid in enumerate(grids)}
        boxes.append({j: test for j, test in tests.items() if not test.all()} or {0: tests[0]})
    return boxes


def _corrected_boxes(inputs: Inputs, grids: list[Grid]) -> list[Tests]:
    """Return the regions of the mixture's corrections, as far as rules can test them."""
    places = {grid.column: place for place, grid in enumerate(grids)}
    return [
        {places[span.column]: grids[places[span.column]].test_of(span) for span in correction.region}
        for correction in inputs.corrections
        if all(span.column in places for span in correction.region)
    ]


def _growing_lists(search: ListSearch, most: int, fit: Fit) -> list[list[Piece]]:
    """One of each length. A rule may make others idle, so a round need not lengthen the list."""
    lists = [search.start()]
    for _ in range(2 * most):
        if len(lists[-1]) >= most or (pieces := search.grown(lists[-1])) is None:
            break
        lists = [*(shorter for shorter in lists if len(shorter) < len(pieces)), pieces]
        if fit.reporter.due():
            fit.reporter.say(f"choosing local models: {len(pieces)} of at most {most}")
    return lists


def _shortest_as_good(losses: Array) -> int:
    """`losses` is (lists, held-out rows). On few rows a long list is trusted until it is clearly worse."""
    totals = losses.sum(axis=1)
    doubts = (losses - losses[totals.argmin()]).std(axis=1) * math.sqrt(losses.shape[1])
    longest = np.flatnonzero(totals <= totals.min() + doubts)[-1]
    bars = np.minimum(totals[longest], totals.min() + doubts)
    return int(np.argmax(totals <= (1 + _AS_WELL) * bars + 1e-7 * losses.shape[1]))


def _calibration(search: ListSearch, judge: ListSearch, pieces: list[Piece]) -> tuple[Array, float]:
    owners, held = owners_of(pieces), judge.adopted(pieces)
    errors = np.bincount(owners, np.sqrt(search.row_losses(pieces) * search.weights)) / np.bincount(
        owners, search.weights
    )
    residuals = np.sqrt(judge.row_losses(held) / judge.weights)
    usual = float(np.average(residuals, weights=judge.weights))
    return scores_of(residuals[:, None], unit_of(errors[owners_of(held)], usual), judge.weights), usual


def _with_records(models: ModelList, fit: Fit) -> ModelList:
    rows, size = fit.user_rows, len(models.rules)
    places, errors = models.apply(rows.table), abs(models.predict(rows.table) - rows.targets[:, 0])
    errors[errors < 1e-9 * fit.mixture.targets.scale] = 0  # the arithmetic's own
    weights, totals = np.bincount(places, rows.weights, size), np.bincount(places, rows.weights * errors, size)
    supports = np.bincount(models.apply(fit.given.table), fit.given.weights, size)
    rules = (
        dataclasses.replace(rule, support=s, error=float(total / (weight or 1)))
        for rule, s, total, weight in zip(models.rules, supports.tolist(), totals, weights, strict=True)
    )
    return dataclasses.replace(models, rules=tuple(rules))
