"""A sweep's folder as it stood at one moment, for tables, reports and replays."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.curves import unpack_curve
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.database import Database, intact
from lcs_fast.sweeps.storage.errors import damaged
from lcs_fast.sweeps.subjects import stored_kind
from lcs_fast.sweeps.subjects.base import CellKind, Limits

_ID_LENGTH = 16


@dataclass(frozen=True)
class StoredRun:
    """A finished run."""

    key: str
    seed: int
    identity: Result
    result: Result
    versions: str | None  # None, like the curve and the recipe, before format 3
    recipe: Result
    packed_curve: bytes | None

    @property
    def id(self) -> str:
        """The name by which users know it. Its letter keeps a spreadsheet from reading it as a number."""
        return "r" + self.key[:_ID_LENGTH]

    @property
    def kind(self) -> CellKind:
        """How its learner takes part in sweeps."""
        return stored_kind(self.identity)

    @property
    def curve(self) -> dict[str, Array]:
        """Its thinned learning curve, by columns."""
        return unpack_curve(self.packed_curve)


@dataclass(frozen=True)
class StoredCell:
    """A cell of the grid that ran last. One whose settings are not legal has only its row."""

    number: int
    ended: bool
    row: Result
    settings: Sequence[str] = ()  # the columns that open the row
    found: str | None = None  # the column of a search's answer
    overlap: float = 0.0  # the share of one run's variance that its runs have in common
    uses: Sequence[Any] = ()  # for each run its key, its number, the searched value, and whether the row averages it
    trail: Sequence[Result] = ()
    goal: str = ""
    limits: Limits = field(default_factory=dict)

    @property
    def label(self) -> Result:
        """The settings that open the row."""
        return {name: self.row[name] for name in self.settings if name in self.row}


@dataclass(frozen=True)
class StoredGrid:
    """The grid that ran last."""

    kind: CellKind  # of its first learner
    seed: int
    axes: dict[str, list[Any]]  # every given setting
    measures: list[str]
    spec: Result | None  # as it was written; None before format 4


class StoredSweep(Database):
    """Reads a sweep's folder, which may be in use."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__(user_path(folder), writing=False)

    def has_grid(self) -> bool:
        """Stores before format 3 have none."""
        return any(self.execute("SELECT 1 FROM grid"))

    def grid(self) -> StoredGrid:
        """Raise `ValueError` if the store has none."""
        for (text,) in self.execute("SELECT record FROM grid"):
            grid = self._parsed(text)
            kind = stored_kind([grid["learner"], *grid["axes"]])
            return StoredGrid(kind, grid["seed"], grid["axes"], grid["measures"], grid.get("spec"))
        raise ValueError(
            f"an earlier lcs_fast wrote {self.path}, and kept no record of its grid: repeat the sweep, which adds "
            "one and reuses the runs"
        )

    def cells(self) -> Iterator[StoredCell]:
        """Give the cells that the sweep has reached."""
        for number, ended, row, record in self.rows("SELECT number, ended, row, record FROM cells ORDER BY number"):
            yield StoredCell(number, ended, self._parsed(row), **self._parsed(record))

    def runs(self, condition: str = "1 ORDER BY rowid", *arguments: Any) -> Iterator[StoredRun]:
        """Give the runs that meet a condition in SQL, without those that are damaged."""
        query = f"SELECT key, seed, settings, result, checksum, versions, recipe, curve FROM runs WHERE {condition}"
        for key, seed, identity, text, checksum, versions, recipe, curve in self.rows(query, *arguments):
            if result := intact(key, text, checksum):
                yield StoredRun(
                    key=key.decode("latin-1"),
                    seed=seed,
                    identity=self._parsed(identity),
                    result=result,
                    versions=versions and versions.decode(errors="replace"),
                    recipe=self._parsed(recipe or "{}"),
                    packed_curve=curve,
                )

    def runs_of(self, cell: StoredCell) -> Iterator[tuple[Result, StoredRun]]:
        """Give a cell's finished runs, each after the columns that open its row in a table."""
        for key, _, value, averaged in cell.uses:
            searched = {cell.found: value} if cell.found else {}
            for run in self.runs("key = ?", key):
                yield {"cell": cell.number, **cell.label, **searched, "run": run.id, "averaged": averaged}, run

    def _parsed(self, text: Any) -> Result:
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError) as error:
            raise damaged(self.path, error) from None
