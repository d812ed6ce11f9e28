"""A sweep's folder as tidy tables."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.record import Record, StoredRun


def read_sweep(out: str | os.PathLike[str], table: str = "results") -> Any:
    """Read what a sweep has stored so far as a pandas DataFrame. It may still be running. Needs the extra `full`.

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
        if table == "runs" and not record.has_grid():
            rows = _stored
        if rows is not _stored:
            record.grid()  # raises if there is none
        frame = pd.DataFrame(list(rows(record)))
    if table != "curves" or frame.empty:
        return frame
    points = pd.concat(map(pd.DataFrame, frame.pop("curve")), keys=frame.index).droplevel(1)
    return frame.join(points.rename(columns={name: f"own_{name}" for name in frame})).reset_index(drop=True)


def _results(record: Record) -> Iterator[Result]:
    return ({"cell": cell.number} | cell.row for cell in record.cells() if cell.ended)


def _runs(record: Record) -> Iterator[Result]:
    return (opening | outcome_of(run) for cell in record.cells() for opening, run in record.runs_of(cell))


def _curves(record: Record) -> Iterator[Result]:
    for cell in record.cells():
        yield from (opening | {"curve": curve} for opening, run in record.runs_of(cell) if (curve := run.curve))


def _trail(record: Record) -> Iterator[Result]:
    for cell in record.cells():
        for line in cell.trail:
            named: dict[Any, Any] = {cell.found if name == "value" else name: value for name, value in line.items()}
            yield {"cell": cell.number, **cell.label, **named}


def _stored(record: Record) -> Iterator[Result]:
    for run in record.runs():
        settings = run.kind.stored_settings(run.identity, run.recipe)
        yield {"learner": run.kind.learner.name, **settings, "run": run.id} | outcome_of(run)


def outcome_of(run: StoredRun) -> Result:
    """Give the columns that follow a run's settings."""
    numbers = {name: max(v) if isinstance(v, list) else v for name, v in run.kind.numbers(run.result).items()}
    return {"seed": run.seed, **numbers, "seconds": run.result["seconds"], "versions": run.versions}


_TABLES: dict[str, Callable[[Record], Iterator[Result]]] = {
    "results": _results,
    "runs": _runs,
    "curves": _curves,
    "trail": _trail,
    "stored": _stored,
}
