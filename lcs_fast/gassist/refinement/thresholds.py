"""Each threshold leaves the grid, for the best gap between two of the rows that it divides."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.grids import shortest_between, threshold_between
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.refinement.editable_list import TOLL
from lcs_fast.gassist.rules import Condition, DecisionList, Rule, class_shares


def exact_thresholds(rules: list[Rule], counts: Array, data: TrainingData, cuts: Sequence[Array | None]) -> list[Rule]:
    """`counts` are the weights of each class under each rule, the default rule included."""
    scores = np.log(class_shares(counts, 1.0)) - TOLL * (np.arange(counts.shape[1]) != counts.argmax(axis=1)[:, None])
    owners = DecisionList(data.attributes, data.classes, (*rules, Rule((), 0))).apply(data.table)
    heirs, weights, moved = np.full(len(owners), len(rules)), data.weights_in_training(), list(rules)
    for place in reversed(range(len(rules))):  # so that each rule knows who would get the rows that it lets go
        conditions = list(rules[place].conditions)
        passing = [_passes(condition, data) for condition in conditions]
        for number, condition in enumerate(conditions):
            if (grid := cuts[condition.attribute]) is not None and condition.ranges:
                rows = np.flatnonzero(
                    np.logical_and.reduce([owners >= place, *passing[:number], *passing[number + 1 :]])
                )
                labels = data.labels[rows]
                gains = weights[rows] * (scores[place, labels] - scores[heirs[rows], labels])
                column, whole = data.table[:, condition.attribute], data.attributes[condition.attribute].whole
                conditions[number] = _moved(condition, column.astype(float), rows, gains, grid, whole)
                passing[number] = _passes(conditions[number], data)
        moved[place] = dataclasses.replace(rules[place], conditions=tuple(conditions))
        heirs[np.logical_and.reduce(passing)] = place
    return moved


def _passes(condition: Condition, data: TrainingData) -> Array:
    return condition.holds(data.attributes[condition.attribute], data.table[:, condition.attribute])


def _moved(condition: Condition, column: Array, rows: Array, gains: Array, grid: Array, whole: bool) -> Condition:
    bounds, known = [-math.inf, *np.ravel(condition.ranges).tolist(), math.inf], ~np.isnan(column[rows])
    values, gains, edges = column[rows[known]], gains[known], np.array([-math.inf, *grid, math.inf])
    for place in range(1, len(bounds) - 1):
        if math.isfinite(bounds[place]):
            between = (values >= bounds[place - 1]) & (values < bounds[place + 1])
            window = edges[edges < bounds[place]][-1], bounds[place], edges[edges > bounds[place]][0]
            above_gains = gains[between] if place % 2 else -gains[between]
            moved = _best_gap(values[between], above_gains, np.array(window), whole)
            if moved is None:  # it stays in its gap, as a shorter number
                below = column.max(where=column < bounds[place], initial=bounds[place - 1])
                above = column.min(where=column >= bounds[place], initial=bounds[place + 1])
                inside = math.isfinite(below) and math.isfinite(above) and above < bounds[place + 1]
                moved = threshold_between(float(below), float(above), whole) if inside else bounds[place]
            bounds[place] = moved
    return dataclasses.replace(condition, ranges=tuple(zip(bounds[1:-1:2], bounds[2:-1:2], strict=True)))


def _best_gap(values: Array, gains: Array, window: Array, whole: bool) -> float | None:
    """`window` is the present cut between its neighbours. `gains` are what each row gains by lying above the cut."""
    start, present, stop = window.tolist()
    inside = (values >= start) & (values < stop)
    distinct, places = np.unique(values[inside], return_inverse=True)
    sides = np.array(
        [values[values < start].max(initial=-math.inf), *distinct, values[values >= stop].min(initial=math.inf)]
    )
    forgone = np.cumsum([0.0, *np.bincount(places, gains[inside], len(distinct))])
    inner = np.where(np.isinf(sides[:-1]) | np.isinf(sides[1:]), math.inf, forgone)
    if inner.min() > forgone[np.searchsorted(distinct, present)]:  # all of its rows belong on one side
        return None
    below, above = sides[inner.argmin() :][:2].tolist()
    if whole and start <= below and above <= stop:  # little lies between them, and float32 holds them exactly
        return shortest_between(below, above)
    return threshold_between(below, above, whole)
