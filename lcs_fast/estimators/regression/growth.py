"""Room for values beyond those seen so far. What the population has learned stays where it is."""

import dataclasses
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import GAP, HINGE, INDICATOR, NUMBER, Reading
from lcs_fast.estimators.regression.mixture import Mixture, engine_from
from lcs_fast.estimators.regression.readings import linear_term, n_categories
from lcs_fast.kernels.variation import SMALLEST_STRETCH

_TOLERATED = 0.02  # of a range, beyond it
_HEADROOM = 0.1  # of the new range, so that a steady rise does not move the scale with each row
_MOST_ROOM = 0.5  # of the axis as it was, for one step of growth; an outlier must not take it all


def make_room(mixture: Mixture, table: Array, columns: tuple[Column, ...], extrapolate: bool) -> Mixture:
    inputs, engine = mixture.inputs, mixture.engine
    lows, highs = np.fmin.reduce(table), np.fmax.reduce(table)
    highs = np.array(
        [high if c.categories is None else n_categories(c) - 1 for c, high in zip(columns, highs, strict=True)]
    )
    axes, below, above = zip(
        *(_longer(axis, lows[axis.column], highs[axis.column]) for axis in inputs.axes), strict=True
    )
    terms, shared = (
        tuple(_wider(term, lows[term.column], highs[term.column], extrapolate) for term in terms)
        for terms in (inputs.terms, inputs.shared)
    )
    if any(below + above):
        engine, length = engine_from(engine.__getstate__()), 1 + np.add(below, above)
        population = engine.population
        stretches = population.stretches / (length.min() if population.rotations.size else length)
        engine.population = dataclasses.replace(
            population, centres=(population.centres + below) / length, stretches=stretches.clip(SMALLEST_STRETCH)
        )
    inputs = replace(inputs, axes=axes, terms=terms, shared=shared)
    return replace(mixture, engine=engine, inputs=inputs)


def _longer(axis: Reading, low: float, high: float) -> tuple[Reading, float, float]:
    """The axis, and the room that it got at each end, in its old length."""
    values, outputs, (first, last) = axis.values, axis.outputs, axis.values[[0, -1]]
    if axis.kind != NUMBER:
        new = int(high - last)
        below, above = 0.0, min(new / len(values), _MOST_ROOM)
        values = np.arange(high + 1)
        outputs = np.append(outputs, 1 + above * np.arange(1, new + 1) / max(new, 1))
    else:
        spread, headroom = (last - first) or 1e-300, _HEADROOM * (np.fmax(high, last) - np.fmin(low, first))
        below, above = (
            float(min(excess + headroom, _MOST_ROOM * spread) / spread) if excess > _TOLERATED * spread else 0.0
            for excess in (first - low, high - last)
        )
        if below:  # missing values stay at the very end
            values = np.append(low - headroom, values)
            outputs = np.append(outputs[0] - below, outputs)
        if above:
            values, outputs = np.append(values, high + headroom), np.append(outputs, 1 + above)
    length = 1 + below + above
    missing = 0.0 if axis.missing < axis.outputs.min() else (axis.missing + below) / length
    return replace(axis, values=values, outputs=((outputs + below) / length).clip(0, 1), missing=missing), below, above


def _wider(term: Reading, low: float, high: float, extrapolate: bool) -> Reading:
    (first, last), rise = term.values[[0, -1]], term.outputs[-1] - term.outputs[0]
    if term.kind in (GAP, HINGE) or not (low < first or high > last):
        return term
    if term.kind != NUMBER:
        level = 0.0 if term.kind == INDICATOR else term.missing
        return replace(term, values=np.arange(high + 1), outputs=np.append(term.outputs, [level] * int(high - last)))
    low, high = min(low, first), max(high, last)
    spread = (last - first) / rise if rise else high - low  # a term that has been 0 so far can take any scale
    return linear_term(term.column, low, high, first - term.outputs[0] * spread, spread, extrapolate)
