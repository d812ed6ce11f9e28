"""What all figures share."""

import io
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import ticker
from numpy.typing import ArrayLike

from lcs_fast._base.text import printable
from lcs_fast._base.writing import write_file


def axes(ax: Any, size: tuple[float, float] = (6.4, 4.4)) -> Any:
    """Return `ax`, or the axes of a new figure if it is None."""
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panels(rows: int, columns: int) -> Any:
    """Return the axes of a new figure with several panels, row by row."""
    _, grid = plt.subplots(rows, columns, figsize=(4.3 * columns, 3.5 * rows), layout="constrained", squeeze=False)
    return grid.ravel()


def literal(text: Any, longest: int = 70) -> str:
    """Return a user's text so that matplotlib does not read it as mathematics."""
    plain = printable(text)
    return (plain if len(plain) <= longest else plain[: longest - 1] + "…").replace("$", r"\$")


def short_numbers(value: float, position: float = 0) -> str:
    """Return the label of a tick, with k for thousands from 10,000 on and M for millions."""
    if 1e6 <= abs(value) < 1e10:
        return f"{value / 1e6:g}M"
    return f"{value / 1e3:g}k" if 1e4 <= abs(value) < 1e6 else f"{value:g}"


def log_scale(ax: Any, which: str) -> None:
    """Make axes logarithmic, with plain numbers that do not collide in a narrow range. Call it after drawing."""
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        low, high = axis.get_view_interval()
        steps = (1,) if high > 300 * low else (1, 2, 5)
        axis.set_major_locator(ticker.MaxNLocator(5) if high < 6 * low else ticker.LogLocator(subs=steps))
        axis.set_major_formatter(short_numbers)
        axis.set_minor_locator(ticker.NullLocator())


def draw_intervals(ax: Any, x: ArrayLike, points: Any, style: str, label: str) -> None:
    """Draw points with error bars. Each point is a value, and the ends of its interval or None."""
    y, low, high = np.array(points, float).reshape(-1, 3).T
    (line,) = ax.plot(x, y, style, label=label, markersize=4.5)
    reach = np.nan_to_num([y - low, high - y]).clip(0)
    ax.errorbar(x, y, reach, fmt="none", color=line.get_color(), linewidth=1, capsize=2 if reach.any() else 0)


def rendered(ax: Any, file_format: str = "png") -> bytes:
    """Return the figure that `ax` belongs to, as the content of a file. The figure is then closed."""
    image = io.BytesIO()
    try:
        ax.figure.savefig(image, format=file_format, dpi=100)
    finally:
        plt.close(ax.figure)
    return image.getvalue()


def save(ax: Any, path: Path) -> None:
    """Write the figure that `ax` belongs to, and close it."""
    write_file(path, rendered(ax, path.suffix[1:].lower() or "png"))
