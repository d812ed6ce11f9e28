"""Lets a stream's encoding grow with its data. What the population has learned stays as it is."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.features import Feature, features_of, gap_term, indicator, linear_term, n_categories
from lcs_fast.estimators.regression.mixture import Mixture, rebuilt
from lcs_fast.michigan import SMALLEST_STRETCH
from lcs_fast.xcsf import XCSF

_TOLERATED = 0.02  # of a range, beyond it
_HEADROOM = 0.1  # of the new range, so that a steady rise does not move the scale with each row
_MOST_ROOM = 0.5  # of the axis as it was, for one step of growth; an outlier must not take it all
_MOST_INDICATORS = 24  # of one column
_EVERYWHERE = 2.0  # a condition's stretch along a new axis


def stretch_features(mixture: Mixture, table: Array, columns: tuple[Column, ...], extrapolate: bool) -> None:
    """Make room for a batch's values and categories beyond those seen so far."""
    inputs = mixture.inputs
    lows = np.fmin.reduce(table)
    highs = np.fmax.reduce(table)
    for index, column in enumerate(columns):
        if column.categories is not None:
            highs[index] = n_categories(column) - 1
    stretched = [_stretched_axis(axis, lows[axis.column], highs[axis.column]) for axis in inputs.axes]
    axes, below, lengths = zip(*stretched, strict=True)
    terms, shared = (
        tuple(_stretched_term(term, lows[term.column], highs[term.column], extrapolate) for term in features)
        for features in (inputs.terms, inputs.shared)
    )
    mixture.inputs = replace(inputs, axes=axes, terms=terms, shared=shared)
    if max(lengths) > 1:
        mixture.engine = rebuilt(mixture.engine)
        population = mixture.engine.population
        stretches = population.stretches / (min(lengths) if population.rotations.size else lengths)
        centres = (population.centres + below) / lengths
        mixture.engine.population = replace(population, centres=centres, stretches=stretches.clip(SMALLEST_STRETCH))


def _stretched_axis(axis: Feature, low: float, high: float) -> tuple[Feature, float, float]:
    """Return the axis that reaches `low` and `high`, the room that it got below, and its length in its old units."""
    values = axis.values
    outputs = axis.outputs
    first, last = values[[0, -1]]
    below = above = 0.0
    if axis.kind == "number":
        spread = last - first or 1e-300
        headroom = _HEADROOM * (np.fmax(high, last) - np.fmin(low, first))
        if first - low > _TOLERATED * spread:
            below = min(first - low + headroom, _MOST_ROOM * spread) / spread
            values = np.append(low - headroom, values)
            outputs = np.append(outputs[0] - below, outputs)
        if high - last > _TOLERATED * spread:
            above = min(high - last + headroom, _MOST_ROOM * spread) / spread
            values = np.append(values, high + headroom)
            outputs = np.append(outputs, 1 + above)
    else:
        above = min((high - last) / len(values), _MOST_ROOM)
        values = np.arange(high + 1)
        outputs = np.append(outputs, np.linspace(1, 1 + above, int(high - last) + 1)[1:])
    length = 1 + below + above
    missing = 0.0 if axis.missing < axis.outputs.min() else (axis.missing + below) / length  # gaps stay at the very end
    return replace(axis, values=values, outputs=((outputs + below) / length).clip(0, 1), missing=missing), below, length


def _stretched_term(term: Feature, low: float, high: float, extrapolate: bool) -> Feature:
    first, last = term.values[[0, -1]]
    if term.kind in ("gap", "hinge") or not (low < first or high > last):
        return term
    if term.kind != "number":
        new = np.full(int(high - last), 0.0 if term.kind == "indicator" else term.missing)
        return replace(term, values=np.arange(high + 1), outputs=np.append(term.outputs, new))
    low = min(low, first)
    high = max(high, last)
    spread = 1 / term.slope if term.slope else high - low  # a term that has been 0 so far can take any scale
    return linear_term(term.column, low, high, first - term.outputs[0] * spread, spread, extrapolate)


