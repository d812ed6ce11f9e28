"""The commands run and bisect."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import lcs_fast
from lcs_fast._base.writing import csv_bytes, write_file
from lcs_fast.cli.options import Jobs, Json, output_file, with_option_groups
from lcs_fast.cli.output import print_json, print_table, progress_bar, rows_of, tell
from lcs_fast.cli.settings import RunOptions, SearchOptions
from lcs_fast.model import Model
from lcs_fast.sweeps import (
    FILE_NAME,
    SEARCH_DEFAULTS,
    SPREADS,
    Result,
    found_column,
    interval_columns,
    kind_for,
    outcome_of,
    replay_run,
    run_cell,
)

# What to print of a run on a function: each finding's label, and the finding that has its value in theory.
_BESIDE_THEORY = {
    "population_size": ("population size N", "n_min"),
    "macroclassifiers": ("macroclassifiers at the end", "n_min"),
    "volume": ("volume", "optimal_volume"),
    "clipped_volume": ("volume inside the input space", "optimal_volume"),
    "error_before": ("error before the final phase", None),
    "error": ("error in it", None),
    "worst_error": ("error in its worst window", None),
}


@with_option_groups
def run(
    options: RunOptions,
    replay: Annotated[Path | None, Option(metavar="DIR", help="Repeat a run of the sweep in this folder.")] = None,
    run: Annotated[
        str | None, Option(metavar="ID", help="With --replay: the run's id or seed, as the report lists them.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the finished model.")] = None,
    curve: Annotated[Path | None, Option(metavar="FILE", help="Write the whole learning curve as CSV.")] = None,
    json: Json = False,
) -> None:
    """Run a learner once, or replay a sweep's run.

    Say what to learn with --function, --problem or --data. A replay computes a stored run again, and is refused unless
    it ends with the stored result. If the run used code or a table of your own, give that again.

    The docstring of lcs_fast.sweeps.run_sweep describes all settings.
    """
    settings = options.settings({})
    inputs = [*(options.data or "").split(","), options.problem or "", f"{replay}/{FILE_NAME}"]
    save = save and output_file("--save", save, inputs)
    curve = curve and output_file("--curve", curve, inputs)
    if save and curve and save.resolve() == curve.resolve():
        raise ValueError(f"--save and --curve both name {save}")
    if (replay is None) != (run is None):
        raise ValueError("--replay DIR and --run ID go together")
    if replay and run:
        stored, model = replay_run(replay, run, settings)
        row = {"run": stored.id} | outcome_of(stored)
    else:
        row, model = _run_once(settings, keep_model=bool(save or curve))
    if (save or curve) and not isinstance(model, Model):
        raise ValueError("--save and --curve need a learner of lcs_fast; in Python, replay returns any model")
    if save:
        lcs_fast.save(model, save)
        tell(f"wrote {save}")
    if curve:
        write_file(curve, csv_bytes(rows_of(model.learning_curve().columns)))
        tell(f"wrote {curve}")
    if json:
        print_json(row)
    elif replay:
        print_table([{"": name, "replayed": value} for name, value in row.items() if name != "seconds"])
    else:
        _print_findings(row)


@with_option_groups
def bisect(options: SearchOptions, jobs: Jobs = None, json: Json = False) -> None:
    """Find the smallest population that learns, or where another setting meets a criterion.

    The answer comes with a 95% interval. If the criterion fails all the way to the search's limit, the exit code is 1.

    The docstring of lcs_fast.sweeps.run_sweep describes all settings, and that of lcs_fast.sweeps.bisect the methods.
    """
    settings = options.settings({"start": "doubling", "mode": "bisect"})
    with progress_bar("runs") as update:
        row = run_cell(settings, jobs, update)
    if json:
        print_json(row)
    else:
        _print_findings(row)


def _run_once(settings: dict[str, Any], keep_model: bool) -> tuple[Result, Any]:
    """Return the row of a cell with one run, unless the settings ask for more, and if wanted its model."""
    if keep_model and (settings.get("runs", 1) != 1 or settings.get("folds", 1) != 1):
        raise ValueError("--save and --curve need a single run")
    if keep_model or not settings.keys() & SEARCH_DEFAULTS:
        settings["mode"] = "repeat"
    models: list[Model] = []
    row = run_cell({"runs": 1} | settings, None, None, models.append if keep_model else None)
    if row["runs_averaged"] == 1:
        row = {name: value for name, value in row.items() if value is not None or not name.endswith(SPREADS)}
        row |= {name: int(row[name]) for name in ("macroclassifiers", "macroclassifiers_before") if name in row}
    return row, models[0] if models else None


def _print_findings(row: Result) -> None:
    kind = kind_for(row)
    found = found_column(row)
    given = ["steps"] if "episode_steps" in row else []  # a setting here, and otherwise a finding
    names = list(row)
    first_finding = min(names.index(name) for name in kind.measured if name in row and name not in given)
    first_count = names.index("sizes_tried" if found else "runs_averaged")
    measures = [name for name in names[first_finding:first_count] if name not in kind.findings]
    findings = _BESIDE_THEORY if kind.subject == "function" else kind.findings
    shown = dict.fromkeys([found, *findings, *measures])
    print_table([_line(row, name, name == found) for name in shown if name in row and name not in given])
    if found:
        tell(f"from {row['runs_made']} runs")


def _line(row: Result, name: str, is_searched: bool) -> dict[str, Any]:
    label, ideal = _BESIDE_THEORY.get(name, (name, None))
    line = {"": label, "measured": row[name]}
    low, high = map(row.get, interval_columns(name))
    if is_searched or low is not None:
        line["95% from"] = "open" if low is None else low
        line["to"] = "open" if high is None else high
    if ideal and row.get("n_min"):
        line["theory"] = row[ideal]
        line["ratio"] = row[name] / row[ideal]
    return line
