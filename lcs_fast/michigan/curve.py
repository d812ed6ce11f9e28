"""Recording the learning curve."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._compiler.jit import routine
from lcs_fast.michigan.deletion import rebuild_wheel
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import MichiganState, Workspace

CURVE_WINDOW = 1000  # iterations per point, as in the paper

POINT_FIELDS = ("error", "macroclassifiers", "stretch_product", "match_set", "covers", "ga_runs", "subsumptions")
# Two sums over the current window, and three of the core's counters as it began.
WINDOW = dict.fromkeys(("error", "match_set", "covers", "ga_runs", "subsumptions"), 0.0)

_call_observe, _OBSERVE = CALL["observe"], RUNNING["observe"]


class Recording(NamedTuple):
    window: Any  # a record of WINDOW
    points: Array  # records of POINT_FIELDS and the learner's own, with room for more
    columns: Array  # (points, the user's columns)


def new_recording(point_fields: tuple[str, ...], window: dict[str, float], n_columns: int) -> Recording:
    return Recording(new_record(**window), np.zeros(0, _point_type(point_fields)), np.zeros((0, n_columns)))


@functools.cache
def _point_type(fields: tuple[str, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, [(name, np.float64) for name in fields]))


def with_room(recording: Recording, iterations: int) -> Recording:
    window, points, columns = recording
    if (needed := iterations // CURVE_WINDOW) <= len(points):
        return recording
    more_points, more_columns = (
        np.zeros(len(points) + needed, points.dtype),
        np.zeros((len(points) + needed, columns.shape[1])),
    )
    more_points[: len(points)], more_columns[: len(points)] = points, columns
    return Recording(window, more_points, more_columns)


@routine
def close_window(state: MichiganState, work: Workspace, recording: Recording) -> None:
    """Record a point, and clear the rounding errors of the running fitness sum."""
    pop, counters, plugs, end = state.classifiers, state.counters, work.plugs, state.slots.bounds.end
    place = counters.iteration // CURVE_WINDOW - 1
    if plugs.observe:
        plugs.running = _OBSERVE
        for column in range(recording.columns.shape[1]):
            recording.columns[place, column] = math.nan
        _call_observe(plugs.observe, recording.columns[place])
        for value in recording.columns[place]:
            if math.isnan(value):
                raise ValueError("it wrote NaN, or left a column unwritten")
        plugs.running = 0
        if plugs.vote:  # it may read fields that the observer has changed
            rebuild_wheel(pop, work, state.wheel, end, counters.wheel_mean)
    fitness = stretch_products = 0.0
    for slot in range(end):
        if pop.numerosity[slot] > 0:
            product = 1.0
            for axis in range(pop.stretches.shape[1]):
                product *= pop.stretches[slot, axis]
            stretch_products += product * pop.numerosity[slot]
            fitness += pop.fitness[slot]
    counters.fitness_sum = fitness

    point, window = recording.points[place], recording.window
    point.error, point.match_set = window.error / CURVE_WINDOW, window.match_set / CURVE_WINDOW
    point.macroclassifiers, point.stretch_product = counters.macroclassifiers, stretch_products / counters.copies
    point.covers, point.ga_runs = counters.covers - window.covers, counters.ga_runs - window.ga_runs
    point.subsumptions = counters.subsumptions - window.subsumptions
    window.error = window.match_set = 0.0
    window.covers, window.ga_runs, window.subsumptions = counters.covers, counters.ga_runs, counters.subsumptions
