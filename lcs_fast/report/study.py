"""A stored sweep, arranged for its report."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import known_names
from lcs_fast.plots import Estimate, is_numeric
from lcs_fast.report.words import short_labels, words_for
from lcs_fast.sweeps import (
    CENSORED,
    STEPS_TO_GOAL,
    StoredCell,
    StoredRun,
    StoredSweep,
    independent_runs,
    interval_columns,
    is_proportion,
    possible,
    standard_error,
)

_NORMAL_95 = 1.959964
_OF_THE_MEASUREMENT = ("goal", "hold", "runs", "folds")
_OF_A_PROBLEM = ("noise", "label_noise", "dim", "gradient", "n_min", "frequency", "input_range", "sampler")


class Cell:
    """A cell that has findings, with the runs that went into them, in the order of their numbers."""

    def __init__(self, stored: StoredCell, places: dict[str, int], runs: list[StoredRun]) -> None:
        self.stored = stored
        self.row = stored.row
        self.places = places  # along each varied axis
        self.runs = runs
        self.kind = runs[0].kind

    @functools.cached_property
    def _numbers(self) -> list[dict[str, Any]]:
        return [self.kind.numbers(run.result, is_compared="seconds" in self.row) for run in self.runs]

    def values(self, result: str) -> Array:
        """Return what each run gave."""
        return np.array([numbers[result] for numbers in self._numbers if result in numbers], float)

    @functools.cached_property
    def step_name(self) -> str:
        """What its learning curves count, such as generations. It is empty if they have none."""
        return next(iter(self.runs[0].curve), "")

    def scale_of(self, name: str) -> Any:
        """Return what cells must have in common to share an axis for a finding. Problems' rewards may differ widely."""
        return tuple(self.stored.limits.get(name, ())) if name == "reward" else None

    def is_paired_with(self, other: "Cell") -> bool:
        """Whether runs of the same number have the same fold of one table, or the same seed."""
        if len(self.runs) != len(other.runs):
            return False
        ours, theirs = ([cell.runs[0].identity.get(name) for name in ("data", "folds")] for cell in (self, other))
        share_folds = self.stored.overlap > 0 and ours == theirs
        return share_folds or [run.seed for run in self.runs] == [run.seed for run in other.runs]


