"""Buffers as a few plain arrays, and back. The way back trusts nothing, since kernels index with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, new_record, shaped_like
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.operators import Operators
from lcs_fast.kernels.variation import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.michigan.allocation import Core, new_classifiers
from lcs_fast.michigan.state import COUNTERS, SLOT_ARRAYS
from lcs_fast.xcsf.alignment import Alignment
from lcs_fast.xcsf.buffers import XCSFBuffers, XCSFLayout
from lcs_fast.xcsf.curve import CURVE_WINDOW, POINT, POINT_FIELDS, WINDOW, Recording
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.pruning import new_pruning

STATE_VERSION = 2
_LIMITS = {
    "centres": (0, 1),
    "stretches": (SMALLEST_STRETCH, LARGEST_STRETCH),
    "rotations": (-1.001, 1.001),
    "fitness": (0, 1.001),
    "error": (0, np.inf),
    "set_size": (0.999, 2e9),
    "numerosity": (1, 1e9),
    "experience": (0, 2**62),
    "time_stamp": (0, 2**62),
}


def new_buffers(params: XCSFParams, layout: XCSFLayout, operators: Operators, random: Array) -> XCSFBuffers:
    pop = new_classifiers(layout.settings, layout.shapes, len(operators.fields))
    columns = np.zeros((0, len(layout.operators.get("columns", ()))))
    return XCSFBuffers(
        Core.around(pop, new_record(**COUNTERS), random, operators),
        new_pruning(params, np.zeros(len(pop.fitness)), 1.0),
        Recording(new_record(**WINDOW), np.zeros(0, POINT), columns),
        Alignment.new(params, pop.centres.shape[1], pop.weights.shape[1]),
    )


def export_arrays(buffers: XCSFBuffers) -> dict[str, Any]:
    state, recording = buffers.core.state, buffers.recording
    slots, points = np.flatnonzero(state.classifiers.numerosity), state.counters.iteration // CURVE_WINDOW
    curve = recording.points[:points].view(np.float64).reshape(points, len(POINT_FIELDS))
    return {name: getattr(state.classifiers, name)[slots] for name in SLOT_ARRAYS} | {
        "slots": slots,
        "fields": state.classifiers.fields.T[slots],
        "benefit": buffers.pruning.benefit[slots],
        "fading": float(buffers.pruning.progress.fading),
        "alignment": buffers.alignment.exported(state.counters.iteration),
        "counters": dict(zip(COUNTERS, state.counters.item(), strict=True)),
        "random": state.random.copy(),
        "window": np.array(recording.window.item()),
        "curve": np.hstack([curve, recording.columns[:points]]),
    }


def import_arrays(
    params: XCSFParams, layout: XCSFLayout, operators: Operators, saved: Mapping[str, Any]
) -> XCSFBuffers:
    size, slots = params.population_size, saved["slots"]
    if slots.ndim != 1 or slots.dtype.kind != "i" or (np.diff(slots, prepend=-1, append=size) <= 0).any():
        raise ValueError("the classifiers' slots are out of order or out of range")
    pop = new_classifiers(layout.settings, layout.shapes, len(operators.fields))
    benefit = np.zeros(len(pop.fitness))
    for name, array in ({name: getattr(pop, name) for name in SLOT_ARRAYS} | {"benefit": benefit}).items():
        array[slots] = _within_limits(name, shaped_like(name, saved[name], array[slots]))
    pop.fields.T[slots] = shaped_like("fields", saved["fields"], pop.fields.T[slots])
    random = shaped_like("random", saved["random"], np.zeros(4, np.uint64)).copy()

    counters = _read_counters(saved["counters"])
    if not counters.copies == pop.numerosity.sum() <= size or counters.macroclassifiers != len(slots):
        raise ValueError("the numerosities do not add up")
    if abs(counters.fitness_sum - pop.fitness.sum()) > 1e-3 or counters.wheel_mean > 2:
        raise ValueError("the fitness values do not add up")
    if not random.any():
        raise ValueError("the random state is empty")

    like = np.empty((counters.iteration // CURVE_WINDOW, len(POINT_FIELDS) + len(layout.operators.get("columns", ()))))
    points, columns = (
        part.copy() for part in np.hsplit(shaped_like("curve", saved["curve"], like), [len(POINT_FIELDS)])
    )
    window = dict(zip(WINDOW, shaped_like("window", saved["window"], np.zeros(len(WINDOW))).tolist(), strict=True))
    return XCSFBuffers(
        Core.around(pop, counters, random, operators),
        new_pruning(params, benefit, real_number("fading", saved["fading"], "[1e-100, 1]")),
        Recording(new_record(**window), points.view(POINT).reshape(-1), columns),
        Alignment.new(params, pop.centres.shape[1], pop.weights.shape[1]).imported(
            saved["alignment"], counters.iteration
        ),
    )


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


def _read_counters(saved: Mapping[str, Any]) -> Any:
    def read(name: str) -> float:
        if isinstance(COUNTERS[name], float):
            return real_number(name, saved[name], "[-1e-6, inf)")
        return whole_number(name, saved[name], 0, 2**62)

    return new_record(**{name: read(name) for name in COUNTERS})


def _within_limits(name: str, array: Array) -> Array:
    low, high = _LIMITS.get(name, (-np.inf, np.inf))
    if not np.all(sound := np.isfinite(array) & (array >= low) & (array <= high)):
        wanted = f"lie in [{low:g}, {high:g}]" if name in _LIMITS else "be finite"
        raise ValueError(f"{name} must {wanted}, but row {np.argwhere(~sound)[0, 0]} has {array[~sound][0]}")
    return array
