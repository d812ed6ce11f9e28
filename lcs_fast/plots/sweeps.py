"""A sweep's results against a setting that it varied."""

import itertools
from collections.abc import Sequence
from typing import Any

from lcs_fast.plots.lines import Estimate, Row, described, draw_lines, fit_scale
from lcs_fast.plots.style import axes, literal
from lcs_fast.sweeps import CellKind, found_column, kind_for

_MOST_IN_LEGEND = 12


def plot_sweep(rows: Sequence[Row], ax: Any = None, *, x: str | None = None, y: str | None = None) -> Any:
    """Draw a sweep's result against one of its settings, with 95% intervals.

    Each combination of the other settings that vary gets a line. Cells that failed are left out.

    Parameters
    ----------
    rows : sequence of dict
        The `rows` of what `run_sweep` returns.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, the plot gets a new figure.
    x : str, optional
        The column for the horizontal axis. By default it is one of the settings that vary.
    y : str, optional
        The column for the vertical axis. By default it is a search's answer, or else the main score.

    Returns
    -------
    matplotlib.axes.Axes
        The axes of the plot.
    """
    rows = [row for row in rows if "failure" not in row]
    if not rows:
        raise ValueError("the sweep has no finished cell to plot")
    kind = kind_for(rows[0])
    found = found_column(rows[0]) or ""
    varied = _varied_settings(rows, kind, found)
    # What is compared belongs in the legend.
    candidates = sorted((*kind.axes, *reversed(varied)), key=lambda name: name in ("learner", "operators"))
    x = x or next((name for name in candidates if name in varied and all(name in row for row in rows)), kind.subject)
    # The first of the main results that the most rows have.
    y = y or max((found, *kind.plotted), key=lambda name: sum(name in row for row in rows))

    lines: dict[str, list[Estimate]] = {}
    for row in rows:
        label = described({name: row.get(name) for name in varied if name != x})
        if row.get(y) is not None:
            lines.setdefault(label, []).append(Estimate.of(row.get(x), row, y))
    ax = axes(ax)
    draw_lines(ax, lines, list(dict.fromkeys(row.get(x) for row in rows)))
    fit_scale([ax], "y", y)
    is_usual_search = y == found and not rows[0].keys() & {"find", "criterion"}
    ax.set(xlabel=literal(x), ylabel="smallest population that learns" if is_usual_search else literal(y))
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        ax.legend(fontsize=8)
    return ax


def _varied_settings(rows: Sequence[Row], kind: CellKind, found: str) -> list[str]:
    """Return the settings that the grid listed several values of. In a row they stand before the first result."""
    results = {found, *kind.findings} - {"steps"}  # which is a setting if it comes before the others
    settings = dict.fromkeys(
        name for row in rows for name in itertools.takewhile(lambda name: name not in results, row)
    )
    values = {name: list(dict.fromkeys(row.get(name) for row in rows)) for name in settings}
    # Of settings that follow from each other, the grid listed the one with the fewest values.
    alike = [name for name in reversed(kind.implied) if any(values.get(name, ()))]
    redundant = sorted(alike, key=lambda name: len(values[name]))[1:]
    return [name for name in values if len(values[name]) > 1 and name not in redundant]
