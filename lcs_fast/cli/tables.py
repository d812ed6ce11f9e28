"""From a file named on the command line to a learning problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._checks import one_of
from lcs_fast.cli.output import tell
from lcs_fast.io import Table
from lcs_fast.io.columns import unusable_reason
from lcs_fast.io.reading import read_with
from lcs_fast.io.table import ReadOptions, choose_column, find_column
from lcs_fast.sweeps import Dataset

_MOST_NUMBERED_CLASSES = 12  # a target with more distinct whole numbers is taken for a quantity


@dataclass(frozen=True)
class Problem:
    X: Any  # a DataFrame
    y: Any  # a Series
    learner: str
    columns: list[str]  # of the file


def read(path: Path, options: ReadOptions) -> Table:
    table = read_with(path, options)
    for note in table.notes:
        tell(f"{path}: {note}")
    return table


def make_problem(
    table: Table,
    target: str | None = None,
    learner: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Problem:
    frame, names = table.frame, list(table.frame.columns)
    chosen = choose_column(names, target) if target else table.target or names[-1]
    y = frame[chosen]
    if y.isna().any():
        line = y.isna().idxmax()
        raise ValueError(
            f"line {line} has no value for the target {chosen!r}; correct it, or pass --skip-lines {line} or --target"
        )
    reasons = {
        name: table.declared_unusable.get(name) or unusable_reason(name, frame[name], not table.has_header and i == 0)
        for i, name in enumerate(names)
    }
    if target is None and y.dtype.kind not in "fiu" and reasons[chosen] and chosen != table.target:
        raise ValueError(f"the last column, {chosen!r}, is {reasons[chosen]}; name the target with --target")
    dropped, kept = ({choose_column(names, name) for name in listed} for listed in (ignore, keep))
    inputs = {}
    for name in (name for name in names if name != chosen and name not in dropped):
        if reasons[name] and name not in kept:
            tell(f"ignoring the column {name!r}, which is {reasons[name]}; --keep uses it")
        else:  # an estimator takes a declared category at its word
            inputs[name] = frame[name].astype("category") if frame[name].dtype.kind == "O" else frame[name]
    if not inputs:
        raise ValueError(f"there is no column to learn {chosen!r} from; check --separator, --target and --keep")
    learner, y = _choose_learner(y, learner)
    return Problem(type(frame)(inputs), y, learner, names)


def _choose_learner(y: Any, learner: str | None) -> tuple[str, Any]:
    numeric, distinct = y.dtype.kind in "fiu", y.nunique()
    whole = numeric and bool((y % 1 == 0).all())
    found = "xcsf" if numeric and not (whole and distinct <= _MOST_NUMBERED_CLASSES) else "gassist"
    chosen = one_of("--learner", learner or found, ("gassist", "xcsf"))
    what = "GAssist, a classifier" if chosen == "gassist" else "XCSF, a regressor"
    kind = "whole numbers" if whole else "numbers" if numeric else "labels"
    tell(
        f"the target {y.name!r} has {distinct:,} distinct {kind}: using {what}"
        + ("" if learner else " (see --learner)")
    )
    if chosen == "gassist":
        return chosen, y.astype(np.int64) if whole and y.abs().max() < 2**53 else y.astype(str)
    try:
        return chosen, y.astype(float)
    except ValueError:
        raise ValueError(f"XCSF needs numbers, and the target {y.name!r} holds labels") from None


def match_columns(names: list[str], has_header: bool, needed: Sequence[str], trained_on: Sequence[str]) -> list[str]:
    """The file's column for each of the model's inputs: by name, or without a header by place in the training file."""
    if not has_header:
        layouts = trained_on, needed, trained_on[:-1] if trained_on[-1] not in needed else ()
        if not (layout := next((layout for layout in layouts if len(layout) == len(names)), None)):
            raise ValueError(f"the file has no header and {len(names)} columns, but the model has {len(needed)} inputs")
        return [names[layout.index(name)] for name in needed]
    if absent := [name for name in needed if find_column(names, name) is None]:
        raise ValueError(
            f"the model needs the column(s) {', '.join(map(repr, absent))}; if there is no header, pass --no-header"
        )
    return [find_column(names, name) or name for name in needed]


def read_dataset(paths: Sequence[Path], name: str) -> Dataset:
    """Files with the same columns as one table for GAssist's engine. The target is the last column."""
    tables = [read(path, ReadOptions()) for path in paths]
    import pandas as pd

    from lcs_fast.estimators.encoding import TableEncoder

    frame = pd.concat([table.frame for table in tables])
    problem = make_problem(
        Table(frame, tables[0].has_header, tables[0].target, tables[0].declared_unusable), learner="gassist"
    )
    encoder = TableEncoder.fit(problem.X)
    return Dataset(name, encoder.transform(problem.X), problem.y.to_numpy(), encoder.nominal)
