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
    """Learn rules or local models from a table, and save the model.

    A target of labels, or of at most 12 distinct whole numbers, is taken as classes. Any other is taken as a quantity.
    Classes such as 01, +1 and (1) stay as typed. A target with one value in every row is an error. After Ctrl-C, the
    model so far is saved, unless MODEL already exists.

    Four kinds of column are named and left out, unless --keep asks for them.

    Dates and times are text such as 2024-01-05, 08:00 or 1.2.10. A few values that each recur are categories instead:
    up to 20 dates or versions, or up to 100 times of day.

    Free text and text identifiers are labels with more than 1,000 values, or with a new value in each of ten or more
    rows. So are labels with more than 20 values and more than one value for every two rows.

    Numeric identifiers are whole numbers of which nine in ten are distinct, under a name such as id, order_no or FID.
    The first column of a file with at least 100 rows and no header needs no such name.

    Row counters are ten or more distinct, consecutive whole numbers from 0 or above, in any order. From 50 rows on,
    half of the numbers may be skipped. A column is no counter if it is the only input, or lies within the years 1800 to
    2050. Nor is it one if a word of its name is a common quantity, such as year, time, age, dose, temperature, weight
    or price. AgeYears and age_years are two words each.
    """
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
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column with each class's probability.")
    ] = False,
    rule: Annotated[bool, Option("--rule", help="Add the deciding rule's number and conditions.")] = False,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Copy this column to the front of the output; repeatable.")
    ] = None,
    interval: Annotated[
        float | None, Option(metavar="SHARE", help="Add an interval that holds this share of the targets, such as 0.9.")
    ] = None,
) -> None:
    """Write a model's predictions for a table as CSV.

    The output has a header, and then a row for each input row that is not empty. Text that a spreadsheet would run as a
    formula gets a leading apostrophe, and control characters are spelled out.

    Columns are matched by name, in any order and letter case. A file without a header must have the training file's
    columns, with or without the target. Each column is read as the type that it had in training, with the --missing
    words that fit was given. A column that the model does not need may hold any text, and may share its name with
    another.

    A column of percentages is refused if it held bare numbers in training. So is the reverse, and so is another
    currency.
    """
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
