"""What each rule of a list covers, and what a longer list would gain."""

import textwrap
from typing import Any

import numpy as np

from lcs_fast.plots.style import axes, literal

_MOST_DESCRIBED = 40
_WIDTH = 70  # A rule's text has so many characters in a line, and at most so many lines for each part.
_MOST_LINES = 12
_SCORES = {"accuracy": "accuracy", "log_loss": "log loss", "r2": "R²"}
_LEGEND = {"loc": "lower right", "bbox_to_anchor": (1, 1), "frameon": False}


def plot_rule_coverage(model: Any, ax: Any = None) -> Any:
    """Draw a bar for each rule, whose length is the number of training rows that it decides.

    A classifier's bars are split into right and wrong rows. Up to 40 rules are written out, with their counts and their
    accuracy or mean error.

    Parameters
    ----------
    model : estimator or list of rules
        A fitted `GAssistClassifier`, its list, or an `XCSFRegressor` with `max_models`. Of several lists, the first is
        drawn.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure is made. The axes are returned.
    """
    if not hasattr(model, "rule_lists"):
        raise ValueError("plot_rule_coverage needs a list of rules, or a fitted model that predicts with one")
    rules = model.rule_lists()[0]
    described = len(rules.rules) <= _MOST_DESCRIBED
    texts = [
        f"{_wrapped(rules.describe(rule) or 'else')}\n{_wrapped('→ ' + rules.outcome(rule))}" for rule in rules.rules
    ]
    heights = np.array([0.55 * text.count("\n") + 0.85 if described else 1 for text in texts])
    places = np.cumsum(heights) - heights / 2 + 0.5
    ax = axes(ax, (10, 1.5 + 0.3 * (heights.sum() if described else 25)))
    total = np.zeros(len(texts))
    for label, rows in rules.coverage().items():
        bars = ax.barh(places, rows, left=total, label=label)
        total = total + rows
    if described:
        ax.set_yticks(places, texts, fontsize=8)
        ax.bar_label(bars, list(map(rules.record, rules.rules)), padding=3, fontsize=8)
        ax.set_xlim(0, 1.5 * max(total.max(), 1))
    else:
        ax.set_ylabel("rule")
    ax.set(xlabel="training rows", ylim=(heights.sum() + 0.6, 0.4))
    ax.legend(ncols=2, fontsize=8, **_LEGEND)
    return ax


def _wrapped(text: str) -> str:
    lines = textwrap.wrap(text, _WIDTH, max_lines=_MOST_LINES, placeholder=" …")
    return "\n".join(literal(line, _WIDTH) for line in lines)


def plot_size_path(model: Any, ax: Any = None) -> Any:
    """Draw how lists of growing size did on held-out rows during one fit.

    For a classifier, it draws accuracy and log loss against the number of conditions. For a regressor, it draws R²
    against the number of rules. A dotted line marks the size from which the final list was made.

    Parameters
    ----------
    model : estimator or GAssist
        A fitted model that has a size path, such as a `GAssistClassifier` or an `XCSFRegressor` with `max_models`.
    ax : matplotlib Axes, optional
        Where to draw. By default a new figure is made. The axes are returned.
    """
    path = getattr(model, "size_path_", None) or getattr(model, "size_path", None)
    if path is None:
        raise ValueError("plot_size_path needs a fitted model whose list of rules was validated on held-out rows")
    columns = path.columns()
    # The axis shows what the user can cap.
    size = "rules" if "terms" in columns else "conditions"
    sizes = columns[size]
    order = np.argsort(sizes, kind="stable")
    ax = axes(ax)
    for index, name in enumerate(name for name in _SCORES if name in columns):
        side = ax.twinx() if index else ax
        side.plot(sizes[order], columns[name][order], "o-", color=f"C{index}", markersize=4)
        side.set_ylabel(f"{_SCORES[name]} on held-out rows", color=f"C{index}")
    ax.set_xscale("symlog", linthresh=1, linscale=0.4)
    ticks = [0, *np.outer(10 ** np.arange(5), (1, 2, 5)).flat]
    ax.set_xticks(ticks, map(str, ticks))
    ax.set(xlabel=size, xlim=(0.8 * sizes.min() - 0.2, 1.2 * sizes.max() + 0.2))
    ax.axvline(sizes[path.chosen], color="0.4", linestyle=":", label="chosen")
    ax.legend(**_LEGEND)
    return ax
