"""An output folder that may also hold the user's files, which must never be replaced, moved or deleted.

`.lcs_fast-files` (format 1) has a line of text for each file that lcs_fast wrote here, with its digest and its name.
Sweeps, reports and `lcs-fast reproduce` touch only the files that it lists, and whose digest is unchanged.
"""

import logging
import os
import shutil
import tempfile
from pathlib import Path

from lcs_fast._base.text import printable
from lcs_fast._base.writing import write_file
from lcs_fast._store.migrations.sweeps import files_of_old_release
from lcs_fast.sweeps.runs import digest

LEDGER = ".lcs_fast-files"
_HEADING = "# lcs_fast files, format 1: a digest and a name for each file that was written here\n"


class OutputFolder:
    """A ledger lists the name and the digest of each file that lcs_fast wrote. Any other, or an edited one, is foreign.

    A file is entered before it appears, and the ledger only grows. So it is right after a kill, and a report can be
    written while a sweep runs.

    Parameters
    ----------
    path : Path
        The folder, which need not exist yet. Names are relative to it, with `/` between their parts.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ledger = path / LEDGER
        if not self._ledger.exists() and (files := list(files_of_old_release(path))):
            self._adopt(files)

    def owns(self, name: str) -> bool:
        """Whether lcs_fast wrote this file, and nobody has changed it since."""
        file = self.path / name
        return file.is_file() and not file.is_symlink() and _entry(name, file.read_bytes()) in self._entries()

    def own_files(self, subfolder: str) -> list[str]:
        """List the files in `subfolder` that `owns` is true of."""
        names = (f"{subfolder}/{file.name}" for file in self.path.glob(f"{subfolder}/*"))
        return list(filter(self.owns, names))

    def claim(self, *names: str) -> None:
        """Raise `FileExistsError` if a foreign file has one of these names."""
        for name in names:
            if os.path.lexists(self.path / name) and not self.owns(name):
                raise self._taken(name)

    def claim_subfolder(self, name: str) -> None:
        """Raise `FileExistsError` if the name is taken, and lcs_fast has never written into a folder of that name."""
        folder = self.path / name
        is_free = not os.path.lexists(folder) or (folder.is_dir() and not os.listdir(folder))
        if not is_free and f" {name}/" not in self._entries():
            raise self._taken(name)

    def write(self, name: str, content: bytes) -> None:
        """Write a new file, or replace one of lcs_fast's own."""
        self._prepare(name, content)
        write_file(self.path / name, content)

    def move(self, name: str, new_name: str) -> None:
        """Rename a file that `owns` is true of."""
        self._prepare(new_name, (self.path / name).read_bytes())
        (self.path / name).replace(self.path / new_name)

    def remove(self, *names: str) -> None:
        """Delete those of these files that are lcs_fast's own."""
        for name in filter(self.owns, names):
            (self.path / name).unlink(missing_ok=True)

    def _prepare(self, name: str, content: bytes) -> None:
        self.claim(name)
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        self._enter(_entry(name, content))

    def _entries(self) -> str:
        return self._ledger.read_text("utf-8", errors="replace") if self._ledger.exists() else ""

    def _enter(self, entries: str) -> None:
        known = self._entries()
        if entries not in known:
            with self._ledger.open("a", encoding="utf-8") as stream:
                stream.write(entries if known else _HEADING + entries)
                stream.flush()
                os.fsync(stream.fileno())

    def _adopt(self, files: list[Path]) -> None:
        """Enter an earlier release's files. Their looks cannot show an edit, so each is copied first."""
        copies = Path(tempfile.mkdtemp(prefix="before-upgrade-", dir=self.path))
        entries = []
        for file in files:
            name = file.relative_to(self.path).as_posix()
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copies / name)
            entries.append(_entry(name, file.read_bytes()))
        self._enter("".join(entries))
        logging.getLogger("lcs_fast").warning("Copied the files of an earlier lcs_fast to %s.", printable(copies))

    def _taken(self, name: str) -> FileExistsError:
        return FileExistsError(
            f"{self.path / name} is in the way: lcs_fast did not write it, or it was edited since. "
            "Rename it, or choose another folder"
        )


def _entry(name: str, content: bytes) -> str:
    return f"{digest(content)} {name}\n"
