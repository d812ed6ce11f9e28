"""Writing a file so that it is complete or as it was, whenever the process ends."""

import contextlib
import errno
import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from lcs_fast._base.text import column_names, write_csv

if sys.platform != "win32":
    import fcntl


def user_path(path: str | os.PathLike[str]) -> Path:
    """Return the path that a user means, in which a leading `~` is the home folder."""
    return Path(os.path.expanduser(path))


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Return dictionaries as the content of a CSV file, with floats to six digits."""
    header = column_names(rows)
    text = io.StringIO()
    write_csv(text, header, ([_rounded(row.get(name)) for name in header] for row in rows))
    return text.getvalue().encode()


def _rounded(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) else value


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write `content` in the way of `replacing`."""
    with replacing(path) as stream:
        stream.write(content)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a stream to a temporary file, which takes the place of `path` only once it is complete.

    As with `open`, a symbolic link is followed, an existing file keeps its permissions, and a read-only one is refused.
    """
    target = Path(os.path.realpath(user_path(path)))
    prefix = f".{target.name[:100]}."
    try:
        if os.path.lexists(target):
            if not target.is_file():
                raise OSError(errno.EINVAL, "Not a regular file")
            if not os.access(target, os.W_OK):
                raise OSError(errno.EACCES, "The file is read-only")
        _remove_abandoned(target.parent, prefix)
        while True:
            temporary = target.with_name(f"{prefix}{secrets.token_hex(4)}.tmp")
            with _created(temporary, target) as stream:
                if not temporary.exists():  # another writer removed it in the moment before it was locked
                    continue
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if sys.platform == "win32":  # which cannot rename an open file
                    stream.close()
                temporary.replace(target)
                return
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextlib.contextmanager
def _created(temporary: Path, target: Path) -> Iterator[IO[bytes]]:
    """Yield a new file with the owner and the permissions of `target`. A lock tells other writers that it is in use."""
    replaces = target.exists()
    mode = 0o600 if replaces else 0o666  # nobody else may open it before it has the old file's permissions
    try:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if sys.platform != "win32":
                with contextlib.suppress(OSError):  # not every file system has locks
                    fcntl.flock(stream, fcntl.LOCK_EX)
                with contextlib.suppress(OSError):
                    old = target.stat()
                    os.chown(temporary, -1, old.st_gid)
                    os.chown(temporary, old.st_uid, -1)  # only root may give a file away
            with contextlib.suppress(OSError):  # nor has every file system permissions
                shutil.copystat(target, temporary)
            yield stream
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Remove the temporary files of writers that were killed, whose locks the system has therefore freed."""
    pattern = re.compile(re.escape(prefix) + r"[0-9a-f]{8}\.tmp")
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    for name in filter(pattern.fullmatch, names):
        with contextlib.suppress(OSError):
            if sys.platform == "win32":  # which refuses to remove an open file
                os.unlink(folder / name)
            else:
                with open(folder / name, "r+b") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(folder / name)
