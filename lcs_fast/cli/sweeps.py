"""sweep and report."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from lcs_fast import sweeps
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.writing import user_path
from lcs_fast.cli import settings as flag
from lcs_fast.cli.options import Jobs, Settings
from lcs_fast.cli.output import format_duration, print_table, progress_bar, tell
from lcs_fast.cli.settings import datasets, setting_name, text, typed_settings
from lcs_fast.sweeps.cells import kind_for
from lcs_fast.sweeps.cells.cell import found_column, interval_columns
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.sweeps.cluster import connect
from lcs_fast.sweeps.grid import read_spec
from lcs_fast.sweeps.storage.folder import OutputFolder
from lcs_fast.sweeps.storage.outputs import FIGURES, PARTIAL, PLOT, RESULTS, sweep_folder

Values = Annotated[str | None, typer.Option(metavar="A,B,...")]

_SHOWN_ROWS = 60
_COUNTS = ("sizes_tried", "runs_made", "runs_averaged")


def sweep(
    context: typer.Context,
    out: Annotated[Path, text("The folder for the store, results.csv and results.png.")],
    spec: Annotated[Path | None, typer.Argument(help="A TOML file of settings. Flags override it.")] = None,
    data: flag.Data = None,
    problem: flag.Problem = None,
    episodes: flag.Episodes = None,
    function: Values = None,
    dim: Values = None,
    gradient: Values = None,
    n_min: Values = None,
    population_size: Annotated[str | None, text("Repeat runs instead of searching for N.", "A,B,...")] = None,
    preset: Values = None,
    condition: Values = None,
    predictor: Values = None,
    strata: Values = None,
    noise: flag.Noise = None,
    input_range: flag.InputRange = None,
    sampler: flag.Sampler = None,
    operators: flag.OwnOperators = None,
    measures: flag.Measures = None,
    iterations: flag.Iterations = None,
    seed: flag.Seed = None,
    runs: flag.Runs = None,
    search: flag.Search = None,
    find: flag.Find = None,
    criterion: flag.Criterion = None,
    start: Annotated[str | None, text("Where searches start: theory (default), doubling, or a number.")] = None,
    settings: Settings = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, text("Run on this Dask scheduler.", "ADDRESS")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the cost.")] = False,
    recompute: Annotated[
        bool, typer.Option("--recompute", help="Replace stored runs, as for a function that asks a server.")
    ] = False,
) -> None:
    """Run a grid of searches or repeated runs. Values with commas make an axis. The same command resumes it."""
    out = user_path(out)
    spec = spec and user_path(spec)
    chosen = read_spec(spec) if spec else {}
    if "data" in chosen and spec:
        chosen["data"] = datasets(chosen["data"], spec.parent)
    if "problem" in chosen and spec:
        chosen["problem"] = _beside(chosen["problem"], spec.parent)
    chosen = typed_settings(context, lists=True, base=chosen)
    if dry_run:
        estimate, threads = sweeps.estimate_sweep(chosen, None if recompute else out), resolve_jobs(jobs)
        print(f"{estimate.cells} cells, {estimate.stored_runs} runs stored, about {estimate.remaining_runs} to go")
        print(f"roughly {format_duration(estimate.cpu_seconds / threads)} on {threads} thread(s)")
        return
    folder = sweep_folder(out)
    folder.claim(PLOT)
    try:
        with connect(scheduler) if scheduler else contextlib.nullcontext() as executor, progress_bar("runs") as update:
            result = sweeps.run_sweep(chosen, out, jobs=jobs, executor=executor, progress=update, recompute=recompute)
    except KeyboardInterrupt:
        finished = f" The finished cells are in {out / PARTIAL}." if folder.owns(PARTIAL) else ""
        tell(f"stopped; the same command resumes the sweep.{finished}")
        raise
    print_table([_essentials(row, (*kind_for(chosen).details, *_COUNTS)) for row in result.rows[:_SHOWN_ROWS]])
    tell(f"computed {result.computed_runs} runs; wrote {len(result.rows)} rows to {out / RESULTS}")
    _save_plot(result, folder)
    _tell_failures(result.rows)
    if result.failures:
        raise typer.Exit(1)


def report(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="A sweep's folder.")],
    compare: Annotated[str | None, text("Test each value of this setting against its first.", "SETTING")] = None,
) -> None:
    """Write a sweep's figures, exponents and tests as one HTML page."""
    from lcs_fast.report import write_report

    page = write_report(out, compare=compare and setting_name(compare))
    tell(f"wrote {page}, and its figures to {page.parent / FIGURES}")


def _beside(names: Any, folder: Path) -> Any:
    """A maze's file is looked for beside the TOML file that names it."""
    if isinstance(names, dict):
        return {label: _beside(name, folder) for label, name in names.items()}
    if isinstance(names, list):
        return [_beside(name, folder) for name in names]
    return str(folder / names) if isinstance(names, str) and (folder / names).is_file() else names


def _essentials(row: dict[str, Any], details: tuple[str, ...]) -> dict[str, Any]:
    interval = interval_columns(found) if (found := found_column(row)) else ()
    return {k: v for k, v in row.items() if k in interval or not (k in (*details, "failure") or k.endswith(SPREADS))}


def _tell_failures(rows: list[dict[str, Any]]) -> None:
    numbers: dict[str, list[int]] = {}
    for number, row in enumerate(rows, 1):
        if "failure" in row:
            numbers.setdefault(row["failure"], []).append(number)
    for failure, (first, *others) in numbers.items():
        tell(f"error in row {first}{f' and {len(others)} more' if others else ''}: {failure}")


def _save_plot(result: sweeps.SweepResult, folder: OutputFolder) -> None:
    try:
        from lcs_fast import plots
    except ImportError as error:
        return tell(f"no plot: {error}")
    if len(result.failures) < len(result.rows):
        folder.write(PLOT, plots.style.rendered(plots.plot_sweep(result.rows)))
        tell(f"wrote {folder.path / PLOT}")
    return None
