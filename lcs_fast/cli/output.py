"""Tables, messages and progress bars."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from rich import progress
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from lcs_fast._base.text import column_names, format_cell, printable

_LOG_INTERVAL = 30.0  # seconds between lines of progress where there is no terminal


def tell(message: str) -> None:
    """Print a message to standard error."""
    print(printable(message), file=sys.stderr)


def rows_of(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a table of equally long columns as rows of plain numbers or text."""
    cells = (np.asarray(column).tolist() for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print plain aligned text, never cut to the terminal's width, so that it survives a pipe."""
    header = column_names(rows)
    lines = [list(map(printable, header)), *([format_cell(row.get(name)) for name in header] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())


def print_json(result: Mapping[str, Any]) -> None:
    """Print strict JSON, in which a number that is not finite is null."""
    blank = {name: None for name, value in result.items() if isinstance(value, float) and not math.isfinite(value)}
    print(json.dumps({**result, **blank}, indent=2))


def format_duration(seconds: float) -> str:
    """Return a time in seconds, minutes or hours, whichever reads best."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


@contextlib.contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `update(done, total)`, which moves a bar on a terminal, and now and then writes a line to a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _progress_log(what)
        return
    columns = (what, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left")
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=300
    ) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress_log(what: str) -> Callable[[int, int], None]:
    started = logged = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal started, logged
        now = time.monotonic()
        if not done:  # Compiling is no part of the pace.
            started = logged = now
        elif now > logged + _LOG_INTERVAL:
            logged = now
            left = format_duration((now - started) * (total / done - 1))
            tell(f"{what}: {done} of about {total}, {left} left")

    return update
