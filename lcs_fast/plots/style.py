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
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panels(rows: int, columns: int) -> Any:
    return plt.subplots(rows, columns, figsize=(4.3 * columns, 3.5 * rows), layout="constrained", squeeze=False)[
        1
    ].ravel()


def literal(text: Any, longest: int = 70) -> str:
    """Users' text, which matplotlib must not read as mathematics."""
    plain = printable(text)
    return (plain if len(plain) <= longest else plain[: longest - 1] + "…").replace("$", r"\$")


def log_scale(ax: Any, which: str) -> None:
    """Logarithmic axes with plain numbers that do not collide, however narrow the range. Call after drawing."""
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis, (low, high) = getattr(ax, f"{name}axis"), getattr(ax, f"get_{name}lim")()
        steps = (1,) if high > 300 * low else (1, 2, 5)
        axis.set_major_locator(ticker.MaxNLocator(5) if high < 6 * low else ticker.LogLocator(subs=steps))
        axis.set_major_formatter(ticker.FormatStrFormatter("%g"))
        axis.set_minor_locator(ticker.NullLocator())


def draw_intervals(ax: Any, x: ArrayLike, points: Any, style: str, label: str) -> None:
    """Each point is a value, and the ends of its interval or None."""
    y, low, high = np.array(points, float).reshape(-1, 3).T
    (line,) = ax.plot(x, y, style, label=label, markersize=4.5)
    reach = np.nan_to_num([y - low, high - y]).clip(0)
    ax.errorbar(x, y, reach, fmt="none", color=line.get_color(), linewidth=1, capsize=2 * reach.any())


def rendered(ax: Any, file_format: str = "png") -> bytes:
    """The figure that `ax` belongs to, as the content of a file. The figure is then closed."""
    image = io.BytesIO()
    try:
        ax.figure.savefig(image, format=file_format, dpi=100)
    finally:
        plt.close(ax.figure)
    return image.getvalue()


def save(ax: Any, path: Path) -> None:
    """Write the figure that `ax` belongs to, and close it."""
    write_file(path, rendered(ax, path.suffix[1:].lower() or "png"))
