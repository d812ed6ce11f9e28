"""The vocabulary of a sweep: a cell plans runs, and a run is one seeded execution of a task."""

import functools
import hashlib
import json
import math
import platform
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numba
import numpy as np

from lcs_fast._base.version import BUILD

if TYPE_CHECKING:
    from lcs_fast.sweeps.subjects.task import Task

Result = dict[str, Any]
Stop = Callable[[], bool]


@dataclass(frozen=True)
class Evidence:
    """What a stored run must share with a new one, beyond their identity, to stand for it. It moves no seed."""

    about: str = ""  # names the function and its arguments
    parts: dict[str, str] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()  # why no stored run will serve

    @functools.cached_property
    def text(self) -> str:
        return identity_of(**self.parts) if self.parts else ""


@dataclass(frozen=True)
class Run:
    """One seeded execution of a task. Its seed derives from its `bare_key`, and it is stored under its `key`."""

    task: "Task"
    index: int

    @functools.cached_property
    def bare_key(self) -> str:
        return digest(f"{self.task.identity} {self.task.sweep_seed} {self.index}".encode())

    @functools.cached_property
    def key(self) -> str:
        evidence = self.task.evidence.text
        return digest(f"{self.bare_key} {evidence}".encode()) if evidence else self.bare_key

    @property
    def seed(self) -> int:
        return int(self.bare_key[:13], 16)  # 52 bits survive JSON and spreadsheets


class GaveUpError(RuntimeError):
    """Raised by `bisect` if no value within the search's limits meets its criterion."""


class RefusedError(RuntimeError):
    """A worker could not prove that it would compute what the client would."""


class RunFailedError(RuntimeError):
    def __init__(self, run: Run, cause: BaseException) -> None:
        if isinstance(cause, RefusedError):  # about the worker, and so the same for every run
            super().__init__(f"a worker refused the run: {cause}")
        else:
            super().__init__(f"run {run.index} (seed {run.seed}) failed: {type(cause).__name__}: {cause}")
        self.__cause__ = cause


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def identity_of(**settings: Any) -> str:
    return json.dumps(settings, sort_keys=True)


def distinct_labels(labels: list[str]) -> list[str]:
    """Return the labels, with a number on each repeat, so that rows can be told apart."""
    counts: dict[str, int] = {}
    numbered = []
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
        numbered.append(label if counts[label] == 1 else f"{label} #{counts[label]}")
    return numbered


def not_numbers(result: Result) -> list[str]:
    """Return the findings that are, or hold, NaN."""
    listed = {name: [value] if isinstance(value, float) else value for name, value in result.items()}
    return [name for name, values in listed.items() if isinstance(values, list) and any(map(math.isnan, values))]


@functools.cache
def versions(libraries: frozenset[str]) -> str:
    """Name the versions of what every run uses, and of those of these packages that state one."""
    usual = f"lcs_fast {BUILD}, Numba {numba.__version__}, NumPy {np.__version__}, Python {platform.python_version()}"
    names = sorted(libraries - {"numba", "numpy"})
    others = {name: getattr(sys.modules.get(name), "__version__", "") for name in names}
    return ", ".join([usual, *(f"{name} {version}" for name, version in others.items() if version)])


def never() -> bool:
    return False


def execute(run: Run, stop: Stop = never, keep: Callable[[Any], object] | None = None) -> Result:
    """Return what the store keeps of a run, or nothing once `stop()` is true. `keep` is given the finished model."""
    if run.task.swept.is_compared:
        run.task.warm_up_once()
    started = time.thread_time()
    try:
        model, result = run.task.run(run.seed, run.index, stop)
    except SystemExit as error:  # it would end a worker, or the whole sweep
        raise RuntimeError(f"the function called exit({error.code!r})") from None
    if not result:
        return {}
    if keep:
        keep(model)
    return result | {"versions": versions(run.task.libraries), "seconds": time.thread_time() - started}
