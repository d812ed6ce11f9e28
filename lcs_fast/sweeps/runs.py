"""The vocabulary of a sweep: a cell plans runs, and a run is one seeded execution of a task."""

import functools
import hashlib
import json
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

Result = dict[str, Any]
Stop = Callable[[], bool]


class Subject(Protocol):
    """What a task learns: a function or a table. Many tasks share one, so it travels to a worker on its own."""

    def packed(self) -> "Subject":
        """What to send to a worker."""

    def verify(self) -> None:
        """On a worker: raise `RefusedError` unless this is what the client packed."""


@dataclass(frozen=True)
class Evidence:
    """What a stored run must share with a new one, beyond their identity, to stand for it. It moves no seed."""

    about: str = ""  # names the function and its arguments
    parts: dict[str, str] = field(default_factory=dict)

    @functools.cached_property
    def text(self) -> str:
        return identity_of(**self.parts) if self.parts else ""


class Task(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def subject(self) -> Subject: ...

    @property
    def identity(self) -> str:
        """The settings, from which seeds derive, the algorithm's version included."""

    @property
    def evidence(self) -> Evidence: ...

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
    def bare_key(self) -> str:
        return digest(f"{self.task.identity} {self.sweep_seed} {self.index}".encode())

    @property
    def key(self) -> str:
        evidence = self.task.evidence.text
        return digest(f"{self.bare_key} {evidence}".encode()) if evidence else self.bare_key

    @property
    def seed(self) -> int:
        return int(self.bare_key[:13], 16)  # 52 bits survive JSON and spreadsheets


# Yields the runs it needs next, is sent their results, and returns the cell's findings.
Plan = Generator[list[Run], list[Result], Result]


class Cell(Protocol):
    @property
    def label(self) -> Result:
        """The settings that open this cell's row."""

    @property
    def task(self) -> Task:
        """One of its tasks. All have the same subject and evidence."""

    @property
    def expected_runs(self) -> int: ...

    def plan(self) -> Plan: ...


class GaveUpError(RuntimeError):
    """No population up to the stated largest one learned the function."""


class RefusedError(RuntimeError):
    """A worker could not prove that it would compute what the client would."""


class RunFailedError(RuntimeError):
    def __init__(self, run: Run, cause: BaseException) -> None:
        if isinstance(cause, RefusedError):  # about the worker, and so the same for every run
            super().__init__(f"a worker refused the run: {cause}")
        else:
            super().__init__(f"run {run.index} (seed {run.seed}) failed: {type(cause).__name__}: {cause}")
        self.run_index, self.__cause__ = run.index, cause


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def identity_of(**settings: Any) -> str:
    return json.dumps(settings, sort_keys=True)


def distinct_labels(labels: list[str]) -> list[str]:
    """Repeats get a number, so that rows can be told apart."""
    counts: dict[str, int] = {}
    numbered = []
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
        numbered.append(label if counts[label] == 1 else f"{label} #{counts[label]}")
    return numbered


def not_numbers(result: Result) -> list[str]:
    """The findings that are, or hold, NaN."""
    return [name for name, value in result.items() if any(v != v for v in (value if type(value) is list else [value]))]


def execute(run: Run, stop: Stop = bool) -> Result:
    started = time.thread_time()
    try:
        return run.task.execute(run.seed, run.index, stop) | {"seconds": time.thread_time() - started}
    except SystemExit as error:  # it would end a worker, or the whole sweep
        raise RuntimeError(f"the function called exit({error.code!r})") from None
