"""Finished runs in SQLite, one transaction each."""

import contextlib
import json
import logging
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from lcs_fast._base.text import printable
from lcs_fast.sweeps.runs import Evidence, Result, Run, digest, not_numbers
from lcs_fast.sweeps.store_errors import damaged, explain

FORMAT_VERSION = 2
FILE_NAME = "runs.sqlite"
_APPLICATION_ID = int.from_bytes(b"LCSF")
# Entry i turns format i into format i + 1, and a new store passes through all of them.
_MIGRATIONS = [
    [
        "CREATE TABLE runs (key TEXT PRIMARY KEY, settings TEXT, seed INTEGER, result TEXT)",
        f"PRAGMA application_id = {_APPLICATION_ID}",
    ],
    [
        "ALTER TABLE runs ADD COLUMN function TEXT DEFAULT ''",
        "ALTER TABLE runs ADD COLUMN evidence TEXT DEFAULT ''",
        "ALTER TABLE runs ADD COLUMN checksum TEXT",
        "UPDATE runs SET checksum = checksum(CAST(key AS BLOB), CAST(result AS BLOB))",
    ],
]
_CHANGES = {  # the most telling first
    "code": "its code has changed",
    "state": "a value that it holds or refers to has changed",
    "source": "a module that it uses has been edited",
    "libraries": "a library that it uses has changed",
    "values": "it returns other values",
}


class Store:
    """Holds the folder's lock until closed. The system frees it if the process dies. No folder means no file.

    With `recompute`, only runs stored from now on are found. With `dry`, the file keeps its format and content.
    """

    def __init__(self, folder: Path | None, *, recompute: bool = False, dry: bool = False) -> None:
        self._path = folder / FILE_NAME if folder else Path(":memory:")
        self._written: set[str] | None = set() if recompute else None
        self._told: set[str] = set()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            try:
                self._open(dry)
            except BaseException:
                self._database.close()
                raise

    def _open(self, dry: bool) -> None:
        database = self._database
        database.text_factory = bytes  # damaged text need not be UTF-8
        database.create_function("checksum", 2, _checksum, deterministic=True)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        version = self._value("PRAGMA user_version")
        if self._value("SELECT count(*) FROM sqlite_master"):
            if self._value("PRAGMA application_id") != _APPLICATION_ID:
                raise ValueError(f"{self._path} is not a sweep store; choose another output folder")
            if version > FORMAT_VERSION:
                raise ValueError(f"{self._path} has format {version}; upgrade lcs_fast to use it")
            if version < 1:
                raise damaged(self._path, "it has no format version")
        elif version:
            raise damaged(self._path, "its table is gone")
        database.execute("BEGIN")
        for statements in _MIGRATIONS[version:]:
            for statement in statements:
                database.execute(statement)
        if not dry:
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # also shows now that the file takes writes
            database.execute("COMMIT")
            # A commit then survives a killed process without waiting for the disk.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")

    def get(self, run: Run) -> Result | None:
        key = run.key
        if self._written is not None and key not in self._written:
            return None
        with self._explained():
            row = self._database.execute("SELECT result, checksum FROM runs WHERE key = ?", (key,)).fetchone()
            if not row and key != run.bare_key and self._value("SELECT 1 FROM runs WHERE key = ?", run.bare_key):
                about = run.task.evidence.about or "some runs"
                self._tell(f"Computing {about} again: what an earlier lcs_fast stored is not certainly the same.")
        if not row:
            return None
        if (result := _intact(key, *row)) is None:
            self._tell(f"{self._path} holds a damaged run, which is computed again.")
        return None if result is None or not_numbers(result) else result

    def put(self, run: Run, result: Result) -> None:
        key, text, evidence = run.key, json.dumps(result), run.task.evidence
        checksum = _checksum(key.encode(), text.encode())
        with self._explained():
            self._database.execute(
                "INSERT OR REPLACE INTO runs (key, settings, seed, result, function, evidence, checksum) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (key, run.task.identity, run.seed, text, evidence.about, evidence.text, checksum),
            )
        if self._written is not None:
            self._written.add(key)

    def review(self, functions: Collection[Evidence]) -> None:
        """Say why a function's stored runs will not serve. When recomputing, drop them, so that none outlives it."""
        if not functions:
            return
        with self._explained():
            if self._written is not None:
                texts = json.dumps([evidence.text for evidence in functions])
                self._database.execute("DELETE FROM runs WHERE evidence IN (SELECT value FROM json_each(?))", (texts,))
                return
            rows = self._database.execute(
                "SELECT function, evidence FROM runs WHERE function != '' GROUP BY 1, 2 ORDER BY max(rowid)"
            ).fetchall()
        latest, stored = dict(rows), {text for _, text in rows}
        for now in (evidence for evidence in functions if not evidence.parts["doubt"]):  # a doubt is reason enough
            if now.text.encode() not in stored and isinstance(before := latest.get(now.about.encode()), bytes):
                changed = [told for part, told in _CHANGES.items() if f'"{now.parts[part]}"'.encode() not in before]
                if changed:
                    self._tell(f"Computing {now.about} again: {changed[0]} since its runs were stored.")

    def close(self) -> None:
        self._database.close()

    def _value(self, query: str, *arguments: Any) -> Any:
        return (self._database.execute(query, arguments).fetchone() or [None])[0]

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            logging.getLogger("lcs_fast").warning("%s", printable(message))

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # damage can cause each of these
            raise explain(self._path, error) from None


def _checksum(key: bytes | None, result: bytes | None) -> str:
    return digest(b"%b %b" % (key or b"", result or b""))


def _intact(key: str, text: Any, checksum: Any) -> Result | None:
    if isinstance(text, bytes) and checksum == _checksum(key.encode(), text).encode():
        with contextlib.suppress(ValueError):  # it may have been damaged before it had a checksum
            return json.loads(text)
    return None