class Point:
    """One cell's value of one result, with what a test needs to know of it."""

    def __init__(self, cell: Cell, result: str, setting: Any) -> None:
        row = cell.row
        kind = cell.kind
        runs = row["runs_averaged"]
        deviation = row.get(f"{result}_sd")
        self.cell = cell
        self.result = result
        self.searched = result == cell.stored.found
        self.values = cell.values(result)
        self.estimate = Estimate.of(setting, row, result)
        if result == STEPS_TO_GOAL:
            self.estimate = self._with_bounds(self.estimate)
        elif deviation is not None and not self.searched:  # earlier releases stored intervals that went too far
            ends = np.clip([self.estimate.low, self.estimate.high], *self._known_limits()).tolist()
            self.estimate = Estimate(setting, self.estimate.value, *ends)
        self.setting, self.value, low, high, self.is_bound = self.estimate
        self.theory = kind.learner.theory(result, row) if kind.searched and cell.stored.found == kind.searched else {}
        self.independent_runs = independent_runs(runs, cell.stored.overlap)
        self.freedom = math.inf if self.searched else runs - 1  # a search's error already allows for its few runs
        self.error: float | None = None  # the standard error of a mean, or of the logarithm of a search's answer
        self.is_proportion = False  # whether the value is the share of the runs that succeeded
        if self.searched and low and high:
            self.error = math.log(high / low) / (2 * _NORMAL_95)
        elif deviation is not None:
            self.error = standard_error(deviation, runs, cell.stored.overlap)
            self.is_proportion = is_proportion(kind, result, self.value, deviation, runs)

    def _with_bounds(self, estimate: Estimate) -> Estimate:
        """Put a median or an upper end that censored runs leave unknown at the length of those runs."""
        longest = float(self.values.max())
        setting, median, low, high, _ = estimate
        if low is not None and high is None:
            high = longest
        return Estimate(setting, longest if median is None else median, low, high, is_bound=median is None)

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that the value can be."""
        return (0, 1) if self.is_proportion else self._known_limits()

    def _known_limits(self) -> tuple[float, float]:
        return possible({**self.cell.kind.limits, **self.cell.stored.limits}, self.result, self.values)


class Series(NamedTuple):
    """Cells that differ in one setting only."""

    others: dict[str, Any]  # the other settings that the grid varies
    points: list[Point]


class Study:
    """The cells of a sweep, the settings that it varied, and the results to report.

    Attributes
    ----------
    axes : dict of str to list
        The settings that vary. The `problem_axes` among them say what is learned, and the others how.
    compared : str
        The axis whose values are tested against its first, if any.
    results : list of str
        The findings that vary, the main one first. `constants` has the one value of each of the others.
    runs : list of (dict, StoredRun)
        All runs of the cells that have ended, each after its cell's settings.
    """

    def __init__(self, sweep: StoredSweep, compare: str | None) -> None:
        self.grid = sweep.grid()
        kind = self.grid.kind
        self.axes = {name: short_labels(values) for name, values in self.grid.axes.items() if len(values) > 1}
        is_function = kind.subject == "function"
        self.problem_axes = [
            name
            for name in self.axes
            if name in (kind.subject, *_OF_A_PROBLEM) or (is_function and name not in kind.settings)
        ]
        known_names("varied setting to compare,", [compare] if compare else [], self.axes)
        comparable = [name for name in reversed(self.axes) if name not in (kind.subject, *_OF_THE_MEASUREMENT)]
        self.compared = compare or min(comparable, key=self._rank, default="")

        places = list(itertools.product(*(range(len(values)) for values in self.axes.values())))
        self.n_cells = len(places)
        self.ended = [cell for cell in sweep.cells() if cell.ended]
        self.runs: list[tuple[dict[str, Any], StoredRun]] = []
        self.cells: list[Cell] = []
        for stored in self.ended:
            runs = list(sweep.runs_of(stored))
            self.runs += runs
            if averaged := [run for columns, run in runs if columns["averaged"] and "failure" not in stored.row]:
                self.cells.append(Cell(stored, dict(zip(self.axes, places[stored.number], strict=True)), averaged))

        self._found = {cell.stored.found for cell in self.cells}
        self.series = functools.cache(self._series)
        self.score = self._score()
        self.results: list[str] = []
        self.constants: dict[str, float] = {}
        for result in self._candidates():
            values = {value for point in self.points(result) for value in self._observed(point)}
            if len(values) == 1 and len(self.runs) > 1 and not self.is_found(result):
                self.constants[result] = values.pop()
            elif values:
                self.results.append(result)

    def _rank(self, axis: str) -> tuple[bool, ...]:
        """Rank an axis as the one to compare: operators, the learner, and then text or a pair of its settings."""
        values = self.axes[axis]
        return axis != "operators", axis != "learner", axis in self.problem_axes, is_numeric(values), len(values) > 2

    def _score(self) -> str:
        """Return the first of the main findings that the most cells of repeated runs have."""
        rows = [cell.row for cell in self.cells if not cell.stored.found]
        return max(self.grid.kind.plotted, key=lambda name: sum(name in row for row in rows))

    def _candidates(self) -> list[str]:
        """Return what a reader may ask about: a search's answer, the score, the speed of learning, the size."""
        kind = self.grid.kind
        names = [cell.stored.found for cell in self.cells if cell.stored.found]
        repeats = [cell for cell in self.cells if not cell.stored.found]
        if repeats:
            names.append(self.score)
        # One learner's generations are not another's iterations.
        if repeats and (self.counts_alike or any("goal" in cell.row for cell in repeats)):
            names.append(STEPS_TO_GOAL)
        if not self.score.startswith("test_"):
            names += [name for name in kind.successes if any(cell.row.get(name) for cell in repeats)]
        is_compared = any("seconds" in cell.row for cell in self.cells)
        names += ["size", "seconds"] if is_compared else [kind.size]
        return list(dict.fromkeys([*names, *self.grid.measures]))

    @staticmethod
    def _observed(point: Point) -> list[float]:
        """Return the values of a point's runs, with infinity for a censored one."""
        if point.searched:
            return [point.value]
        if point.result == STEPS_TO_GOAL:
            return np.where(point.cell.values(CENSORED), math.inf, point.values).tolist()
        return point.values.tolist()

    @functools.cached_property
    def counts_alike(self) -> bool:
        """Whether all cells have learning curves, and those count the same kind of step."""
        names = {cell.step_name for cell in self.cells}
        return len(names) == 1 and "" not in names

    def is_found(self, result: str) -> bool:
        """Return whether a result is the answer of a search."""
        return result in self._found

    def words(self, name: str) -> str:
        """Return a result or a setting in words."""
        if self.is_found(name):
            return f"{words_for(name)} found"
        if name == STEPS_TO_GOAL and self.counts_alike:
            return f"{words_for(self.cells[0].step_name)} to the goal"
        return words_for(name)

    def settings(self, cell: Cell) -> dict[str, Any]:
        """Return a cell's value on each axis."""
        return {name: self.axes[name][place] for name, place in cell.places.items()}

    def own_settings(self, cell: Cell) -> dict[str, Any]:
        """Return `settings` without those that the cell's learner lacks, or that it has a value of its own for."""
        given = {name: self.grid.axes[name][place] for name, place in cell.places.items()}
        return {name: value for name, value in self.settings(cell).items() if cell.row.get(name, ()) == given[name]}

    def points(self, result: str) -> list[Point]:
        """Return a point for each cell that has this result."""
        return [point for series in self.series(result, "") for point in series.points]

    def _series(self, result: str, axis: str) -> list[Series]:
        """Group the cells that have this result into lines along `axis`."""
        groups: dict[Any, Series] = {}
        for cell in self.cells:
            if interval_columns(result)[0] in cell.row:
                settings = self.settings(cell)
                point = Point(cell, result, settings.pop(axis, None))
                key = tuple(place for name, place in cell.places.items() if name != axis)
                groups.setdefault(key, Series(settings, [])).points.append(point)
        return list(groups.values())
