"""From a table's file to a learning problem. What is decided on the way goes to a function `tell`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._base.checks import one_of
from lcs_fast._learners import TABLE_LEARNERS, Learner, default_learner
from lcs_fast.io import Table
from lcs_fast.io.columns import IDENTIFIER, ROW_COUNTER, are_numbered_classes, is_nominal_identifier, unusable_reason
from lcs_fast.io.reading import read_with
from lcs_fast.io.table import ColumnFinder, Heading, ReadOptions, Role
from lcs_fast.sweeps import Dataset

Tell = Callable[[str], object]

_LISTED_LINES = 10


@dataclass(frozen=True)
class Problem:
    X: Any  # a DataFrame
    y: Any  # a Series
    learner: Learner
    columns: list[str]  # of the file; "" for one that is left out and shares its name
    units: dict[str, str]  # the currency or percent signs of the inputs and the target
    groups: Any = None  # a Series whose equal values mark the rows that are held out together

    def fit(self, model: Any, rows: Any = slice(None)) -> Any:
        """Fit an estimator to all rows, or to those that a mask selects, and return it."""
        X, y = self.X.iloc[rows], self.y.iloc[rows]
        if self.groups is None or self.groups.iloc[rows].nunique() < 2:  # A fold may leave just one group.
            return model.fit(X, y)
        return model.fit(X, y, groups=self.groups.iloc[rows])


@dataclass(frozen=True)
class Choices:
    """What the user said about the columns and rows to learn from."""

    target: str | None = None
    learner: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop_unlabelled: bool = False
    groups: str | None = None

    def grouping(self, heading: Heading) -> list[int]:
        """Return the position of the column of groups in a list, which is empty if there is none."""
        return ColumnFinder(heading.names).meant(self.groups) if self.groups else []

    def positions(self, heading: Heading) -> tuple[int, set[int], set[int]]:
        """The target, the ignored columns and the kept ones."""
        finder = ColumnFinder(heading.names)
        ignored, kept = set(finder.meant(*self.ignore)), set(finder.meant(*self.keep))
        if self.target:
            named = finder.meant(self.target)
            return min(set(named) - ignored, default=named[0]), ignored, kept
        if heading.target is not None:
            return heading.target, ignored, kept
        last = max(set(range(len(heading.names))).difference(self.grouping(heading)), default=0)
        return last, ignored, kept

    def roles(self, heading: Heading) -> dict[int, Role]:
        target, ignored, kept = self.positions(heading)
        left_out = ignored | (set(heading.unusable) - kept)
        learner = TABLE_LEARNERS.get(self.learner or "")
        of_target = Role.TARGET if learner is None else Role.CLASSES if learner.classifies else Role.VALUES
        return (
            dict.fromkeys(kept, Role.VALUES)
            | dict.fromkeys(left_out, Role.LEFT_OUT)
            | dict.fromkeys(self.grouping(heading), Role.LABELS)
            | {target: of_target}
        )


def read(path: Path, options: ReadOptions, tell: Tell) -> tuple[Heading, Table]:
    heading, table = read_with(path, options)
    for note in table.notes:
        tell(f"{path}: {note}")
    return heading, table


def check_unit(table: Table, column: Any, expected: str) -> None:
    """Refuse a column of the table that is in another unit than in training. A currency's sign may be left out."""
    found = table.units.get(column.name, "")
    differs = found != expected and ("%" in (found, expected) or (found and expected))
    if differs and column.dtype.kind in "fiu" and column.any():  # Zero is the same in every unit.
        here, there = (f"numbers in {unit}" if unit else "bare numbers" for unit in (found, expected))
        raise ValueError(f"the column {column.name!r} holds {here}, but held {there} in training; write it as it was")


