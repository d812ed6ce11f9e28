"""One figure for each result: lines along a numeric setting, or else a row of markers for each problem."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lcs_fast.plots import (
    draw_estimates,
    draw_lines,
    fit_scale,
    is_numeric,
    line_style,
    literal,
    wrapped,
)
from lcs_fast.report.panels import MOST_LINES, MOST_PANELS, WIDTH, Drawing, finish, new_panels, omitted, thinned
from lcs_fast.report.study import Point, Series, Study
from lcs_fast.report.words import capitalised, settings_in_words, words_for
from lcs_fast.sweeps import STEPS_TO_GOAL

_LEAST_FOR_A_LINE = 3  # values of a setting
_MOST_MARKERS = 96  # in rows, which is about a page


def result_figure(study: Study, result: str) -> Drawing | None:
    """Draw a result for all cells that have it, if it differs between them."""
    points = study.points(result)
    if len({(point.value, point.is_bound) for point in points}) < 2:
        return None
    axis = _numeric_axis(study)
    figure, shown = _lines(study, result, axis) if axis else _rows(study, result)
    caption = capitalised(study.words(result)) + (f" against {words_for(axis)}" if axis else "")
    if result == STEPS_TO_GOAL:
        caption += ": medians, with 95% intervals from six runs on."
    else:
        caption += ", with 95% intervals." if study.is_found(result) else ": means, with 95% intervals."
    if any(point.is_bound for point in points):
        caption += " A hollow marker stands at the runs' length, where at least half never held the goal."
    return Drawing(result, caption + omitted(shown, len(points)), figure)


def _numeric_axis(study: Study) -> str:
    """Return the numeric setting with the most values, if it has enough for a line."""
    numeric = [name for name, values in study.axes.items() if is_numeric(values) and len(values) >= _LEAST_FOR_A_LINE]
    return max(numeric, key=lambda name: (len(study.axes[name]), name in study.grid.kind.axes), default="")


def _lines(study: Study, result: str, axis: str) -> tuple[Figure, int]:
    """Draw a line for each value of one more setting, the compared one if possible, and a panel for the rest."""
    of_lines = sorted((name for name in study.axes if name != axis), key=lambda name: name == study.compared)[-1:]
    groups: dict[str, dict[str, list[Point]]] = defaultdict(dict)  # by the panel's title and the line's label
    for others, points in study.series(result, axis):
        title = settings_in_words({name: value for name, value in others.items() if name not in of_lines})
        groups[title][settings_in_words({name: others[name] for name in of_lines})] = points
    titles = thinned(list(groups), MOST_PANELS)
    all_labels = [settings_in_words({name: value}) for name in of_lines for value in study.axes[name]]
    labels = thinned(all_labels, MOST_LINES) or [""]

    figure = new_panels({title: next(iter(groups[title].values()))[0].cell.scale_of(result) for title in titles})
    shown = 0
    for ax, title in zip(figure.axes, titles, strict=True):
        lines = {label: groups[title].get(label, []) for label in labels}
        for points in lines.values():
            shown += len(points)
            _draw_theory(ax, points)
        draw_lines(ax, {label: [point.estimate for point in lines[label]] for label in lines}, study.axes[axis])
    fit_scale(figure.axes, "y", result)
    return finish(figure, words_for(axis), study.words(result)), shown


def _draw_theory(ax: Any, points: list[Point]) -> None:
    if points and all(point.theory for point in points):
        for label, dashes in zip(points[0].theory, ("--", ":", "-."), strict=False):
            x, y = np.transpose(sorted((point.setting, point.theory[label]) for point in points))
            ax.plot(x, y, dashes, color="grey", linewidth=0.7, label=literal(label))


def _rows(study: Study, result: str) -> tuple[Figure, int]:
    """Draw a marker for each value of the compared setting, and a row for each combination of the others."""
    of_markers = study.compared if len(study.axes) > 1 else ""
    places = thinned(range(len(study.axes[of_markers])), MOST_LINES) if of_markers else [0]
    rows = thinned(study.series(result, of_markers), _MOST_MARKERS // max(len(places), 2))
    text_lines = max(_title(row).count("\n") for row in rows) + 1
    row_height = max(0.075 * len(places) + 0.05, 0.12 * text_lines + 0.06)
    by_scale: dict[Any, list[Series]] = defaultdict(list)
    for row in rows:
        by_scale[row.points[0].cell.scale_of(result)].append(row)
    figure = Figure((WIDTH, row_height * len(rows) + 0.25 * len(by_scale) + 0.25))
    axes = figure.subplots(len(by_scale), height_ratios=list(map(len, by_scale.values())), squeeze=False).ravel()
    labels = {
        place: settings_in_words({of_markers: study.axes[of_markers][place]}) if of_markers else "" for place in places
    }
    shown = 0
    for ax, group in zip(axes, by_scale.values(), strict=True):
        shown += _draw_rows(ax, group, of_markers, labels)
        fit_scale([ax], "x", result)
    return finish(figure, study.words(result), ""), shown


def _title(row: Series) -> str:
    return wrapped(settings_in_words(row.others), 22)


def _draw_rows(ax: Any, rows: list[Series], of_markers: str, labels: dict[int, str]) -> int:
    """Draw the cells whose places on one axis have these labels, and return how many they are."""
    shown = 0
    for number, (place, label) in enumerate(labels.items()):
        offset = 0.8 * (number + 0.5) / len(labels) - 0.4
        found = {
            row + offset: point.estimate
            for row, series in enumerate(rows)
            for point in series.points
            if point.cell.places.get(of_markers, 0) == place
        }
        style = line_style(number) | {"linestyle": "none", "label": wrapped(label)}
        draw_estimates(ax, list(found), list(found.values()), style, along="x")
        shown += len(found)
    ax.set_yticks(range(len(rows)), list(map(_title, rows)))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.hlines(np.arange(1, len(rows)) - 0.5, 0, 1, "0.85", linewidth=0.5, transform=ax.get_yaxis_transform())
    return shown
