"""Finished runs in SQLite, one transaction each, and the cells of the grid that ran last."""

import contextlib
import functools
import json
import logging
import sqlite3
from pathlib import Path
from typing import Any

from lcs_fast._base.text import printable
from lcs_fast.sweeps.runs import Evidence, Result, Run, not_numbers
from lcs_fast.sweeps.storage import schema
from lcs_fast.sweeps.storage.errors import LOCK_NAME, explained

_CHANGES = {  # the most telling first
    "code": "its code has changed",
    "state": "a value that it holds or refers to has changed",
    "source": "a module that it uses has been edited",
    "libraries": "a library that it uses has changed",
    "values": "it returns other values",
}


class StoredRuns:
    """Finds runs, and says why those of a user's code will not serve. No folder means no file."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / schema.FILE_NAME if folder else Path(":memory:")
        self._on_disk = folder is not None
        self._told: set[str] = set()
        self._cleanup = contextlib.ExitStack()
        try:
            with explained(self._path):
                self._database = self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> sqlite3.Connection:
        database = schema.open_to_read(self._path) if self._on_disk else schema.connect(self._path)
        self._cleanup.callback(database.close)
        if not self._on_disk:
            schema.migrate(database, 0)
        return database

    def get(self, run: Run) -> Result | None:
        evidence = run.task.evidence
        row = self._execute("SELECT result, checksum FROM runs WHERE key = ?", run.key).fetchone()
        if not row:
            self._say_why_not(run, evidence)
            return None
        if (result := schema.intact(run.key, *row)) is None:
            self._tell(f"{self._path} holds a damaged run, which is computed again.")
        return None if result is None or not_numbers(result) else result

    def close(self) -> None:
        self._cleanup.close()

    def _say_why_not(self, run: Run, now: Evidence) -> None:
        if not (self._on_disk and now.parts):
            return
        for doubt in now.doubts:
            self._tell(doubt)
        if "roles" not in now.parts and self._execute("SELECT 1 FROM runs WHERE key = ?", run.bare_key).fetchone():
            about = now.about or "some runs"
            self._tell(f"Computing {about} again: what an earlier lcs_fast stored is not certainly the same.")
        if now.about and not now.doubts:
            latest, stored = self._evidence_at_start
            if now.text.encode() not in stored and isinstance(before := latest.get(now.about.encode()), bytes):
                changed = [told for part, told in _CHANGES.items() if f'"{now.parts[part]}"'.encode() not in before]
                if changed:
                    self._tell(f"Computing {now.about} again: {changed[0]} since its runs were stored.")

    @functools.cached_property
    def _evidence_at_start(self) -> tuple[dict[bytes, Any], set[bytes]]:
        """The latest for each function, and all."""
        query = "SELECT function, evidence FROM runs WHERE function != '' GROUP BY 1, 2 ORDER BY max(rowid)"
        with explained(self._path):
            rows = self._database.execute(query).fetchall()
        return dict(rows), {text for _, text in rows}

    def _execute(self, statement: str, *arguments: Any) -> sqlite3.Cursor:
        with explained(self._path):
            return self._database.execute(statement, arguments)

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            logging.getLogger("lcs_fast").warning("%s", printable(message))


class Store(StoredRuns):
    """Holds the folder's lock until closed. The system frees it if the process dies.

    With `recompute`, only runs stored from now on are found.
    """

    def __init__(self, folder: Path | None, *, recompute: bool = False) -> None:
        self._written: set[str] | None = set() if recompute else None
        self._dropped: set[str] = set()
        super().__init__(folder)

    def _open(self) -> sqlite3.Connection:
        if not self._on_disk:
            return super()._open()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # The lock is a file of its own, so that others can read the store meanwhile.
        lock = sqlite3.connect(self._path.with_name(LOCK_NAME), timeout=0, isolation_level=None)
        self._cleanup.callback(lock.close)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        database = schema.connect(self._path)
        self._cleanup.callback(database.close)
        schema.migrate(database, schema.format_of(database, self._path))
        # A commit then survives a killed process without waiting for the disk.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        return database

    def get(self, run: Run) -> Result | None:
        if self._written is None or run.key in self._written:
            return super().get(run)
        self.drop([run.task.evidence])
        return None

    def put(self, run: Run, result: Result) -> None:
        kept = {name: value for name, value in result.items() if name not in ("versions", "curve")}
        key, text, evidence = run.key, json.dumps(kept), run.task.evidence
        recipe = json.dumps(run.task.recipe | {"sweep_seed": run.sweep_seed, "index": run.index})
        self._execute(
            "INSERT OR REPLACE INTO runs (key, settings, seed, result, function, evidence, checksum, versions, recipe, "
            "curve) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(key, run.task.identity, run.seed, text, evidence.about, evidence.text),
            *(schema.checksum(key.encode(), text.encode()), result["versions"], recipe),
            result["curve"] if self._on_disk else None,
        )
        if self._written is not None:
            self._written.add(key)

    def drop(self, evidence: list[Evidence]) -> None:
        """Before recomputing: delete all runs of the user's code as it stands, so that none outlives the new ones."""
        if texts := {item.text for item in evidence if item.about} - self._dropped:
            self._execute("DELETE FROM runs WHERE evidence IN (SELECT value FROM json_each(?))", json.dumps([*texts]))
            self._dropped |= texts

    def holds_grid(self, record: Result) -> bool:
        return bool(self._execute("SELECT 1 FROM grid WHERE record = ?", json.dumps(record)).fetchone())

    def begin_grid(self, record: Result) -> None:
        for statement in ("BEGIN", "DELETE FROM cells", "DELETE FROM grid"):
            self._execute(statement)
        self._execute("INSERT INTO grid VALUES (?)", json.dumps(record))
        self._execute("COMMIT")

    def put_cell(self, number: int, row: Result, ended: bool, record: Result | None = None) -> None:
        """Until a cell has ended, its row holds only its settings."""
        if self._on_disk:
            values = number, ended, json.dumps(row), json.dumps(record or {})
            self._execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", *values)
