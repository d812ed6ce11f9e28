"""XCSF's state. XCS's has had only one format."""

import numpy as np

from lcs_fast._store.migrations import State

_CURVE_WINDOW = 1000


def _count_more(state: State) -> State:
    """Format 2 has operators, alignment and named counters. What format 1 did not count is NaN on its curve."""
    counted = ("iteration", "copies", "macroclassifiers", "covers", "condensing")
    counters = dict(zip(counted, state["counts"][:5].tolist(), strict=True))
    fitness_sum, wheel_mean, window_error = state["totals"].tolist()
    window_begun = counters["iteration"] % _CURVE_WINDOW > 0
    return state | {
        "operators": {},
        "fading": 1.0,
        "alignment": None,
        "fields": np.zeros((len(state["slots"]), 0)),
        "counters": counters | {"ga_runs": 0, "subsumptions": 0, "fitness_sum": fitness_sum, "wheel_mean": wheel_mean},
        "window": np.array([window_error, *([np.nan] * 4 if window_begun else [0, counters["covers"], 0, 0])]),
        "curve": np.pad(state["curve"], ((0, 0), (0, 4)), constant_values=np.nan),
    }


def _add_memory(state: State) -> State:
    """Format 3 has a replay memory."""
    return state | {"memory": None}


STEPS = (_count_more, _add_memory)
