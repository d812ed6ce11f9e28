"""The files beside the store. One that has its usual name belongs to the latest grid, and is complete."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from lcs_fast._base.writing import csv_bytes
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.folder import OutputFolder

RESULTS = "results.csv"
PARTIAL = "results.partial.csv"
PLOT = "results.png"
REPORT = "report.html"
FIGURES = "report-figures"
TABLES = "report-tables"
REPORT_FOLDERS = (FIGURES, TABLES)
EARLIER = "earlier"
_PAUSE_SECONDS = 2.0


class Outputs:
    """The tables of a running sweep. Creating it raises `FileExistsError` if the user has taken one of their names."""

    def __init__(self, path: Path) -> None:
        self._folder = OutputFolder(path)
        self._folder.claim(RESULTS, PARTIAL, REPORT)
        for name in REPORT_FOLDERS:
            self._folder.claim_subfolder(name)
        self._saved = 0
        self._due = time.monotonic() + _PAUSE_SECONDS

    def retire(self) -> None:
        """Move the previous results and their report to `earlier/`."""
        folder = self._folder
        present = self._results_in("")
        folder.claim(*(f"{EARLIER}/{name}" for name in present))
        if RESULTS in present:
            folder.remove(*self._results_in(f"{EARLIER}/"))
        elif REPORT in present:  # that of an unfinished sweep displaces only the report
            folder.remove(*self._report_files_in(f"{EARLIER}/"))
        for name in present:
            folder.move(name, f"{EARLIER}/{name}")
        folder.remove(PARTIAL)
        for name in REPORT_FOLDERS if REPORT in present else ():
            with contextlib.suppress(OSError):  # it stays if the user has put files into it
                (folder.path / name).rmdir()

    def _results_in(self, prefix: str) -> list[str]:
        names = (prefix + name for name in (RESULTS, PLOT, REPORT))
        return [*filter(self._folder.owns, names), *self._report_files_in(prefix)]

    def _report_files_in(self, prefix: str) -> list[str]:
        return [file for name in REPORT_FOLDERS for file in self._folder.own_files(prefix + name)]

    @contextlib.contextmanager
    def saving(self, rows: Mapping[int, Result]) -> Iterator[None]:
        """Save the rows when the block ends: as the results, or as partial ones if it raises."""
        try:
            yield
        except BaseException:
            with contextlib.suppress(OSError):  # the first error says more
                self._save_partial(rows)
            raise
        self._save(RESULTS, rows)
        self._folder.remove(PARTIAL)

    def save_if_due(self, rows: Mapping[int, Result]) -> None:
        """Save the cells that have ended, but spend at most 2% of the time on that."""
        started = time.monotonic()
        if started >= self._due:
            with contextlib.suppress(FileExistsError):  # the user has edited it, which is no reason to stop
                self._save_partial(rows)
            self._due = started + max(_PAUSE_SECONDS, 50 * (time.monotonic() - started))

    def _save_partial(self, rows: Mapping[int, Result]) -> None:
        if len(rows) > self._saved and not self._folder.owns(RESULTS):
            self._save(PARTIAL, rows)
            self._saved = len(rows)

    def _save(self, name: str, rows: Mapping[int, Result]) -> None:
        self._folder.write(name, csv_bytes([row for _, row in sorted(rows.items())]))
