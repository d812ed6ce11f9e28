"""Opens a sweep's SQLite file, to read or to write.

`runs.sqlite` has format 4, which SQLite's `user_version` records. It has three tables:

- `runs` has the columns `key, settings, seed, result, function, evidence, checksum, versions, recipe, curve`. Of these,
  `settings`, `result`, `evidence` and `recipe` are JSON.
- `grid` has one `record`, which describes the latest grid in JSON.
- `cells` has `number, ended, row, record`, of which the last two are JSON. The record lists the cell's runs, its trail,
  its goal and the limits of its findings.

A `curve` is compressed with zlib. It holds a line of JSON with the names of the columns, then the first column as
little-endian int64, and then the others as float32.

A sweep migrates earlier formats in place, and keeps every row. Reading leaves the file as it is. Runs of formats 1 and
2 are reused and can be replayed, but have no curves or versions until they are recomputed. Those formats kept no grid
either, so the sweep must be repeated before it can have a report.

Runs of the user's own code that an earlier release stored stay in the store, and can be read and replayed. A sweep
computes them again once, since those releases recognised code in another way.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lcs_fast._store.migrations.sweeps import APPLICATION_ID, FORMAT_VERSION, migrate_store
from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.storage.errors import LOCK_NAME, damaged, explained

FILE_NAME = "runs.sqlite"
_WAIT_SECONDS = 2.0  # a sweep and its readers shut each other out only while they open or close the file


class Database(contextlib.ExitStack):
    """The store in a folder, in today's format. Without a folder it lives in memory.

    A writer migrates the file, and holds the folder's lock until it is closed or its process dies. A reader gets a
    snapshot, even during a sweep, and leaves the file in its own format.
    """

    def __init__(self, folder: Path | None, *, writing: bool) -> None:
        super().__init__()
        self.path = (folder or Path()) / FILE_NAME
        try:
            with explained(self.path):
                if folder is None:
                    migrate_store(self._connect(":memory:"), 0)
                elif writing:
                    self._open_to_write()
                else:
                    self._open_to_read()
        except BaseException:
            self.close()
            raise

    def rows(self, statement: str, *arguments: Any) -> Iterator[Any]:
        """Give a query's rows one by one. Text comes as bytes, since damaged text need not be UTF-8."""
        with explained(self.path):
            for row in self._connection.execute(statement, arguments):  # noqa: UP028 (it would close a closed cursor)
                yield row

    def execute(self, statement: str, *arguments: Any) -> list[Any]:
        """Execute a statement, and give all its rows."""
        return list(self.rows(statement, *arguments))

    def _connect(self, target: Path | str, timeout: float = _WAIT_SECONDS) -> sqlite3.Connection:
        """The latest connection is the one that statements go to."""
        connection = sqlite3.connect(target, timeout=timeout, isolation_level=None, uri=isinstance(target, str))
        self.callback(connection.close)
        connection.text_factory = bytes
        connection.create_function("checksum", 2, checksum)
        self._connection = connection
        return connection

    def _open_to_write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # The lock is a file of its own, so that others can read the store meanwhile.
        lock = self._connect(self.path.with_name(LOCK_NAME), timeout=0)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        file = self._connect(self.path)
        migrate_store(file, self._format())
        # A commit then survives a killed process without waiting for the disk.
        file.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")

    def _open_to_read(self) -> None:
        path = self.path
        if not path.is_file():
            raise FileNotFoundError(f"{path.parent} holds no sweep: it has no {FILE_NAME}")
        if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
            mode = "mode=rw"  # only such a connection removes SQLite's side files again
        else:
            mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
        file = self._connect(f"{path.resolve().as_uri()}?{mode}")
        file.executescript("PRAGMA query_only = ON; BEGIN;")
        version = self._format()
        if version < FORMAT_VERSION:
            copy = self._connect("")  # a temporary file
            file.backup(copy)
            file.close()
            migrate_store(copy, version)

    def _format(self) -> int:
        """An empty file has format 0."""
        ((version, application, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        )
        if tables and application != APPLICATION_ID:
            raise ValueError(f"{self.path} is not a sweep store; choose another output folder")
        if version < 0 or bool(version) != bool(tables):
            raise damaged(self.path, "its tables or its format's version are gone")
        if version > FORMAT_VERSION:
            raise ValueError(f"{self.path} has format {version}; upgrade lcs_fast to use it")
        return version


def checksum(key: bytes | None, result: bytes | None) -> str:
    """Digest a run's key and result, as they are stored."""
    return digest(b"%b %b" % (key or b"", result or b""))


def intact(key: bytes, text: Any, stored_checksum: Any) -> Result | None:
    """Give a stored result, or None if it is damaged."""
    with contextlib.suppress(TypeError, ValueError):  # it may have been damaged before it had a checksum
        if stored_checksum == checksum(key, text).encode():
            return json.loads(text)
    return None
