"""run and bisect."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from lcs_fast import save as save_model
from lcs_fast._base.writing import csv_bytes, user_path, write_file
from lcs_fast._learners import learner_of
from lcs_fast.cli import settings as flag
from lcs_fast.cli.options import Jobs, Json, Settings
from lcs_fast.cli.output import print_json, print_table, progress_bar, tell
from lcs_fast.cli.settings import text, typed_settings
from lcs_fast.sweeps.api import run_cell
from lcs_fast.sweeps.cells import DEFAULT_KIND, KINDS, kind_for
from lcs_fast.sweeps.cells.cell import found_column, interval_columns
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.sweeps.cells.kind import SEARCH_DEFAULTS
from lcs_fast.sweeps.replaying import replay_run
from lcs_fast.sweeps.storage.schema import FILE_NAME
from lcs_fast.sweeps.tables import outcome_of

Dim = Annotated[int, text("The number of inputs.")]
Gradient = Annotated[float | None, text("The slope of the linear function.")]
NMin = Annotated[float | None, text("Choose the slope at which theory needs this many classifiers.")]
Function = Annotated[
    str | None,
    text("linear (default), oblique_sine, radial_sine, sine_in_sine, crossed_ridge, robot_arm, or module:name."),
]
Preset = Annotated[str | None, text("paper (default), lean, default or aligned. For XCS: default or maze.")]
Condition = Annotated[
    str | None, text("rectangle, ellipsoid, rotating_rectangle or rotating_ellipsoid; for XCS also ternary.")
]
Predictor = Annotated[str | None, text("constant, linear_nlms, linear_rls or quadratic_rls.")]

_BESIDE_THEORY = {
    "population_size": ("population size N", "n_min"),
    "macroclassifiers": ("macroclassifiers at the end", "n_min"),
    "volume": ("volume", "optimal_volume"),
    "clipped_volume": ("volume inside the input space", "optimal_volume"),
    "error_before": ("error before the final phase", None),
    "error": ("error in it", None),
    "worst_error": ("error in its worst window", None),
}


def run(
    context: typer.Context,
    dim: Dim = 2,
    gradient: Gradient = None,
    n_min: NMin = None,
    population_size: Annotated[int, text("N, the limit on the sum of numerosities.")] = 6400,
    function: Function = None,
    preset: Preset = None,
    condition: Condition = None,
    predictor: Predictor = None,
    noise: flag.Noise = None,
    input_range: flag.InputRange = None,
    sampler: flag.Sampler = None,
    operators: flag.OwnOperators = None,
    measures: flag.Measures = None,
    data: flag.Data = None,
    problem: flag.Problem = None,
    episodes: flag.Episodes = None,
    iterations: flag.Iterations = None,
    seed: flag.Seed = None,
    settings: Settings = None,
    replay: Annotated[Path | None, text("Repeat a run of the sweep in this folder.", "DIR")] = None,
    run: Annotated[str | None, text("With --replay: the run's id or seed, as the report lists them.", "ID")] = None,
    save: Annotated[Path | None, text("Write the finished model.", "FILE")] = None,
    curve: Annotated[Path | None, text("Write the whole learning curve as CSV.", "FILE")] = None,
    json: Json = False,
) -> None:
    """Run a learner once, or replay a sweep's run."""
    chosen, models = typed_settings(context), list[Any]()
    save = save and user_path(save)
    curve = curve and user_path(curve)
    inputs = [*(data or "").split(","), problem or "", f"{replay}/{FILE_NAME}" if replay else ""]
    for path in filter(None, (save, curve)):
        _check_output(path, [user_path(name) for name in inputs])
    if save and curve and save.resolve() == curve.resolve():
        raise ValueError(f"--save and --curve both name {save}")
    if (replay is None) != (run is None):
        raise ValueError("--replay DIR and --run ID go together")
    if replay and run:
        stored, model = replay_run(replay, run, chosen)
        models.append(model)
        row = {"run": stored.id} | outcome_of(stored)
    else:
        if save or curve:
            if chosen.get("runs", 1) != 1 or chosen.get("folds", 1) != 1:
                raise ValueError("--save and --curve need a single run")
            chosen["mode"] = "repeat"
        usual: dict[str, Any] = {"population_size": population_size} if kind_for(chosen) is DEFAULT_KIND else {}
        if kind_for(chosen).learner.rewarded and not chosen.keys() & SEARCH_DEFAULTS:
            usual = {"mode": "repeat"}  # with its preset's N
        row = run_cell(usual | {"runs": 1} | chosen, None, None, models.append if save or curve else id)
        if row["runs_averaged"] == 1:
            row = {name: value for name, value in row.items() if value is not None or not name.endswith(SPREADS)}
            row |= {name: int(row[name]) for name in ("macroclassifiers", "macroclassifiers_before") if name in row}
    if save:
        save_model(models[0], save)
    if curve:
        _save_curve(models[0], curve)
    _print(row, json)
    if save or curve:
        tell(f"wrote {' and '.join(str(path) for path in (save, curve) if path)}")


