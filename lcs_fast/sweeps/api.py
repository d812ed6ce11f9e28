"""Running a sweep, a single bisection, or a dry run."""

import os
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.text import save_rows
from lcs_fast.sweeps.cells import kind_for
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
    """What `run_sweep` returns.

    Parameters
    ----------
    rows : list of dict
        One per cell in the grid's order, as in `results.csv`: the settings, and then the findings. A cell that
        failed says why under "failure" instead.
    seconds : list of float
        The processor time of each cell's runs, whenever they were computed.
    computed_runs : int
        The runs that were not in the store, and did not fail.
    """

    rows: list[Result]
    seconds: list[float]
    computed_runs: int

    @property
    def failures(self) -> list[Result]:
        """The rows of the cells that have no findings."""
        return [row for row in self.rows if "failure" in row]


@dataclass(frozen=True)
class SweepEstimate:
    """What `estimate_sweep` returns.

    Parameters
    ----------
    cells : int
        The combinations of settings in the grid.
    stored_runs : int
        The runs that the store can supply.
    remaining_runs : int
        The runs still to compute. For a bisection this is a guess.
    cpu_seconds : float
        Roughly their processor time on this machine, summed over the threads.
    """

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
    """Run a grid of bisections or of repeated runs.

    Parameters
    ----------
    spec : mapping or path
        The settings, or a TOML file of them. Each list becomes an axis of the grid.
    out : str or path, optional
        A folder in which runs are stored and reused, and `results.csv` is written.
    jobs : int, optional
        Threads; by default one for every core.
    executor : concurrent.futures.Executor, optional
        Executes the runs instead of those threads.
    progress : (done, expected), optional
        Called as runs finish.
    recompute : bool
        Replace the stored runs instead of reusing them, as for a function that reads a file.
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
    if not (kind := kind_for(settings)).searched:
        raise ValueError(
            f"run and bisect take a function for XCSF; {kind.learner.title}'s {kind.subject} needs a sweep"
        )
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
