"""The subgroups of rows in which different attributes decide."""

from typing import Any

import numpy as np
from matplotlib.colors import CenteredNorm

from lcs_fast.plots.style import axes, literal
from lcs_fast.rules import count_rows

_MOST_COLUMNS = 20
_FAINT = 0.1  # of the strongest attribute


def plot_subgroups(model: Any, X: Any, y: Any = None, n_subgroups: int = 2, ax: Any = None) -> Any:
    """Draw which attributes decide each row, with the rows sorted into subgroups, and return the axes.

    Each row of `X` is a thin line. It is blue where a value speaks for the row's class, and red where it speaks against
    it. Up to twenty attributes are shown, each beside the others of its subgroup. Those that hardly decide anything are
    left out.

    Parameters
    ----------
    model : UCSClassifier
        A fitted model.
    X, y, n_subgroups
        The rows, their labels and the number of subgroups, as for `UCSClassifier.subgroups`.
    ax : Axes, optional
        Where to draw. By default a new figure is made.
    """
    if not hasattr(model, "subgroups"):
        raise ValueError("plot_subgroups needs a model that tells which attributes decide a row, as UCSClassifier does")
    subgroups = model.subgroups(X, y, n_subgroups)
    frame = model.deciding_attributes(X, y)
    means = frame.groupby(subgroups).mean().to_numpy()
    strengths = frame.clip(lower=0).groupby(subgroups).mean().max().to_numpy()
    shown = np.argsort(-strengths, kind="stable")[:_MOST_COLUMNS]
    shown = shown[strengths[shown] >= _FAINT * strengths.max()]
    shown = shown[np.argsort(means[:, shown].argmax(axis=0), kind="stable")]
    effects = frame.to_numpy()
    # Within a subgroup, the rows that are most like it come first.
    rows = np.lexsort((np.linalg.norm(effects - means[subgroups], axis=1), subgroups))

    ax = axes(ax, (7.5, 5))
    image = ax.imshow(effects[np.ix_(rows, shown)], "RdBu", CenteredNorm(), aspect="auto", interpolation="nearest")
    sizes = np.bincount(subgroups)
    ends = np.cumsum(sizes)
    for end in ends[:-1]:
        ax.axhline(end - 0.5, color="black", linewidth=1)
    ax.set_yticks(ends - sizes / 2 - 0.5, [f"{number}: {count_rows(size)}" for number, size in enumerate(sizes)])
    ax.set_ylabel("subgroup")
    ax.set_xticks(range(len(shown)), [literal(name, 24) for name in frame.columns[shown]], rotation=90)
    ax.figure.colorbar(image, ax=ax, label="gain in the class's share of the votes")
    return ax
