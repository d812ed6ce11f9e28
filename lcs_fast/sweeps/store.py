"""Finished runs in SQLite, one transaction each."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from lcs_fast.sweeps.runs import Result, Run

FORMAT_VERSION = 1
FILE_NAME = "runs.sqlite"
_APPLICATION_ID = int.from_bytes(b"LCSF")
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE runs (key TEXT PRIMARY KEY, settings TEXT, seed INTEGER, result TEXT);
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


class Store:
    """Holds the folder's lock until closed. The system frees it if the process dies. No folder means no file."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / FILE_NAME if folder else ":memory:"
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            try:
                self._open()
            except BaseException:
                self._database.close()
                raise

    def _open(self) -> None:
        database = self._database
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        if database.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            database.executescript(_SCHEMA)
        if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise ValueError(f"{self._path} is not a sweep store; choose another output folder")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise ValueError(f"{self._path} has format {version}; upgrade lcs_fast to use it")
        # A commit then survives a killed process without waiting for the disk.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")

    def get(self, run: Run) -> Result | None:
        with self._explained():
            row = self._database.execute("SELECT result FROM runs WHERE key = ?", (run.key,)).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, run: Run, result: Result) -> None:
        row = run.key, run.task.identity, run.seed, json.dumps(result)
        with self._explained():
            self._database.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", row)

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = error.sqlite_errorname
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                raise OSError(f"another sweep is using {self._path}; wait for it or choose another folder") from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise OSError(
                    f"cannot write to {self._path} ({error}): is the disk full? The runs stored so far are "
                    "intact. Free some space and repeat the command."
                ) from None
            raise OSError(f"cannot use {self._path} as a sweep store: {error}") from None
