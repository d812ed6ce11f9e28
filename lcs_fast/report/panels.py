"""Figures as wide as a journal's column, whose panels share their axes."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from lcs_fast.plots import literal, wrapped

WIDTH = 3.3  # inches, or 84 mm
MOST_PANELS = 12
MOST_LINES = 8

_STYLE: Any = {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.titlepad": 3,
    "axes.titley": 1.0,  # so that matplotlib need not measure all labels to place a title
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.labelsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.0,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "svg.hashsalt": "lcs_fast",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_LEGEND_LETTERS = 58  # that fit in one row

Item = TypeVar("Item")


class Drawing(NamedTuple):
    """A figure of the report."""

    name: str
    caption: str
    figure: Figure

    def rendered(self, ending: str) -> bytes:
        """Return it as a PDF or an SVG file, which is the same each time."""
        image = io.BytesIO()
        self.figure.savefig(image, format=ending, metadata={"CreationDate" if ending == "pdf" else "Date": None})
        return image.getvalue()


@contextmanager
def paper_style() -> Iterator[None]:
    """Set the style in which figures are drawn and rendered, whatever the user's own is."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws the SVG's text itself
        yield


def new_panels(scales: Mapping[str, Any]) -> Figure:
    """Return a figure with a panel for each title. All share their x axis, and those of one scale their y axis."""
    count = len(scales)
    columns = min(count, 2)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, 2.3 if columns == 1 else 1.25 * rows + 0.4))
    first_of_scale: dict[Any, Any] = {}
    for place, (title, scale) in enumerate(scales.items()):
        first = figure.axes[0] if place else None
        ax = figure.add_subplot(rows, columns, place + 1, sharex=first, sharey=first_of_scale.get(scale))
        first_of_scale.setdefault(scale, ax)
        ax.set_title(wrapped(title, 50 // columns))
        repeats_its_neighbour = place % columns > 0 and scale == list(scales.values())[place - 1]
        ax.tick_params(labelleft=not repeats_its_neighbour, labelbottom=place >= count - columns)
        if columns > 1:  # such panels have no labels of their own, and placing those would measure every tick
            ax.xaxis.set_label_coords(0.5, 0)
            ax.yaxis.set_label_coords(0, 0.5)
    return figure


def finish(figure: Figure, x_label: str, y_label: str) -> Figure:
    """Label the axes, put a legend on top, and lay the figure out once for all its files."""
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=literal(x_label), ylabel=literal(y_label))
    else:
        below = figure.supxlabel(literal(x_label), y=0.04 / figure.get_figheight())
        if y_label:
            figure.supylabel(literal(y_label), x=0.01)
    entries = {label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    legend_height = 0.0
    if entries:
        longest = max(map(len, "\n".join(entries).splitlines()))
        columns = max(_LEGEND_LETTERS // (longest + 6), 1)
        legend = figure.legend(
            entries.values(), entries, loc="upper center", ncols=columns, columnspacing=1, borderaxespad=0, fontsize=7
        )
        legend_height = legend.get_window_extent().height / figure.dpi
    figure.set_figheight(figure.get_figheight() + legend_height)
    figure.tight_layout(pad=0.4, h_pad=0.8, w_pad=0.8, rect=(0, 0, 1, 1 - legend_height / figure.get_figheight()))
    if len(figure.axes) > 1:
        below.set_x((figure.subplotpars.left + figure.subplotpars.right) / 2)
    figure.set_layout_engine(None)  # or each file would be drawn twice
    return figure


def thinned(items: Sequence[Item], most: int) -> list[Item]:
    """Return all items, or if there are more than `most`, so many that are evenly spread from the first to the last."""
    return [items[place] for place in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def omitted(shown: int, total: int) -> str:
    """Return the sentence of a caption that tells of cells for which there was no room."""
    return f" Only {shown:,} of {total:,} cells are drawn." if shown < total else ""
