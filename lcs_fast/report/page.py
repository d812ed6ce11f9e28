"""The page itself. All text passes through `_text`, and figures are images, so nothing of the user's is markup."""

import base64
import html
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib

from lcs_fast._base.text import column_names, format_cell
from lcs_fast.report import statistics
from lcs_fast.report.figures import Drawing, curve_figures, result_figures
from lcs_fast.report.study import Study, described
from lcs_fast.sweeps.cells.cell import interval_columns
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.storage.outputs import FIGURES, REPORT, sweep_folder
from lcs_fast.sweeps.storage.record import Record

_MOST_ROWS = 500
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
    with Record(out) as record:
        study = Study(record, compare)
        if not study.ended:
            raise ValueError(f"no cell of the sweep in {out} has finished yet")
        folder = sweep_folder(record.path.parent)
        folder.claim(REPORT)
        folder.claim_subfolder(FIGURES)
        title = _text(folder.path.resolve().name)
        files: dict[str, bytes] = {}
        parts = [
            _HEAD,
            f"<title>{title}</title></head><body><h1>Sweep: {title}</h1>",
            *_sections(study, files),
            "</body></html>",
        ]
    files[REPORT] = "\n".join(parts).encode(errors="backslashreplace")
    folder.claim(*files)
    for name, content in files.items():
        folder.write(name, content)
    folder.remove(*(name for name in folder.own_files(FIGURES) if name not in files))
    return folder.path / REPORT


def _sections(study: Study, files: dict[str, bytes]) -> Iterator[str]:
    """The page's body. Each figure's files are added to `files`."""
    yield from _overview(study)
    if rows := statistics.comparisons(study):
        baseline, tests = study.grid.axes[study.compared or ""][0], sum("p" in row for row in rows)
        yield _tag("h2", f"Differences from {study.compared} = {baseline}")
        yield _note(
            "Means are compared by Welch's t test, and the answers of searches by a normal test of their logarithms. "
            "Shares of successes, and runs that do not vary, are compared by Fisher's exact test. "
            f"Holm's method corrects p for the {tests:,} tests here, and the verdict is at {statistics.LEVEL:.0%}. "
            "The intervals are not corrected. There is no test for single runs or an open interval."
        )
        tiny = [{k: f"< {_LEAST_P}" for k in ("p", "corrected p") if row.get(k, 1) < _LEAST_P} for row in rows]
        yield _table([row | p for row, p in zip(rows, tiny, strict=True)], last=("p", "corrected p", "verdict"))
    results, curves = list(result_figures(study)), list(curve_figures(study))
    yield from _figures("Results", results, 1, files)
    if rows := statistics.exponents(study):
        yield _tag("h2", "Exponents")
        yield _note(
            "Slopes of least-squares lines on logarithmic axes. The interval comes from the cells' own errors or from "
            "their scatter about the line, whichever gives the wider one."
        )
        yield _table(rows)
    yield from _figures("Learning curves", curves, len(results) + 1, files)
    yield from _cells(study)


def _overview(study: Study) -> Iterator[str]:
    grid = study.grid
    if len(study.ended) < study.size:
        yield _tag("p", f"Unfinished: only {len(study.ended):,} of {study.size:,} cells had ended.", "warning")
    if failed := len(study.ended) - len(study.cells):
        yield _tag("p", f"{failed:,} of the cells failed; the table of cells says why.", "warning")
    fixed = [(name, values[0]) for name, values in grid.axes.items() if name not in study.axes]
    cells = f"{study.size:,} cells" if study.size > 1 else "one cell"
    yield _tag("p", f"{grid.kind.learner.title} in {cells}, with {described([*fixed, ('seed', grid.seed)])}.")
    for axis in study.axes:
        values = grid.axes[axis]
        yield _tag("p", f"{axis}: {'; '.join(map(format_cell, values[:20]))}{'; …' * (len(values) > 20)}")


def _cells(study: Study) -> Iterator[str]:
    wanted = [*study.axes]
    for result in study.results:
        wanted += [result, *interval_columns(result), f"{result}_sd"]
    wanted += ["runs_made", "runs_averaged", "failure"]
    rows = [{"cell": c.number} | {k: c.row[k] for k in wanted if k in c.row} for c in study.ended]
    yield _tag("h2", "Cells") + _note("_low and _high are the ends of a 95% interval, and _sd is one run's deviation.")
    yield _table(rows, last=("failure",))
    runs, versions = [], Counter[str]()
    for cell in study.ended:
        for opening, run in study.record.runs_of(cell):
            versions[run.versions or "an earlier lcs_fast, which kept no curves"] += 1
            searched = {cell.found: opening[cell.found]} if cell.found else {}
            runs.append({"cell": cell.number, **searched, "run": run.id, "seed": run.seed})
    yield _tag("h2", "Runs")
    yield from (_tag("p", f"{count:,} by {version}.") for version, count in versions.most_common())
    yield f"<details>{_tag('summary', 'Their ids, for lcs-fast run --replay DIR --run ID')}{_table(runs)}</details>"


def _figures(title: str, drawings: Sequence[Drawing], first: int, files: dict[str, bytes]) -> Iterator[str]:
    if drawings:
        yield _tag("h2", title)
    for number, drawing in enumerate(drawings, first):
        stem = f"{number:02}-{re.sub(r'[^A-Za-z0-9_-]', '_', drawing.name)[:80]}"
        for ending, dateless in (("pdf", {"CreationDate": None}), ("svg", {"Date": None})):
            with matplotlib.rc_context(_SAVING), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws the SVG's text itself
                drawing.figure.savefig(image := io.BytesIO(), format=ending, metadata=dateless)
            files[f"{FIGURES}/{stem}.{ending}"] = image.getvalue()
        source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
        caption = _tag("figcaption", f"{drawing.caption} ({FIGURES}/{stem}.pdf)")
        yield f'<figure><img alt="{_text(drawing.caption)}" src="{source}">{caption}</figure>'


def _table(rows: Sequence[Result], last: Iterable[str] = ()) -> str:
    shown = rows[:_MOST_ROWS]
    filled = [name for name in column_names(shown) if any(row.get(name) not in (None, "") for row in shown)]
    names = sorted(filled, key=lambda name: [name == other for other in last][::-1])
    styles = {name: "number" * any(type(row.get(name)) in (int, float) for row in shown) for name in names}
    lines = ["".join(_tag("th", name, styles[name]) for name in names)]
    lines += ["".join(_tag("td", row.get(name), styles[name]) for name in names) for row in shown]
    rest = _note(f"These are the first {len(shown):,} of {len(rows):,} rows.") if len(rows) > len(shown) else ""
    return f'<div class="table"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>{rest}'


def _note(text: str) -> str:
    return _tag("p", text, "note")


def _tag(name: str, content: Any, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{_text(content)}</{name}>"


def _text(value: Any) -> str:
    return html.escape(format_cell(value))
