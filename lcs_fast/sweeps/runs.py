"""The vocabulary of a sweep: a cell plans runs, and a run is one seeded execution of a task."""

import hashlib
import json
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Protocol

Result = dict[str, Any]
Stop = Callable[[], bool]


class Task(Protocol):
    @property
    def identity(self) -> str:
        """Everything but the seed that the result depends on, the algorithm's version included."""

    def execute(self, seed: int, index: int, stop: Stop) -> Result:
        """Run the learner. Once `stop()` is true it may return anything."""

    def estimate_seconds(self) -> float:
        """The cost of `execute`, from a short trial."""

    def warm_up(self) -> None:
        """Compile what `execute` needs, before threads or workers race to do so."""


@dataclass(frozen=True)
class Run:
    task: Task
    sweep_seed: int
    index: int

    @property
    def key(self) -> str:
        return digest(f"{self.task.identity} {self.sweep_seed} {self.index}".encode())

    @property
    def seed(self) -> int:
        return int(self.key[:13], 16)  # 52 bits survive JSON and spreadsheets


# Yields the runs it needs next, is sent their results, and returns the cell's findings.
Plan = Generator[list[Run], list[Result], Result]


class Cell(Protocol):
    @property
    def label(self) -> Result:
        """The settings that open this cell's row."""

    @property
    def expected_runs(self) -> int: ...

    def plan(self) -> Plan: ...


class GaveUpError(RuntimeError):
    """No population up to the stated largest one learned the function."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def identity_of(**settings: Any) -> str:
    return json.dumps(settings, sort_keys=True)


def execute(run: Run, stop: Stop = bool) -> Result:
    """What an executor is given: a module-level function, so that any of them can pickle it."""
    started = time.thread_time()
    return run.task.execute(run.seed, run.index, stop) | {"seconds": time.thread_time() - started}
