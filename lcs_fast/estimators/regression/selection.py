"""Feature selection: which columns matter, and how much of the target is noise. Boosted trees and a ridge find out."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.features import category_codes
from lcs_fast.estimators.regression.intervals import winsorized_error
from lcs_fast.estimators.regression.linear import category_effects, random_effects, ridge, winsorized
from lcs_fast.estimators.regression.rows import Rows

_MOST_AXES = 12
_FEWEST_ROWS = 60  # for the trees
_MOST_ROWS = 24_000
_TEST_ROWS = 2000  # are enough; a small table gets them by cross-validation
_NOISE_SHARE = 0.9  # of the error of so few trees; the rest is their own
_TREE_BINS = 250
_CURVE_BINS = 8
_FEW_CATEGORIES = 20  # more may be people's names, which a model must not store without cause
_BLOCK = 16  # columns of a wide table that are first permuted together


@dataclass(frozen=True)
class Selection:
    """The indices of the columns that a regressor uses, and the error that no model is expected to remove."""

    tested: list[int]  # for conditions
    modelled: list[int]  # for local models, the most important first
    curved: list[int]  # for a curve that all models share, since too many columns matter for the conditions
    noise: float


def select_columns(
    rows: Rows, columns: tuple[Column, ...], significant: set[int], random: np.random.Generator
) -> Selection:
    """Give conditions the columns that the trees need, and local models also those with a clear linear effect.

    The `significant` columns are those that a scan for interactions has found.
    """
    rows = rows[:_MOST_ROWS]
    varying = [index for index, cells in enumerate(rows.table.T) if len(np.unique(cells)) > 1]
    return _select(rows, columns, varying or [0], significant, random)


def _select(
    rows: Rows, columns: tuple[Column, ...], among: list[int], significant: set[int], random: np.random.Generator
) -> Selection:
    design = winsorized(_as_numbers(rows.table, columns, among, category_effects(rows, columns, among)))
    _, residuals, t = ridge(design, rows)
    if 3 * len(among) > len(rows) >= 20:
        chosen = _forward_selection(design, rows)
        t[chosen] = np.maximum(t[chosen], ridge(design[:, chosen], rows).t)
    noise = winsorized_error(residuals, rows.weights) / max(1 - len(among) / len(rows), 0.25)

    importances = np.zeros(len(among))
    standard_errors = np.ones(len(among))
    if len(rows) >= _FEWEST_ROWS:
        importances, standard_errors, tree_noise = _permutation_importances(rows, columns, among, random)
        noise = min(noise, _NOISE_SHARE * tree_noise)
    by_chance = math.sqrt(2 * math.log(len(among) + 1))  # about the largest t of as many irrelevant columns
    needed = importances > max(0.75 * by_chance, 2) * standard_errors
    useful = {among[place] for place in np.flatnonzero(needed | (t > by_chance))}
    if significant - useful:  # Trees find columns that matter only together once the irrelevant ones are gone.
        return _select(rows, columns, sorted(useful | significant), set(), random)
    curved = []
    if needed.sum() > _MOST_AXES:
        numeric = [place for place in np.flatnonzero(needed) if columns[among[place]].categories is None]
        curved = [among[place] for place in numeric if _is_curved(design[:, place], residuals, rows.weights)]

    order = np.lexsort((-t, -np.where(importances > standard_errors, importances, 0)))
    if not needed.any():  # too few rows, or columns that matter only together
        harmless = [place for place in order if len(columns[among[place]].categories or ()) <= _FEW_CATEGORIES]
        needed[(harmless or order)[:_MOST_AXES]] = True
    tested = [among[place] for place in order if needed[place]][:_MOST_AXES]
    modelled = [among[place] for place in order if needed[place] or t[place] > by_chance]
    if [column.categories for column in columns] == [None, None]:
        tested = [0, 1]  # so that the model can be drawn
    return Selection(sorted(tested), modelled, curved, noise)


def _as_numbers(table: Array, columns: tuple[Column, ...], among: list[int], effects: dict[int, Array]) -> Array:
    """Return the columns `among`, with each category replaced by its entry in `effects`."""
    numbers = [effects[j][category_codes(table[:, j], columns[j])] if j in effects else table[:, j] for j in among]
    return np.column_stack(numbers)


def _forward_selection(design: Array, rows: Rows) -> list[int]:
    """Choose one column after another, while one fits the residuals better than the luckiest irrelevant one would."""
    design = design - rows.mean(design)
    residuals = rows.targets - rows.mean(rows.targets)
    chosen: list[int] = []
    while len(chosen) < min(len(rows) // 8, 50):
        gains = ((residuals.T * rows.weights @ design) ** 2).sum(axis=0) / (rows.weights @ design**2 + 1e-12)
        if chosen and gains.max() <= 2 * math.log(len(gains)) * rows.mean(residuals**2).sum():
            break
        chosen.append(gains.argmax())
        residuals = ridge(design[:, chosen], rows).residuals
    return chosen


def _is_curved(cells: Array, residuals: Array, weights: Array) -> bool:
    """Return whether the residuals of a line still depend on a column, by their means between its quantiles."""
    codes = np.searchsorted(np.quantile(cells, np.arange(1, _CURVE_BINS) / _CURVE_BINS), cells)
    return any(random_effects(codes, output, weights, _CURVE_BINS).any() for output in residuals.T)


def _permutation_importances(
    rows: Rows, columns: tuple[Column, ...], among: list[int], random: np.random.Generator
) -> tuple[Array, Array, float]:
    """Return how much the trees' test error rises when each column is permuted, its standard error, and the noise."""
    size = min(math.ceil(len(rows) / 3), _TEST_ROWS)
    all_rises = []
    all_residuals = []
    for start in range(0, min(len(rows), _TEST_ROWS), size):
        is_test = np.arange(len(rows)) // size == start // size
        effects = category_effects(rows[~is_test], columns, among)
        ranks = {index: effect.argsort(kind="stable").argsort() for index, effect in effects.items()}
        # The trees would bin the columns too, but slowly if rows have weights.
        table = pd.DataFrame(_as_numbers(rows.table, columns, among, ranks)).rank(pct=True).to_numpy() * _TREE_BINS // 1
        table[:, np.isnan(table[~is_test]).all(axis=0)] = 0  # the trees refuse a column without values
        binned = Rows(table, rows.targets, rows.weights)
        ensembles = _boosted_trees(binned[~is_test])
        all_residuals.append(_residuals(ensembles, binned[is_test]))
        all_rises.append(_error_rises(ensembles, binned[is_test], random))
    rises = np.hstack(all_rises)
    residuals = np.vstack(all_residuals)
    standard_errors = rises.std(axis=1) / math.sqrt(len(residuals)) + 1e-3 * np.mean(residuals**2) + 1e-9
    return rises.mean(axis=1), standard_errors, winsorized_error(residuals, rows.weights[: len(residuals)])


