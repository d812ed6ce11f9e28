"""run, bisect and sweep."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from lcs_fast import sweeps
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._tables import read_dataset
from lcs_fast.cli.options import Jobs, Json, Settings, given, parse_list, parse_settings
from lcs_fast.cli.output import format_duration, print_json, print_table, progress_bar, tell
from lcs_fast.sweeps.api import run_cell
from lcs_fast.sweeps.cells import kind_for
from lcs_fast.sweeps.cluster import connect
from lcs_fast.sweeps.datasets import GENERATED
from lcs_fast.sweeps.grid import read_spec

Dim = Annotated[int, typer.Option(help="The number of inputs.")]
Gradient = Annotated[float | None, typer.Option(help="The slope of the linear function.")]
NMin = Annotated[float | None, typer.Option(help="Choose the slope at which theory needs this many classifiers.")]
Function = Annotated[
    str | None,
    typer.Option(help="linear (default), oblique_sine, radial_sine, sine_in_sine, crossed_ridge, or module:name."),
]
Preset = Annotated[str | None, typer.Option(help="paper (default), lean, default or aligned.")]
Condition = Annotated[str | None, typer.Option(help="rectangle, ellipsoid, rotating_rectangle or rotating_ellipsoid.")]
Predictor = Annotated[str | None, typer.Option(help="constant, linear_nlms, linear_rls or quadratic_rls.")]
Iterations = Annotated[int | None, typer.Option(help="Samples per run; the last tenth condenses. [default: 500000]")]
Seed = Annotated[int | None, typer.Option(help="All runs derive their seeds from it. [default: 0]")]
Runs = Annotated[int | None, typer.Option(help="Runs per population size or cell. [default: 10]")]
Values = Annotated[str | None, typer.Option(metavar="A,B,...")]

_SHOWN_ROWS = 60


def run(
    dim: Dim = 2,
    gradient: Gradient = None,
    n_min: NMin = None,
    population_size: Annotated[int, typer.Option(help="N, the limit on the sum of numerosities.")] = 6400,
    function: Function = None,
    preset: Preset = None,
    condition: Condition = None,
    predictor: Predictor = None,
    iterations: Iterations = None,
    seed: Seed = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Run XCSF once on a function."""
    chosen = given(function=function, dim=dim, gradient=gradient, n_min=n_min, preset=preset, condition=condition)
    chosen |= given(predictor=predictor, iterations=iterations, seed=seed, population_size=population_size, runs=1)
    row = run_cell(chosen | parse_settings(settings), None, None)
    if row["runs"] == 1:
        row |= {name: int(row[name]) for name in ("macroclassifiers", "macroclassifiers_before")}
    _report(row, json)


