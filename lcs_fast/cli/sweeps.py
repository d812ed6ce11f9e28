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
from lcs_fast.cli.settings import SearchOptions, datasets, setting_name
from lcs_fast.sweeps import (
    FIGURES,
    PARTIAL,
    PLOT,
    RESULTS,
    SPREADS,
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
    out: Annotated[Path, Option(help="The folder for the store, results.csv and results.png.")],
    options: SearchOptions,
    spec: Annotated[Path | None, Argument(help="A TOML file of settings. Flags override it.")] = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only estimate the cost.")] = False,
    recompute: Annotated[
        bool, Option("--recompute", help="Replace stored runs, as for a function that asks a server.")
    ] = False,
) -> None:
    """Run a grid of searches or repeated runs. Values with commas make an axis. The same command resumes it."""
    out = user_path(out)
    chosen = options.settings(_settings_in(user_path(spec)) if spec else {}, parse_axis)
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
    print_table([_essentials(row) for row in result.rows[:_SHOWN_ROWS]])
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
    """Write a sweep's figures, exponents and tests as one HTML page."""
    from lcs_fast.report import write_report

    page = write_report(out, compare=compare and setting_name(compare))
    tell(f"wrote {page}, and its figures to {page.parent / FIGURES}")


def _settings_in(spec: Path) -> dict[str, Any]:
    """Return the settings in a TOML file. The tables and mazes that it names are looked for beside it."""
    settings = read_spec(spec)
    if "data" in settings:
        settings["data"] = datasets(settings["data"], spec.parent)
    if "problem" in settings:
        settings["problem"] = _beside(settings["problem"], spec.parent)
    return settings


def _beside(names: Any, folder: Path) -> Any:
    if isinstance(names, dict):
        return {label: _beside(name, folder) for label, name in names.items()}
    if isinstance(names, list):
        return [_beside(name, folder) for name in names]
    return str(folder / names) if isinstance(names, str) and (folder / names).is_file() else names


def _essentials(row: Result) -> Result:
    """Return what a terminal has room for: the settings, the main findings, and the interval that a search found."""
    found = found_column(row)
    interval = interval_columns(found) if found else ()
    hidden = (*kind_for(row).details, *_BOOKKEEPING)
    return {name: row[name] for name in row if name in interval or not (name in hidden or name.endswith(SPREADS))}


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
