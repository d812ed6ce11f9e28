"""The files beside the store. One that has its usual name belongs to the latest grid, and is complete."""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from lcs_fast._base.text import save_rows
from lcs_fast.sweeps.runs import Result

RESULTS, PARTIAL, PLOT = "results.csv", "results.partial.csv", "results.png"
REPORT, FIGURES = "report.html", "report-figures"
EARLIER = "earlier"
_PAUSE_SECONDS = 2.0


class Outputs:
    def __init__(self, folder: Path, rows: Mapping[int, Result]) -> None:
        """`rows` grows as cells end."""
        self._folder, self._rows = folder, rows
        self._saved, self._due = 0, time.monotonic() + _PAUSE_SECONDS

    def retire(self) -> None:
        (self._folder / PARTIAL).unlink(missing_ok=True)
        names, earlier = (RESULTS, PLOT, REPORT, FIGURES), self._folder / EARLIER
        if present := [name for name in names if (self._folder / name).exists()]:
            earlier.mkdir(exist_ok=True)
            for name in names if RESULTS in present else present:  # the report of an unfinished sweep displaces less
                if (earlier / name).is_dir():
                    shutil.rmtree(earlier / name)
                (earlier / name).unlink(missing_ok=True)
            for name in present:
                (self._folder / name).rename(earlier / name)

    def save_if_due(self) -> None:
        if (started := time.monotonic()) >= self._due:
            self.save_partial()
            self._due = started + max(_PAUSE_SECONDS, 50 * (time.monotonic() - started))

    def save_partial(self) -> None:
        if len(self._rows) > self._saved and not (self._folder / RESULTS).exists():
            save_rows(self._folder / PARTIAL, [row for _, row in sorted(self._rows.items())])
            self._saved = len(self._rows)

    def save_whole(self) -> None:
        save_rows(self._folder / RESULTS, [row for _, row in sorted(self._rows.items())])
        (self._folder / PARTIAL).unlink(missing_ok=True)
