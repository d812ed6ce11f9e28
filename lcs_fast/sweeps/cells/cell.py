"""A cell that repeats the runs of one task."""

from collections.abc import Callable
from typing import Any

from lcs_fast.sweeps.cells.findings import findings_of
from lcs_fast.sweeps.runs import GaveUpError, Result, Run, RunFailedError
from lcs_fast.sweeps.search.trials import Request, Steps
from lcs_fast.sweeps.subjects import kind_for
from lcs_fast.sweeps.subjects.base import SEARCH_DEFAULTS, Limits, Settings
from lcs_fast.sweeps.subjects.task import Task

_POPULATION = SEARCH_DEFAULTS["find"]


def found_column(row: Settings) -> str | None:
    """Return the column of a search's answer, or None for a row of repeated runs."""
    return kind_for(row).column(row.get("find", _POPULATION)) if "sizes_tried" in row else None


def interval_columns(name: str) -> tuple[str, str]:
    stem = "population" if name == _POPULATION else name
    return f"{stem}_low", f"{stem}_high"


class Cell:
    """It follows its plan once, by calls of `advance`, and ends with a `row`."""

    found: str | None = None  # the column of a search's answer

    def __init__(self, task: Task) -> None:
        self.task = task
        self.label = task.label
        self.expected_runs = task.runs
        self.row: Result | None = None
        self.error: Exception | None = None
        self.seconds = 0.0
        self.keys: dict[Request, str] = {}  # of all runs that the plan has asked for
        self.averaged: set[Request] = set()  # those that go into the row
        self.trail: list[Result] = []
        self.results: list[Any] = []  # of the plan's latest runs: None until a run ends, and an exception if it fails
        self.waiting = 0
        self._plan = self.plan()

    def plan(self) -> Steps[Result]:
        """Ask for runs, and return the row."""
        requests: list[Request] = [(None, index) for index in range(self.task.runs)]
        self.averaged.update(requests)
        findings, spreads = findings_of(self.task, (yield requests))
        return self.label | findings | {"runs_averaged": len(requests)} | spreads

    def task_at(self, value: float) -> Task:
        """Return the task for a value of the searched setting."""
        return self.task

    def advance(self, stored: Callable[[Run], Result | None]) -> dict[int, Run]:
        """Follow the plan as far as stored runs allow. Return the runs that it lacks, by their places in `results`."""
        try:
            while not self.waiting:
                runs = self._next_runs()
                self.results = list(map(stored, runs))
                self.waiting = self.results.count(None)
            return {place: run for place, run in enumerate(runs) if self.results[place] is None}
        except StopIteration as end:
            self.row = end.value
        except (RunFailedError, GaveUpError, ValueError) as error:  # a search can reach a value that is not legal
            self.error = error
            self.row = self.label | {"failure": str(error)}
        self.results = []
        return {}

    def _next_runs(self) -> list[Run]:
        for result in self.results:
            if isinstance(result, RunFailedError):  # the first in the plan's order, whichever came in first
                raise result
        self.seconds += sum(result["seconds"] for result in self.results)
        task = self.task
        numbers: Any = [task.kind.numbers(result, task.swept.is_compared) for result in self.results] or None
        runs = []
        for value, index in self._plan.send(numbers):  # a plan is begun with None
            run = Run(self.task_at(value), index)
            self.keys[value, index] = run.key
            runs.append(run)
        return runs

    @property
    def runs_left(self) -> int:
        """For a search this is a guess."""
        return 0 if self.row else self.waiting + max(0, self.expected_runs - len(self.keys))

    def _limits(self) -> Limits:
        """Return the limits of the findings. Those of a search are the ones at its answer."""
        answer = (self.row or {}).get(self.found or "")
        return (self.task if answer is None else self.task_at(answer)).limits

    def record(self) -> Result:
        """Return what the store keeps beside the row."""
        return {
            "settings": list(self.label),
            "found": self.found,
            "overlap": self.task.overlap,
            "goal": str(self.task.goal),
            "limits": {name: ends for name, ends in self._limits().items() if f"{name}_sd" in (self.row or ())},
            "uses": [(key, index, value, (value, index) in self.averaged) for (value, index), key in self.keys.items()],
            "trail": self.trail,
        }