def make_problem(heading: Heading, table: Table, choices: Choices, tell: Tell) -> Problem:
    names, (target, ignored, kept) = heading.names, choices.positions(heading)
    frame = _labelled_rows(table.frame, target, choices.drop_unlabelled, tell)
    y = frame.iloc[:, target]
    guessed = not choices.target and heading.target is None and y.dtype.kind not in "fiu"
    if guessed and (reason := heading.unusable.get(target) or unusable_reason(y.name, y)):
        raise ValueError(f"the last column, {y.name!r}, is {reason}; name the target with --target")
    groups = None
    if grouping := choices.grouping(heading):
        groups = _checked_groups(frame.iloc[:, grouping[0]], y)
    ignored = ignored.union(grouping)
    is_only_input = len(ignored | {target}) == len(names) - 1
    inputs, used = {}, {target}
    for i, (name, column) in enumerate(frame.items()):
        if i == target or i in ignored:
            continue
        reason = heading.unusable.get(i) or unusable_reason(name, column, not heading.has_header and i == 0)
        if not reason and column.dtype.kind == "O" and is_nominal_identifier(_as_input(column)):
            reason = IDENTIFIER
        if reason == ROW_COUNTER and is_only_input:  # Then it is the index of a series.
            reason = None
        if reason and i not in kept:
            tell(f"ignoring the column {name!r}, which is {reason}; --keep uses it")
        else:
            inputs[name] = _as_input(column)
            used.add(i)
    if not inputs:
        raise ValueError(f"there is no column to learn {y.name!r} from; check --separator, --target and --keep")
    learner, y = _choose_learner(y, choices.learner, tell)
    counts = Counter(names)
    columns = [name if i in used or counts[name] == 1 else "" for i, name in enumerate(names)]
    units = {name: unit for name, unit in table.units.items() if name in inputs or name == y.name}
    return Problem(type(frame)(inputs), y, learner, columns, units, groups)


def _as_input(column: Any) -> Any:
    """Return the column in a dtype that an estimator takes at its word, so that it leaves no more columns out."""
    return column.astype("category" if column.dtype.kind == "O" else float)


def _checked_groups(groups: Any, y: Any) -> Any:
    if groups.name == y.name:
        raise ValueError(f"the column {y.name!r} cannot be both the target and --groups")
    if groups.isna().any():
        raise ValueError(f"line {groups.isna().idxmax()} has no value for --groups {groups.name!r}; give it one")
    if groups.nunique() < 2:
        raise ValueError(f"--groups needs at least two groups, but {groups.name!r} has one value in every row")
    return groups


def _labelled_rows(frame: Any, target: int, drop: bool, tell: Tell) -> Any:
    y = frame.iloc[:, target]
    if not len(lines := y.index[y.isna()]):
        return frame
    if len(lines) == len(y):
        raise ValueError(f"no row has a value for the target {y.name!r}; name another with --target")
    listed = ", ".join(map(str, lines[:_LISTED_LINES])) + ", ..." * (len(lines) > _LISTED_LINES)
    rows = f"{len(lines):,} row(s) with no value for the target {y.name!r} (line{'s' * (len(lines) > 1)} {listed})"
    if not drop:
        raise ValueError(f"the table has {rows}; correct them, or pass --drop-unlabelled or --target")
    tell(f"dropped {rows}")
    return frame[y.notna().to_numpy()]


def _choose_learner(y: Any, name: str | None, tell: Tell) -> tuple[Learner, Any]:
    numeric, distinct = y.dtype.kind in "fiu", y.nunique()
    if distinct < 2:
        raise ValueError(
            f"the target {y.name!r} is {y.tolist()[0]!r} in every row, so there is nothing to learn; "
            "name another column with --target"
        )
    whole = numeric and bool((y % 1 == 0).all())
    found = default_learner(classifies=not numeric or are_numbered_classes(y.to_numpy()))
    chosen = TABLE_LEARNERS[one_of("--learner", name or found.name, TABLE_LEARNERS)]
    kind = "whole numbers" if whole else "numbers" if numeric else "labels"
    tell(
        f"the target {y.name!r} has {distinct:,} distinct {kind}: using {chosen.description}"
        + ("" if name else " (see --learner)")
    )
    if chosen.classifies:
        return chosen, y.astype(np.int64) if whole and y.abs().max() < 2**53 else y.astype(str)
    try:
        return chosen, y.astype(float)
    except ValueError:
        raise ValueError(f"{chosen.title} needs numbers, and the target {y.name!r} holds labels") from None


def read_dataset(paths: Sequence[Path], name: str, tell: Tell) -> Dataset:
    """Files with the same columns as one table of classes for a sweep. The target is the last column."""
    # No label is shown here, and stored runs are keyed by the labels, so 01 is read as 1.
    headings, tables = zip(*(read(path, ReadOptions(drop_totals=True), tell) for path in paths), strict=True)
    import pandas as pd

    from lcs_fast.estimators.encoding import TableEncoder

    if any(set(heading.names) != set(headings[0].names) for heading in headings):
        raise ValueError(f"the files of {name} have different columns")
    for table in tables[1:]:
        for label, column in table.frame.items():
            check_unit(table, column, tables[0].units.get(label, ""))
    choices = Choices(learner=default_learner(classifies=True).name)
    problem = make_problem(headings[0], Table(pd.concat([table.frame for table in tables])), choices, tell)
    encoder = TableEncoder.fit(problem.X)
    return Dataset(name, encoder.transform(problem.X), problem.y.to_numpy(), encoder.nominal)
