"""fit and predict."""

import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from lcs_fast import load, save
from lcs_fast._base.checks import real_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.text import write_csv
from lcs_fast._base.writing import user_path
from lcs_fast._learners import has_few_models
from lcs_fast.cli import estimating as flag
from lcs_fast.cli.estimating import make_estimator
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import RULE_LISTS, Jobs, Model, Settings
from lcs_fast.cli.output import tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions, spread_source


@spread_source
def fit(
    context: typer.Context,
    source: ProblemOptions,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    max_rules: flag.MaxRules = None,
    max_conditions: flag.MaxConditions = None,
    class_weight: flag.ClassWeight = None,
    n_lists: flag.Lists = None,
    max_models: flag.MaxModels = None,
    extrapolate: flag.Extrapolate = None,
    drop_outliers: flag.DropOutliers = None,
    seed: flag.Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
) -> None:
    """Learn rules or local models from a table."""
    out = user_path(out)
    if out.is_dir() or not out.parent.is_dir() or (out.exists() and out.samefile(user_path(source.file))):
        raise ValueError(f"--out must name a file in an existing folder, other than the table: {out}")
    problem = source.problem()
    model = make_estimator(problem, context, n_jobs=resolve_jobs(jobs), verbose=int(sys.stderr.isatty()))
    model.table_source = {
        "target": problem.y.name,
        "columns": problem.columns,
        "missing": source.missing or [],
        "units": problem.units,
    }
    try:
        problem.fit(model)
    except KeyboardInterrupt:
        if model.__sklearn_is_fitted__() and not out.exists():
            save(model.set_params(verbose=0), out)
            tell(f"interrupted; wrote the model so far to {out}")
        raise
    save(model.set_params(verbose=0), out)
    score = model.score(problem.X, problem.y)
    learner = problem.learner
    if not learner.has_population or has_few_models(model):
        print(model.rules_text() + "\n")
    quality = f"{score:.1%} correct" if learner.classifies else f"R² {score:.3f}"
    print(f"{learner.count_parts(model):,} {learner.parts}, {quality} on the {len(problem.y):,} training rows")
    tell(f"wrote {out}; lcs-fast cv estimates how it does on new rows")


@spread_source
def predict(
    model: Model,
    source: FileOptions,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add a column for each class.")] = False,
    rule: Annotated[bool, typer.Option("--rule", help="Add the deciding rule's number and conditions.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Pass this column through; repeatable.")
    ] = None,
    interval: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Add the ends of an interval that holds this share, as 0.9.")
    ] = None,
) -> None:
    """Write a model's predictions for a table as CSV. Columns are matched by name."""
    fitted = load(model)
    if probabilities and not hasattr(fitted, "predict_proba"):
        raise ValueError("--probabilities needs a classifier that fit wrote")
    origin = getattr(fitted, "table_source", None) or {}
    if rule and len(getattr(fitted, "decision_lists_", ())) != 1 and not has_few_models(fitted):
        raise ValueError(f"--rule needs a single list: {RULE_LISTS}")
    if interval is not None and not hasattr(fitted, "predict_interval"):
        raise ValueError("--interval needs a regressor that fit wrote")
    X, kept = read_inputs(fitted, source, keep or [])
    predicted = fitted.predict(X).reshape(len(X), -1)
    header = (
        [origin.get("target", "prediction")]
        if predicted.shape[1] == 1
        else [f"y{i}" for i in range(predicted.shape[1])]
    )
    rows = predicted.tolist()
    if probabilities:
        header += [f"P({label})" for label in fitted.classes_]
        rows = [row + shares for row, shares in zip(rows, fitted.predict_proba(X).tolist(), strict=True)]
    if interval is not None:
        ends = np.column_stack(fitted.predict_interval(X, real_number("--interval", interval, "(0, 1)")))
        header += [f"{name} {end}" for end in ("low", "high") for name in header]
        rows = [row + own for row, own in zip(rows, ends.tolist(), strict=True)]
    if rule:
        listing = fitted.local_models() if has_few_models(fitted) else fitted.rules_table()
        header, texts = [*header, "rule", "conditions"], listing.condition.tolist()
        rows = [[*row, place + 1, texts[place]] for row, place in zip(rows, fitted.apply(X).tolist(), strict=True)]
    if kept:
        names = [column.name for column in kept]
        header = [*names, *(f"predicted {name}" if name in names else name for name in header)]
        cells = zip(*(map(_as_typed, column.tolist()) for column in kept), strict=True)
        rows = [[*given, *row] for given, row in zip(cells, rows, strict=True)]
    write_csv(sys.stdout, header, rows)


def _as_typed(cell: Any) -> Any:
    """A column that the model reads too has become floats."""
    if not isinstance(cell, float):
        return cell
    return "" if cell != cell else int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
