"""What an experiment is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps import GaveUpError, SweepResult, run_sweep
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.scheduler import Progress


@dataclass(frozen=True)
class Setup:
    out: Path
    quick: bool
    jobs: int
    progress: Progress
    data: Path | None
    search: str | None = None

    def sweep(self, **settings: Any) -> SweepResult:
        """All experiments share one store, so they resume, and reuse each other's runs."""
        settings |= {"search": self.search} if self.search else {}
        result = run_sweep(settings, self.out / "runs", jobs=self.jobs, progress=self.progress)
        if result.failures:
            raise GaveUpError(result.failures[0]["failure"])
        return result


@dataclass(frozen=True)
class Report:
    rows: list[Result]
    comparison: list[tuple[str, str, str]]  # a quantity, our value and the paper's
    ax: Any  # any axes of the figure


def column(rows: Sequence[Result], name: str, **where: Any) -> Array:
    return np.array([row[name] for row in rows if all(row[key] == value for key, value in where.items())])


def exponent(x: Array, y: Array) -> float:
    """The slope of the least-squares line on logarithmic axes."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])
