"""The files beside the store. One that has its usual name belongs to the latest grid, and is complete."""

import contextlib
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from lcs_fast._base.writing import csv_bytes
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.folder import OutputFolder
from lcs_fast.sweeps.storage.schema import FILE_NAME

RESULTS = "results.csv"
PARTIAL = "results.partial.csv"
PLOT = "results.png"
REPORT = "report.html"
FIGURES = "report-figures"
EARLIER = "earlier"
_PAUSE_SECONDS = 2.0

# How the files begin that the releases without a ledger wrote.
_OLD_TABLE = rb"(function|data|problem),[^\n]*\b(runs_averaged|macroclassifiers|median_generations|failure)\b"
_OLD_FILES = {
    RESULTS: _OLD_TABLE,
    PARTIAL: _OLD_TABLE,
    PLOT: rb"\x89PNG.{8}IHDR\0\0\x02\x80\0\0\x01\xb8.{,40}Matplotlib",  # of 640 by 440 pixels
    REPORT: rb"<!DOCTYPE html>.*</title></head><body><h1>Sweep: ",
    f"{FIGURES}/[0-9][0-9]*-*.pdf": rb"%PDF.*Matplotlib",
    f"{FIGURES}/[0-9][0-9]*-*.svg": rb"<\?xml.*Matplotlib",
}


def sweep_folder(path: Path) -> OutputFolder:
    """The folder of a sweep, which may have been made by any release."""
    return OutputFolder(path, _from_old_release)


def _from_old_release(path: Path) -> Iterator[Path]:
    if (path / FILE_NAME).exists():
        for names, beginning in _OLD_FILES.items():
            for file in (*path.glob(names), *path.glob(f"{EARLIER}/{names}")):
                if file.is_file() and re.match(beginning, file.read_bytes(), re.DOTALL):
                    yield file


class Outputs:
    """The tables of a running sweep. Creating it raises `FileExistsError` if the user has taken one of their names."""

    def __init__(self, path: Path) -> None:
        self._folder = sweep_folder(path)
        self._folder.claim(RESULTS, PARTIAL, REPORT)
        self._folder.claim_subfolder(FIGURES)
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
            folder.remove(*folder.own_files(f"{EARLIER}/{FIGURES}"))
        for name in present:
            folder.move(name, f"{EARLIER}/{name}")
        folder.remove(PARTIAL)
        if REPORT in present:
            with contextlib.suppress(OSError):  # it stays if the user has put files into it
                (folder.path / FIGURES).rmdir()

    def _results_in(self, prefix: str) -> list[str]:
        names = (prefix + name for name in (RESULTS, PLOT, REPORT))
        return [*filter(self._folder.owns, names), *self._folder.own_files(prefix + FIGURES)]

    def save_if_due(self, rows: Mapping[int, Result]) -> None:
        """Save the cells that have ended, but spend at most 2% of the time on that."""
        if (started := time.monotonic()) >= self._due:
            with contextlib.suppress(FileExistsError):  # the user has edited it, which is no reason to stop
                self.save_partial(rows)
            self._due = started + max(_PAUSE_SECONDS, 50 * (time.monotonic() - started))

    def save_partial(self, rows: Mapping[int, Result]) -> None:
        if len(rows) > self._saved and not self._folder.owns(RESULTS):
            self._save(PARTIAL, rows)
            self._saved = len(rows)

    def save_whole(self, rows: Mapping[int, Result]) -> None:
        self._save(RESULTS, rows)
        self._folder.remove(PARTIAL)

    def _save(self, name: str, rows: Mapping[int, Result]) -> None:
        self._folder.write(name, csv_bytes([row for _, row in sorted(rows.items())]))
