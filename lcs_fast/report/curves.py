"""The learning curves of a study: how well the models did on the way, and what the user's operators observed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from lcs_fast._base.arrays import Array
from lcs_fast.plots import fit_scale, line_style, short_numbers, wrapped
from lcs_fast.report.panels import MOST_LINES, Drawing, finish, new_panels, omitted, thinned
from lcs_fast.report.study import Cell, Study
from lcs_fast.report.words import capitalised, settings_in_words, words_for

Curve = dict[str, Array]  # its first column counts the steps

_MOST_PANELS = 6
_MOST_CURVES = 200  # of one cell
_MOST_BANDS = 4  # more would hide each other
_SCORES = ("shortfall", "accuracy", "reward", "error")
_DETAILS = ("steps", "episode_steps", "macroclassifiers", "rules")


def curve_figures(study: Study) -> Iterator[Drawing]:
    """Draw a line for each value of the compared setting, and a panel for each combination of the others."""
    if not study.counts_alike:
        return
    curves = {cell: cell.runs[0].curve for cell in study.cells}
    step, *names = dict.fromkeys(name for curve in curves.values() for name in curve)
    score = max(_SCORES, key=lambda name: sum(name in curve for curve in curves.values()))
    for name in sorted(names, key=lambda name: name != score):
        cells = [cell for cell, curve in curves.items() if name in curve]
        if (name == score or name not in (*_SCORES, *_DETAILS)) and (drawing := _figure(study, cells, step, name)):
            yield drawing


def _figure(study: Study, cells: list[Cell], step: str, name: str) -> Drawing | None:
    of_lines = study.compared or next(iter(study.axes), "")
    places = thinned(range(len(study.axes[of_lines])), MOST_LINES) if of_lines else [0]
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        title = settings_in_words({axis: value for axis, value in study.settings(cell).items() if axis != of_lines})
        if cell.places.get(of_lines, 0) in places:
            groups.setdefault(title, []).append(cell)
    panels = {}
    for title in thinned(list(groups), _MOST_PANELS):
        if lines := {cell: line for cell in groups[title] if (line := _quartiles(cell, step, name))}:
            panels[title] = lines
    values = [quartiles.ravel() for lines in panels.values() for _, quartiles in lines.values()]
    if not values or not np.ptp(np.concatenate(values)):
        return None

    figure = new_panels({title: next(iter(lines)).scale_of(name) for title, lines in panels.items()})
    has_bands = len(places) <= _MOST_BANDS
    for ax, lines in zip(figure.axes, panels.values(), strict=True):
        for cell, (steps, quartiles) in lines.items():
            place = cell.places.get(of_lines, 0)
            label = settings_in_words({of_lines: study.axes[of_lines][place]}) if of_lines else ""
            _draw(ax, steps, quartiles, places.index(place), label, has_bands)
    figure.axes[0].set_xlim(left=0)
    figure.axes[0].xaxis.set_major_locator(MaxNLocator(3 if len(panels) > 1 else 5, steps=[1, 2, 2.5, 5, 10]))
    figure.axes[0].xaxis.set_major_formatter(short_numbers)
    fit_scale(figure.axes, "y", name)

    caption = f"{capitalised(words_for(name))} during learning: the median of each cell's runs"
    caption += ", in a band that holds the middle half of them." if has_bands else "."
    if any(cell.stored.found for cell in cells):
        caption += " For a search, these are the runs at or near its answer."
    caption += omitted(sum(map(len, panels.values())), len(cells))
    return Drawing(f"curve-{name}", caption, finish(figure, words_for(step), words_for(name)))


def _quartiles(cell: Cell, step: str, name: str) -> tuple[Array, Array] | None:
    """Return the steps, and the runs' three quartiles at each. A run that ended early keeps its last value."""
    curves = [run.curve for run in cell.runs[:_MOST_CURVES]]
    runs = [(curve[step], curve[name]) for curve in curves if len(curve.get(name, ()))]
    runs = [(steps, values) for steps, values in runs if np.isfinite(values).all()]
    if not runs:
        return None
    longest = max((steps for steps, _ in runs), key=np.max)
    return longest, np.quantile([np.interp(longest, *run) for run in runs], [0.25, 0.5, 0.75], axis=0)


def _draw(ax: Any, steps: Array, quartiles: Array, number: int, label: str, has_band: bool) -> None:
    low, median, high = quartiles
    style = line_style(number)
    spacing = max(len(steps) // 4, 1)
    first_marker = (number * spacing // 3 + spacing // 2) % spacing  # so that those of two lines do not coincide
    ax.plot(steps, median, **style, markevery=(first_marker, spacing), label=wrapped(label))
    if has_band:
        ax.fill_between(steps, low, high, color=style["color"], alpha=0.2, linewidth=0)
