"""Results against each setting, and learning curves."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from lcs_fast._base.arrays import Array
from lcs_fast.plots.style import draw_intervals, literal, log_scale
from lcs_fast.registry.xcsf import _PAPER_OVERHEAD as PAPER_OVERHEAD  # MOVED
from lcs_fast.report.statistics import LEVEL, follows_theory
from lcs_fast.report.study import Point, Series, Study, described
from lcs_fast.sweeps.cells.findings import standard_error

MOST_PANELS, MOST_LINES = 12, 10
_CROWDED = 4  # more lines than this get panels
_MOST_CATEGORIES = 30
_MOST_TEXT_LINES = 4
_MOST_CURVES = 200  # of one cell


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    figure: Figure


def result_figures(study: Study) -> Iterator[Drawing]:
    for result in study.results:
        for axis in study.axes:
            if everything := study.series(result, axis):
                yield _against(study, result, axis, everything)


def _against(study: Study, result: str, axis: str, everything: list[Series]) -> Drawing:
    # Lines that share a panel differ in the compared setting, if possible.
    others = sorted(everything[0].others, key=lambda name: name == study.compared)
    outer = others[:-1] if len(everything) > _CROWDED else []

    def label_of(series: Series) -> str:
        return described(item for item in series.others.items() if item[0] not in outer)

    groups: dict[str, list[Series]] = {}
    for series in everything:
        groups.setdefault(described((name, series.others[name]) for name in outer), []).append(series)
    figure, panels = _panels(len(groups))
    numeric, shown = study.is_numeric(axis), 0
    # A line keeps its colour and its offset in every panel, also where another is missing.
    labels = list(dict.fromkeys(map(label_of, everything)))[:MOST_LINES]
    for ax, (title, members) in zip(panels, groups.items(), strict=False):
        drawn = (series for series in members if label_of(series) in labels)
        group = [Series(s.others, [p for p in s.points if numeric or p.place < _MOST_CATEGORIES]) for s in drawn]
        for series in group:
            number = labels.index(label_of(series))
            points = sorted(series.points, key=lambda point: point.setting if numeric else point.place)
            x = [p.setting if numeric else p.place + 0.4 * ((number + 0.5) / len(labels) - 0.5) for p in points]
            style = f"C{number}o{'-' * numeric}"
            draw_intervals(ax, x, [(p.value, p.low, p.high) for p in points], style, _wrapped(labels[number]))
            shown += len(points)
        if numeric:
            _draw_theory(ax, study, result, group)
        _finish_axes(ax, study, axis)
        ax.set(title=_wrapped(title), xlabel=literal(axis), ylabel=literal(result))
    _legend(figure, panels)
    caption = f"{result} against {axis}, with 95% intervals." + _omitted(shown, sum(len(s.points) for s in everything))
    return Drawing(f"{result}-by-{axis}", caption, figure)


def _draw_theory(ax: Any, study: Study, result: str, group: list[Series]) -> None:
    followers = (series for series in group if follows_theory(study, result, series))
    for line in dict.fromkeys(tuple(sorted((p.setting, p.cell.row["n_min"]) for p in s.points)) for s in followers):
        x, n_min = np.transpose(line)
        ax.plot(x, n_min, "k--", linewidth=1, label="theory: N_min")
        if result == study.grid.kind.searched:
            ax.plot(x, PAPER_OVERHEAD * n_min, "k:", linewidth=1, label=f"{PAPER_OVERHEAD} N_min (Stalph et al. 2012)")


def _finish_axes(ax: Any, study: Study, axis: str) -> None:
    settings = study.grid.axes[axis]
    if not study.is_numeric(axis):
        labels = [_wrapped(str(value), 24) for value in settings[:_MOST_CATEGORIES]]
        slanted = {"rotation": 25, "ha": "right"} if sum(map(len, labels)) > 36 else {}
        ax.set_xticks(range(len(labels)), labels, **slanted)
        ax.set_xlim(-0.5, len(labels) - 0.5)
    else:
        if min(settings) > 0 and axis != "dim" and (max(settings) > 8 * min(settings) or study.cells[0].found):
            log_scale(ax, "x")
        places = np.sort(ax.xaxis.get_transform().transform(np.array(settings, float)))
        if np.diff(places).min() > np.ptp(places) / 8:  # there is room to label each value
            ax.set_xticks(settings, [f"{value:.4g}" if type(value) is float else str(value) for value in settings])
        elif ax.get_xscale() == "linear" and all(type(value) is int for value in settings):
            ax.locator_params(axis="x", integer=True)
    _scale_y(ax)


def _scale_y(ax: Any) -> None:
    without_caps = (line for line in ax.lines if line.get_marker() != "_")
    values = np.array([y for line in without_caps for y in line.get_ydata()], float)
    values = values[np.isfinite(values)]
    if len(values) and values.min() > 0 and values.max() > 5 * values.min():
        low, high = ax.dataLim.intervaly
        ax.set_ylim((low if low > 0 else values.min() / 2) / 1.15, high * 1.15)
        log_scale(ax, "y")


def curve_figures(study: Study) -> Iterator[Drawing]:
    groups = study.series(study.grid.kind.size, study.compared)
    curves = [[(point, _curves_of(study, point)) for point in g.points[:MOST_LINES]] for g in groups[:MOST_PANELS]]
    available = [runs for group in curves for _, runs in group if runs]
    for name in dict.fromkeys(name for runs in available for name in list(runs[0])[1:]):
        figure, panels = _panels(len(groups))
        for ax, series, group in zip(panels, groups, curves, strict=False):
            for point, runs in ((point, runs) for point, runs in group if runs and name in runs[0]):
                steps, mean, margin = _band(runs, name, point.cell.overlap)
                label = described([(study.compared, point.setting)] if study.compared else [])
                ax.plot(
                    steps, mean, "-" if len(steps) > 1 else "o", color=f"C{point.place % 10}", label=_wrapped(label)
                )
                ax.fill_between(
                    steps, mean - margin, mean + margin, color=f"C{point.place % 10}", alpha=0.25, linewidth=0
                )
            _scale_y(ax)
            ax.locator_params(axis="x", nbins=4)
            title, step_name = described(series.others.items()), next(iter(available[0][0]))
            ax.set(title=_wrapped(title), xlabel=step_name, ylabel=literal(name))
        _legend(figure, panels)
        caption = f"{name} during learning: the mean over each cell's runs, with its 95% interval as a band."
        caption += " For a search, these are the runs at or near its answer." * any(c.found for c in study.cells)
        yield Drawing(f"curve-{name}", caption + _omitted(len(available), len(study.cells)), figure)


def _curves_of(study: Study, point: Point) -> list[dict[str, Array]]:
    runs = [run for opening, run in study.record.runs_of(point.cell) if opening["averaged"]][:_MOST_CURVES]
    return [curve for run in runs if (curve := run.curve) and len(next(iter(curve.values())))]


def _band(runs: list[dict[str, Array]], name: str, overlap: float) -> tuple[Array, Array, Array]:
    """A run that ended early keeps its last value."""
    steps = max((next(iter(curve.values())) for curve in runs), key=lambda steps: steps[-1])
    values = np.array([np.interp(steps, next(iter(curve.values())), curve[name]) for curve in runs])
    if len(runs) == 1:
        return steps, values[0], np.zeros(len(steps))
    margin = stats.t.isf(LEVEL / 2, len(runs) - 1) * standard_error(1, len(runs), overlap)
    with np.errstate(all="ignore"):
        return steps, values.mean(axis=0), margin * values.std(axis=0, ddof=1)


def _wrapped(text: str, width: int = 42) -> str:
    """Of a very long text the first lines and the last, since labels often differ only at one end."""
    lines = textwrap.wrap(text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"), width)
    lines = lines if len(lines) <= _MOST_TEXT_LINES else [*lines[: _MOST_TEXT_LINES - 1], "…" + text[1 - width :]]
    return "\n".join(literal(line.replace("\N{NO-BREAK SPACE}", " "), width) for line in lines)


def _panels(count: int) -> tuple[Figure, Sequence[Any]]:
    count = min(count, MOST_PANELS)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure((6.4, 4.2) if count == 1 else (3.9 * columns, 3.1 * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _legend(figure: Figure, panels: Sequence[Any]) -> None:
    entries = {label: line for ax in panels for line, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    for ax in panels:
        ax.title.set_fontsize(10)
    if entries:
        columns = max(
            int(12 * figure.get_figwidth() / (max(len(line) for label in entries for line in label.split("\n")) + 8)), 1
        )
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, fontsize=9, frameon=False)


def _omitted(shown: int, total: int) -> str:
    return f" Only {shown:,} of {total:,} cells are drawn." if shown < total else ""
