"""Finished runs in SQLite, one transaction each, and the cells of the grid that ran last."""

import contextlib
import functools
import json
import logging
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lcs_fast._base.text import printable
from lcs_fast.sweeps.runs import Evidence, Result, Run, not_numbers
from lcs_fast.sweeps.storage.database import Database, checksum, intact

_TELLING = ("learner", "seed", "axes", "measures", "content")  # the parts of its record that tell a grid from another
_CHANGES = {  # by the parts of the evidence, the most telling first
    "recognition": "lcs_fast has changed how it recognises code",
    "code": "its code has changed",
    "state": "a value that it holds or refers to has changed",
    "source": "a module that it uses has been edited",
    "libraries": "a library that it uses has changed",
    "values": "it returns other values",
}


class Store(Database):
    """Keeps runs and finds them, and says why those of a user's code will not serve.

    With `recompute`, only runs stored from now on are found.
    """

    def __init__(self, folder: Path | None, *, writing: bool = True, recompute: bool = False) -> None:
        super().__init__(folder, writing=writing)
        self._on_disk = folder is not None
        self._recompute = recompute
        self._written: set[str] = set()
        self._dropped: set[str] = set()
        self._tell = functools.cache(_warn)  # once for each message

    def get(self, run: Run) -> Result | None:
        """Give a run's result, or None if it must be computed."""
        if self._recompute and run.key not in self._written:
            self.drop([run.task.evidence])
            return None
        for row in self.execute("SELECT result, checksum FROM runs WHERE key = ?", run.key):
            result = intact(run.key.encode(), *row)
            if result is None:
                self._tell(f"{self.path} holds a damaged run, which is computed again.")
            return None if result is None or not_numbers(result) else result
        if self._on_disk and run.task.evidence.parts:
            self._say_why_not(run, run.task.evidence)
        return None

    def put(self, run: Run, result: Result) -> None:
        """Commit a finished run."""
        text = json.dumps({name: value for name, value in result.items() if name not in ("versions", "curve")})
        self.execute(
            "INSERT OR REPLACE INTO runs (key, settings, seed, result, function, evidence, checksum, versions, recipe, "
            "curve) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            run.key,
            run.task.identity,
            run.seed,
            text,
            run.task.evidence.about,
            run.task.evidence.text,
            checksum(run.key.encode(), text.encode()),
            result["versions"],
            json.dumps(run.task.recipe | {"index": run.index}),
            result["curve"] if self._on_disk else None,
        )
        if self._recompute:
            self._written.add(run.key)

    def drop(self, evidence: Iterable[Evidence]) -> None:
        """Before recomputing: delete all runs of the user's code as it stands, so that none outlives the new ones."""
        if texts := {item.text for item in evidence if item.about} - self._dropped:
            self.execute("DELETE FROM runs WHERE evidence IN (SELECT value FROM json_each(?))", json.dumps([*texts]))
            self._dropped |= texts

    def holds_grid(self, record: Result) -> bool:
        """Whether this is the grid that ran last, however its spec was written."""
        for (text,) in self.execute("SELECT record FROM grid"):
            with contextlib.suppress(ValueError, TypeError, KeyError):  # a damaged record is that of no grid
                stored = json.loads(text)
                return all(json.dumps(stored[part]) == json.dumps(record[part]) for part in _TELLING)
        return False

    def begin_grid(self, record: Result) -> None:
        """Replace the grid that ran last, and forget its cells."""
        for statement in ("BEGIN", "DELETE FROM cells", "DELETE FROM grid"):
            self.execute(statement)
        self.execute("INSERT INTO grid VALUES (?)", json.dumps(record))
        self.execute("COMMIT")

    def put_cell(self, number: int, row: Result, ended: bool, record: Result) -> None:
        """Note a cell's progress. Until it has ended, its row holds only its settings."""
        if self._on_disk:
            statement = "INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)"
            self.execute(statement, number, ended, json.dumps(row), json.dumps(record))

    def _say_why_not(self, run: Run, now: Evidence) -> None:
        for doubt in now.doubts:
            self._tell(doubt)
        # With operators, measures or a goal, a run under the bare key is one without them.
        if not now.parts.keys() & {"roles", "goal"} and self.execute("SELECT 1 FROM runs WHERE key = ?", run.bare_key):
            about = now.about or "some runs"
            self._tell(f"Computing {about} again: what an earlier lcs_fast stored is not certainly the same.")
        earlier = self._evidence_at_start.get(now.about.encode())
        if earlier and not now.doubts and now.text.encode() not in earlier:
            for part, change in _CHANGES.items():
                if f'"{now.parts[part]}"' not in str(earlier[-1]):
                    self._tell(f"Computing {now.about} again: {change} since its runs were stored.")
                    break

    @functools.cached_property
    def _evidence_at_start(self) -> dict[bytes, list[bytes]]:
        """For each of the users' functions in the store, the evidence of its runs, the latest last."""
        query = "SELECT function, evidence FROM runs WHERE function != '' GROUP BY 1, 2 ORDER BY max(rowid)"
        found = defaultdict(list)
        for function, evidence in self.rows(query):
            found[function].append(evidence)
        return found


def _warn(message: str) -> None:
    logging.getLogger("lcs_fast").warning("%s", printable(message))
