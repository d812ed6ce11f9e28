"""Tables, messages and progress bars."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich import progress
from rich.cells import cell_len
from rich.console import Console

from lcs_fast._base.text import column_names, format_cell, printable

_LOG_INTERVAL = 30.0  # seconds between lines of progress where there is no terminal


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Plain aligned text, never cut to the terminal's width, so that it survives a pipe."""
    header = column_names(rows)
    lines = [list(map(printable, header)), *([format_cell(row.get(name)) for name in header] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def print_json(result: Mapping[str, Any]) -> None:
    strict = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in result.items()}
    print(json.dumps(strict, indent=2))


def format_duration(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 100
        else f"{seconds / 60:.0f} min"
        if seconds < 6000
        else f"{seconds / 3600:.1f} h"
    )


@contextlib.contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`: a bar on a terminal, and an occasional line in a log."""
    console, started = Console(stderr=True), time.monotonic()
    logged = started
    columns = (what, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left")
    with (
        progress.Progress(*columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=300)
        if console.is_terminal
        else contextlib.nullcontext() as bar
    ):
        task = bar.add_task(what, total=None) if bar else progress.TaskID(0)

        def update(done: int, total: int) -> None:
            nonlocal logged, started
            if not done:  # compiling is no part of the pace
                logged = started = time.monotonic()
            if bar:
                bar.update(task, completed=done, total=total)
            elif done and (now := time.monotonic()) > logged + _LOG_INTERVAL:
                logged = now
                tell(f"{what}: {done} of about {total}, {format_duration((now - started) * (total / done - 1))} left")

        yield update
