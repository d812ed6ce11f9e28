"""The formats of a sweep's SQLite store, and the files that releases without a ledger left in a folder."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

APPLICATION_ID = int.from_bytes(b"LCSF")
# Entry i turns format i into format i + 1, and a new store passes through all of them.
_STEPS = [
    f"""
    CREATE TABLE runs (key TEXT PRIMARY KEY, settings TEXT, seed INTEGER, result TEXT);
    PRAGMA application_id = {APPLICATION_ID};
    """,
    """
    ALTER TABLE runs ADD COLUMN function TEXT DEFAULT '';
    ALTER TABLE runs ADD COLUMN evidence TEXT DEFAULT '';
    ALTER TABLE runs ADD COLUMN checksum TEXT;
    UPDATE runs SET checksum = checksum(CAST(key AS BLOB), CAST(result AS BLOB));
    """,
    """
    ALTER TABLE runs ADD COLUMN versions TEXT;
    ALTER TABLE runs ADD COLUMN recipe TEXT;
    ALTER TABLE runs ADD COLUMN curve BLOB;
    CREATE TABLE grid (record TEXT);
    CREATE TABLE cells (number INTEGER PRIMARY KEY, ended INTEGER, row TEXT, record TEXT);
    """,
    "",  # Format 4 only adds keys to the JSON of the records, and its readers have defaults for them.
]
FORMAT_VERSION = len(_STEPS)

# How a sweep's files begin.
_TABLE = rb"(function|data|problem),[^\n]*\b(runs_averaged|macroclassifiers|median_generations|failure)\b"
_BEGINNINGS = {
    "results.csv": _TABLE,
    "results.partial.csv": _TABLE,
    "results.png": rb"\x89PNG.{8}IHDR\0\0\x02\x80\0\0\x01\xb8.{,40}Matplotlib",  # of 640 by 440 pixels
    "report.html": rb"<!DOCTYPE html>.*</title></head><body><h1>Sweep: ",
    "report-figures/[0-9][0-9]*-*.pdf": rb"%PDF.*Matplotlib",
    "report-figures/[0-9][0-9]*-*.svg": rb"<\?xml.*Matplotlib",
}


def migrate_store(database: sqlite3.Connection, version: int) -> None:
    """Bring a store from `version` to the present format in one transaction. It must have the function `checksum`."""
    # Setting the version also shows now that the file takes writes.
    database.executescript(f"BEGIN; {''.join(_STEPS[version:])} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def files_of_old_release(folder: Path) -> Iterator[Path]:
    """Give the files that a sweep or an experiment seems to have written, in a release that kept no ledger."""
    if (folder / "runs.sqlite").exists():
        for pattern, beginning in _BEGINNINGS.items():
            yield from _matching(folder, pattern, beginning)
            yield from _matching(folder / "earlier", pattern, beginning)
    for comparison in _matching(folder, "*-comparison.csv", b"quantity,lcs_fast,paper\n"):
        stem = comparison.name.removesuffix("-comparison.csv")
        yield from filter(Path.is_file, [comparison, folder / f"{stem}.csv", folder / f"{stem}.png"])


def _matching(folder: Path, pattern: str, beginning: bytes) -> list[Path]:
    return [file for file in folder.glob(pattern) if file.is_file() and re.match(beginning, file.read_bytes(), re.S)]
