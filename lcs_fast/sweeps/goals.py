"""The steps until a run's learning curve meets a goal and then holds it. A run that never does is censored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.search.criterion import Criterion

STEPS_TO_GOAL = "steps_to_goal"
CENSORED = "censored"
GOAL_FINDINGS = (STEPS_TO_GOAL, CENSORED)
GOAL_INTERVAL = (f"{STEPS_TO_GOAL}_low", f"{STEPS_TO_GOAL}_high")


@dataclass(frozen=True)
class Goal:
    """A criterion on a column of the learning curve, such as "accuracy >= 0.99"."""

    text: str  # empty if there is no goal
    hold: int | None  # the steps for which it must hold, if not to the end of the run
    given: Result  # the settings that the user chose

    @classmethod
    def of(cls, settings: Mapping[str, Any], usual: str) -> Self:
        """Return the goal in a cell's settings, or else the usual one."""
        given = {name: settings[name] for name in ("goal", "hold") if name in settings}
        hold = whole_number("hold", given["hold"], 0) if "hold" in given else None
        if hold is not None and not given.get("goal", usual):
            raise ValueError('hold needs a goal, such as "reward >= 100", and this problem has no usual one')
        return cls(str(given.get("goal", usual)), hold, given)

    def __str__(self) -> str:
        return self.text if self.hold is None else f"{self.text} for {self.hold:,} steps"

    def judge(self, curve: Mapping[str, Array], params: Any) -> Result:
        """Return a run's steps to the goal, and whether it is censored. If so, the steps are all that it took."""
        # A learner of the user's own may lack the column of the usual goal.
        if not (curve and self.text) or ("goal" not in self.given and self.text.split()[0] not in curve):
            return {}
        criterion = Criterion.parse(self.text, curve, vars(params), setting="goal", noun="column of the curve")
        steps = next(iter(curve.values()))
        misses = np.flatnonzero(~criterion.holds(curve[criterion.name], criterion.bound_in(params)))
        points = np.arange(len(steps))
        next_miss = np.append(misses, len(steps))[np.searchsorted(misses, points)]
        if self.hold is None:
            is_held = next_miss == len(steps)
        else:
            is_held = (next_miss > points) & (steps[next_miss - 1] - steps >= self.hold)
        if is_held.any():
            return {STEPS_TO_GOAL: int(steps[is_held.argmax()]), CENSORED: 0}
        return {STEPS_TO_GOAL: int(steps.max(initial=0)), CENSORED: 1}


def goal_findings(numbers: Sequence[Result]) -> tuple[Result, Result]:
    """Return the median of the runs' steps with the share that is censored, and the median's 95% interval.

    A censored run ranks after all others. A median or an upper end that falls on one is unknown, and so is None. The
    interval is the exact one of order statistics, which needs six runs.
    """
    from scipy import special

    if not all(CENSORED in run for run in numbers):  # an earlier release stored some of them
        return {}, {}
    runs = len(numbers)
    censored, steps = np.array(sorted((run[CENSORED], run[STEPS_TO_GOAL]) for run in numbers), float).T
    median = None if censored[runs // 2] else float(np.median(steps[(runs - 1) // 2 : runs // 2 + 1]))
    rank = np.count_nonzero(special.bdtr(np.arange(runs), runs, 0.5) <= 0.025)
    low = float(steps[rank - 1]) if rank else None
    high = float(steps[-rank]) if rank and not censored[-rank] else None
    findings = {STEPS_TO_GOAL: median, CENSORED: float(censored.mean())}
    return findings, dict(zip(GOAL_INTERVAL, (low, high), strict=True))
