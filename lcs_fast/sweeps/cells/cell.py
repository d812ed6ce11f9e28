"""One combination of a grid's settings: it repeats runs, or searches for the value of one more setting."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from lcs_fast.sweeps.cells import kind_for
from lcs_fast.sweeps.cells.findings import findings_of, numbers_at, numbers_of
from lcs_fast.sweeps.cells.goal import POPULATION, Goal
from lcs_fast.sweeps.cells.kind import ARGUMENT, CellKind, Settings, Setup
from lcs_fast.sweeps.runs import GaveUpError, Plan, Result, Run
from lcs_fast.sweeps.search import adaptive, bisection
from lcs_fast.sweeps.search.criterion import Criterion
from lcs_fast.sweeps.search.trials import Answer, Request, Steps, Trial, Trials

_BLIND_START = 100  # of an adaptive search that the theory has no estimate for
_USUAL_SIZES = {"theory": 5, "doubling": 14}


class Use(NamedTuple):
    """A run that a cell asked for."""

    key: str
    number: int
    value: float | None
    averaged: bool  # whether it went into the row


def found_column(row: Settings) -> str | None:
    """That of a search's answer."""
    return kind_for(row).column(row.get("find", POPULATION)) if "sizes_tried" in row else None


def interval_columns(found: str) -> tuple[str, str]:
    stem = "population" if found == POPULATION else found
    return f"{stem}_low", f"{stem}_high"


class Cell:
    """Its plan can be followed once, and leaves its record in `uses` and `trail`."""

    def __init__(self, kind: CellKind, settings: Settings, seed: int) -> None:
        self.kind, self._settings, self._seed = kind, settings, seed
        self.goal = goal = Goal.of(kind, settings)
        self.uses: dict[tuple[float | None, int], Use] = {}
        self.trail: list[Result] = []
        self.setup = self._setup_at(None if goal is None or isinstance(goal.start, str) else goal.start)
        self.label = self._label(self.setup)
        if goal:
            measured = [*self.setup.measured, *(code.label for code in settings.get("measures", ()))]
            self._criterion = Criterion.parse(goal.criterion, measured, kind.parameters)
            self._criterion.bound_in(self.setup.task.params)
            for limit, given in zip((goal.scale.lowest, goal.scale.highest), goal.limits_given, strict=True):
                if given:
                    self._setup_at(limit)
            if goal.find != kind.searched:  # they may depend on the answer
                self.label = {k: v for k, v in self.label.items() if k in settings or k not in kind.implied}

    @property
    def expected_runs(self) -> int:
        if self.goal is None:
            return self.setup.runs
        if self.goal.method == "adaptive":
            return max(adaptive.USUAL_RUNS, self.setup.runs)
        return self.setup.runs * _USUAL_SIZES.get(str(self.goal.start), 8)

    def record(self) -> Result:
        """What the store keeps beside the row."""
        found = self.goal and self.kind.column(self.goal.find)
        record = {"settings": list(self.label), "found": found, "overlap": self.setup.overlap}
        return record | {"uses": list(self.uses.values()), "trail": self.trail}

    def plan(self) -> Plan:
        if self.goal:
            return (yield from self._search(self.goal))
        runs = self._noted(Run(self.setup.task, self._seed, index) for index in range(self.setup.runs))
        found, spreads = findings_of(self.kind, self.setup, [numbers_of(self.kind, result) for result in (yield runs)])
        return self.label | found | {"runs_averaged": len(runs)} | spreads

    def _search(self, goal: Goal) -> Plan:
        setup_at = functools.cache(self._setup_at)

        def attempt(requests: list[Request]) -> Steps[list[Trial]]:
            runs = self._noted(Run(setup_at(value).task, self._seed, index, value) for value, index in requests)
            return [
                Trial(value, index, numbers_of(self.kind, result), self._criterion.bound_in(run.task.params))
                for (value, index), run, result in zip(requests, runs, (yield runs), strict=True)
            ]

        trials = Trials(attempt, self._criterion, goal.legal_scale(setup_at), self.setup.runs, self.trail)
        if (answer := (yield from self._steps(goal, trials))) is None:
            raise GaveUpError(self._giving_up(goal, trials))
        for trial in answer.trials:
            request = trial.value, trial.index
            self.uses[request] = Use(self.uses[request].key, trial.index, trial.value, averaged=True)
        setup, column = setup_at(answer.value), self.kind.column(goal.find)
        found, spreads = findings_of(self.kind, setup, numbers_at(answer))
        row = self._label(setup) | {column: answer.value} | found | {"sizes_tried": len({v for v, _ in trials.made})}
        row |= dict(zip(interval_columns(column), answer.interval, strict=True))
        return row | {"runs_made": len(trials.made), "runs_averaged": len(answer.trials)} | spreads

    def _steps(self, goal: Goal, trials: Trials) -> Steps[Answer | None]:
        if not isinstance(goal.start, str):
            return (adaptive.search if goal.method == "adaptive" else bisection.bisect)(trials, goal.start)
        estimate = self.setup.estimate() if goal.start == "theory" or goal.method == "adaptive" else None
        if goal.method == "adaptive":
            return adaptive.search(trials, _BLIND_START if estimate is None else estimate)
        return bisection.by_doubling(trials) if estimate is None else bisection.from_estimate(trials, estimate)

    def _giving_up(self, goal: Goal, trials: Trials) -> str:
        scale = trials.scale
        if (goal.find, goal.criterion, scale.wants_smallest) == (self.kind.searched, self.kind.criterion, True):
            limit = "highest" if goal.limits_given[1] else "max_population"
            advice = f"raise {limit} or {self.kind.length}" + ", or choose a larger target_error" * (
                "target_error" in goal.criterion
            )
            return f"no population up to {scale.highest:,} learned the {self.kind.subject}; {advice}"
        guessed_whole = scale.whole and goal.find.startswith(ARGUMENT)
        way, limit, want = ("up", "highest", "largest") if scale.wants_smallest else ("down", "lowest", "smallest")
        return (
            f"no {self.kind.column(goal.find)} {way} to {scale.easiest:,} met {self._criterion}; change {limit} or "
            f'the criterion, or set want to "{want}" if the criterion holds at the other end'
        ) + ". It tried whole numbers only; for others, give a start such as 1.0" * guessed_whole

    def _setup_at(self, value: float | None) -> Setup:
        searched = {self.goal.find: value} if self.goal and value is not None else {}
        return self.kind.make_setup({**self._settings, **searched}, self._seed)

    def _label(self, setup: Setup) -> Result:
        found = self.goal and self.kind.column(self.goal.find)
        return {name: value for name, value in setup.label.items() if name != found}

    def _noted(self, planned: Iterable[Run]) -> list[Run]:
        runs = list(planned)
        self.uses |= {(run.value, run.index): Use(run.key, run.index, run.value, not self.goal) for run in runs}
        return runs
