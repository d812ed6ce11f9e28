"""A cell that searches for the value of one more setting."""

import dataclasses
import math
from typing import Any

from lcs_fast._base.checks import known_names, one_of, real_number, whole_number
from lcs_fast.sweeps.cells.cell import Cell, interval_columns
from lcs_fast.sweeps.cells.findings import findings_of, numbers_at
from lcs_fast.sweeps.runs import GaveUpError, Result
from lcs_fast.sweeps.search import adaptive, bisection
from lcs_fast.sweeps.search.criterion import Criterion
from lcs_fast.sweeps.search.scale import Scale
from lcs_fast.sweeps.search.trials import Answer, Steps, Trials
from lcs_fast.sweeps.subjects.base import ARGUMENT, SEARCH_DEFAULTS, CellKind, Settings
from lcs_fast.sweeps.subjects.task import Task

_LARGEST_POPULATION = 131_072
_BLIND_START = 100  # of an adaptive search that the theory has no estimate for
_USUAL_BATCHES = {"theory": 5, "doubling": 14}  # of a bisection, for each start that has a name


class SearchCell(Cell):
    """Its `task` is that at the start. Only a search for the learner's `searched` parameter starts from a name."""

    found: str

    def __init__(self, kind: CellKind, settings: Settings, seed: int) -> None:
        self.kind = kind
        self.seed = seed
        self._settings = settings
        self._tasks: dict[float, Task] = {}
        chosen = {**SEARCH_DEFAULTS, **settings}
        self._method = one_of("search", chosen["search"], ("bisect", "adaptive"))
        self._find = self._setting_to_find(str(chosen["find"]))
        self.found = kind.column(self._find)
        if self._find in settings:
            hint = "; for the steps until the criterion is met, give it as goal" if "criterion" in settings else ""
            raise ValueError(
                f'a search finds {self.found} itself: drop it, make it the start, or use mode "repeat"{hint}'
            )
        criterion = chosen["criterion"] or kind.criterion
        if not criterion:
            raise ValueError(
                f'a search on {kind.learner.title} needs a criterion, such as "{kind.plotted[-1]} >= 0.95"'
            )
        self.scale, self._start = self._scale_and_start(chosen)
        super().__init__(self._new_task(None if isinstance(self._start, str) else self._start))

        measures = [code.label for code in self.task.measures]
        self._criterion = Criterion.parse(criterion, self.task.measured + measures, kind.parameters)
        self._criterion.bound_in(self.task.params)  # raises if it is not set
        for name in ("lowest", "highest"):
            if name in settings:
                self._new_task(getattr(self.scale, name)).check()

        # A setting that follows from others may depend on the answer.
        unknown = [] if self._find == kind.searched else [name for name in kind.implied if name not in settings]
        self.label = _without(self.label, self.found, *unknown)
        if self._method == "adaptive":
            self.expected_runs = max(adaptive.USUAL_RUNS, self.task.runs)
        else:
            self.expected_runs *= _USUAL_BATCHES.get(self._start, 8)

    def plan(self) -> Steps[Result]:
        trials = Trials(self._criterion, self._bound_at, self._legal_scale(), self.task.runs, self.trail)
        answer = yield from self._search(trials)
        if answer is None:
            raise GaveUpError(self._reason_to_give_up(trials.scale))
        self.averaged = {(trial.value, trial.index) for trial in answer.trials}
        task = self.task_at(answer.value)
        findings, spreads = findings_of(task, numbers_at(answer))
        low, high = interval_columns(self.found)
        return {
            **_without(task.label, self.found),
            self.found: answer.value,
            **findings,
            "sizes_tried": len({value for value, _ in trials.made}),
            low: answer.interval[0],
            high: answer.interval[1],
            "runs_made": len(trials.made),
            "runs_averaged": len(answer.trials),
            **spreads,
        }

    def _search(self, trials: Trials) -> Steps[Answer | None]:
        is_adaptive = self._method == "adaptive"
        if not isinstance(self._start, str):
            search = adaptive.search if is_adaptive else bisection.bisect
            return search(trials, self._start)
        estimate = self.task.estimate() if is_adaptive or self._start == "theory" else None
        if is_adaptive:
            return adaptive.search(trials, _BLIND_START if estimate is None else estimate)
        return bisection.by_doubling(trials) if estimate is None else bisection.from_estimate(trials, estimate)

    def task_at(self, value: float) -> Task:
        if value not in self._tasks:
            self._tasks[value] = self._new_task(value)
        return self._tasks[value]

    def _new_task(self, value: float | None) -> Task:
        searched = {} if value is None else {self._find: value}
        task = self.kind.task_class(self.kind, {**self._settings, **searched}, self.seed)
        task.is_searched = True
        return task

    def _bound_at(self, value: float) -> float:
        return self._criterion.bound_in(self.task_at(value).params)

    def _setting_to_find(self, name: str) -> str:
        kind = self.kind
        numeric = [
            key for key, field in kind.parameters.items() if field.metadata["check"][0] in (whole_number, real_number)
        ]
        numeric += [kind.length, *kind.harder_when_larger]
        arguments = [ARGUMENT + key for key in kind.arguments_of(self._settings[kind.subject])]
        if name not in numeric and ARGUMENT + name in arguments:
            return ARGUMENT + name
        known_names("numeric setting to find,", [name], dict.fromkeys(numeric + arguments))
        return name

    def _scale_and_start(self, chosen: Settings) -> tuple[Scale, Any]:
        kind = self.kind
        start = chosen["start"]
        if type(start) not in (int, float) and start not in list(_USUAL_BATCHES):
            raise ValueError(f"start must be one of theory, doubling, or a number, not {start!r}")
        usual = "largest" if self._find in kind.harder_when_larger else "smallest"
        wants_smallest = one_of("want", chosen["want"] or usual, ("smallest", "largest")) == "smallest"
        precision = real_number("precision", chosen["precision"], "[0.005, 0.5]")
        whole = self._is_whole(chosen)
        lowest = _positive("lowest", chosen["lowest"], whole)
        highest = _positive("highest", chosen["highest"], whole)

        if not isinstance(start, str):
            start = _positive("start", start, whole)
        elif self._find != kind.searched or not wants_smallest:
            start = self._first_value(lowest, highest)
        if self._find == kind.searched:
            lowest = lowest or kind.least_searched(chosen[kind.subject])
            highest = highest or _LARGEST_POPULATION
        else:
            lowest = lowest or start / 1024
            highest = highest or start * 64
        scale = Scale(math.ceil(lowest) if whole else lowest, highest, whole, wants_smallest, precision)
        is_named = isinstance(start, str)
        if scale.lowest >= highest or not (is_named or scale.lowest <= start <= highest):
            raise ValueError(
                f"a search needs lowest < highest, with its start between: {lowest}, {highest} and {start}"
            )
        return scale, start if is_named else scale.nearest(start)

    def _default(self) -> Any:
        """Return the value that the searched setting would have without a search."""
        kind = self.kind
        if self._find in kind.parameters:
            return getattr(self._new_task(None).params, self._find)
        arguments = kind.arguments_of(self._settings[kind.subject])
        return kind.defaults.get(self._find) or arguments.get(self._find.removeprefix(ARGUMENT))

    def _is_whole(self, chosen: Settings) -> bool:
        """Whether the searched setting takes only whole numbers."""
        if self._find in self.kind.parameters:
            return self.kind.parameters[self._find].metadata["check"][0] is whole_number
        if self._find in self.kind.defaults:
            return type(self.kind.defaults[self._find]) is int
        # Of a function's argument, nothing else is known.
        return float not in map(type, [self._default(), chosen["start"], chosen["lowest"], chosen["highest"]])

    def _first_value(self, lowest: float | None, highest: float | None) -> float:
        """Return the start of a search that was given no number for it."""
        default = self._default()
        if type(default) in (int, float) and default > 0:
            return min(max(default, lowest or 0), highest or math.inf)
        if lowest and highest:
            return math.sqrt(lowest * highest)
        raise ValueError(f"{self.found} has no positive default: give a number as start, or lowest and highest")

    def _legal_scale(self) -> Scale:
        """Return the scale, with its limits drawn in to values that the setting may take."""
        if isinstance(self._start, str):
            return self.scale
        lowest = self._legal_towards(self.scale.lowest)
        return dataclasses.replace(self.scale, lowest=lowest, highest=self._legal_towards(self.scale.highest))

    def _legal_towards(self, limit: float) -> float:
        """Return the legal value nearest to the limit, by bisection from the start."""
        legal = self._start
        illegal = None
        value = limit
        while value not in (legal, illegal):
            try:
                self._new_task(value).check()
                legal = value
            except ValueError:
                illegal = value
            if illegal:
                value = self.scale.nearest(math.sqrt(legal * illegal))
        return legal

    def _reason_to_give_up(self, scale: Scale) -> str:
        if scale.wants_smallest:
            way, limit, want = "up", "highest", "largest"
        else:
            way, limit, want = "down", "lowest", "smallest"
        reason = f"no {self.found} {way} to {scale.easiest:,} met {self._criterion}; change {limit}"
        if self._find == self.kind.searched and scale.wants_smallest:
            return f"{reason}, {self.kind.length} or the criterion"
        reason += f' or the criterion, or set want to "{want}" if the criterion holds at the other end'
        if scale.whole and self._find.startswith(ARGUMENT):
            reason += ". It tried whole numbers only; for others, give a start such as 1.0"
        return reason


def _without(label: Result, *names: str) -> Result:
    return {name: value for name, value in label.items() if name not in names}


def _positive(name: str, value: Any, whole: bool) -> Any:
    if value is None:
        return None
    return whole_number(name, value, 1, 10**12) if whole else real_number(name, value, "[1e-100, 1e100]")
