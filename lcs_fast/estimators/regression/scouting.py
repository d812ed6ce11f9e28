"""Before evolution: which inputs matter, and how much of the target is noise. A few boosted trees find out."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import Inputs, Reading, read
from lcs_fast.estimators.regression.linear import bends, category_effects, ridge, standardised
from lcs_fast.estimators.regression.readings import category_codes, hinges, read_column
from lcs_fast.estimators.regression.rows import Rows, varying
from lcs_fast.estimators.regression.summaries import summarise

MOST_AXES = 12
_FEWEST_ROWS, _MOST_ROWS = 60, 24_000
_JUDGING_ROWS = 2000  # are enough; a small table gets them by cross-validation
_BINS = 250
_FEW_CATEGORIES = 20  # more may be people's names, which a model must not store without cause
_BLOCK = 16  # columns of a wide table that are first shuffled together


@dataclass(frozen=True)
class Findings:
    tested: list[int]  # the columns for conditions
    modelled: list[int]  # those for local models, the most important first
    curved: list[int]  # those that get a curve for all models, since they are too many for the conditions
    noise: float

    @classmethod
    def scouted(cls, rows: Rows, columns: tuple[Column, ...], random: np.random.Generator) -> Self:
        rows = rows[:_MOST_ROWS]
        if not len(among := varying(rows.table)):
            among = np.zeros(1, np.int64)
        effects = category_effects(rows, columns, among)
        design = np.column_stack([_as_number(rows.table[:, j], columns[j], effects.get(j)) for j in among.tolist()])
        design = standardised(design)
        t, residuals = _ask_a_line(design, rows)
        noise = typical_error(residuals, rows.weights) / max(1 - len(among) / len(rows), 0.25)
        losses, errors = np.zeros(len(among)), np.ones(len(among))
        if len(rows) >= _FEWEST_ROWS:
            losses, errors, tree_noise = _ask_trees(rows, columns, among, random)
            noise = min(noise, tree_noise)
        bar = math.sqrt(2 * math.log(len(among) + 1))  # about the largest of as many idle columns
        needed, order = losses > max(0.75 * bar, 2) * errors, np.lexsort((-t, -losses * (losses > errors)))
        crowded = np.flatnonzero(needed).tolist() if needed.sum() > MOST_AXES else []
        curved = among[[j for j in crowded if bends(design[:, j], residuals, rows.weights)]].tolist()
        if not needed.any():  # too few rows, or inputs that matter only together
            plain = np.array([len(columns[j].categories or ()) <= _FEW_CATEGORIES for j in among])
            needed[order[plain[order] | ~plain.any()][:MOST_AXES]] = True
        tested = among[order[needed[order]]][:MOST_AXES].tolist()
        modelled = among[order[(needed | (t > bar))[order]]].tolist()
        if [column.categories for column in columns] == [None, None]:
            tested = [0, 1]  # so that the model can be drawn
        return cls(sorted(tested), modelled, curved, noise)

    def inputs(
        self, rows: Rows, teaching: Rows, columns: tuple[Column, ...], most_terms: int, extrapolate: bool
    ) -> Inputs:
        """The scales come from all `rows`, but whatever depends on the targets from `teaching` alone."""
        used = np.union1d(self.tested, self.modelled)
        effects = category_effects(teaching, columns, used)
        found = {j: read_column(j, columns[j], rows.table[:, j], effects.get(j), extrapolate) for j in used.tolist()}
        ranked = [term for j in self.modelled for term in found[j][1]]
        terms = tuple(sorted(ranked[:most_terms], key=lambda term: term.column))
        curved = [found[j] for j in self.curved if j not in effects]
        shared = (*ranked[most_terms:], *(hinge for axis, own in curved for hinge in hinges(axis, own[0])))
        slopes = _slopes((*shared, *terms), teaching[: 4 * _MOST_ROWS]) if shared else teaching.targets[:0]
        axes = tuple(found[j][0] for j in self.tested)
        return Inputs(axes, terms, shared, slopes[: len(shared)].copy(), summarise(rows.table, columns, found))


def typical_error(residuals: Array, weights: Array) -> float:
    """The mean of the absolute errors, summed over the outputs. The worst twentieth count only as the next does."""
    errors = abs(residuals).sum(axis=1)
    return float(np.average(np.minimum(errors, np.quantile(errors, 0.95)), weights=weights))


def _slopes(terms: tuple[Reading, ...], rows: Rows) -> Array:
    return ridge(read(terms, rows.table), rows.targets, rows.weights)[0]


def _as_number(cells: Array, column: Column, effects: Array | None) -> Array:
    return cells if effects is None else effects[category_codes(cells, column)]


def _ask_a_line(design: Array, rows: Rows) -> tuple[Array, Array]:
    """Return each column's t, and the residuals. Among few rows for the columns, forward selection has a say too."""
    _, residuals, t = ridge(design, rows.targets, rows.weights)
    if 3 * design.shape[1] > len(rows) >= 20:
        chosen = _selected(design, rows)
        t[chosen] = np.maximum(t[chosen], ridge(design[:, chosen], rows.targets, rows.weights)[2])
    return t, residuals


