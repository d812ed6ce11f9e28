"""Drives the plans of a grid's cells through one pool, storing each run as it finishes."""

import queue
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field

from lcs_fast.sweeps.cells.cell import Cell
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.pools import Pool
from lcs_fast.sweeps.runs import GaveUpError, Plan, Result, Run, RunFailedError, not_numbers
from lcs_fast.sweeps.storage.store import Store, StoredRuns
from lcs_fast.sweeps.threads import POLL_SECONDS

Progress = Callable[[int, int], object]  # runs finished so far, and the expected total


@dataclass
class CellState:
    """A cell's way through its plan."""

    number: int
    cell: Cell
    results: list[Result | None] = field(default_factory=list)
    waiting: int = 0
    used_runs: int = 0
    seconds: float = 0.0
    row: Result | None = None
    error: Exception | None = None

    def __post_init__(self) -> None:
        self._plan: Plan = self.cell.plan()

    def advance(self, store: StoredRuns) -> list[tuple[int, Run]]:
        """Follow the plan as far as stored runs allow, and return the runs that it then lacks."""
        while self.error is None:
            self.used_runs += len(self.results)
            self.seconds += sum(result["seconds"] for result in self.results if result)
            try:
                runs = self._plan.send(self.results or None)  # type: ignore[arg-type]
            except StopIteration as end:
                self.row = end.value
                return []
            except (GaveUpError, ValueError) as error:  # a search can reach a value that is not legal
                self.error = error
                break
            self.results = [store.get(run) for run in runs]
            missing = [(place, run) for place, run in enumerate(runs) if self.results[place] is None]
            if missing:
                self.waiting = len(missing)
                return missing
        self.row = self.cell.label | {"failure": str(self.error)}
        return []

    @property
    def runs_left(self) -> int:
        if not self.waiting:
            return 0
        return self.waiting + max(0, self.cell.expected_runs - self.used_runs - len(self.results))


class Scheduler:
    """Opens cells in the grid's order, and only as many as keep the pool busy."""

    def __init__(self, grid: Grid, store: Store) -> None:
        self.rows: dict[int, Result] = {}  # of the cells that have ended
        self.seconds = [0.0] * len(grid)
        self.first_error: Exception | None = None
        self.computed = 0
        self._grid, self._store = grid, store
        self._ready: deque[Run] = deque()
        self._wanted: dict[str, list[tuple[CellState, int]]] = {}  # by key, since cells can share a run
        self._opened = self._finished = self._runs_left = 0

    def has_work(self) -> bool:
        while not self._wanted and self._opened < len(self._grid):
            self._open_cell()
        return bool(self._wanted)

    def run(
        self, make_pool: Callable[[], Pool], progress: Progress | None, between: Callable[[], object] = bool
    ) -> None:
        """`between` is called whenever the pool has all that it can use."""
        if not self.has_work():
            return
        self._ready[0].task.warm_up()
        pool = make_pool()
        submitted: dict[Future[Result], Run] = {}
        finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        try:
            while self._wanted or self._opened < len(self._grid):
                if finished.empty() and len(submitted) < pool.capacity:
                    if self._ready:
                        future = pool.submit(run := self._ready.popleft())
                        submitted[future] = run
                        future.add_done_callback(finished.put)
                        continue
                    if self._opened < len(self._grid):
                        self._open_cell()
                        continue
                if progress:
                    unopened = round(self._grid.runs_per_cell * (len(self._grid) - self._opened))
                    progress(self._finished, self._finished + self._runs_left + unopened)
                between()
                try:
                    future = finished.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    pool.check()
                    continue
                self._record(pool, future, submitted.pop(future))
            if progress:
                progress(self._finished, self._finished)
        finally:
            pool.close(submitted)

    def _open_cell(self) -> None:
        number, self._opened = self._opened, self._opened + 1
        try:
            cell = self._grid.cell(number)
        except ValueError as error:
            self.rows[number] = self._grid.kind.shown(self._grid.settings(number)) | {"failure": str(error)}
            self._store.put_cell(number, self.rows[number], ended=True)
        else:
            self._advance(CellState(number, cell))

    def _advance(self, state: CellState) -> None:
        for place, run in state.advance(self._store):
            waiting = self._wanted.setdefault(run.key, [])
            if not waiting:
                self._ready.append(run)
            waiting.append((state, place))
        self._runs_left += state.runs_left
        if state.row is not None:
            self.rows[state.number], self.seconds[state.number] = state.row, state.seconds
            self.first_error = self.first_error or state.error
        self._store.put_cell(state.number, state.row or state.cell.label, state.row is not None, state.cell.record())

    def _record(self, pool: Pool, future: Future[Result], run: Run) -> None:
        result = failure = None
        try:
            result = pool.result(future)
            if names := not_numbers(result):
                raise FloatingPointError(f"the result holds NaN, in {', '.join(names)}")
        except BrokenExecutor:
            raise
        except Exception as error:
            failure = RunFailedError(run, error)
        else:
            self._store.put(run, result)
            self.computed += 1
        for state, place in self._wanted.pop(run.key):
            if failure is None:
                state.results[place] = result
            elif not isinstance(state.error, RunFailedError) or run.index < state.error.run_index:
                state.error = failure  # the earliest run's, whichever came in first
            self._runs_left -= state.runs_left
            self._finished += 1
            state.waiting -= 1
            self._runs_left += state.runs_left
            if not state.waiting:
                self._advance(state)
