"""A stored sweep, arranged for its report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.checks import known_names
from lcs_fast.sweeps import CellKind
from lcs_fast.sweeps.cells.cell import interval_columns
from lcs_fast.sweeps.cells.findings import SPREADS, independent_runs, is_proportion, standard_error
from lcs_fast.sweeps.storage.record import Record, StoredCell

_NORMAL_95 = 1.959964


@dataclass(frozen=True)
class Point:
    """One cell's value of one result."""

    cell: StoredCell
    setting: Any  # on the axis that its series runs along
    place: int  # on that axis
    value: float
    low: float | None
    high: float | None
    searched: bool
    error: float | None  # the standard error: of a mean, or of the logarithm of a search's answer
    is_proportion: bool = False  # whether the value is the share of the runs that succeeded

    @property
    def runs(self) -> int:
        return self.cell.row["runs_averaged"]

    @property
    def independent_runs(self) -> float:
        return independent_runs(self.runs, self.cell.overlap)


@dataclass(frozen=True)
class Series:
    """Cells that differ in one setting only."""

    others: dict[str, Any]
    points: list[Point]


class Study:
    def __init__(self, record: Record, compare: str | None) -> None:
        self.record, self.grid = record, record.grid()
        self.ended = [cell for cell in record.cells() if cell.ended]
        self.cells = [cell for cell in self.ended if "failure" not in cell.row]
        self.axes = [name for name, values in self.grid.axes.items() if len(values) > 1]
        self.shape = [len(self.grid.axes[name]) for name in self.axes]
        self.size = math.prod(self.shape)
        known_names("varied setting to compare,", [compare] if compare else [], self.axes)
        self.compared = compare or min(reversed(self.axes), key=self._rank, default=None)

        kind, repeats = self.grid.kind, any(not cell.found for cell in self.cells)
        main = [name for name in kind.plotted if repeats and any(name in cell.row for cell in self.cells)][:1]
        found = [cell.found for cell in self.cells if cell.found]
        successes = [name for name in kind.successes if repeats and any(cell.row[name] for cell in self.cells)]
        self.results = list(dict.fromkeys([*found, *main, *successes, kind.size, *self.grid.measures]))

    def is_numeric(self, axis: str | None) -> bool:
        return axis is not None and all(type(value) in (int, float) for value in self.grid.axes[axis])

    def series(self, result: str, axis: str | None) -> list[Series]:
        groups: dict[tuple[tuple[str, int], ...], list[Point]] = {}
        for cell in self.cells:
            places = dict(zip(self.axes, np.unravel_index(cell.number, self.shape or [1]), strict=False))
            place = places.pop(axis or "", 0)
            if point := _point(self.grid.kind, cell, result, self.grid.axes[axis][place] if axis else "", place):
                groups.setdefault(tuple(places.items()), []).append(point)
        return [
            Series({name: self.grid.axes[name][place] for name, place in others}, points)
            for others, points in groups.items()
        ]

    def _rank(self, axis: str) -> tuple[bool, ...]:
        return axis != "operators", self.is_numeric(axis), len(self.grid.axes[axis]) > 2


def _point(kind: CellKind, cell: StoredCell, result: str, setting: Any, place: int) -> Point | None:
    row = cell.row
    if result == cell.found:
        low, high = (row[end] for end in interval_columns(result))
        error = math.log(high / low) / (2 * _NORMAL_95) if low and high else None
        return Point(cell, setting, place, row[result], low, high, True, error)
    if f"{result}_sd" not in row:
        return None
    mean, deviation, low, high = (row[result + ending] for ending in ("", *SPREADS))
    if deviation is None:
        return Point(cell, setting, place, mean, low, high, False, None)
    error = standard_error(deviation, row["runs_averaged"], cell.overlap)
    counts_successes = is_proportion(kind, result, mean, deviation, row["runs_averaged"])
    return Point(cell, setting, place, mean, low, high, False, error, counts_successes)


def described(settings: Iterable[tuple[str, Any]]) -> str:
    return ", ".join(f"{name} = {f'{value:g}' if type(value) is float else value}" for name, value in settings)
