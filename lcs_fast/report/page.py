"""The page itself. All text passes through `_text`, and figures are images, so nothing of the user's is markup."""

import base64
import html
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib

from lcs_fast._base.text import column_names, format_cell
from lcs_fast.plots import described
from lcs_fast.report import statistics
from lcs_fast.report.figures import Drawing, curve_figures, result_figures
from lcs_fast.report.study import Study
from lcs_fast.sweeps import FIGURES, REPORT, OutputFolder, Result, StoredSweep, interval_columns

_MOST_ROWS = 500
_MOST_VALUES = 20  # of an axis
_LEAST_P = 0.0001  # further out, the tails of the tests' distributions are not those of the runs
_SAVING: Any = {"svg.hashsalt": "lcs_fast", "svg.fonttype": "none", "pdf.fonttype": 42}
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 70rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
figure { margin: 1.5rem 0 } img { max-width: 100% } figcaption, .note { color: #555 }
.warning { background: #fff3cd; padding: .5rem .8rem }
.table { overflow-x: auto } table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e3e3e3; text-align: left;
  max-width: 18rem; overflow-wrap: break-word }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
</style>"""


def write_report(out: str | os.PathLike[str], *, compare: str | None = None) -> Path:
    """Write `report.html` into a sweep's folder, and its figures as PDF and SVG beside it. Returns the page's path.

    Raises `FileExistsError` if a file of your own, or one that you have edited, has one of those names.

    Parameters
    ----------
    out : str or path
        The sweep's folder. The sweep may still be running.
    compare : str, optional
        The setting whose values are each tested against its first. By default it is `operators` if that varies,
        and otherwise the last that is not a number, or has two values, or varies at all.
    """
    files: dict[str, bytes] = {}
    with StoredSweep(out) as sweep:
        study = Study(sweep, compare)
        if not study.ended:
            raise ValueError(f"no cell of the sweep in {out} has finished yet")
        folder = OutputFolder(sweep.path.parent)
        folder.claim(REPORT)
        folder.claim_subfolder(FIGURES)
        title = _text(folder.path.resolve().name)
        parts = [
            f"{_HEAD}\n<title>{title}</title></head><body><h1>Sweep: {title}</h1>",
            *_overview(study),
            *_differences(study),
            *_figures("Results", list(result_figures(study)), files),
            *_exponents(study),
            *_figures("Learning curves", list(curve_figures(study)), files),
            *_cells(study),
            *_runs(study),
            "</body></html>",
        ]
    files[REPORT] = "\n".join(parts).encode(errors="backslashreplace")
    folder.claim(*files)
    for name, content in files.items():
        folder.write(name, content)
    folder.remove(*(folder.own_files(FIGURES) - files.keys()))
    return folder.path / REPORT


def _overview(study: Study) -> Iterator[str]:
    grid = study.grid
    size = len(study.places)
    if len(study.ended) < size:
        yield _tag("p", f"Unfinished: only {len(study.ended):,} of {size:,} cells had ended.", "warning")
    if failed := len(study.ended) - len(study.cells):
        yield _tag("p", f"{failed:,} of the cells failed; the table of cells says why.", "warning")
    fixed = {name: values[0] for name, values in grid.axes.items() if name not in study.axes}
    cells = f"{size:,} cells" if size > 1 else "one cell"
    yield _tag("p", f"{grid.kind.learner.title} in {cells}, with {described(fixed)}, seed = {grid.seed}.")
    for axis, values in study.axes.items():
        shown = values if len(values) <= _MOST_VALUES else [*values[:_MOST_VALUES], "…"]
        yield _tag("p", f"{axis}: {'; '.join(map(format_cell, shown))}")


def _differences(study: Study) -> Iterator[str]:
    if rows := statistics.comparisons(study):
        tests = sum("p" in row for row in rows)
        yield _tag("h2", f"Differences from {study.compared} = {study.axes[study.compared][0]}")
        yield _note(
            "Means are compared by Welch's t test, and the answers of searches by a normal test of their logarithms. "
            "Shares of successes, and runs that do not vary, are compared by Fisher's exact test. "
            f"Holm's method corrects p for the {tests:,} tests here, and the verdict is at {statistics.LEVEL:.0%}. "
            "The intervals are not corrected. There is no test for single runs or an open interval."
        )
        for row in rows:
            row |= {name: f"< {_LEAST_P}" for name in ("p", "corrected p") if row.get(name, 1) < _LEAST_P}
        yield _table(rows, last=("p", "corrected p", "verdict"))


def _exponents(study: Study) -> Iterator[str]:
    if rows := list(statistics.exponents(study)):
        yield _tag("h2", "Exponents")
        yield _note(
            "Slopes of least-squares lines on logarithmic axes. The interval comes from the cells' own errors or from "
            "their scatter about the line, whichever gives the wider one."
        )
        yield _table(rows, last=("cells", "theory"))


def _cells(study: Study) -> Iterator[str]:
    findings = [name for result in study.results for name in (result, *interval_columns(result), f"{result}_sd")]
    wanted = [*study.axes, *findings, "runs_made", "runs_averaged", "failure"]
    yield _tag("h2", "Cells")
    yield _note("_low and _high are the ends of a 95% interval, and _sd is one run's deviation.")
    yield _table([{"cell": cell.number} | {name: cell.row.get(name) for name in wanted} for cell in study.ended])


def _runs(study: Study) -> Iterator[str]:
    rows = []
    versions = Counter[str]()
    for cell in study.ended:
        for columns, run in study.sweep.runs_of(cell):
            versions[run.versions or "an earlier lcs_fast, which kept no curves"] += 1
            rows.append({name: columns[name] for name in ("cell", cell.found, "run") if name} | {"seed": run.seed})
    yield _tag("h2", "Runs")
    for version, count in versions.most_common():
        yield _tag("p", f"{count:,} by {version}.")
    yield f"<details><summary>Their ids, for lcs-fast run --replay DIR --run ID</summary>{_table(rows)}</details>"


def _figures(title: str, drawings: Sequence[Drawing], files: dict[str, bytes]) -> Iterator[str]:
    """Each figure's two files are added to `files`."""
    if drawings:
        yield _tag("h2", title)
    for name, caption, figure in drawings:
        stem = f"{FIGURES}/{len(files) // 2 + 1:02}-{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:80]}"
        for ending, date in (("pdf", "CreationDate"), ("svg", "Date")):
            image = io.BytesIO()
            with matplotlib.rc_context(_SAVING), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws the SVG's text itself
                figure.savefig(image, format=ending, metadata={date: None})
            files[f"{stem}.{ending}"] = image.getvalue()
        source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
        below = _tag("figcaption", f"{caption} ({stem}.pdf)")
        yield f'<figure><img alt="{_text(caption)}" src="{source}">{below}</figure>'


def _table(rows: Sequence[Result], last: Sequence[str] = ()) -> str:
    """Empty columns are left out."""
    shown = rows[:_MOST_ROWS]
    styles = {}
    for name in [*(name for name in column_names(shown) if name not in last), *last]:
        if values := [row[name] for row in shown if row.get(name) not in (None, "")]:
            styles[name] = "number" if any(isinstance(value, int | float) for value in values) else ""
    lines = ["".join(_tag("th", name, style) for name, style in styles.items())]
    lines += ["".join(_tag("td", row.get(name), style) for name, style in styles.items()) for row in shown]
    rest = _note(f"These are the first {len(shown):,} of {len(rows):,} rows.") if len(rows) > len(shown) else ""
    return f'<div class="table"><table><tr>{"</tr><tr>".join(lines)}</tr></table></div>{rest}'


def _note(text: str) -> str:
    return _tag("p", text, "note")


def _tag(name: str, content: Any, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{_text(content)}</{name}>"


def _text(value: Any) -> str:
    return html.escape(format_cell(value))
