"""XCSF's buffers as a few plain arrays, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.checks import real_number
from lcs_fast._base.operators import Operators
from lcs_fast.michigan import editing, storage
from lcs_fast.michigan.allocation import Core, Layout, new_classifiers
from lcs_fast.michigan.curve import CURVE_WINDOW, POINT_FIELDS, WINDOW, Recording, new_recording
from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.state import COUNTERS, SLOT_ARRAYS
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.buffers import XCSFBuffers
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.pruning import new_pruning

STATE_VERSION = 2


def new_buffers(params: XCSFParams, layout: Layout, operators: Operators, random: Array) -> XCSFBuffers:
    pop = new_classifiers(layout, len(operators.fields))
    return XCSFBuffers(
        Core.around(pop, new_record(**COUNTERS), random, operators),
        new_pruning(params, np.zeros(len(pop.fitness)), 1.0),
        _empty_recording(layout),
        Alignment.new(params, pop.centres.shape[1], pop.weights.shape[1]),
    )


def _empty_recording(layout: Layout) -> Recording:
    return new_recording(POINT_FIELDS, WINDOW, len(layout.operators.get("columns", ())))


def export_arrays(buffers: XCSFBuffers) -> dict[str, Any]:
    saved = storage.export_core(buffers.core.state, buffers.recording)
    return saved | {
        "benefit": buffers.pruning.benefit[saved["slots"]],
        "fading": float(buffers.pruning.progress.fading),
        "alignment": buffers.alignment.exported(buffers.core.state.counters.iteration),
    }


def import_arrays(params: XCSFParams, layout: Layout, operators: Operators, saved: Mapping[str, Any]) -> XCSFBuffers:
    pop = new_classifiers(layout, len(operators.fields))
    counters = storage.import_classifiers(pop, COUNTERS, saved)
    benefit = storage.import_rows("benefit", np.zeros(len(pop.fitness)), saved)
    return XCSFBuffers(
        Core.around(pop, counters, storage.import_random(saved["random"]), operators),
        new_pruning(params, benefit, real_number("fading", saved["fading"], "[1e-100, 1]")),
        storage.import_recording(_empty_recording(layout), counters.iteration, saved),
        Alignment.new(params, pop.centres.shape[1], pop.weights.shape[1]).imported(
            saved["alignment"], counters.iteration
        ),
    )


def with_population(
    buffers: XCSFBuffers, params: XCSFParams, layout: Layout, given: Population | Mapping[str, Any]
) -> XCSFBuffers:
    before, genes = export_arrays(buffers), ("centres", "stretches")
    arrays = editing.as_arrays(given, params.condition, layout.operators, genes)
    saved = editing.with_classifiers(before, params, layout.operators, arrays, SLOT_ARRAYS, genes)
    if (rows := len(saved["slots"])) != len(before["slots"]):
        saved |= {"benefit": np.zeros(rows), "fading": 1.0}
    return import_arrays(params, layout, buffers.core.operators, saved)


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """A state of any version in the present one. What version 1 did not count is NaN on its part of the curve."""
    if saved["version"] == STATE_VERSION:
        return saved
    if saved["version"] != 1:
        raise ValueError(f"this XCSF was saved in format {saved['version']}; upgrade lcs_fast to read it")
    counted = ("iteration", "copies", "macroclassifiers", "covers", "condensing")
    fitness_sum, wheel_mean, window_error = saved["totals"].tolist()
    counters = COUNTERS | dict(zip(counted, saved["counts"][:5].tolist(), strict=True))
    begun = counters["iteration"] % CURVE_WINDOW > 0
    return saved | {
        "operators": {},
        "fading": 1.0,
        "alignment": None,
        "fields": np.zeros((len(saved["slots"]), 0)),
        "counters": counters | {"fitness_sum": fitness_sum, "wheel_mean": wheel_mean},
        "window": np.array([window_error, *([np.nan] * 4 if begun else [0, counters["covers"], 0, 0])]),
        "curve": np.pad(saved["curve"], ((0, 0), (0, 4)), constant_values=np.nan),
    }
