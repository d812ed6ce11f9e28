"""Drives the plans of all cells through one pool, storing each run as it finishes."""

import queue
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field

from lcs_fast.sweeps.cluster import DaskPool, is_dask
from lcs_fast.sweeps.pools import ExecutorPool, Pool, ThreadPool
from lcs_fast.sweeps.runs import Cell, GaveUpError, Plan, Result, Run, RunFailedError, not_numbers
from lcs_fast.sweeps.store import Store
from lcs_fast.sweeps.threads import POLL_SECONDS

Progress = Callable[[int, int], object]  # runs finished so far, and the expected total

_MOST_SUBMITTED = 2048  # enough to keep a cluster busy, few enough to cancel at once


@dataclass
class CellState:
    """A cell's way through its plan."""

    plan: Plan
    expected_runs: int
    results: list[Result | None] = field(default_factory=list)
    waiting: int = 0
    used_runs: int = 0
    seconds: float = 0.0
    findings: Result | None = None
    error: Exception | None = None

    def advance(self, store: Store) -> list[tuple[int, Run]]:
        """Follow the plan as far as stored runs allow, and return the runs that it then lacks."""
        while self.error is None:
            self.used_runs += len(self.results)
            self.seconds += sum(result["seconds"] for result in self.results if result)
            try:
                runs = self.plan.send(self.results or None)  # type: ignore[arg-type]
            except StopIteration as end:
                self.findings = end.value
                break
            except GaveUpError as error:
                self.error = error
                break
            self.results = [store.get(run) for run in runs]
            missing = [(place, run) for place, run in enumerate(runs) if self.results[place] is None]
            if missing:
                self.waiting = len(missing)
                return missing
        return []

    @property
    def runs_left(self) -> int:
        if not self.waiting:
            return 0
        return self.waiting + max(0, self.expected_runs - self.used_runs - len(self.results))


class Scheduler:
    def __init__(self, cells: Sequence[Cell], store: Store) -> None:
        self.states = [CellState(cell.plan(), cell.expected_runs) for cell in cells]
        self.store = store
        self.ready: deque[Run] = deque()
        self._wanted: dict[str, list[tuple[CellState, int]]] = {}  # by key, since cells can share a run
        store.review({e.about: e for cell in cells if (e := cell.task.evidence).about}.values())
        for state in self.states:
            self._advance(state)
        self.computed = self._finished = 0
        self.runs_left = sum(state.runs_left for state in self.states)

    def run(self, jobs: int, executor: Executor | None, progress: Progress | None) -> None:
        if not self.ready:
            return
        self.ready[0].task.warm_up()
        pool = ThreadPool(jobs) if executor is None else (DaskPool if is_dask(executor) else ExecutorPool)(executor)
        submitted: dict[Future[Result], Run] = {}
        finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        try:
            while self.ready or submitted:
                while self.ready and len(submitted) < _MOST_SUBMITTED and finished.empty():
                    future = pool.submit(run := self.ready.popleft())
                    submitted[future] = run
                    future.add_done_callback(finished.put)
                if progress:
                    progress(self._finished, self._finished + self.runs_left)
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

    def _advance(self, state: CellState) -> None:
        for place, run in state.advance(self.store):
            waiting = self._wanted.setdefault(run.key, [])
            if not waiting:
                self.ready.append(run)
            waiting.append((state, place))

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
            self.store.put(run, result)
            self.computed += 1
        for state, place in self._wanted.pop(run.key):
            self.runs_left -= state.runs_left
            if failure is None:
                state.results[place] = result
            elif not isinstance(state.error, RunFailedError) or run.index < state.error.run_index:
                state.error = failure  # the earliest run's, whichever came in first
            self._finished += 1
            state.waiting -= 1
            if not state.waiting:
                self._advance(state)
            self.runs_left += state.runs_left
