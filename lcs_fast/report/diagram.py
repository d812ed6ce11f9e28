"""The critical-difference diagram (Demšar 2006)."""

import math

import numpy as np
from matplotlib.figure import Figure

from lcs_fast._base.arrays import Array
from lcs_fast.plots import wrapped
from lcs_fast.report.panels import WIDTH, Drawing
from lcs_fast.report.ranks import Comparison

# The axes count in inches, downwards from the line of the ranks.
_MARGIN = 0.95  # beside that line, for the names
_BAR_SPACING = 0.07
_TEXT_LINE = 0.12


def critical_difference_diagram(comparison: Comparison, result_in_words: str) -> Drawing:
    """Draw the methods along their mean ranks, the best on the left, and join those that Nemenyi's test cannot part."""
    ranking = comparison.ranking
    count = ranking.n_methods
    order = np.argsort(ranking.mean_ranks, kind="stable")
    mean_ranks = ranking.mean_ranks[order]
    critical = ranking.critical_difference
    groups = close_groups(mean_ranks, critical)
    names = [wrapped(f"{comparison.methods[method]} ({ranking.mean_ranks[method]:.2f})", 15) for method in order]
    row_height = _TEXT_LINE * (max(name.count("\n") for name in names) + 1.3)
    first_row = _BAR_SPACING * (len(groups) + 1) + row_height / 2
    on_the_left = math.ceil(count / 2)
    bottom = first_row + row_height * (on_the_left - 0.4)

    def x_of(rank: float) -> float:
        return _MARGIN + (WIDTH - 2 * _MARGIN) * (rank - 1) / (count - 1)

    figure = Figure((WIDTH, bottom + 0.5))
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(bottom, -0.5))
    ax.set_axis_off()
    ax.plot([x_of(1), x_of(count)], [0, 0], "k", linewidth=0.8)
    for rank in range(1, count + 1):
        ax.plot([x_of(rank)] * 2, [0, -0.05], "k", linewidth=0.8)
        ax.text(x_of(rank), -0.07, str(rank), ha="center", va="bottom", size=7 if count < 9 else 6)
    ax.plot([x_of(1), x_of(1 + critical)], [-0.3, -0.3], "k|-", linewidth=0.8, markersize=4)
    ax.text(x_of(1), -0.35, f"critical difference {critical:.2f}", va="bottom", size=7)
    for place, (rank, name) in enumerate(zip(mean_ranks, names, strict=True)):
        is_left = place < on_the_left
        y = first_row + row_height * (place if is_left else count - 1 - place)
        end = _MARGIN - 0.04 if is_left else WIDTH - _MARGIN + 0.04
        ax.plot([x_of(rank), x_of(rank), end], [0, y, y], "k", linewidth=0.6)
        ax.text(end + (-0.03 if is_left else 0.03), y, name, ha="right" if is_left else "left", va="center", size=7)
    for number, (first, last) in enumerate(groups, 1):
        ends = [x_of(mean_ranks[first]) - 0.02, x_of(mean_ranks[last]) + 0.02]
        ax.plot(ends, [_BAR_SPACING * number] * 2, "k", linewidth=2.2, solid_capstyle="butt")
    caption = (
        f"Mean ranks in {result_in_words} over {ranking.n_problems} problems; rank 1 is the best. A thick bar "
        "joins ranks that lie within Nemenyi's critical difference at 5%."
    )
    return Drawing("ranks", caption, figure)


def close_groups(mean_ranks: Array, critical: float) -> list[tuple[int, int]]:
    """Return the first and last place of each longest run of sorted ranks that spans less than `critical`."""
    lasts = np.searchsorted(mean_ranks, mean_ranks + critical) - 1
    is_longest = np.diff(lasts, prepend=-1) > 0
    return [(first, int(last)) for first, last in enumerate(lasts) if is_longest[first] and last > first]
