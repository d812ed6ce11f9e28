"""A state as a few plain arrays, and back. The way back trusts nothing, since kernels index with it."""

from collections.abc import Mapping

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf import buffers
from lcs_fast.xcsf.buffers import XCSFSettings, XCSFState
from lcs_fast.xcsf.condensation import closest_reach
from lcs_fast.xcsf.conditions import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.xcsf.loop import rebuild_lookups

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
    "counts": (0, 2**62),
    "totals": (-1e-6, np.inf),
}


def export_arrays(state: XCSFState) -> dict[str, Array]:
    slots = np.flatnonzero(state.classifiers.numerosity)
    arrays = {name: field[slots] for name, field in state.classifiers._asdict().items()}
    return arrays | {name: getattr(state, name).copy() for name in ("counts", "totals", "random")} | {"slots": slots}


def import_arrays(settings: XCSFSettings, shapes: dict[str, tuple[int, ...]], arrays: Mapping[str, Array]) -> XCSFState:
    size = settings.population_size
    state = buffers.new_state(settings, shapes, np.zeros(4, np.uint64))
    slots = arrays["slots"]
    if slots.ndim != 1 or slots.dtype.kind != "i" or (np.diff(slots, prepend=-1, append=size) <= 0).any():
        raise ValueError("the classifiers' slots are out of order or out of range")
    for name, field in state.classifiers._asdict().items():
        field[slots] = _checked(name, arrays[name], field[slots])
    totals = arrays["totals"].copy()
    if totals.shape == state.totals.shape and np.isnan(totals[buffers.WINDOW_ERROR]):
        totals[buffers.WINDOW_ERROR] = 0.0  # older files hold it where a match set had no fitness left
    arrays = {**arrays, "totals": totals}
    for name in ("counts", "totals", "random"):
        getattr(state, name)[:] = _checked(name, arrays[name], getattr(state, name))

    counts, totals, pop = state.counts, state.totals, state.classifiers
    if not counts[buffers.COPIES] == pop.numerosity.sum() <= size or counts[buffers.MACROCLASSIFIERS] != len(slots):
        raise ValueError("the numerosities do not add up")
    if abs(totals[buffers.FITNESS_SUM] - pop.fitness.sum()) > 1e-3 or totals[buffers.WHEEL_MEAN] > 2:
        raise ValueError("the fitness values do not add up")
    if (counts[buffers.ITERATION] > 0) != (len(slots) > 0) or not state.random.any():
        raise ValueError("the counters are inconsistent")
    counts[buffers.FREE_WORD] = 0
    if counts[buffers.CONDENSING] and settings.closest_matching:
        state = state._replace(index=state.index._replace(reach=closest_reach(pop.centres.shape[1])))
    rebuild_lookups(settings, state)
    return state


def _checked(name: str, array: Array, like: Array) -> Array:
    if array.shape != like.shape or array.dtype != like.dtype:
        raise ValueError(f"{name} must be {like.dtype} {like.shape}, not {array.dtype} {array.shape}")
    low, high = _LIMITS.get(name, (-np.inf, np.inf))
    if not np.all(np.isfinite(array) & (array >= low) & (array <= high)):
        raise ValueError(f"{name} holds impossible values")
    return array
