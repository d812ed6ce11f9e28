"""A sweep's folder as tidy tables."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast.sweeps.cells.findings import numbers_of
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.record import Record, StoredRun


def read_sweep(out: str | os.PathLike[str], table: str = "results") -> Any:
    """A pandas DataFrame of what a sweep has stored so far. It may still be running. Needs the extra `full`.

    Parameters
    ----------
    out : str or path
        The sweep's folder.
    table : str
        "results" has a row per finished cell of the latest grid, "runs" one per run that those cells used, "curves"
        one per point of those runs' learning curves, and "trail" one per value at each step of a search. "stored"
        has every run in the folder, whichever grid made it.
    """
    rows = _TABLES[one_of("table", table, _TABLES)]
    with needs_extra("full"):
        import pandas as pd
    with Record(out) as record:
        if table not in ("stored", "runs"):
            record.grid()  # raises if there is none
        frame = pd.DataFrame(list(rows(record)))
    if table != "curves" or frame.empty:
        return frame
    curves = frame.pop("curve")
    lengths = [len(next(iter(curve.values()))) for curve in curves]
    names = dict.fromkeys(name for curve in curves for name in curve)
    pieces = {name: [c.get(name, np.full(n, np.nan)) for c, n in zip(curves, lengths, strict=True)] for name in names}
    long = frame.loc[frame.index.repeat(lengths)].reset_index(drop=True)
    columns = {f"own_{name}" if name in long else name: np.concatenate(parts) for name, parts in pieces.items()}
    return pd.concat([long, pd.DataFrame(columns)], axis=1)


def _results(record: Record) -> Iterator[Result]:
    return ({"cell": cell.number} | cell.row for cell in record.cells() if cell.ended)


def _used(record: Record) -> Iterator[tuple[Result, StoredRun]]:
    for cell in record.cells():
        for use, run in record.runs_of(cell):
            searched = {cell.found: use.value} if cell.found else {}
            yield {"cell": cell.number, **cell.label, **searched, "run": run.id, "averaged": use.averaged}, run


def _runs(record: Record) -> Iterator[Result]:
    return (opening | outcome_of(run) for opening, run in _used(record)) if record.has_grid() else _stored(record)


def _curves(record: Record) -> Iterator[Result]:
    return (opening | {"curve": curve} for opening, run in _used(record) if (curve := run.curve))


def _trail(record: Record) -> Iterator[Result]:
    for cell in record.cells():
        for line in cell.trail:
            named = {cell.found or name if name == "value" else name: value for name, value in line.items()}
            yield {"cell": cell.number, **cell.label, **named}


def _stored(record: Record) -> Iterator[Result]:
    for run in record.runs():
        settings = run.kind.stored_settings(run.identity, run.recipe)
        yield {"learner": run.kind.learner.name, **settings, "run": run.id} | outcome_of(run)


def outcome_of(run: StoredRun) -> Result:
    numbers = {name: max(v) if isinstance(v, list) else v for name, v in numbers_of(run.kind, run.result).items()}
    return {"seed": run.seed, **numbers, "seconds": run.result["seconds"], "versions": run.versions}


_TABLES: dict[str, Callable[[Record], Iterator[Result]]] = {
    "results": _results,
    "runs": _runs,
    "curves": _curves,
    "trail": _trail,
    "stored": _stored,
}
