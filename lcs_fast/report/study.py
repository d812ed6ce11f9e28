"""A stored sweep, arranged for its report."""

import itertools
import math
from typing import Any, NamedTuple

from lcs_fast._base.checks import known_names
from lcs_fast.plots import Estimate, is_numeric
from lcs_fast.sweeps import CellKind, StoredCell, StoredSweep, independent_runs, is_proportion, standard_error

_NORMAL_95 = 1.959964


class Point:
    """One cell's value of one result, with what a test needs to know of it."""

    def __init__(self, kind: CellKind, cell: StoredCell, result: str, setting: Any) -> None:
        runs = cell.row["runs_averaged"]
        deviation = cell.row.get(f"{result}_sd")
        self.cell = cell
        self.estimate = Estimate.of(setting, cell.row, result)
        self.setting, self.value, low, high = self.estimate
        self.searched = result == cell.found
        self.theory = kind.learner.theory(result, cell.row) if cell.found and cell.found == kind.searched else {}
        self.independent_runs = independent_runs(runs, cell.overlap)
        self.freedom = math.inf if self.searched else runs - 1  # a search's error already allows for its few runs
        self.error: float | None = None  # the standard error of a mean, or of the logarithm of a search's answer
        self.is_proportion = False  # whether the value is the share of the runs that succeeded
        if self.searched and low and high:
            self.error = math.log(high / low) / (2 * _NORMAL_95)
        elif deviation is not None:
            self.error = standard_error(deviation, runs, cell.overlap)
            self.is_proportion = is_proportion(kind, result, self.value, deviation, runs)


class Series(NamedTuple):
    """Cells that differ in one setting only."""

    others: dict[str, Any]  # the other settings that the grid varies
    points: list[Point]


class Study:
    """The cells of a sweep, the settings that it varied, and the results to report."""

    def __init__(self, sweep: StoredSweep, compare: str | None) -> None:
        self.sweep = sweep
        self.grid = sweep.grid()
        self.ended = [cell for cell in sweep.cells() if cell.ended]
        self.cells = [cell for cell in self.ended if "failure" not in cell.row]
        self.axes = {name: values for name, values in self.grid.axes.items() if len(values) > 1}
        # For each cell's number, its place along each axis.
        self.places = list(itertools.product(*(range(len(values)) for values in self.axes.values())))
        known_names("varied setting to compare,", [compare] if compare else [], self.axes)
        self.compared = compare or min(reversed(self.axes), key=self._rank, default="")

        kind = self.grid.kind
        repeats = [cell.row for cell in self.cells if not cell.found]
        found = [cell.found for cell in self.cells if cell.found]
        main = [name for name in kind.plotted if any(name in row for row in repeats)][:1]
        successes = [name for name in kind.successes if any(row[name] for row in repeats)]
        self.results = list(dict.fromkeys([*found, *main, *successes, kind.size, *self.grid.measures]))

    def series(self, result: str, axis: str) -> list[Series]:
        """Group the cells that have this result into lines along `axis`."""
        groups: dict[Any, Series] = {}
        for cell in self.cells:
            if result == cell.found or f"{result}_sd" in cell.row:
                places = dict(zip(self.axes, self.places[cell.number], strict=True))
                settings = {name: self.axes[name][place] for name, place in places.items()}
                places.pop(axis, None)
                point = Point(self.grid.kind, cell, result, settings.pop(axis, None))
                groups.setdefault(tuple(places.values()), Series(settings, [])).points.append(point)
        return list(groups.values())

    def _rank(self, axis: str) -> tuple[bool, ...]:
        return axis != "operators", is_numeric(self.axes[axis]), len(self.axes[axis]) > 2
