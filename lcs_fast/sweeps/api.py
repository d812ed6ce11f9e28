"""Running a sweep, a single bisection, or a dry run."""

import os
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.text import save_rows
from lcs_fast.sweeps.functions import warn_of_doubts
from lcs_fast.sweeps.grid import Spec, expand
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.scheduler import Progress, Scheduler
from lcs_fast.sweeps.store import FILE_NAME, Store
from lcs_fast.sweeps.threads import interruptibly

Folder = str | os.PathLike[str] | None

_MOST_TRIALS = 8


@dataclass(frozen=True)
class SweepResult:
    rows: list[Result]  # one per cell, as in results.csv; a cell that failed says why under "failure"
    seconds: list[float]  # the processor time of each cell's runs, whenever they were computed
    computed_runs: int  # those that were not in the store, and did not fail

    @property
    def failures(self) -> list[Result]:
        return [row for row in self.rows if "failure" in row]


@dataclass(frozen=True)
class SweepEstimate:
    cells: int
    stored_runs: int
    remaining_runs: int
    cpu_seconds: float


def run_sweep(
    spec: Spec,
    out: Folder = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    recompute: bool = False,
) -> SweepResult:
    """Run the grid that `spec` describes: a mapping of settings, or the path of a TOML file.

    With `out`, runs are stored in that folder, stored ones are reused, and `results.csv` is written. Runs go to
    `jobs` threads (default: every core) or to `executor`. `progress(done, expected)` is called as they finish.
    `recompute` replaces the stored runs instead, as for a function that reads a file.
    """
    cells, threads = expand(spec), resolve_jobs(jobs)
    folder = None if out is None else Path(out)
    with closing(Store(folder, recompute=recompute)) as store:
        for subject in dict.fromkeys(cell.task.subject for cell in cells) if folder else ():
            warn_of_doubts(subject)
        scheduler = Scheduler(cells, store)
        scheduler.run(threads, executor, progress)
        rows = [
            cell.label | (state.findings or {"failure": str(state.error)})
            for cell, state in zip(cells, scheduler.states, strict=True)
        ]
        if folder:
            save_rows(folder / "results.csv", rows)
    return SweepResult(rows, [state.seconds for state in scheduler.states], scheduler.computed)


def run_cell(settings: dict[str, Any], jobs: int | None, progress: Progress | None) -> Result:
    """The row of a sweep with a single cell. A failure is raised."""
    if "data" in settings or settings.get("learner") == "gassist":
        raise ValueError("run and bisect take a function for XCSF; GAssist's data needs a sweep")
    cells = expand(settings)
    if len(cells) != 1:
        raise ValueError("settings must be single values here; use a sweep for lists")
    with closing(Store(None)) as store:
        scheduler = Scheduler(cells, store)
        scheduler.run(resolve_jobs(jobs), None, progress)
    if error := scheduler.states[0].error:
        raise error
    return cells[0].label | (scheduler.states[0].findings or {})


def bisect(*, jobs: int | None = None, progress: Progress | None = None, **settings: Any) -> Result:
    """The smallest population that learns a function, and what it ends with. Takes a sweep's settings.

    Unlike a sweep it doubles from 2, as the paper does, unless `start="theory"`. Raises `GaveUpError`.
    """
    return run_cell({"start": "doubling"} | settings | {"mode": "bisect"}, jobs, progress)


def estimate_sweep(spec: Spec, out: Folder = None) -> SweepEstimate:
    """What `run_sweep` has left to do, timed on short trials of a few cells. Stores nothing."""
    cells = expand(spec)
    folder = Path(out) if out is not None and Path(out, FILE_NAME).exists() else None
    with closing(Store(folder, dry=True)) as store:
        scheduler = Scheduler(cells, store)
    states = scheduler.states
    stored = sum(state.used_runs + (len(state.results) - state.waiting if state.waiting else 0) for state in states)
    tasks = list({id(run.task): run.task for run in scheduler.ready}.values())
    seconds = 0.0
    if tasks:
        tasks[0].warm_up()
        count = min(len(tasks), _MOST_TRIALS)
        try:
            tried = [tasks[(2 * i + 1) * len(tasks) // (2 * count)] for i in range(count)]
            trials = [interruptibly(task.estimate_seconds) for task in tried]
        except Exception as error:  # the user's function can raise anything
            raise ValueError(f"a trial run failed: {type(error).__name__}: {error}") from error
        seconds = scheduler.runs_left * sum(trials) / count
    return SweepEstimate(len(cells), stored, scheduler.runs_left, seconds)
