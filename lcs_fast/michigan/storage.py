"""A core and its curve as a few plain arrays, and back. The way back trusts nothing, since kernels index with it."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from lcs_fast._base.arrays import Array, as_dictionary, new_record, shaped_like
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.michigan.core import Core, new_classifiers
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording
from lcs_fast.michigan.state import Counters, Record

Kind = TypeVar("Kind", bound=Record)

_ANY_NUMBER = -np.inf, np.inf
# The arrays that are stored beside the conditions and actions, with the limits of their values.
_LIMITS = {
    "fitness": (0, 1.001),
    "error": (0, np.inf),
    "set_size": (0.999, 2e9),
    "numerosity": (1, 1e9),
    "experience": (0, 2**62),
    "time_stamp": (0, 2**62),
}


def _limits_of(core: Core) -> dict[str, tuple[float, float]]:
    params = core.classifiers.params
    limits = dict(_LIMITS)
    if params.n_features:
        limits |= {"weights": _ANY_NUMBER, "gains": _ANY_NUMBER}
    if params.n_actions:
        limits["action"] = 0, params.n_actions - 1
    if not params.fitness_sharing:
        limits["fitness"] = 0, 1.001 * params.population_size
    return limits


def read_rows(core: Core, slots: Array) -> dict[str, Array]:
    """Return these slots of each stored array, but for the user's fields."""
    pop = core.classifiers
    arrays = {name: getattr(pop, name)[slots] for name in _limits_of(core)}
    return core.representation.read(pop.conditions, slots) | arrays


def export_core(core: Core, slots: Array, recording: Recording) -> dict[str, Any]:
    """Return the state but for what `read_rows` gives of the living `slots`."""
    counters = as_dictionary(core.counters)
    if not core.classifiers.params.n_actions:  # only a waiting action set needs them
        del counters["departures"]
    return {
        "slots": slots,
        "fields": core.classifiers.fields.T[slots],
        "counters": counters,
        "random": core.random.copy(),
        "window": np.array(recording.window.item()),
        "curve": recording.points[: counters["iteration"] // CURVE_WINDOW].copy(),
    }


def import_core(like: Core, saved: Mapping[str, Any]) -> Core:
    """Return a core with the settings and operators of `like`, and with the saved classifiers."""
    pop = new_classifiers(like.representation, like.classifiers.params, like.operators)
    size = pop.params.population_size
    slots = saved["slots"]
    if slots.ndim != 1 or slots.dtype.kind != "i" or (np.diff(slots, prepend=-1, append=size) <= 0).any():
        raise ValueError("the classifiers' slots are out of order or out of range")
    limits = {**like.representation.limits, **_limits_of(like)}
    for name, pattern in read_rows(like, slots).items():
        check_rows(name, saved[name], pattern, *limits.get(name, _ANY_NUMBER))
    like.representation.write(pop.conditions, slots, saved)
    for name in _limits_of(like):
        getattr(pop, name)[slots] = saved[name]
    pop.fields.T[slots] = shaped_like("fields", saved["fields"], pop.fields.T[slots])

    counters = import_record(Counters, {"departures": 0} | saved["counters"], "[-1e-6, inf)")
    if not counters.copies == pop.numerosity.sum() <= size or counters.macroclassifiers != len(slots):
        raise ValueError("the numerosities do not add up")
    if abs(counters.fitness_sum - pop.fitness.sum()) > 1e-3 or counters.wheel_mean > 2:
        raise ValueError("the fitness values do not add up")
    return dataclasses.replace(like, classifiers=pop, counters=counters, random=import_random(saved["random"]))


def check_rows(name: str, array: Array, like: Array, low: float = -np.inf, high: float = np.inf) -> Array:
    """Return the array if it has the shape and type of `like`, and finite values within the limits."""
    sound = np.isfinite(shaped_like(name, array, like)) & (array >= low) & (array <= high)
    if not sound.all():
        wanted = f"lie in [{low:g}, {high:g}]" if low > -np.inf else "be finite"
        raise ValueError(f"{name} must {wanted}, but row {np.argwhere(~sound)[0, 0]} has {array[~sound][0]}")
    return array


def import_random(saved: Array) -> Array:
    if not shaped_like("random", saved, np.zeros(4, np.uint64)).any():
        raise ValueError("the random state is empty")
    return saved.copy()


def import_recording(like: Recording, iteration: int, saved: Mapping[str, Any]) -> Recording:
    names = like.window.dtype.names
    sums = shaped_like("window", saved["window"], np.zeros(len(names))).tolist()
    points = shaped_like("curve", saved["curve"], np.empty((iteration // CURVE_WINDOW, like.points.shape[1])))
    return like._replace(window=new_record(**dict(zip(names, sums, strict=True))), points=points.copy())


def import_record(kind: type[Kind], saved: Mapping[str, Any], interval: str) -> Kind:
    """Return a record whose real numbers lie in `interval`, and whose whole ones are not negative."""
    values: dict[str, float] = {}
    for name, default in vars(kind()).items():
        if isinstance(default, float):
            values[name] = real_number(name, saved[name], interval)
        else:
            values[name] = whole_number(name, saved[name], 0, 2**62)
    return kind.new(**values)
