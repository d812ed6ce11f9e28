"""The tables of a report, as plain rows."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from lcs_fast._base.text import column_names, format_cell
from lcs_fast.report.differences import Difference
from lcs_fast.report.exponents import Exponent
from lcs_fast.report.ranks import Comparison
from lcs_fast.report.study import Point, Study
from lcs_fast.report.words import capitalised, enumerated, settings_in_words, words_for
from lcs_fast.sweeps import CENSORED, STEPS_TO_GOAL, Result, interval_columns

MOST_ROWS = 500  # on the page and in LaTeX
_LEAST_P = 0.0001  # further out, the tails of the tests' distributions are not those of the runs
_P_COLUMNS = ("p", "corrected p")
_MOST_PADDED = 4  # decimals
_MOST_DIGITS = 6  # of a number that is padded


class Table(NamedTuple):
    """A table of the report, without the columns that are empty."""

    name: str
    caption: str
    rows: list[Result]

    @classmethod
    def of(cls, name: str, caption: str, rows: Sequence[Result]) -> "Table":
        """Return a table whose rows all have the same columns."""
        columns = [column for column in column_names(rows) if any(row.get(column) not in (None, "") for row in rows)]
        return cls(name, caption, [{column: row.get(column) for column in columns} for row in rows])

    @property
    def are_numbers(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [any(isinstance(row[column], int | float) for row in self.rows) for column in self.rows[0]]

    def shown_rows(self) -> list[list[str]]:
        """Return the first rows as people read them."""
        columns = [_shown(name, [row[name] for row in self.rows[:MOST_ROWS]]) for name in self.rows[0]]
        return list(map(list, zip(*columns, strict=True)))


def _shown(name: str, values: list[Any]) -> list[str]:
    """Return a column as text. Unless their sizes differ widely, its numbers all have the same decimals."""
    is_float = [isinstance(value, float) and math.isfinite(value) for value in values]
    if name in _P_COLUMNS and all(is_float):
        return [f"< {_LEAST_P}" if p < _LEAST_P else f"{p:#.2g}" for p in values]
    texts = list(map(format_cell, values))
    numbers = list(itertools.compress(texts, is_float))
    decimals = max((len(text.partition(".")[2]) for text in numbers), default=0)
    if decimals > _MOST_PADDED or "e" in "".join(numbers):
        return texts
    largest = 10 ** (_MOST_DIGITS - decimals)
    return [
        f"{value:z.{decimals}f}" if is_number and abs(value) < largest else text
        for value, text, is_number in zip(values, texts, is_float, strict=True)
    ]


def _in_words(settings: dict[str, Any]) -> Result:
    """Return settings as the columns that open a row. A setting keeps its name where its words are taken."""
    columns: Result = {}
    for name, value in settings.items():
        columns[name if words_for(name) in columns else words_for(name)] = value
    return columns


def _value(point: Point) -> float | str:
    return f"> {point.value:.0f}" if point.is_bound else point.value


def values_table(study: Study, result: str) -> Table:
    """Return each cell's value of a result."""
    heading = "found" if study.is_found(result) else "median" if result == STEPS_TO_GOAL else "mean"
    rows = []
    for point in study.points(result):
        found = point.cell.row
        low = point.estimate.low
        high = None if found[interval_columns(result)[1]] is None else point.estimate.high
        row = _in_words(study.settings(point.cell)) | {heading: _value(point), "95% from": low, "to": high}
        row |= {"deviation": found.get(f"{result}_sd"), "runs": found.get("runs_made", found["runs_averaged"])}
        if result == STEPS_TO_GOAL:
            row["censored"] = int(point.cell.values(CENSORED).sum())
            row["counted in"] = None if study.counts_alike else words_for(point.cell.step_name)
        rows.append(row)
    return Table.of(result, f"{capitalised(study.words(result))} in each cell.", rows)


def differences_table(study: Study, result: str, differences: Sequence[Difference]) -> Table:
    """Return the tests of one result. What all rows have in common goes into the caption, to keep the table narrow."""
    has_one_rival = len(study.axes[study.compared]) == 2
    tests = list(dict.fromkeys(difference.test.name for difference in differences))
    rows = []
    for difference in differences:
        first = difference.first
        other = difference.other
        test = difference.test
        row = _in_words(difference.others | ({} if has_one_rival else {study.compared: other.setting}))
        row |= {"value": _value(other), "baseline": _value(first)}
        if first.searched:
            row["ratio"] = other.value / first.value
        else:
            row["difference"] = None if first.is_bound or other.is_bound else other.value - first.value
        row |= {"95% from": test.low, "to": test.high, "test": test.name if tests[1:] else None, "p": float(test.p)}
        rows.append(row | {"corrected p": difference.corrected_p, "verdict": difference.verdict})
    baseline, rival, *_ = (settings_in_words({study.compared: value}) for value in study.axes[study.compared])
    caption = f"Differences in {study.words(result)}{f' of {rival}' if has_one_rival else ''} from {baseline}"
    return Table.of(f"{result}-differences", f"{caption}, by the {enumerated(tests, 'or')} test.", rows)


def ranks_table(study: Study, comparison: Comparison) -> Table:
    """Return the ranked result with a column for each method, and the mean ranks below."""
    heading = "problem"
    while heading in comparison.methods:
        heading += " name"
    rows = [
        {heading: problem} | dict(zip(comparison.methods, map(_value, points), strict=True))
        for problem, points in comparison.points.items()
    ]
    mean_ranks = dict(zip(comparison.methods, comparison.ranking.mean_ranks.tolist(), strict=True))
    caption = f"{capitalised(study.words(comparison.result))} on each problem, and the mean ranks."
    return Table.of("ranks", caption, [*rows, {heading: "mean rank"} | mean_ranks])


def pairs_table(comparison: Comparison) -> Table:
    """Return Wilcoxon's tests across the problems."""
    ranking = comparison.ranking
    rows = [
        {
            "method": comparison.methods[pair.better],
            "against": comparison.methods[pair.worse],
            "wins": pair.wins,
            "ties": pair.ties,
            "losses": pair.losses,
            "p": pair.p,
            "corrected p": pair.corrected_p,
            "verdict": "better" if ranking.is_clear(pair) else "unclear",
        }
        for pair in ranking.pairs
    ]
    return Table.of("pairs", "Wilcoxon's signed-rank tests across the problems, with Holm's correction.", rows)


def exponents_table(study: Study, exponents: Sequence[Exponent]) -> Table:
    """Return the fitted power laws."""
    rows = [
        {
            "result": study.words(exponent.result),
            "against": words_for(exponent.axis),
            "where": settings_in_words(exponent.others),
            "exponent": exponent.value,
            "95% from": exponent.low,
            "to": exponent.high,
            "cells": exponent.cells,
            "theory": exponent.theory,
        }
        for exponent in exponents
    ]
    return Table.of("exponents", "Slopes of least-squares lines on logarithmic axes.", rows)


def failures_table(study: Study) -> Table:
    """Return the cells that have no findings."""
    rows = [
        _in_words({name: cell.row.get(name) for name in study.axes}) | {"failure": cell.row["failure"]}
        for cell in study.ended
        if "failure" in cell.row
    ]
    return Table.of("failures", "Why each of those cells failed.", rows)


def runs_table(study: Study) -> Table:
    """Return the id and the seed of each run."""
    rows = [
        _in_words({name: value for name, value in columns.items() if name in study.axes or study.is_found(name)})
        | {"run": run.id, "seed": run.seed}
        for columns, run in study.runs
    ]
    return Table.of("runs", "The seed of each run, and its id for lcs-fast run --replay DIR --run ID.", rows)
