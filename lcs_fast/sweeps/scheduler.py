"""Drives the plans of a grid's cells through one pool, storing each run as it finishes."""

import contextlib
import queue
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from pathlib import Path
from typing import Any

from lcs_fast.sweeps.cells.cell import Cell
from lcs_fast.sweeps.cluster import DaskPool, is_dask
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.pools import Pool, ThreadPool
from lcs_fast.sweeps.processes import ProcessPool, is_importing
from lcs_fast.sweeps.runs import Result, Run, RunFailedError, not_numbers
from lcs_fast.sweeps.storage.outputs import Outputs
from lcs_fast.sweeps.storage.store import Store
from lcs_fast.sweeps.threads import POLL_SECONDS

Progress = Callable[[int, int], object]  # runs finished so far, and the expected total


class Scheduler:
    """Opens cells in the grid's order, and only as many as keep the pool busy."""

    def __init__(self, grid: Grid, store: Store) -> None:
        self.rows: dict[int, Result] = {}  # of the cells that have ended
        self.seconds = [0.0] * len(grid)
        self.computed = 0
        self._grid = grid
        self._store = store
        self._unopened = deque(range(len(grid)))
        self._open: dict[int, Cell] = {}
        self._ready: deque[Run] = deque()
        # For each run's key, the cells that wait for it, each with the run's place in its results.
        self._wanted: dict[str, list[tuple[int, int]]] = {}
        self._finished = 0
        self.expected = grid.runs_per_cell * len(grid)  # the runs to compute, of which some have finished

    def first_missing_run(self) -> Run | None:
        """End the cells whose runs are all stored, up to the first that lacks one."""
        while self._unopened and not self._ready:
            self._open_cell()
        return next(iter(self._ready), None)

    def run(self, pool: Pool, progress: Progress) -> None:
        """End all cells, and close the pool. `progress` is called whenever the pool has all that it can use."""
        submitted: dict[Future[Result], Run] = {}
        finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        try:
            while self._open or self._unopened:
                has_room = finished.empty() and len(submitted) < pool.capacity
                if has_room and self._ready:
                    run = self._ready.popleft()
                    future = pool.submit(run)
                    submitted[future] = run
                    future.add_done_callback(finished.put)
                elif has_room and self._unopened:
                    self._open_cell()
                else:
                    progress(self._finished, round(self.expected))
                    try:
                        future = finished.get(timeout=POLL_SECONDS)
                    except queue.Empty:
                        pool.check()
                    else:
                        self._record(pool, future, submitted.pop(future))
            progress(self._finished, self._finished)
        finally:
            pool.close(submitted)

    def _open_cell(self) -> None:
        number = self._unopened.popleft()
        self.expected -= self._grid.runs_per_cell
        try:
            self._open[number] = cell = self._grid.cell(number)
        except ValueError as error:
            self.rows[number] = self._grid.label(number) | {"failure": str(error)}
            self._store.put_cell(number, self.rows[number], True, {})
        else:
            self.expected += cell.runs_left
            self._advance(number)

    def _advance(self, number: int) -> None:
        cell = self._open[number]
        self.expected -= cell.runs_left
        for place, run in cell.advance(self._store.get).items():
            if run.key not in self._wanted:
                self._ready.append(run)
            self._wanted.setdefault(run.key, []).append((number, place))
        self.expected += cell.runs_left
        if cell.row:
            del self._open[number]
            self.rows[number] = cell.row
            self.seconds[number] = cell.seconds
        self._store.put_cell(number, cell.row or cell.label, bool(cell.row), cell.record())

    def _record(self, pool: Pool, future: Future[Result], run: Run) -> None:
        outcome: Result | RunFailedError
        try:
            outcome = pool.result(future)
            if names := not_numbers(outcome):
                raise FloatingPointError(f"the result holds NaN, in {', '.join(names)}")
        except BrokenExecutor:
            raise
        except Exception as error:
            outcome = RunFailedError(run, error)
        else:
            self._store.put(run, outcome)
            self.computed += 1
        for number, place in self._wanted.pop(run.key):
            self._finished += 1
            cell = self._open[number]
            cell.results[place] = outcome
            cell.waiting -= 1
            if not cell.waiting:
                self._advance(number)


def run_grid(
    grid: Grid,
    folder: Path | None,
    jobs: int,
    executor: Executor | None,
    progress: Progress | None,
    recompute: bool = False,
    keep: Callable[[Any], object] | None = None,
) -> Scheduler:
    """Run all cells, and keep the folder's files in step. Without an executor, `keep` is given each finished model."""

    def report(done: int, expected: int) -> None:
        if progress:
            progress(done, expected)
        if outputs:
            outputs.save_if_due(scheduler.rows)

    outputs = Outputs(folder) if folder else None  # before the store, so that a refusal leaves nothing behind
    with Store(folder, recompute=recompute) as store:
        scheduler = Scheduler(grid, store)
        if outputs:
            record = grid.record()
            if recompute or not store.holds_grid(record):
                outputs.retire()
            if recompute:  # at once, so that no old run is left to serve if the sweep is stopped
                store.drop(cell.task.evidence for cell in grid.legal_cells())
            store.begin_grid(record)
        with outputs.saving(scheduler.rows) if outputs else contextlib.nullcontext():
            if first := scheduler.first_missing_run():
                if outputs:
                    outputs.retire()
                first.task.warm_up_once()
                scheduler.run(_pool(executor, jobs, scheduler.expected, keep), report)
    return scheduler


def _pool(executor: Executor | None, jobs: int, runs: float, keep: Callable[[Any], object] | None) -> Pool:
    if executor is not None:
        return DaskPool(executor) if is_dask(executor) else Pool(executor)
    if keep or min(jobs, runs) <= 1 or is_importing():
        return ThreadPool(jobs, keep)
    return ProcessPool(jobs, runs)
