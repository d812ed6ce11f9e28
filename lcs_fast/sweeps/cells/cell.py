"""A cell that repeats the runs of one task."""

from typing import NamedTuple

from lcs_fast.sweeps.cells.findings import findings_of
from lcs_fast.sweeps.runs import Plan, Result, Run
from lcs_fast.sweeps.subjects import kind_for
from lcs_fast.sweeps.subjects.base import SEARCH_DEFAULTS, CellKind, Settings, Task

_POPULATION = SEARCH_DEFAULTS["find"]


def found_column(row: Settings) -> str | None:
    """Return the column of a search's answer, or None for a row of repeated runs."""
    return kind_for(row).column(row.get("find", _POPULATION)) if "sizes_tried" in row else None


def interval_columns(name: str) -> tuple[str, str]:
    stem = "population" if name == _POPULATION else name
    return f"{stem}_low", f"{stem}_high"


class Use(NamedTuple):
    """A run that a cell asked for."""

    key: str
    number: int
    value: float | None
    averaged: bool  # whether it went into the row


class Cell:
    """Its plan can be followed once, and leaves its record in `uses` and `trail`."""

    found: str | None = None  # the column of a search's answer

    def __init__(self, kind: CellKind, task: Task, seed: int) -> None:
        self.kind = kind
        self.task = task
        self.seed = seed
        self.label = task.label
        self.expected_runs = task.runs
        self.uses: dict[tuple[float | None, int], Use] = {}
        self.trail: list[Result] = []

    def record(self) -> Result:
        """Return what the store keeps beside the row."""
        return {
            "settings": list(self.label),
            "found": self.found,
            "overlap": self.task.overlap,
            "uses": list(self.uses.values()),
            "trail": self.trail,
        }

    def plan(self) -> Plan:
        runs = [Run(self.task, self.seed, index) for index in range(self.task.runs)]
        self._note(runs, averaged=True)
        results = yield runs
        findings, spreads = findings_of(self.kind, self.task, list(map(self.kind.numbers, results)))
        return self.label | findings | {"runs_averaged": len(runs)} | spreads

    def _note(self, runs: list[Run], averaged: bool) -> None:
        for run in runs:
            self.uses[run.value, run.index] = Use(run.key, run.index, run.value, averaged)
