"""Results with intervals against a setting, as a sweep's plot and its report both draw them."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from lcs_fast.plots.style import literal, log_scale, short_numbers
from lcs_fast.sweeps import interval_columns

_MOST_TEXT_LINES = 4
_LETTER_WIDTH = 0.075  # inches, in the label of a tick
_COLOURS = ("#000000", "#E69F00", "#0072B2", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#777777")
_LINEAR = ("accuracy", "r2", "reward", "optimal_share", "solved")  # results that are never logarithmic
_MARKERS = "os^DvP*X<>h"
_DASHES = ("-", "--", ":", "-.")

Row = Mapping[str, Any]


class Estimate(NamedTuple):
    """A result at one value of a setting, with its 95% interval if it has one."""

    setting: Any
    value: float
    low: float | None
    high: float | None
    is_bound: bool = False  # whether the true value is only known to be larger

    @classmethod
    def of(cls, setting: Any, row: Row, result: str) -> "Estimate":
        """Read it from a cell's row."""
        return cls(setting, *map(row.get, (result, *interval_columns(result))))  # type: ignore[arg-type]


def line_style(number: int) -> dict[str, Any]:
    """Return how to draw one of several lines, so that it can be told from the others in black and white too."""
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "markersize": 3.5,
    }


def draw_estimates(
    ax: Any, places: Sequence[float], estimates: Sequence[Estimate], style: dict[str, Any], along: str = "y"
) -> None:
    """Draw values with their intervals `along` one axis, at places on the other. A bound has a hollow marker."""
    if not estimates:
        return
    _, values, lows, highs, are_bounds = np.array([(0, *estimate[1:]) for estimate in estimates], float).T
    points = np.array([places, values] if along == "y" else [values, places])
    ax.plot(*points, **style)
    has_interval = np.isfinite(lows) | np.isfinite(highs)
    if has_interval.any():
        ends = np.fmin(lows, values)[has_interval], np.fmax(highs, values)[has_interval]
        draw = ax.vlines if along == "y" else ax.hlines
        draw(np.asarray(places)[has_interval], *ends, color=style["color"], linewidth=0.8)
    if are_bounds.any():
        hollow = {"linestyle": "none", "markerfacecolor": "white", "markersize": 4.5, "label": None}
        ax.plot(*points[:, are_bounds > 0], **style | hollow)


def draw_lines(ax: Any, lines: Mapping[str, Sequence[Estimate]], settings: Sequence[Any]) -> None:
    """Draw labelled lines against a setting with these values, and scale that axis.

    A line's place among `lines` decides its style, so an empty one keeps the styles of several panels alike.
    """
    numeric = is_numeric(settings)
    for number, (label, line) in enumerate(lines.items()):
        style = line_style(number) | {"label": wrapped(label)}
        if numeric:
            points = sorted(line, key=lambda point: point.setting)
            x = [point.setting for point in points]
        else:  # side by side, so that no interval hides another
            points = list(line)
            x = [settings.index(point.setting) + 0.4 * (number + 0.5) / len(lines) - 0.2 for point in points]
            style["linestyle"] = "none"
        draw_estimates(ax, x, points, style)
    if numeric:
        _scale_x(ax, settings)
    else:
        labels = [wrapped(str(value), 24) for value in settings]
        slanted = {"rotation": 25, "ha": "right"} if len("".join(labels)) > 36 else {}
        ax.set_xticks(range(len(labels)), labels, **slanted)
        ax.set_xlim(-0.5, len(labels) - 0.5)


def _scale_x(ax: Any, settings: Sequence[float]) -> None:
    """Choose the scale on which the values lie further apart, and label each of them if there is room."""

    def least_gap(places: Any) -> float:
        return min(np.diff(np.unique(places)) / np.ptp(places), default=1)

    room = least_gap(settings)
    if min(settings) > 0 and least_gap(np.log(settings)) > room:
        room = least_gap(np.log(settings))
        log_scale(ax, "x")
    elif all(type(value) is int for value in settings):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    labels = [short_numbers(float(f"{value:.4g}")) for value in settings]
    inches = ax.get_position().width * ax.figure.get_figwidth()
    if room * inches > _LETTER_WIDTH * (max(map(len, labels)) + 1):
        ax.set_xticks(settings, labels)


def fit_scale(axes: Sequence[Any], which: str, result: str) -> None:
    """Make an axis that these panels share logarithmic, if the result's values are positive and span a wide range."""
    first = axes[0]
    data = (line.get_xydata()[:, "xy".index(which)] for ax in axes for line in ax.lines)
    values = [value for column in data for value in column if np.isfinite(value)]
    if not result.endswith(_LINEAR) and values and 0 < 5 * min(values) < max(values):
        ends = [end for ax in axes for end in getattr(ax.dataLim, f"interval{which}") if 0 < end < np.inf]
        # An interval that reaches down to 0 leaves the figure.
        first.set(**{f"{which}lim": (max(min(*ends, *values), min(values) / 4) / 1.2, max(ends) * 1.2)})
        log_scale(first, which)
    else:
        getattr(first, f"{which}axis").set_major_formatter(short_numbers)


def is_numeric(settings: Sequence[Any]) -> bool:
    """Whether the values of a setting are all numbers. Booleans are not."""
    return {*map(type, settings)} <= {int, float}


def described(settings: Row) -> str:
    """Write settings as "name = value"."""
    return ", ".join(f"{name} = {f'{value:g}' if type(value) is float else value}" for name, value in settings.items())


def wrapped(text: str, width: int = 42) -> str:
    """Break a label into lines. A very long one keeps its end, since labels often differ only there."""
    lines = textwrap.wrap(text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"), width)
    if len(lines) > _MOST_TEXT_LINES:
        lines[_MOST_TEXT_LINES - 1 :] = ["…" + text[1 - width :]]
    return "\n".join(literal(line.replace("\N{NO-BREAK SPACE}", " "), width) for line in lines)
