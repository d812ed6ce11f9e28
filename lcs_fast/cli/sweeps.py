"""The commands sweep and report."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from lcs_fast import sweeps
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.writing import user_path
from lcs_fast.cli.options import Jobs, parse_axis, with_option_groups
from lcs_fast.cli.output import format_duration, print_table, progress_bar, tell
from lcs_fast.cli.settings import SearchOptions, setting_name
from lcs_fast.registry import LEARNERS
from lcs_fast.sweeps import (
    CENSORED,
    FIGURES,
    PARTIAL,
    PLOT,
    RESULTS,
    SPREADS,
    STEPS_TO_GOAL,
    TABLES,
    OutputFolder,
    Result,
    connect,
    found_column,
    interval_columns,
    kind_for,
    read_spec,
)

_SHOWN_ROWS = 60
_BOOKKEEPING = ("sizes_tried", "runs_made", "runs_averaged", "failure")


@with_option_groups
def sweep(
    out: Annotated[Path, Option(help="The folder for the stored runs, results.csv and results.png.")],
    options: SearchOptions,
    spec: Annotated[Path | None, Argument(help="A TOML file of settings. Flags override it.")] = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only estimate the runs and the time.")] = False,
    recompute: Annotated[bool, Option("--recompute", help="Compute the stored runs again, and replace them.")] = False,
) -> None:
    """Run a grid of searches or repeated runs.

    Values with commas make an axis of the grid, as in --dim 1,2. Each run is stored as it finishes, so the same command
    resumes a sweep that was stopped.

    The exit code is 1 if a cell failed, or if a worker or the cluster was lost. It is 2 for bad input, and if a file of
    your own has a name that the sweep needs.

    The docstring of lcs_fast.sweeps.run_sweep describes all settings, and that of lcs_fast.sweeps.read_sweep the
    columns of the results.
    """
    out = user_path(out)
    chosen = options.settings(read_spec(spec) if spec else {}, parse_axis)
    if dry_run:
        estimate = sweeps.estimate_sweep(chosen, None if recompute else out)
        threads = resolve_jobs(jobs)
        print(f"{estimate.cells} cells, {estimate.stored_runs} runs stored, about {estimate.remaining_runs} to go")
        print(f"roughly {format_duration(estimate.cpu_seconds / threads)} on {threads} thread(s)")
        return
    folder = OutputFolder(out)
    folder.claim(PLOT)
    try:
        with connect(scheduler) if scheduler else contextlib.nullcontext() as executor, progress_bar("runs") as update:
            result = sweeps.run_sweep(chosen, out, jobs=jobs, executor=executor, progress=update, recompute=recompute)
    except KeyboardInterrupt:
        finished = f" The finished cells are in {out / PARTIAL}." if folder.owns(PARTIAL) else ""
        tell(f"stopped; the same command resumes the sweep.{finished}")
        raise
    print_table(_essentials(result.rows[:_SHOWN_ROWS]))
    tell(f"computed {result.computed_runs} runs; wrote {len(result.rows)} rows to {out / RESULTS}")
    _save_plot(result, folder)
    _tell_failures(result.rows)
    if result.failures:
        raise Exit(1)


def report(
    out: Annotated[Path, Argument(metavar="DIR", help="A sweep's folder.")],
    compare: Annotated[
        str | None, Option(metavar="SETTING", help="Test each value of this setting against its first.")
    ] = None,
) -> None:
    """Write what a sweep found as one HTML page, with its figures and tables as files for a paper.

    The files go into the sweep's folder. This needs the extra full. The docstring of lcs_fast.report.write_report
    describes the statistical tests.
    """
    from lcs_fast.report import write_report

    page = write_report(out, compare=compare and setting_name(compare))
    tell(f"wrote {page}, its figures to {page.parent / FIGURES}, and its tables to {page.parent / TABLES}")


def _essentials(rows: list[Result]) -> list[Result]:
    """Return what a terminal has room for: the settings, the main findings, and the interval that a search found."""
    hidden = set(_BOOKKEEPING)
    if len({row.get("learner") for row in rows}) > 1:  # only the findings that say something of each learner
        for learner in LEARNERS.values():
            hidden |= {*learner.findings, *(f"median_{name}" for name in learner.medians)}
        hidden |= (
            {"solved"}
            if all(CENSORED in row for row in rows) or any("goal" in row for row in rows)
            else {"solved", STEPS_TO_GOAL, CENSORED}
        )
    shown = []
    for row in rows:
        found = found_column(row)
        interval = interval_columns(found) if found else ()
        left_out = hidden.union(kind_for(row).details)
        shown.append({name: row[name] for name in row if name in interval or not _is_detail(name, left_out)})
    return shown


def _is_detail(name: str, hidden: set[str]) -> bool:
    return name in hidden or name.endswith(SPREADS)


def _tell_failures(rows: list[dict[str, Any]]) -> None:
    numbers: dict[str, list[int]] = {}
    for number, row in enumerate(rows, 1):
        if "failure" in row:
            numbers.setdefault(row["failure"], []).append(number)
    for failure, (first, *others) in numbers.items():
        more = f" and {len(others)} more" if others else ""
        tell(f"error in row {first}{more}: {failure}")


def _save_plot(result: sweeps.SweepResult, folder: OutputFolder) -> None:
    try:
        from lcs_fast import plots
    except ImportError as error:
        tell(f"no plot: {error}")
        return
    if len(result.failures) < len(result.rows):
        folder.write(PLOT, plots.style.rendered(plots.plot_sweep(result.rows)))
        tell(f"wrote {folder.path / PLOT}")
