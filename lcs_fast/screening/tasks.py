"""Runs short tasks on threads. Between two, Ctrl-C and the progress bar get their turn."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rich.console import Console
from rich.progress import track


def run_tasks(work: Callable[[Any], Any], tasks: Sequence[Any], threads: int, title: str | None) -> Iterator[Any]:
    """Yield the result of each task, in their order. With a title, show a bar on standard error."""
    pool = ThreadPoolExecutor(threads)
    try:
        results = pool.map(work, tasks) if min(threads, len(tasks)) > 1 else map(work, tasks)
        yield from track(results, title, len(tasks), console=Console(stderr=True)) if title else results
    finally:
        pool.shutdown(cancel_futures=True)
