"""A sweep's main result against the setting that it varied."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from lcs_fast._base.text import column_names
from lcs_fast.plots.style import axes, draw_intervals, literal, log_scale
from lcs_fast.sweeps import kind_for
from lcs_fast.sweeps.cells.cell import found_column, interval_columns

_MOST_IN_LEGEND = 12


def plot_sweep(rows: Sequence[Mapping[str, Any]], ax: Any = None, *, x: str | None = None, y: str | None = None) -> Any:
    """A line with 95% intervals for each combination of the other varied settings. `x` and `y` name columns."""
    rows = [row for row in rows if "failure" not in row]
    if not rows:
        raise ValueError("the sweep has no finished cell to plot")
    kind, names, found = kind_for(rows[0]), column_names(rows), [*filter(None, [found_column(rows[0])])]
    settings = list(itertools.takewhile(lambda name: name not in (*found, *kind.findings), rows[0]))
    varied = [name for name in settings if len({row.get(name) for row in rows}) > 1]
    if "n_min" in varied and "gradient" in varied:  # they say the same; keep the one that the grid listed
        varied.remove(max("gradient", "n_min", key=lambda name: len({row.get(name) for row in rows})))
    elif "gradient" in varied and "n_min" in settings:
        varied.remove("gradient")
    x = x or next((name for name in kind.axes if name in varied), varied[-1] if varied else settings[0])
    y = y or next(
        (name for name in (*found, *kind.plotted) if all(name in row for row in rows)),
        next(name for name in (*found, *kind.plotted) if name in names),
    )
    numeric = all(type(row.get(x)) in (int, float) for row in rows)

    lines: dict[str, list[tuple[Any, Any]]] = {}
    for row in rows:
        label = ", ".join(f"{name} = {row.get(name)}" for name in varied if name != x)
        point = [row.get(name) for name in (y, *interval_columns(y))]
        lines.setdefault(label, []).append((row[x] if numeric else literal(row.get(x), 25), point))
    ax = axes(ax)
    for label, points in lines.items():
        points = sorted(points, key=lambda point: point[0]) if numeric else points
        places, values = zip(*points, strict=True)
        draw_intervals(ax, places, values, "o-" if numeric else "o", literal(label))
    if x in ("n_min", "gradient") and y in found and all(row[x] > 0 for row in rows):
        log_scale(ax, "xy")
    ax.set(
        xlabel=literal(x),
        ylabel="smallest population that learns"
        if y in found and not {"find", "criterion"} & set(names)
        else literal(y),
    )
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        ax.legend(fontsize=8)
    return ax