def _boosted_trees(rows: Rows) -> list[HistGradientBoostingRegressor]:
    """Fit a small ensemble to each output."""
    return [
        HistGradientBoostingRegressor(
            max_iter=min(10 + len(rows) // 20, 30),
            learning_rate=0.25,
            min_samples_leaf=min(3 + len(rows) // 200, 20),
            max_leaf_nodes=min(4 + len(rows) // 50, 31),
            early_stopping=False,
            random_state=0,
        ).fit(rows.table, target, rows.weights)
        for target in rows.targets.T
    ]


def _residuals(ensembles: list[HistGradientBoostingRegressor], rows: Rows) -> Array:
    return rows.targets - np.column_stack([ensemble.predict(rows.table) for ensemble in ensembles])


def _error_rises(ensembles: list[HistGradientBoostingRegressor], rows: Rows, random: np.random.Generator) -> Array:
    """Return how each row's squared error rises when each column is permuted, as (columns, rows)."""
    before = _residuals(ensembles, rows) ** 2

    def rise(chosen: Array) -> Array:
        cells = rows.table[:, chosen]
        rows.table[:, chosen] = random.permuted(cells, axis=0)
        after = _residuals(ensembles, rows) ** 2
        rows.table[:, chosen] = cells
        return (after - before).sum(axis=1) * rows.weights

    width = rows.table.shape[1]
    rises = np.zeros((width, len(rows)))
    for block in np.split(np.arange(width), range(_BLOCK, width, _BLOCK)):
        if width > 4 * _BLOCK:
            joint = rise(block)
            if joint.sum() <= joint.std() * math.sqrt(len(joint)):
                continue
        rises[block] = [rise(column) for column in block[:, None]]
    return rises
