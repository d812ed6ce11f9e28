"""A sweep's folder as it stood at one moment, for tables, reports and replays."""

import json
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.arrays import Array
from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.cells import KINDS
from lcs_fast.sweeps.cells.cell import Use
from lcs_fast.sweeps.cells.kind import CellKind
from lcs_fast.sweeps.curves import unpack_curve
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage import schema
from lcs_fast.sweeps.storage.errors import damaged, explained

ID_LENGTH = 16


@dataclass(frozen=True)
class StoredRun:
    key: str
    seed: int
    identity: Result
    result: Result
    versions: str | None  # None, like the curve and the recipe, before format 3
    recipe: Result
    packed_curve: bytes | None

    @property
    def id(self) -> str:
        """The letter keeps a spreadsheet from reading it as a number."""
        return "r" + self.key[:ID_LENGTH]

    @property
    def kind(self) -> CellKind:
        return next(kind for name, kind in KINDS.items() if name in self.identity)

    @property
    def curve(self) -> dict[str, Array]:
        return unpack_curve(self.packed_curve)


@dataclass(frozen=True)
class StoredCell:
    number: int
    ended: bool
    row: Result
    label: Result
    found: str | None  # the column of a search's answer
    overlap: float
    uses: list[Use]
    trail: list[Result]


@dataclass(frozen=True)
class StoredGrid:
    kind: CellKind
    seed: int
    axes: dict[str, list[Any]]  # every given setting
    measures: list[str]

    def __len__(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def places(self, number: int) -> dict[str, int]:
        """Of a cell, along each axis that varies."""
        places = {}
        for name, values in reversed(self.axes.items()):
            number, places[name] = divmod(number, len(values))
        return {name: places[name] for name, values in self.axes.items() if len(values) > 1}


class Record:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = user_path(folder)
        self._path = self.folder / schema.FILE_NAME
        self._database = schema.open_to_read(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def has_grid(self) -> bool:
        return any(self._rows("SELECT 1 FROM grid"))

    def grid(self) -> StoredGrid:
        for (text,) in self._rows("SELECT record FROM grid"):
            grid = self._parsed(text)
            return StoredGrid(KINDS[grid["learner"]], grid["seed"], grid["axes"], grid["measures"])
        raise ValueError(
            f"an earlier lcs_fast wrote {self._path}, and kept no record of its grid: repeat the sweep, which adds "
            "one and reuses the runs"
        )

    def cells(self) -> Iterator[StoredCell]:
        """Those that the sweep has reached."""
        for number, ended, *texts in self._rows("SELECT number, ended, row, record FROM cells ORDER BY number"):
            row, record = map(self._parsed, texts)
            label = {name: row[name] for name in record.get("settings", row) if name in row and name != "failure"}
            uses = [Use(*use) for use in record.get("uses", ())]
            yield StoredCell(
                number,
                bool(ended),
                row,
                label,
                record.get("found"),
                record.get("overlap", 0),
                uses,
                record.get("trail", []),
            )

    def runs(self, condition: str = "1 ORDER BY rowid", *arguments: Any) -> Iterator[StoredRun]:
        """Leaves out those that are damaged."""
        query = f"SELECT key, seed, settings, result, checksum, versions, recipe, curve FROM runs WHERE {condition}"
        for key, seed, identity, text, checksum, versions, recipe, curve in self._rows(query, *arguments):
            name = key.decode("latin-1") if isinstance(key, bytes) else ""
            if result := schema.intact(name, text, checksum):
                made_by = versions and versions.decode(errors="replace")
                identity, recipe = self._parsed(identity), self._parsed(recipe or b"{}")
                yield StoredRun(name, seed, identity, result, made_by, recipe, curve)

    def runs_of(self, cell: StoredCell) -> list[tuple[Use, StoredRun]]:
        """Those that have finished."""
        return [(use, run) for use in cell.uses for run in self.runs("key = ?", use.key)]

    def _rows(self, query: str, *arguments: Any) -> Iterator[Any]:
        with explained(self._path):
            for row in self._database.execute(query, arguments):  # noqa: UP028 (it would close a closed cursor)
                yield row

    def _parsed(self, text: Any) -> Result:
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError) as error:
            raise damaged(self._path, error) from None
