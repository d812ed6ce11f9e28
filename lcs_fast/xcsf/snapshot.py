"""A copy of a model's learning curve."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording
from lcs_fast.michigan.snapshot import Population as Population  # released pickles look for it here
from lcs_fast.michigan.snapshot import mean_volumes


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One point per window of 1,000 iterations, in each array.

    Attributes
    ----------
    iteration
        At which the window ended.
    error
        The mean system error in the window.
    macroclassifiers, volume
        The population's size at its end, and the conditions' mean volume over all copies, not clipped.
    match_set
        The mean number of macroclassifiers in a match set.
    covers, ga_runs, subsumptions
        How often each happened in the window. Like `match_set`, they are NaN for the windows that a model learned
        before it was saved in format 1.
    columns
        What the operator `observe` wrote, by name.
    """

    iteration: Array
    error: Array
    macroclassifiers: Array
    volume: Array
    match_set: Array | None = None
    covers: Array | None = None
    ga_runs: Array | None = None
    subsumptions: Array | None = None
    columns: dict[str, Array] = field(default_factory=dict)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({"columns": {}} | saved)


def curve_of(recording: Recording, iterations: int, condition: str, n_inputs: int, columns: list[str]) -> LearningCurve:
    points = recording.points[: iterations // CURVE_WINDOW]
    return LearningCurve(
        iteration=CURVE_WINDOW * np.arange(1, len(points) + 1),
        macroclassifiers=points["macroclassifiers"].astype(np.int64),
        volume=mean_volumes(points["stretch_product"], condition, n_inputs),
        columns=dict(zip(columns, recording.columns[: len(points)].T.copy(), strict=True)),
        **{name: points[name].copy() for name in ("error", "match_set", "covers", "ga_runs", "subsumptions")},
    )