def bisect(
    dim: Dim = 2,
    gradient: Gradient = None,
    n_min: NMin = None,
    function: Function = None,
    preset: Preset = None,
    condition: Condition = None,
    predictor: Predictor = None,
    iterations: Iterations = None,
    seed: Seed = None,
    runs: Runs = None,
    start: Annotated[
        str, typer.Option(help="doubling from 2, as in the paper, or theory, which is faster.")
    ] = "doubling",
    max_population: Annotated[int | None, typer.Option(help="Give up above this. [default: 131072]")] = None,
    jobs: Jobs = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Find the smallest population with which XCSF learns a function."""
    chosen = given(function=function, dim=dim, gradient=gradient, n_min=n_min, preset=preset, condition=condition)
    chosen |= given(predictor=predictor, iterations=iterations, seed=seed, runs=runs, start=start)
    chosen |= given(max_population=max_population, mode="bisect")
    with progress_bar("runs") as update:
        row = run_cell(chosen | parse_settings(settings), jobs, update)
    _report(row, json)


def _report(row: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return print_json(row)
    theory = {"population size N": "n_min", "macroclassifiers at the end": "n_min", "volume": "optimal_volume"}
    theory["volume inside the input space"] = "optimal_volume"
    measured = ("population_size", "macroclassifiers", "volume", "clipped_volume")
    lines = [
        {"": label, "measured": row[name]}
        | ({"theory": row[ideal], "ratio": row[name] / row[ideal]} if row["n_min"] else {})
        for (label, ideal), name in zip(theory.items(), measured, strict=True)
    ]
    errors = {
        "error before the final phase": "error_before",
        "error in it": "error",
        "error in its worst window": "worst_error",
    }
    return print_table([*lines, *({"": label, "measured": row[name]} for label, name in errors.items())])


def sweep(
    out: Annotated[Path, typer.Option(help="The folder for the store, results.csv and results.png.")],
    spec: Annotated[Path | None, typer.Argument(help="A TOML file of settings. Flags override it.")] = None,
    function: Values = None,
    dim: Values = None,
    gradient: Values = None,
    n_min: Values = None,
    population_size: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Repeat runs instead of bisecting.")
    ] = None,
    preset: Values = None,
    condition: Values = None,
    predictor: Values = None,
    data: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Run GAssist on these files, or on mx6, mx11, led, ...")
    ] = None,
    strata: Values = None,
    iterations: Annotated[int | None, typer.Option(help="XCSF's samples, or GAssist's generations, per run.")] = None,
    seed: Seed = None,
    runs: Runs = None,
    start: Annotated[str | None, typer.Option(help="Where bisections start: theory (default) or doubling.")] = None,
    settings: Settings = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the cost.")] = False,
    recompute: Annotated[
        bool, typer.Option("--recompute", help="Replace stored runs, as for a function that reads a file.")
    ] = False,
) -> None:
    """Run a grid of bisections or repeated runs. The same command resumes it."""
    chosen = read_spec(spec) if spec else {}
    if "data" in chosen and spec:
        chosen["data"] = _datasets(chosen["data"], spec.parent)
    chosen |= {"data": _datasets(data.split(","), Path())} if data else {}
    lists = given(function=function, dim=dim, gradient=gradient, n_min=n_min, population_size=population_size)
    lists |= given(preset=preset, condition=condition, predictor=predictor, n_strata=strata)
    chosen |= {name: parse_list(text) for name, text in lists.items()}
    assigned = parse_settings(settings, lists=True)
    kind = kind_for(chosen | assigned)
    chosen |= given(seed=seed, runs=runs, start=start, **{kind.length: iterations}) | assigned
    if dry_run:
        estimate, threads = sweeps.estimate_sweep(chosen, None if recompute else out), resolve_jobs(jobs)
        print(f"{estimate.cells} cells, {estimate.stored_runs} runs stored, about {estimate.remaining_runs} to go")
        print(f"roughly {format_duration(estimate.cpu_seconds / threads)} on {threads} thread(s)")
        return
    with connect(scheduler) if scheduler else contextlib.nullcontext() as executor, progress_bar("runs") as update:
        result = sweeps.run_sweep(chosen, out, jobs=jobs, executor=executor, progress=update, recompute=recompute)
    shown = [{k: v for k, v in row.items() if k not in (*kind.details, "failure")} for row in result.rows]
    print_table(shown[:_SHOWN_ROWS])
    tell(f"computed {result.computed_runs} runs; wrote {len(shown)} rows to {out / 'results.csv'}")
    _save_plot(result, out / "results.png")
    _tell_failures(result.rows)
    if result.failures:
        raise typer.Exit(1)


def _datasets(names: Any, folder: Path) -> list[Any]:
    listed = map(str, names if isinstance(names, list) else [names])
    return [name if GENERATED.fullmatch(name) else read_dataset([folder / name], name, tell) for name in listed]


def _tell_failures(rows: list[dict[str, Any]]) -> None:
    numbers: dict[str, list[int]] = {}
    for number, row in enumerate(rows, 1):
        if "failure" in row:
            numbers.setdefault(row["failure"], []).append(number)
    for failure, (first, *others) in numbers.items():
        tell(f"error in row {first}{f' and {len(others)} more' if others else ''}: {failure}")


def _save_plot(result: sweeps.SweepResult, path: Path) -> None:
    try:
        from lcs_fast import plots
    except ImportError as error:
        return tell(f"no plot: {error}")
    if len(result.failures) < len(result.rows):
        plots.style.save(plots.plot_sweep(result.rows), path)
        tell(f"wrote {path}")
    return None
