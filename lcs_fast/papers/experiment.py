"""The procedure that all experiments share: sweeps, then a table, a figure and a comparison with the paper."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lcs_fast._base.writing import csv_bytes
from lcs_fast.plots import style
from lcs_fast.sweeps import GaveUpError, OutputFolder, Progress, read_sweep, run_sweep

_STORE = "runs"


@dataclass
class Experiment:
    """The user's settings for an experiment, which are the flags of `lcs-fast reproduce`, and what it finds."""

    out: Path
    quick: bool
    jobs: int
    progress: Progress
    data: Path | None
    search: str | None

    def run(self, name: str, procedure: Callable[[Self], None]) -> list[Path]:
        """Carry out the procedure, write the table, the comparison and the figure, and return their paths."""
        stem = f"{name}-quick" if self.quick else name  # Never overwrite what took an hour.
        files = [f"{stem}.csv", f"{stem}-comparison.csv", f"{stem}.png"]
        folder = OutputFolder(self.out)
        folder.claim(*files)
        self.out.mkdir(parents=True, exist_ok=True)
        self.tables: list[pd.DataFrame] = []
        self.comparison: list[dict[str, str]] = []
        procedure(self)
        table = pd.concat(self.tables).to_csv(index=False, float_format="%.6g", lineterminator="\n")
        folder.write(files[0], table.encode())
        folder.write(files[1], csv_bytes(self.comparison))
        folder.write(files[2], style.rendered(self._axes[0]))
        return [self.out / file for file in files]

    def sweep(self, **settings: Any) -> pd.DataFrame:
        """Run a sweep, and `record` its rows."""
        self.tables.append(pd.DataFrame(self._rows(settings)))
        return self.tables[-1]

    def curves(self, **settings: Any) -> pd.DataFrame:
        """Run a sweep, and return the learning curves of its runs."""
        self._rows(settings)
        return read_sweep(self.out / _STORE, "curves")

    def _rows(self, settings: dict[str, Any]) -> list[dict[str, Any]]:
        """All experiments share one store, so they resume, and reuse each other's runs."""
        if self.search:
            settings["search"] = self.search
        result = run_sweep(settings, self.out / _STORE, jobs=self.jobs, progress=self.progress)
        if result.failures:
            raise GaveUpError(result.failures[0]["failure"])
        return result.rows

    def record(self, **columns: Any) -> pd.DataFrame:
        """Add rows to the experiment's table. Columns that are added to the returned frame are written too."""
        self.tables.append(pd.DataFrame(columns))
        return self.tables[-1]

    def compare(self, quantity: str, ours: object, paper: object = "") -> None:
        """Add a line to the comparison."""
        self.comparison.append({"quantity": quantity, "lcs_fast": str(ours), "paper": str(paper)})

    def panels(self, rows: int, columns: int) -> Any:
        """Start the experiment's figure, and return its axes."""
        self._axes = style.panels(rows, columns)
        return self._axes


def exponent(x: ArrayLike, y: ArrayLike) -> float:
    """Return the slope of the least-squares line on logarithmic axes."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])
