"""The options that say which table to read, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from lcs_fast._base.checks import whole_number
from lcs_fast.cli.options import parse_list
from lcs_fast.cli.output import tell
from lcs_fast.io import LearningProblem, ReadOptions, TableFile, open_table, read_problem
from lcs_fast.registry import LEARNERS

_LEARNERS = " or ".join(
    f"{name} ({'classes' if each.classifies else 'numbers'})" for name, each in LEARNERS.items() if each.estimator
)


@dataclass
class FileOptions:
    file: Annotated[Path, typer.Argument(help="A CSV, TSV, whitespace, ARFF, KEEL or PLINK table, perhaps gzipped.")]
    separator: Annotated[
        str | None, typer.Option(help="What separates cells: one character, tab or space. [default: detected]")
    ] = None
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, a point or a comma. [default: detected]")] = (
        None
    )
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row names the columns. [default: detected]")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(help="The text's encoding. [default: UTF-8, UTF-16 or Windows-1252]")
    ] = None
    skip_lines: Annotated[str | None, typer.Option(metavar="1,2,...", help="Lines to leave out, counted from 1.")] = (
        None
    )
    missing: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A further word for a missing value; repeatable.")
    ] = None
    categorical: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Read this column as labels; repeatable.")
    ] = None

    def open(self, more_missing: Sequence[str] = ()) -> TableFile:
        """Open the file. `more_missing` adds words that mean no value."""
        lines = [whole_number("--skip-lines", n, 1) for n in parse_list(self.skip_lines)] if self.skip_lines else []
        missing = [*(self.missing or ()), *more_missing]
        options = ReadOptions(
            self.separator, self.decimal, self.header, self.encoding, lines, missing, self.categorical or ()
        )
        return open_table(self.file, options)


@dataclass
class ProblemOptions(FileOptions):
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="What to predict, by name or by number from 1. [default: the last column]"),
    ] = None
    learner: Annotated[str | None, typer.Option(help=f"{_LEARNERS}. [default: from the target]")] = None
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column out, whatever it holds; repeatable.")
    ] = None
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Use this column though it looks like a date or an identifier; repeatable."
        ),
    ] = None
    drop_unlabelled: Annotated[
        bool, typer.Option("--drop-unlabelled", help="Leave out the rows that have no value for the target.")
    ] = False
    groups: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="Hold out together the rows that share a value in this column, such as a patient's number. "
            "Every row needs a value. The column is no input and no default target. "
            "[default: repeated measurements, which have equal inputs]",
        ),
    ] = None

    def problem(self, names_learner: bool = True) -> LearningProblem:
        return read_problem(
            self.open(),
            tell,
            target=self.target,
            learner=self.learner,
            ignore=self.ignore or (),
            keep=self.keep or (),
            drop_unlabelled=self.drop_unlabelled,
            groups=self.groups,
            names_learner=names_learner,
        )
