"""Learning curves."""

from typing import Any

from lcs_fast.model import Model
from lcs_fast.plots.style import axes, log_scale


def plot_learning_curve(model: Model, ax: Any = None) -> Any:
    """Draw how good and how large a model was while it learned.

    The left axis shows the model's score, such as its error, and the right axis its size. If the model has a target
    error, a dotted line marks it, and the left axis is logarithmic.

    Parameters
    ----------
    model : engine or estimator
        Any trained model of lcs_fast.
    ax : matplotlib.axes.Axes, optional
        The axes to draw in. By default, a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The axes of the score. Save the picture with `ax.figure.savefig`.
    """
    if not isinstance(model, Model):
        raise ValueError("plot_learning_curve needs a fitted model")
    curve = model.learning_curve()
    step = next(iter(curve.columns))
    steps = curve.columns[step]
    labels = {name: name for name in curve.columns} | curve.labels
    ax = axes(ax)
    ax.plot(steps, curve.columns[curve.score], "-" if len(steps) > 1 else "o", color="C0")
    ax.set_xlabel(labels[step])
    ax.set_ylabel(labels[curve.score], color="C0")
    ax.locator_params(axis="x", nbins=5)
    if curve.target is not None:
        ax.axhline(curve.target, color="C0", linestyle=":", label="target error")
        log_scale(ax, "y")
        ax.legend(loc="center left")
    second = ax.twinx()
    second.plot(steps, curve.columns[curve.size], color="C1", alpha=0.8)
    second.set_ylabel(labels[curve.size], color="C1")
    second.set_ylim(bottom=0)
    second.locator_params(axis="y", integer=True)
    return ax
