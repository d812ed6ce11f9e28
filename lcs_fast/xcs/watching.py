"""Warnings about runs that go on without learning."""

import warnings
from typing import Any

from lcs_fast.michigan.curve import CURVE_WINDOW
from lcs_fast.michigan.watching import CoveringWatch
from lcs_fast.xcs.params import TERNARY, XCSParams

_COVERING = "actions matched no classifier, so XCS covers instead of learning. Raise {} or population_size."


class Watch:
    """Each warning is given once. `level` is the user's place on the stack."""

    def __init__(self, params: XCSParams, n_actions: int, counters: Any) -> None:
        complaint = _COVERING.format("dont_care" if params.condition == TERNARY else "min_stretch")
        self._covering = CoveringWatch(params.population_size, counters, complaint, n_actions)
        self._target_error: float | None = params.target_error

    def look_at(self, counters: Any, step: Any, level: int) -> None:
        if counters["iteration"] < CURVE_WINDOW:  # at first, everything is new
            return
        self._covering.look_at(counters, level + 1)
        if self._target_error and 0 < step["largest_reward"] < self._target_error:
            warnings.warn(
                f"no reward has exceeded ±{step['largest_reward']:g}, but target_error is {self._target_error:g}, so "
                "almost any rule counts as accurate. Set it near a hundredth of the payoffs, or scale the rewards up.",
                RuntimeWarning,
                stacklevel=level,
            )
            self._target_error = None
