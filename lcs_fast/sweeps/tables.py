"""A sweep's folder as tidy tables."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast._base.text import column_names
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.reading import StoredRun, StoredSweep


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
    with StoredSweep(out) as sweep:
        if table == "runs" and not sweep.has_grid():
            rows = _stored
        if rows is not _stored:
            sweep.grid()  # raises if there is none
        frame = pd.DataFrame(list(rows(sweep)))
    return _row_per_point(frame) if table == "curves" and not frame.empty else frame


def _row_per_point(runs: Any) -> Any:
    """Spread each run's curve over rows. It goes column by column, since a DataFrame for each run would be slow."""
    curves = runs.pop("curve")
    lengths = [len(next(iter(curve.values()))) for curve in curves]
    points = runs.loc[runs.index.repeat(lengths)].reset_index(drop=True)
    for name in column_names(curves):
        parts = [curve.get(name, np.full(length, np.nan)) for curve, length in zip(curves, lengths, strict=True)]
        points[f"own_{name}" if name in runs else name] = np.concatenate(parts)
    return points


def _results(sweep: StoredSweep) -> Iterator[Result]:
    return ({"cell": cell.number} | cell.row for cell in sweep.cells() if cell.ended)


def _runs(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for columns, run in sweep.runs_of(cell):
            yield columns | outcome_of(run, is_compared="seconds" in cell.row)


def _curves(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for columns, run in sweep.runs_of(cell):
            if curve := run.curve:
                yield columns | {"curve": curve}


def _trail(sweep: StoredSweep) -> Iterator[Result]:
    for cell in sweep.cells():
        for line in cell.trail:
            named: dict[Any, Any] = {cell.found if name == "value" else name: value for name, value in line.items()}
            yield {"cell": cell.number, **cell.label, **named}


def _stored(sweep: StoredSweep) -> Iterator[Result]:
    for run in sweep.runs():
        settings = run.kind.stored_settings(run.identity, run.recipe)
        yield {"learner": run.kind.learner.name, **settings, "run": run.id} | outcome_of(run)


def outcome_of(run: StoredRun, is_compared: bool = False) -> Result:
    """Give the columns that follow a run's settings."""
    # Of a number that comes for each window, a table shows the worst.
    numbers = run.kind.numbers(run.result, is_compared)
    numbers = {name: max(value) if isinstance(value, list) else value for name, value in numbers.items()}
    return {"seed": run.seed, **numbers, "seconds": run.result["seconds"], "versions": run.versions}


_TABLES: dict[str, Callable[[StoredSweep], Iterator[Result]]] = {
    "results": _results,
    "runs": _runs,
    "curves": _curves,
    "trail": _trail,
    "stored": _stored,
}
