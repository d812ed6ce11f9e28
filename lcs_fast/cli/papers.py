"""The command `reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from lcs_fast import papers
from lcs_fast._base.checks import known_names
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.writing import user_path
from lcs_fast.cli.options import Jobs
from lcs_fast.cli.output import print_table, progress_bar, tell


def reproduce(
    name: Annotated[str, typer.Argument(help=f"A paper and a figure: {', '.join(papers.EXPERIMENTS)}.")],
    out: Annotated[Path, typer.Option(help="The folder for the CSV files, the figure and the stored runs.")],
    quick: Annotated[
        bool, typer.Option("--quick", help="A smaller version that takes about a minute at most.")
    ] = False,
    data: Annotated[Path | None, typer.Option(help="For ilas-2: a folder with the six UCI sets.")] = None,
    search: Annotated[str | None, typer.Option(help="Where there is a search: bisect (default) or adaptive.")] = None,
    jobs: Jobs = None,
) -> None:
    """Repeat an experiment of the two papers, and print our values beside theirs."""
    known_names("experiment", [name], papers.EXPERIMENTS)
    if search and name not in papers.SEARCHING:
        raise ValueError(f"{name} has no search; --search is for {', '.join(papers.SEARCHING)}")
    with progress_bar("runs") as update:
        comparison, files = papers.reproduce(
            name,
            out=user_path(out),
            quick=quick,
            jobs=resolve_jobs(jobs),
            progress=update,
            data=data and user_path(data),
            search=search,
        )
    print_table(comparison)
    tell(f"wrote {', '.join(map(str, files))}")
