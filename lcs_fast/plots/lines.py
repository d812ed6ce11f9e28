"""Results with intervals against a setting, as a sweep's plot and its report both draw them."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lcs_fast.plots.style import draw_intervals, literal, log_scale
from lcs_fast.sweeps import interval_columns

_MOST_TEXT_LINES = 4

Row = Mapping[str, Any]


class Estimate(NamedTuple):
    """A result at one value of a setting, with its 95% interval if it has one."""

    setting: Any
    value: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, setting: Any, row: Row, result: str) -> "Estimate":
        """Read it from a cell's row."""
        return cls(setting, *map(row.get, (result, *interval_columns(result))))  # type: ignore[arg-type]


def draw_lines(ax: Any, lines: Mapping[str, Sequence[Estimate]], settings: Sequence[Any]) -> None:
    """Draw labelled lines against a setting with these values, and scale both axes.

    A line's place among `lines` decides its colour, so an empty one keeps the colours of several panels alike.
    """
    numeric = is_numeric(settings)
    for number, (label, line) in enumerate(lines.items()):
        if numeric:
            points = sorted(line, key=lambda point: point.setting)
            x = [point.setting for point in points]
        else:  # side by side, so that no interval hides another
            points = list(line)
            x = [settings.index(point.setting) + 0.4 * (number + 0.5) / len(lines) - 0.2 for point in points]
        if points:
            style = f"C{number}o-" if numeric else f"C{number}o"
            draw_intervals(ax, x, [point[1:] for point in points], style, wrapped(label))
    if numeric:
        _scale_x(ax, settings)
    else:
        labels = [wrapped(str(value), 24) for value in settings]
        slanted = {"rotation": 25, "ha": "right"} if len("".join(labels)) > 36 else {}
        ax.set_xticks(range(len(labels)), labels, **slanted)
        ax.set_xlim(-0.5, len(labels) - 0.5)
    scale_y(ax)


def _scale_x(ax: Any, settings: Sequence[float]) -> None:
    """Choose the scale on which the values lie further apart, and label each of them if there is room."""

    def least_gap(places: Any) -> float:
        return min(np.diff(np.unique(places)) / np.ptp(places), default=1)

    room = least_gap(settings)
    if min(settings) > 0 and least_gap(np.log(settings)) > room:
        room = least_gap(np.log(settings))
        log_scale(ax, "x")
    elif all(type(value) is int for value in settings):
        ax.locator_params(axis="x", integer=True)
    if room > 1 / 8:
        ax.set_xticks(settings, [f"{value:.4g}" if type(value) is float else value for value in settings])


def scale_y(ax: Any) -> None:
    """Make the vertical axis logarithmic if the lines are positive and span a wide range."""
    without_caps = (line for line in ax.lines if line.get_marker() != "_")
    values = [y for line in without_caps for y in line.get_ydata() if np.isfinite(y)]
    if values and 0 < 5 * min(values) < max(values):
        low, high = ax.dataLim.intervaly
        ax.set_ylim((low if low > 0 else min(values) / 2) / 1.15, high * 1.15)
        log_scale(ax, "y")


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
