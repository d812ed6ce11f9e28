"""Drives the plans of all cells through one pool, storing each run as it finishes."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from lcs_fast.sweeps.runs import Cell, GaveUpError, Plan, Result, Run, execute
from lcs_fast.sweeps.store import Store

Progress = Callable[[int, int], object]  # runs computed so far, and the expected total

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
        self.ready: deque[tuple[CellState, int, Run]] = deque()
        for state in self.states:
            self._advance(state)
        self.computed = 0
        self.runs_left = sum(state.runs_left for state in self.states)

    def run(self, jobs: int, executor: Executor | None, progress: Progress | None) -> None:
        if not self.ready:
            return
        self.ready[0][2].task.warm_up()
        stopping = threading.Event()
        pool = executor or ThreadPoolExecutor(jobs, "lcs-fast")
        stop_argument = () if executor else (stopping.is_set,)
        submitted: dict[Future[Result], tuple[CellState, int, Run]] = {}
        finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        try:
            while self.ready or submitted:
                while self.ready and len(submitted) < _MOST_SUBMITTED and finished.empty():
                    item = self.ready.popleft()
                    future = pool.submit(execute, item[2], *stop_argument)
                    submitted[future] = item
                    future.add_done_callback(finished.put)
                if progress:
                    progress(self.computed, self.computed + self.runs_left)
                try:
                    future = finished.get(timeout=0.2)  # a timeout lets Ctrl-C through on every system
                except queue.Empty:
                    continue
                self._record(future, *submitted.pop(future))
            if progress:
                progress(self.computed, self.computed)
        finally:
            for future in submitted:
                future.cancel()
            stopping.set()
            if not executor:
                pool.shutdown()

    def _advance(self, state: CellState) -> None:
        self.ready.extend((state, place, run) for place, run in state.advance(self.store))

    def _record(self, future: Future[Result], state: CellState, place: int, run: Run) -> None:
        self.runs_left -= state.runs_left
        try:
            result = future.result()
        except BrokenExecutor:
            raise
        except Exception as error:
            # The earliest run's error is reported, whichever came in first.
            if state.error is None or place < state.error.run_index:  # type: ignore[attr-defined]
                state.error = RunFailedError(run, error)
        else:
            self.store.put(run, result)
            state.results[place] = result
        self.computed += 1
        state.waiting -= 1
        if not state.waiting:
            self._advance(state)
        self.runs_left += state.runs_left


class RunFailedError(RuntimeError):
    def __init__(self, run: Run, cause: Exception) -> None:
        super().__init__(f"run {run.index} (seed {run.seed}) failed: {type(cause).__name__}: {cause}")
        self.run_index, self.__cause__ = run.index, cause
