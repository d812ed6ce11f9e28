"""A sweep's main result against the setting that it varied."""

from collections.abc import Mapping, Sequence
from typing import Any

from lcs_fast._base.text import column_names
from lcs_fast.plots.style import axes, literal, log_scale

_PREFERRED_AXES = ("n_strata", "population_size", "n_min", "gradient", "frequency")
_MOST_IN_LEGEND = 12


def plot_sweep(rows: Sequence[Mapping[str, Any]], ax: Any = None, *, x: str | None = None, y: str | None = None) -> Any:
    """One line for each combination of the other varied settings. `x` and `y` name columns of the rows."""
    rows = [row for row in rows if "failure" not in row]
    if not rows:
        raise ValueError("the sweep has no finished cell to plot")
    names, bisected = column_names(rows), "sizes_tried" in rows[0]
    first_finding = "population_size" if bisected else "macroclassifiers" if "error" in names else "train_accuracy"
    settings = list(rows[0])[: list(rows[0]).index(first_finding)]
    varied = [name for name in settings if len({row.get(name) for row in rows}) > 1]
    if "n_min" in varied and "gradient" in varied:  # they say the same; keep the one that the grid listed
        varied.remove(max("gradient", "n_min", key=lambda name: len({row.get(name) for row in rows})))
    elif "gradient" in varied and "n_min" in settings:
        varied.remove("gradient")
    x = x or next((name for name in _PREFERRED_AXES if name in varied), varied[-1] if varied else settings[0])
    y = y or next(
        name
        for name in ("population_size" if bisected else "error", "test_accuracy", "train_accuracy")
        if name in names
    )
    numeric = all(type(row.get(x)) in (int, float) for row in rows)

    lines: dict[str, list[tuple[Any, Any]]] = {}
    for row in rows:
        label = ", ".join(f"{name} = {row.get(name)}" for name in varied if name != x)
        lines.setdefault(label, []).append((row[x] if numeric else literal(row.get(x), 25), row.get(y)))
    ax = axes(ax)
    for label, points in lines.items():
        points = sorted(points, key=lambda point: point[0]) if numeric else points
        ax.plot(*zip(*points, strict=True), "o-" if numeric else "o", label=literal(label))
    if bisected and x in ("n_min", "gradient") and y == "population_size" and all(row[x] > 0 for row in rows):
        log_scale(ax, "xy")
    ax.set(
        xlabel=literal(x),
        ylabel="smallest population that learns" if bisected and y == "population_size" else literal(y),
    )
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        ax.legend(fontsize=8)
    return ax
