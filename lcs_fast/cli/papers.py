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
    name: Annotated[str, typer.Argument(help=f"The experiment: {', '.join(papers.EXPERIMENTS)}.")],
    out: Annotated[Path, typer.Option(help="The folder for the CSV files, the figure and the stored runs.")],
    quick: Annotated[
        bool,
        typer.Option(
            "--quick", help="Run a smaller version, of about a minute at most. Its files are named NAME-quick."
        ),
    ] = False,
    data: Annotated[
        Path | None,
        typer.Option(
            help="For ilas-2: a folder that holds the six UCI tables at any depth, as Weka's or UCI's own files."
        ),
    ] = None,
    search: Annotated[
        str | None,
        typer.Option(
            help="For xcsf-3, xcsf-4 and xcs-multiplexer: how to search for the smallest population. "
            "The default, bisect, is the paper's method. The other, adaptive, is our own and needs fewer runs."
        ),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Repeat an experiment of the two papers, and print our values beside theirs.

    The experiments named xcsf and xcs are from Stalph et al. (2012), and those named ilas from Bacardit et al. (2004).
    A number in a name is that of the paper's figure. The command needs the extra `full`.

    It writes the results to NAME.csv, their figure to NAME.png, and the printed comparison to NAME-comparison.csv.
    Finished runs are kept in the subfolder `runs`. So an interrupted experiment resumes, and experiments with the
    same --out reuse each other's runs.
    """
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