def bisect(
    context: typer.Context,
    dim: Dim = 2,
    gradient: Gradient = None,
    n_min: NMin = None,
    function: Function = None,
    preset: Preset = None,
    condition: Condition = None,
    predictor: Predictor = None,
    noise: flag.Noise = None,
    input_range: flag.InputRange = None,
    sampler: flag.Sampler = None,
    operators: flag.OwnOperators = None,
    measures: flag.Measures = None,
    data: flag.Data = None,
    problem: flag.Problem = None,
    episodes: flag.Episodes = None,
    iterations: flag.Iterations = None,
    seed: flag.Seed = None,
    runs: flag.Runs = None,
    search: flag.Search = None,
    find: flag.Find = None,
    criterion: flag.Criterion = None,
    start: Annotated[str, text("doubling from 2, as in the paper; theory, which is faster; or a number.")] = "doubling",
    max_population: Annotated[int | None, text("Give up above this. [default: 131072]")] = None,
    jobs: Jobs = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Find the smallest population that learns, or where another setting meets a criterion."""
    chosen = {"start": start, "mode": "bisect"} | typed_settings(context)
    with progress_bar("runs") as update:
        row = run_cell(chosen, jobs, update)
    _print(row, json)


def _check_output(path: Path, inputs: list[Path]) -> None:
    """Refuse, before the run, a file that cannot be written or that holds what the run reads."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: it {'is a folder' if path.is_dir() else 'has no folder'}")
    if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
        raise ValueError(f"cannot write {path}: it is an input of this run")


def _save_curve(model: Any, path: Path) -> None:
    columns = KINDS[learner_of(model).name].curve_of(model)  # type: ignore[union-attr]
    points = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    write_file(path, csv_bytes([dict(zip(columns, point, strict=True)) for point in points]))


def _print(row: dict[str, Any], as_json: bool) -> None:
    if as_json:
        return print_json(row)
    if "run" in row:
        return print_table([{"": name, "replayed": value} for name, value in row.items() if name != "seconds"])
    kind, found, names = kind_for(row), found_column(row), list(row)
    findings = names[min(names.index(name) for name in kind.measured if name in row) :]
    measures = findings[: findings.index("sizes_tried" if found else "runs_averaged")]
    usual = _BESIDE_THEORY if kind is DEFAULT_KIND else kind.findings
    shown = [*filter(None, [found]), *usual, *(name for name in measures if name not in kind.findings)]
    lines = [_line(row, name, name == found) for name in dict.fromkeys(shown) if name in row]
    print_table(lines)
    return tell(f"from {row['runs_made']} runs") if found else None


def _line(row: dict[str, Any], name: str, searched: bool) -> dict[str, Any]:
    label, ideal = _BESIDE_THEORY.get(name, (name, None))
    line = {"": label, "measured": row[name]}
    low, high = map(row.get, interval_columns(name))
    if searched or low is not None:
        line |= {"95% from": "open" if low is None else low, "to": "open" if high is None else high}
    return line | ({"theory": row[ideal], "ratio": row[name] / row[ideal]} if ideal and row.get("n_min") else {})
