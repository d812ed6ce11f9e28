"""Running a sweep, a single bisection, or a dry run."""

import math
import os
import statistics
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.scheduler import Progress, run_grid
from lcs_fast.sweeps.specs import Spec
from lcs_fast.sweeps.storage.database import FILE_NAME
from lcs_fast.sweeps.storage.store import Store
from lcs_fast.sweeps.subjects.task import Task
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
        The runs still to compute. For a search this is a guess.
    cpu_seconds : float
        Roughly their processor time on this machine, summed over the jobs.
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
    """Run a grid of searches or of repeated runs.

    Parameters
    ----------
    spec : mapping or path
        The settings, or a TOML file of them. Each list becomes an axis of the grid.
    out : str or path, optional
        A folder in which runs are stored and reused, and `results.csv` is written. If a file of your own has a name
        that the sweep needs, it raises `FileExistsError`.
    jobs : int, optional
        The runs at a time; by default one for every core. They use threads, or for a slow Python function processes.
    executor : concurrent.futures.Executor, optional
        Executes the runs instead of those.
    progress : (done, expected), optional
        Called as runs finish.
    recompute : bool
        Replace the stored runs instead of reusing them, as for a function that asks a server.
    """
    folder = None if out is None else user_path(out)
    scheduler = run_grid(Grid(spec), folder, resolve_jobs(jobs), executor, progress, recompute)
    return SweepResult([row for _, row in sorted(scheduler.rows.items())], scheduler.seconds, scheduler.computed)


def run_cell(
    settings: dict[str, Any], jobs: int | None, progress: Progress | None, keep: Callable[[Any], object] | None = None
) -> Result:
    """Return the row of a sweep with a single cell. A failure is raised, and `keep` is given each finished model."""
    grid = Grid(settings)
    for name, values in grid.axes.items():
        if len(values) != 1:
            raise ValueError(f"{name} takes only single values here; use a sweep for lists")
    scheduler = run_grid(grid, None, resolve_jobs(jobs), None, progress, keep=keep)
    if error := grid.cell(0).error:
        raise error
    return scheduler.rows[0]


def bisect(*, jobs: int | None = None, progress: Progress | None = None, **settings: Any) -> Result:
    """Run one search with a sweep's settings, by default for the smallest population that learns a function.

    Unlike in a sweep, a bisection doubles from 2, as the paper does, unless `start="theory"`. Raises `GaveUpError`.
    """
    return run_cell({"start": "doubling"} | settings | {"mode": "bisect"}, jobs, progress)


def estimate_sweep(spec: Spec, out: Folder = None) -> SweepEstimate:
    """Estimate what `run_sweep` has left to do, from short trials of a few cells. It stores nothing."""
    grid = Grid(spec)
    stored = left = 0
    tasks = []
    folder = user_path(out) if out is not None and (user_path(out) / FILE_NAME).exists() else None
    with Store(folder, writing=False) as store:
        for cell in grid.legal_cells() if folder else grid.sample.values():
            tasks += [run.task for run in cell.advance(store.get).values()][:1]
            stored += len(cell.keys) - cell.waiting
            left += cell.runs_left
    if not folder:
        left = round(left * len(grid) / len(grid.sample))
    return SweepEstimate(len(grid), stored, left, left * _seconds_per_run(tasks) if tasks else 0.0)


def _seconds_per_run(tasks: list[Task]) -> float:
    n_learners = len({task.swept for task in tasks})
    step = math.ceil(len(tasks) / _MOST_TRIALS)
    while math.gcd(step, n_learners) > 1:  # or every trial might be of the same learner
        step += 1
    trials = tasks[step // 2 :: step] or tasks[:1]
    for task in trials:
        task.warm_up_once()
    try:
        return statistics.fmean(interruptibly(task.estimate_seconds) for task in trials)
    except Exception as error:  # the user's function can raise anything
        raise ValueError(f"a trial run failed: {type(error).__name__}: {error}") from error
