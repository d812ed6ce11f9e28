"""The commands fit and predict."""

import math
import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from lcs_fast import load, save
from lcs_fast._base.checks import real_number
from lcs_fast._base.text import write_csv
from lcs_fast.cli.estimating import EstimatorOptions
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import ModelFile, feature_of, output_file, with_option_groups
from lcs_fast.cli.output import tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions


@with_option_groups
def fit(
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    options: EstimatorOptions,
    source: ProblemOptions,
) -> None:
    """Learn rules or local models from a table."""
    out = output_file("--out", out, [source.file])
    problem = source.problem()
    model = options.estimator(problem, verbose=sys.stderr.isatty())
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
    if model.has_rules:
        print(model.summary() + "\n")
    learner = problem.learner
    score = model.score(problem.X, problem.y)
    quality = f"{score:.1%} correct" if learner.classifies else f"R² {score:.3f}"
    print(f"{learner.count_parts(model):,} {learner.parts}, {quality} on the {len(problem.y):,} training rows")
    tell(f"wrote {out}; lcs-fast cv estimates how it does on new rows")


@with_option_groups
def predict(
    model: ModelFile,
    source: FileOptions,
    probabilities: Annotated[bool, Option("--probabilities", help="Add a column for each class.")] = False,
    rule: Annotated[bool, Option("--rule", help="Add the deciding rule's number and conditions.")] = False,
    keep: Annotated[list[str] | None, Option(metavar="COLUMN", help="Pass this column through; repeatable.")] = None,
    interval: Annotated[
        float | None, Option(metavar="SHARE", help="Add the ends of an interval that holds this share, as 0.9.")
    ] = None,
) -> None:
    """Write a model's predictions for a table as CSV. Columns are matched by name."""
    fitted = load(model)
    X, kept = read_inputs(fitted, source, keep or [])
    columns = fitted.predict(X).reshape(len(X), -1).T.tolist()
    header = [f"y{output}" for output in range(len(columns))]
    if len(columns) == 1:
        origin = getattr(fitted, "table_source", None) or {}
        header = [origin.get("target", "prediction")]
    if probabilities:
        columns += feature_of(fitted, "predict_proba", "--probabilities")(X).T.tolist()
        header += [f"P({label})" for label in fitted.classes_]
    if interval is not None:
        ends = feature_of(fitted, "predict_interval", "--interval")(X, real_number("--interval", interval, "(0, 1)"))
        columns += np.column_stack(ends).T.tolist()
        header += [f"{name} {end}" for end in ("low", "high") for name in header]
    if rule:
        places = feature_of(fitted, "apply", "--rule")(X)
        columns += [(places + 1).tolist(), fitted.rules_table().condition.iloc[places].tolist()]
        header += ["rule", "conditions"]
    names = [column.name for column in kept]
    header = names + [f"predicted {name}" if name in names else name for name in header]
    columns = [map(_as_typed, column.tolist()) for column in kept] + columns
    write_csv(sys.stdout, header, zip(*columns, strict=True))


def _as_typed(cell: Any) -> Any:
    """Return a cell as the file had it, though a column that the model reads too has become floats."""
    if not isinstance(cell, float):
        return cell
    if math.isnan(cell):
        return ""
    return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
