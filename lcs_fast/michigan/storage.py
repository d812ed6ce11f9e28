"""A core and its curve as a few plain arrays, and back. The way back trusts nothing, since kernels index with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, as_dictionary, new_record, shaped_like
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.kernels.variation import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording
from lcs_fast.michigan.state import Classifiers, MichiganState, slot_arrays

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


def export_core(state: MichiganState, recording: Recording) -> dict[str, Any]:
    pop, points = state.classifiers, recording.points[: state.counters.iteration // CURVE_WINDOW]
    slots, curve = np.flatnonzero(pop.numerosity), points.view(np.float64).reshape(len(points), points.itemsize // 8)
    return {name: getattr(pop, name)[slots] for name in slot_arrays(pop)} | {
        "slots": slots,
        "fields": pop.fields.T[slots],
        "counters": as_dictionary(state.counters),
        "random": state.random.copy(),
        "window": np.array(recording.window.item()),
        "curve": np.hstack([curve, recording.columns[: len(points)]]),
    }


def import_classifiers(pop: Classifiers, like: Mapping[str, Any], saved: Mapping[str, Any]) -> Any:
    """Fills the empty `pop`, and returns the counters, which have the names and types of `like`."""
    size, slots = pop.params.population_size, saved["slots"]
    if slots.ndim != 1 or slots.dtype.kind != "i" or (np.diff(slots, prepend=-1, append=size) <= 0).any():
        raise ValueError("the classifiers' slots are out of order or out of range")
    for name in slot_arrays(pop):
        import_rows(name, getattr(pop, name), saved)
    pop.fields.T[slots] = shaped_like("fields", saved["fields"], pop.fields.T[slots])
    counters = import_record(like, saved["counters"], "[-1e-6, inf)")
    if not counters.copies == pop.numerosity.sum() <= size or counters.macroclassifiers != len(slots):
        raise ValueError("the numerosities do not add up")
    if abs(counters.fitness_sum - pop.fitness.sum()) > 1e-3 or counters.wheel_mean > 2:
        raise ValueError("the fitness values do not add up")
    return counters


def import_rows(name: str, array: Array, saved: Mapping[str, Any]) -> Array:
    array[saved["slots"]] = _within_limits(name, shaped_like(name, saved[name], array[saved["slots"]]))
    return array


def import_random(saved: Array) -> Array:
    if not shaped_like("random", saved, np.zeros(4, np.uint64)).any():
        raise ValueError("the random state is empty")
    return saved.copy()


def import_recording(empty: Recording, iteration: int, saved: Mapping[str, Any]) -> Recording:
    names, width = empty.window.dtype.names, empty.points.itemsize // 8
    like = np.empty((iteration // CURVE_WINDOW, width + empty.columns.shape[1]))
    points, columns = (part.copy() for part in np.hsplit(shaped_like("curve", saved["curve"], like), [width]))
    window = dict(zip(names, shaped_like("window", saved["window"], np.zeros(len(names))).tolist(), strict=True))
    return Recording(new_record(**window), points.view(empty.points.dtype).reshape(-1), columns)


def import_record(like: Mapping[str, Any], saved: Mapping[str, Any], interval: str) -> Any:
    """Its real numbers lie in `interval`, and its whole ones are not negative."""

    def read(name: str) -> float:
        if isinstance(like[name], float):
            return real_number(name, saved[name], interval)
        return whole_number(name, saved[name], 0, 2**62)

    return new_record(**{name: read(name) for name in like})


def _within_limits(name: str, array: Array) -> Array:
    low, high = _LIMITS.get(name, (-np.inf, np.inf))
    if not np.all(sound := np.isfinite(array) & (array >= low) & (array <= high)):
        wanted = f"lie in [{low:g}, {high:g}]" if name in _LIMITS else "be finite"
        raise ValueError(f"{name} must {wanted}, but row {np.argwhere(~sound)[0, 0]} has {array[~sound][0]}")
    return array