def _selected(design: Array, rows: Rows) -> list[int]:
    """One column after another, while one fits the residuals better than the luckiest idle column would."""
    centred, left, chosen = design - rows.mean(design), rows.targets - rows.mean(rows.targets), list[int]()
    while len(chosen) < min(len(rows) // 8, 50):
        gains = ((centred.T @ (left * rows.weights[:, None])) ** 2).sum(axis=1) / (rows.weights @ centred**2 + 1e-12)
        if chosen and gains.max() <= 2 * math.log(design.shape[1]) * rows.mean(left**2).sum():
            break
        chosen.append(int(gains.argmax()))
        left = ridge(design[:, chosen], rows.targets, rows.weights)[1]
    return chosen


def _ask_trees(
    rows: Rows, columns: tuple[Column, ...], among: Array, random: np.random.Generator
) -> tuple[Array, Array, float]:
    """How much the error on unseen rows rises when each column is shuffled, the doubt about that, and the noise."""
    size, rises, residuals = min(math.ceil(len(rows) / 3), _JUDGING_ROWS), [], []
    for start in range(0, min(len(rows), _JUDGING_ROWS), size):
        held, known = slice(start, start + size), np.delete(np.arange(len(rows)), slice(start, start + size))
        ranks = {
            j: e.argsort(kind="stable").argsort() for j, e in category_effects(rows[known], columns, among).items()
        }
        table = np.column_stack([_binned(_as_number(rows.table[:, j], columns[j], ranks.get(j))) for j in among])
        table[:, np.isnan(table[known]).all(axis=0)] = 0  # the trees refuse a column without values
        forests = [_trees(len(known)).fit(table[known], y[known], rows.weights[known]) for y in rows.targets.T]
        judged = Rows(table[held], rows.targets[held], rows.weights[held])
        residuals.append(_residuals(forests, judged))
        rises.append(_rises(forests, judged, random))
    rise, residual = np.hstack(rises), np.vstack(residuals)
    doubt = rise.std(axis=1) / math.sqrt(rise.shape[1]) + 1e-3 * (residual**2).mean() + 1e-9
    return rise.mean(axis=1), doubt, typical_error(residual, rows.weights[: len(residual)])


def _residuals(forests: list[HistGradientBoostingRegressor], rows: Rows) -> Array:
    return rows.targets - np.column_stack([forest.predict(rows.table) for forest in forests])


def _rises(forests: list[HistGradientBoostingRegressor], rows: Rows, random: np.random.Generator) -> Array:
    """Return how each row's squared error rises when each column is shuffled, as (columns, rows)."""
    before = (_residuals(forests, rows) ** 2).sum(axis=1)

    def rise(chosen: Array) -> Array:
        cells = rows.table[:, chosen]
        rows.table[:, chosen] = random.permuted(cells, axis=0)
        after = (_residuals(forests, rows) ** 2).sum(axis=1)
        rows.table[:, chosen] = cells
        return (after - before) * rows.weights

    width = rows.table.shape[1]
    rises = np.zeros((width, len(rows)))
    for block in np.split(np.arange(width), range(_BLOCK, width, _BLOCK)):
        if width > 4 * _BLOCK:
            joint = rise(block)
            if joint.sum() <= joint.std() * math.sqrt(len(joint)):
                continue
        rises[block] = [rise(column) for column in block[:, None]]
    return rises


def _binned(cells: Array) -> Array:
    """The trees would do the same, but slowly if rows have weights."""
    known = np.sort(cells[~np.isnan(cells)])
    edges = np.unique(known[np.arange(_BINS) * len(known) // _BINS]) if len(known) else known
    return np.where(np.isnan(cells), np.nan, np.searchsorted(edges, cells, "right"))


def _trees(rows: int) -> HistGradientBoostingRegressor:
    return HistGradientBoostingRegressor(
        max_iter=min(10 + rows // 20, 50),
        learning_rate=0.2,
        min_samples_leaf=min(3 + rows // 200, 20),
        max_leaf_nodes=min(4 + rows // 50, 31),
        early_stopping=False,
        random_state=0,
    )