def add_features(
    mixture: Mixture, table: Array, columns: tuple[Column, ...], extrapolate: bool, were_blank: Collection[int] = ()
) -> None:
    """Add axes and terms, as yet without effect, for unused columns, new categories, and a column's first gaps."""
    inputs = mixture.inputs
    axes = {axis.column for axis in inputs.axes}
    new_axes = []
    new_terms = []
    for index, column in enumerate(columns):
        cells = table[:, index]
        own_terms = [term for term in inputs.all_terms if term.column == index]
        if own_terms:
            new_terms += _further_terms(index, column, own_terms, cells)
            if index in axes:
                continue
        elif np.isnan(cells).all():
            continue
        if own_terms or index in were_blank:  # the summary of a blank column is all gaps
            cells = np.append(inputs.summaries[:, index], cells)
        effects = None if column.categories is None else np.zeros(n_categories(column) + 1)
        axis, terms = features_of(index, column, cells, effects, extrapolate)
        if index not in axes:
            new_axes.append(axis)
        if not own_terms:
            new_terms += terms
    if new_axes or new_terms:
        mixture.inputs = replace(inputs, axes=(*inputs.axes, *new_axes), terms=(*inputs.terms, *new_terms))
        mixture.engine = _with_more_inputs(mixture.engine, len(mixture.inputs.axes), len(mixture.inputs.terms))


def _further_terms(index: int, column: Column, terms: list[Feature], cells: Array) -> list[Feature]:
    size = n_categories(column)
    marked = [term.outputs.argmax() for term in terms if term.kind == "indicator"]
    new_codes = range(max(marked, default=size) + 1, min(size, _MOST_INDICATORS))
    further = [indicator(index, size, code, 0.0) for code in new_codes]
    if np.isnan(cells).any() and not any(term.kind in ("gap", "category") for term in terms):
        further.append(gap_term(index))
    return further


def _with_more_inputs(engine: XCSF, n_axes: int, n_terms: int) -> XCSF:
    """Return an engine whose conditions span the new axes, and whose local models have no slope on the new terms."""
    state = engine.export_state()
    empty = XCSF(engine.params, n_axes, n_outputs=engine.n_outputs, n_predictor_inputs=n_terms).export_state()
    axes = np.arange(engine.n_inputs)
    rotated = axes[: state["rotations"].shape[1]]
    # A model's weights multiply the first products of two out of 1 and the terms.
    weights = _old_pairs(state["n_predictor_inputs"] + 1, n_terms + 1, 0)[: state["weights"].shape[2]]
    gains = weights[: state["gains"].shape[1]]
    # For each array: what a rule's new entries are, and where its old ones go.
    layouts: dict[str, tuple[Any, list[Array]]] = {
        "centres": (0.5, [axes]),
        "stretches": (_EVERYWHERE, [axes]),
        "angles": (0.0, [_old_pairs(len(rotated), n_axes, 1)]),
        "rotations": (np.eye(empty["rotations"].shape[1]), [rotated, rotated]),
        "weights": (0.0, [np.arange(engine.n_outputs), weights]),
        "gains": (engine.params.rls_scale * np.eye(empty["gains"].shape[1]), [gains, gains]),
    }
    changes = {name: empty[name] for name in ("n_inputs", "n_predictor_inputs", "input_range")}
    for name, (filling, places) in layouts.items():
        changes[name] = np.full((engine.macroclassifiers, *empty[name].shape[1:]), filling)
        changes[name][:, *np.ix_(*places)] = state[name]
    return rebuilt(engine, alignment=None, **changes)


def _old_pairs(n_old: int, n_new: int, offset: int) -> Array:
    """Return where the pairs of the first `n_old` inputs stand in the upper triangle of `n_new`."""
    return np.flatnonzero(np.triu_indices(n_new, offset)[1] < n_old)
