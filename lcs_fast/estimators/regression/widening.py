"""Further axes and terms for a stream's model. Each starts without any effect on its predictions."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.inputs import CATEGORY, GAP, INDICATOR, Reading
from lcs_fast.estimators.regression.mixture import Mixture, engine_from
from lcs_fast.estimators.regression.readings import gap_term, indicator, n_categories, read_column
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.xcsf import XCSF

_MOST_INDICATORS = 24  # of one column
_EVERYWHERE = 2.0  # a new axis's stretch


def with_readings_for(
    mixture: Mixture, rows: Rows, columns: tuple[Column, ...], extrapolate: bool, were_blank: Collection[int] = ()
) -> Mixture:
    """Add readings for the columns that were idle or blank, for new categories, and for a column's first gaps."""
    inputs, axes, terms = mixture.inputs, list[Reading](), list[Reading]()
    for j, column in enumerate(columns):
        cells = rows.table[:, j]
        own = [term for term in inputs.all_terms if term.column == j]
        has_axis = any(axis.column == j for axis in inputs.axes)
        if not own and np.isnan(cells).all():
            continue
        if not (own and has_axis):
            effects = None if column.categories is None else np.zeros(n_categories(column) + 1)
            known = np.append(inputs.typical[:, j], cells) if own else cells
            if j in were_blank:
                known = np.append(known, np.full(len(known), np.nan))
            axis, found = read_column(j, column, known, effects, extrapolate)
            axes, terms = axes + [axis] * (not has_axis), terms + found * (not own)
        if own:
            terms += _further_terms(j, column, own, cells)
    if not axes and not terms:
        return mixture
    inputs = replace(inputs, axes=(*inputs.axes, *axes), terms=(*inputs.terms, *terms))
    return replace(mixture, engine=_wider(mixture.engine, len(inputs.axes), len(inputs.terms)), inputs=inputs)


def _further_terms(index: int, column: Column, own: list[Reading], cells: Array) -> list[Reading]:
    kinds, size = {term.kind for term in own}, n_categories(column)
    terms = [gap_term(index)] if np.isnan(cells).any() and not kinds & {GAP, CATEGORY} else []
    if INDICATOR in kinds:
        last = max(int(term.outputs.argmax()) for term in own if term.kind == INDICATOR)
        terms += [indicator(index, size, code, 0.0) for code in range(last + 1, min(size, _MOST_INDICATORS))]
    return terms


def _wider(engine: XCSF, n_axes: int, n_terms: int) -> XCSF:
    state, params = engine.__getstate__(), engine.params
    blank = XCSF(
        params, n_axes, n_outputs=engine.n_outputs, n_predictor_inputs=n_terms, seed=engine.seed
    ).__getstate__()
    axes, terms = np.arange(engine.n_inputs), np.arange(engine.n_predictor_inputs or 0)
    features = np.concatenate([[0], 1 + terms, 1 + n_terms + _pairs(len(terms), n_terms, 0)])[
        : state["weights"].shape[2]
    ]
    turned, gained = axes[: state["rotations"].shape[1]], features[: state["gains"].shape[1]]
    layouts: dict[str, tuple[Any, list[Array]]] = {
        "centres": (0.5, [axes]),
        "stretches": (_EVERYWHERE, [axes]),
        "angles": (0.0, [_pairs(len(turned), n_axes, 1)]),
        "rotations": (np.eye(blank["rotations"].shape[1]), [turned, turned]),
        "weights": (0.0, [np.arange(engine.n_outputs), features]),
        "gains": (params.rls_scale * np.eye(blank["gains"].shape[1]), [gained, gained]),
    }
    for name, (start, places) in layouts.items():
        array = np.zeros((len(state[name]), *blank[name].shape[1:])) + start
        array[np.ix_(np.arange(len(array)), *places)] = state[name]
        state[name] = array
    sizes = {name: blank[name] for name in ("n_inputs", "n_predictor_inputs", "input_range")}
    return engine_from(state | sizes | {"alignment": None})


def _pairs(old: int, new: int, offset: int) -> Array:
    """Where the pairs of the first `old` inputs stand among those of `new`."""
    return np.flatnonzero(np.triu_indices(new, offset)[1] < old)
