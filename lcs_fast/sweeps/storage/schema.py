"""The store's tables, the way from each format to the next, and opening one to read."""

import contextlib
import json
import os
import sqlite3
from pathlib import Path
from typing import Any

from lcs_fast.sweeps.runs import Result, digest
from lcs_fast.sweeps.storage.errors import damaged, explained

FORMAT_VERSION = 3
FILE_NAME = "runs.sqlite"
_APPLICATION_ID = int.from_bytes(b"LCSF")
_WAIT_SECONDS = 2.0  # a sweep and its readers shut each other out only while they open or close the file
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
    [
        "ALTER TABLE runs ADD COLUMN versions TEXT",
        "ALTER TABLE runs ADD COLUMN recipe TEXT",
        "ALTER TABLE runs ADD COLUMN curve BLOB",
        "CREATE TABLE grid (record TEXT)",
        "CREATE TABLE cells (number INTEGER PRIMARY KEY, ended INTEGER, row TEXT, record TEXT)",
    ],
]


def connect(target: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(target, timeout=_WAIT_SECONDS, isolation_level=None, uri=isinstance(target, str))
    database.text_factory = bytes  # damaged text need not be UTF-8
    database.create_function("checksum", 2, checksum, deterministic=True)
    return database


def value(database: sqlite3.Connection, query: str, *arguments: Any) -> Any:
    return (database.execute(query, arguments).fetchone() or [None])[0]


def format_of(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    version = value(database, "PRAGMA user_version")
    if value(database, "SELECT count(*) FROM sqlite_master"):
        if value(database, "PRAGMA application_id") != _APPLICATION_ID:
            raise ValueError(f"{path} is not a sweep store; choose another output folder")
        if version > FORMAT_VERSION:
            raise ValueError(f"{path} has format {version}; upgrade lcs_fast to use it")
        if version < 1:
            raise damaged(path, "it has no format version")
    elif version:
        raise damaged(path, "its table is gone")
    return version


def migrate(database: sqlite3.Connection, version: int) -> None:
    database.execute("BEGIN")
    for statements in _MIGRATIONS[version:]:
        for statement in statements:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # also shows now that the file takes writes
    database.execute("COMMIT")


def open_to_read(path: Path) -> sqlite3.Connection:
    """A snapshot in today's format, even during a sweep. The file keeps its own format."""
    if not path.is_file():
        raise FileNotFoundError(f"{path.parent} holds no sweep: it has no {FILE_NAME}")
    # Only a connection that may write removes SQLite's side files again.
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    mode = "mode=rw" if writable else "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with explained(path), contextlib.ExitStack() as cleanup:
        database = cleanup.enter_context(contextlib.closing(connect(f"{path.resolve().as_uri()}?{mode}")))
        database.executescript("PRAGMA query_only = ON; BEGIN;")
        if (version := format_of(database, path)) == FORMAT_VERSION:
            cleanup.pop_all()
            return database
        copy = connect("")  # a temporary file
        database.backup(copy)
        migrate(copy, version)
        return copy


def checksum(key: bytes | None, result: bytes | None) -> str:
    return digest(b"%b %b" % (key or b"", result or b""))


def intact(key: str, text: Any, stored_checksum: Any) -> Result | None:
    if isinstance(text, bytes) and stored_checksum == checksum(key.encode(), text).encode():
        with contextlib.suppress(ValueError):  # it may have been damaged before it had a checksum
            return json.loads(text)
    return None
