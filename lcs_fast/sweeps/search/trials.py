"""The runs that one search has made, and its trail."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.search.criterion import Criterion
from lcs_fast.sweeps.search.line import Line
from lcs_fast.sweeps.search.scale import Scale

Value = TypeVar("Value")
Request = tuple[Any, int]  # the value of the searched setting, or None, and the number of a run
# A generator that yields the runs which it needs next, is sent their numbers, and in the end returns a `Value`.
Steps = Generator[list[Request], list[Result], Value]


@dataclass(frozen=True, eq=False)
class Trial:
    """A finished run at one value, with the bound that the criterion has there."""

    value: float
    index: int
    numbers: Result
    bound: float


@dataclass(frozen=True)
class Answer:
    """What a search found."""

    value: float
    interval: tuple[float | None, float | None]  # an end is None where the search's limits leave it open
    trials: Sequence[Trial]  # those that describe a model of this value


@dataclass
class Trials:
    """Asks for a search's runs, and remembers them."""

    criterion: Criterion
    bound_at: Callable[[float], float]
    scale: Scale
    runs: int  # in a batch, which the criterion judges
    trail: list[Result] = field(default_factory=list)
    made: dict[Request, Trial] = field(default_factory=dict)
    verdicts: dict[float, bool] = field(default_factory=dict)

    def make(self, requests: list[Request], method: str) -> Steps[list[Trial]]:
        """Make these runs as one step, and add a line to the trail for each of their values."""
        numbers = yield requests
        trials = [
            Trial(value, index, found, self.bound_at(value))
            for (value, index), found in zip(requests, numbers, strict=True)
        ]
        self.made.update(zip(requests, trials, strict=True))
        step = self.trail[-1]["step"] + 1 if self.trail else 1
        for value in sorted({trial.value for trial in trials}):
            alike = [trial for trial in trials if trial.value == value]
            score = self.criterion.score([trial.numbers[self.criterion.name] for trial in alike])
            met = self.criterion.is_met(score, alike[0].bound)
            self.trail.append(
                {"step": step, "method": method, "value": value, "runs_made": len(alike), "score": score, "met": met}
            )
        return trials

    def judge(self, value: float) -> Steps[bool]:
        """Return whether a whole batch at this value meets the criterion."""
        yield from self.make([(value, index) for index in range(self.runs)], "bisect")
        self.verdicts[value] = self.trail[-1]["met"]
        return self.verdicts[value]

    def batch(self, value: float) -> list[Trial]:
        return [self.made[value, index] for index in range(self.runs)]

    def note(self, value: float, interval: tuple[float | None, float | None]) -> None:
        """Add to the trail what the search believes after its latest step."""
        for line in self.trail:
            if line["step"] == self.trail[-1]["step"]:
                line.update(estimate=value, low=interval[0], high=interval[1])

    def near(self, position: float, reach: float) -> list[Trial]:
        return [trial for trial in self.made.values() if abs(self.scale.position(trial.value) - position) <= reach]

    def observations(self, trials: Sequence[Trial]) -> tuple[Array, Array]:
        """Return the positions, and a row of excesses for each."""
        rows = [self.criterion.excess(trial.numbers[self.criterion.name], trial.bound) for trial in trials]
        return np.array([self.scale.position(trial.value) for trial in trials]), same_length(rows)

    def line(self, trials: Sequence[Trial]) -> Line:
        return Line(*self.observations(trials), self.runs)

    def interval(self, one: float, other: float) -> tuple[float | None, float | None]:
        """Return the values at two positions, with None for one that reaches a limit."""
        low, high = sorted(map(self.scale.value, (one, other)))
        return low if low > self.scale.lowest else None, high if high < self.scale.highest else None


def same_length(rows: Sequence[Any]) -> Array:
    """Return the rows at their median length, since runs of different lengths have different numbers of windows."""
    count = sorted(map(len, rows))[len(rows) // 2]
    return np.array([np.asarray(row)[(2 * np.arange(count) + 1) * len(row) // (2 * count)] for row in rows])
