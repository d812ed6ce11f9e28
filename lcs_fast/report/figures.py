"""Results against each setting, and learning curves."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from lcs_fast._base.arrays import Array
from lcs_fast.plots import described, draw_lines, is_numeric, literal, scale_y, wrapped
from lcs_fast.report.statistics import margin
from lcs_fast.report.study import Point, Series, Study
from lcs_fast.sweeps import standard_error

Curve = dict[str, Array]  # its first column counts the steps

MOST_PANELS = 12
MOST_LINES = 10
_MOST_CATEGORIES = 30
_CROWDED = 4  # more lines than this get panels
_MOST_CURVES = 200  # of one cell


class Drawing(NamedTuple):
    """A figure of the report."""

    name: str
    caption: str
    figure: Figure


def result_figures(study: Study) -> Iterator[Drawing]:
    """Draw each result against each axis."""
    for result in study.results:
        for axis in study.axes:
            if everything := study.series(result, axis):
                yield _against(study, result, axis, everything)


def _against(study: Study, result: str, axis: str, everything: list[Series]) -> Drawing:
    numeric = is_numeric(study.axes[axis])
    settings = study.axes[axis][: None if numeric else _MOST_CATEGORIES]
    # Lines that share a panel differ in the compared setting, if possible.
    names = sorted(everything[0].others, key=lambda name: name == study.compared)
    outer = names[:-1] if len(everything) > _CROWDED else []
    groups: dict[str, dict[str, list[Point]]] = defaultdict(dict)  # by the panel's title and the line's label
    for others, points in everything:
        title = described({name: others.pop(name) for name in outer})
        groups[title][described(others)] = [point for point in points if numeric or point.setting in settings]
    labels = list(dict.fromkeys(label for group in groups.values() for label in group))[:MOST_LINES]

    figure = _panels(list(groups), axis, result)
    shown = 0
    for ax, group in zip(figure.axes, groups.values(), strict=False):
        lines = {label: group.get(label, []) for label in labels}
        for points in lines.values():
            shown += len(points)
            if numeric:
                _draw_theory(ax, points)
        draw_lines(ax, {label: [point.estimate for point in points] for label, points in lines.items()}, settings)
    _add_legend(figure)
    omitted = _omitted(shown, sum(len(series.points) for series in everything))
    return Drawing(f"{result}-by-{axis}", f"{result} against {axis}, with 95% intervals.{omitted}", figure)


def _draw_theory(ax: Any, points: list[Point]) -> None:
    if points and all(point.theory for point in points):
        for label, dashes in zip(points[0].theory, ("k--", "k:", "k-."), strict=False):
            x, y = np.transpose(sorted((point.setting, point.theory[label]) for point in points))
            ax.plot(x, y, dashes, linewidth=1, label=literal(label))


def curve_figures(study: Study) -> Iterator[Drawing]:
    """Draw each column of the learning curves, with a line for each value of the compared setting."""
    groups = study.series(study.grid.kind.size, study.compared)
    drawn = [
        (panel, point) for panel, series in enumerate(groups[:MOST_PANELS]) for point in series.points[:MOST_LINES]
    ]
    lines = [(panel, point, curves) for panel, point in drawn if (curves := _curves_of(study, point))]
    # The name of each column, with that of the steps that it stands against.
    columns = {name: next(iter(curves[0])) for _, _, curves in lines for name in list(curves[0])[1:]}
    for name, step in columns.items():
        figure = _panels([described(series.others) for series in groups], step, name)
        for panel, point, curves in lines:
            if name in curves[0]:
                colour = f"C{study.axes[study.compared].index(point.setting)}" if study.compared else "C0"
                label = described({study.compared: point.setting}) if study.compared else ""
                _draw_band(figure.axes[panel], [(curve[step], curve[name]) for curve in curves], point, colour, label)
        for ax in figure.axes:
            scale_y(ax)
            ax.locator_params(axis="x", nbins=4)
        _add_legend(figure)
        caption = f"{name} during learning: the mean over each cell's runs, with its 95% interval as a band."
        if any(cell.found for cell in study.cells):
            caption += " For a search, these are the runs at or near its answer."
        yield Drawing(f"curve-{name}", caption + _omitted(len(lines), len(study.cells)), figure)


def _curves_of(study: Study, point: Point) -> list[Curve]:
    runs = [run for columns, run in study.sweep.runs_of(point.cell) if columns["averaged"]]
    curves = (run.curve for run in runs[:_MOST_CURVES])
    return [curve for curve in curves if any(map(len, curve.values()))]


def _draw_band(ax: Any, runs: list[tuple[Array, Array]], point: Point, colour: str, label: str) -> None:
    """Each run is its steps and its values. One that ended early keeps its last value."""
    steps = max((steps for steps, _ in runs), key=max)
    values = np.array([np.interp(steps, *run) for run in runs])
    with np.errstate(all="ignore"):
        mean = values.mean(axis=0)
        ax.plot(steps, mean, "-" if len(steps) > 1 else "o", color=colour, label=wrapped(label))
        if len(runs) > 1:
            reach = margin(standard_error(values.std(axis=0, ddof=1), len(runs), point.cell.overlap), len(runs) - 1)
            ax.fill_between(steps, mean - reach, mean + reach, color=colour, alpha=0.25, linewidth=0)


def _panels(titles: Sequence[str], x: str, y: str) -> Figure:
    count = min(len(titles), MOST_PANELS)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure((6.4, 4.2) if count == 1 else (3.9 * columns, 3.1 * rows + 0.4), layout="constrained")
    for place, title in enumerate(titles[:count], 1):
        figure.add_subplot(rows, columns, place, xlabel=literal(x), ylabel=literal(y)).set_title(
            wrapped(title), size=10
        )
    return figure


def _add_legend(figure: Figure) -> None:
    entries = {label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    if entries:
        longest = max(map(len, "\n".join(entries).splitlines()))
        columns = max(int(12 * figure.get_figwidth() / (longest + 8)), 1)
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, fontsize=9, frameon=False)


def _omitted(shown: int, total: int) -> str:
    return f" Only {shown:,} of {total:,} cells are drawn." if shown < total else ""
