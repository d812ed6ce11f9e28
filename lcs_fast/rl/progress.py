"""A progress bar that shows the recent return."""

import contextlib
import statistics
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console


@contextlib.contextmanager
def return_bar(unit: str, total: int) -> Iterator[Callable[[int, list[float]], None]]:
    """Yield `update(done, returns)`, which moves a bar on standard error. A log gets only its last state."""
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        unit, *columns, "{task.description}", console=Console(stderr=True), redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)

        def update(done: int, returns: list[float]) -> None:
            bar.update(task, completed=done, description=f"return {statistics.fmean(returns):.4g}" if returns else "")

        yield update
