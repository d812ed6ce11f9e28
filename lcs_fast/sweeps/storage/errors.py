"""The true cause of an error from SQLite, which reports several causes alike."""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

LOCK_NAME = ".runs.lock"


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into an `OSError` that names the file and the cause."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # damage can cause each of these
        raise _explain(path, error) from None


def damaged(path: Path, detail: object) -> OSError:
    """Make the error for a store that cannot be read."""
    return OSError(
        f"cannot use {path} as a sweep store: it is damaged or another kind of file ({detail}). Restore a copy, "
        "or move it away and repeat the command, which computes the runs again"
    )


def _explain(path: Path, error: Exception) -> OSError:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    if not name.startswith(("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM")):
        return damaged(path, error)
    files = (path.parent, path, path.with_name(path.name + "-wal"), path.with_name(LOCK_NAME))
    if protected := [file for file in files if file.exists() and not os.access(file, os.W_OK)]:
        return OSError(
            f"cannot write to the sweep store: {protected[0]} is read-only. Allow writing, or copy the folder"
        )
    if name.startswith(("BUSY", "LOCKED")) or name.endswith("LOCK"):
        if name.startswith("IOERR") or not _has_locks(path.parent):
            return OSError(f"cannot lock {path}: its file system offers no locks. Choose a folder on a local disk")
        return OSError(f"another sweep is using {path}; wait for it or choose another folder")
    if name in ("FULL", "IOERR_WRITE", "IOERR_FSYNC", "IOERR_TRUNCATE"):
        return OSError(
            f"cannot write to {path} ({error}): is the disk full? The runs stored so far are intact. "
            "Free some space and repeat the command."
        )
    if name.startswith("READONLY"):  # the file may be written, so its header must forbid it
        return damaged(path, error)
    return OSError(f"cannot use {path} as a sweep store: {error}")


def _has_locks(folder: Path) -> bool:
    """Whether a file that nobody else knows can be locked."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(Path(scratch, "lock"), timeout=0)) as database,
    ):
        database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        return True
    return False
