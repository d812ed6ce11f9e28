"""The page's HTML, and the files beside it.

All text passes through `_text`, and figures are images, so nothing of the user's is markup.
"""

import base64
import html
import re
from collections.abc import Iterable
from typing import Any

from lcs_fast._base.text import printable
from lcs_fast._base.writing import csv_bytes
from lcs_fast.report.latex import tabular
from lcs_fast.report.panels import Drawing
from lcs_fast.report.tables import Table
from lcs_fast.sweeps import FIGURES, REPORT, TABLES

_LONGEST_UNBROKEN = 40  # letters in a cell of a table
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 66rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
figure { margin: 1.5rem 0 } img { width: 30rem; max-width: 100% } figcaption, .note { color: #555 }
summary { cursor: pointer; margin: .4rem 0 }
li { margin: .4rem 0 } pre { background: #f4f4f4; padding: .8rem; overflow-x: auto; font-size: 13px }
.warning { background: #fff3cd; padding: .5rem .8rem }
.table { overflow-x: auto } table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e3e3e3; text-align: left; white-space: nowrap }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.long { white-space: normal; min-width: 18rem; overflow-wrap: anywhere }
</style>"""


class Page:
    """Collects the parts of a report from the top down."""

    def __init__(self, title: str) -> None:
        self._parts = [f"{_HEAD}\n<title>{_text(title)}</title></head><body>", _tag("h1", title)]
        self._files: dict[str, bytes] = {}

    def heading(self, text: str) -> None:
        self._parts.append(_tag("h2", text))

    def paragraph(self, text: str, style: str = "") -> None:
        """Add a paragraph, which may have the style "note" or "warning"."""
        self._parts.append(_tag("p", text, style))

    def bullets(self, items: Iterable[str]) -> None:
        self._parts += ["<ul>", *(_tag("li", item) for item in items), "</ul>"]

    def listing(self, text: str, file: str) -> None:
        """Show the text of a file, and put that among the tables."""
        self._files[f"{TABLES}/{file}"] = _encoded(text)
        lines = "\n".join(map(_text, text.splitlines()))
        self._parts.append(f"<pre>{lines}</pre>")

    def figure(self, drawing: Drawing) -> None:
        """Show a figure, which also comes as PDF and SVG."""
        stem = self._stem(FIGURES, drawing.name)
        self._files |= {f"{stem}.{ending}": drawing.rendered(ending) for ending in ("pdf", "svg")}
        source = f"data:image/svg+xml;base64,{base64.b64encode(self._files[f'{stem}.svg']).decode()}"
        below = _tag("figcaption", f"{drawing.caption} ({stem}.pdf)")
        self._parts.append(f'<figure><img alt="{_text(drawing.caption)}" src="{source}">{below}</figure>')

    def table(self, table: Table, is_folded: bool = False) -> None:
        """Show a table, which also comes as CSV and LaTeX. A folded one opens at a click."""
        stem = self._stem(TABLES, table.name)
        self._files |= {f"{stem}.csv": csv_bytes(table.rows), f"{stem}.tex": _encoded(tabular(table))}
        styles = ["number" if is_number else "" for is_number in table.are_numbers]
        rows = table.shown_rows()
        lines = ["".join(map(_tag, ["th"] * len(styles), table.rows[0], styles))]
        lines += ["".join(map(_cell, row, styles)) for row in rows]
        caption = f"{table.caption} ({stem}.csv and .tex)"
        if len(rows) < len(table.rows):
            caption += f" These are the first {len(rows):,} of {len(table.rows):,} rows, and the CSV file has all."
        body = f'<div class="table"><table><tr>{"</tr><tr>".join(lines)}</tr></table></div>'
        opening = "<details>" if is_folded else "<details open>"
        self._parts.append(f"{opening}{_tag('summary', caption, 'note')}{body}</details>")

    def files(self) -> dict[str, bytes]:
        """Return the content of the page and of each file beside it, by their names in the sweep's folder."""
        return self._files | {REPORT: _encoded("\n".join([*self._parts, "</body></html>"]))}

    def _stem(self, folder: str, name: str) -> str:
        number = sum(file.startswith(folder) and file.endswith((".csv", ".pdf")) for file in self._files) + 1
        return f"{folder}/{number:02}-{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:80]}"


def _tag(name: str, content: Any, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{_text(content)}</{name}>"


def _cell(text: str, style: str) -> str:
    return _tag("td", text, "long" if len(text) > _LONGEST_UNBROKEN else style)


def _text(value: Any) -> str:
    return html.escape(printable(value))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
