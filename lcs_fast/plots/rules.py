"""What each rule of a decision list covers, and what a longer list would gain."""

import textwrap
from typing import Any

import numpy as np

from lcs_fast.gassist import DecisionList
from lcs_fast.gassist.wording import count_rows
from lcs_fast.plots.style import axes, literal

_MOST_DESCRIBED = 40
_WIDTH, _MOST_LINES = 70, 12  # of a rule's text


def plot_rule_coverage(model: Any, ax: Any = None) -> Any:
    """One bar per rule: the training rows that it decides, rightly and wrongly. Takes a model or its list.

    Up to 40 rules are written out, with their counts.
    """
    rules = getattr(model, "decision_list_", None) or getattr(model, "decision_list", model)
    if not isinstance(rules, DecisionList):
        raise ValueError("plot_rule_coverage needs a fitted GAssist, a GAssistClassifier or a DecisionList")
    described = len(rules.rules) <= _MOST_DESCRIBED
    texts = [_lines(rules, rule) if described else [""] for rule in rules.rules]
    heights = np.array([max(0.55 * len(lines) + 0.3, 1) for lines in texts])
    places = np.cumsum(heights) - heights / 2 + 0.5
    ax = axes(ax, (10, 1.5 + 0.3 * (heights.sum() if described else 25)))
    right, support = np.array([(rule.counts[rule.label], rule.support) for rule in rules.rules]).T
    ax.barh(places, right, color="C0", label="correct")
    bars = ax.barh(places, support - right, left=right, color="C1", label="wrong")
    if described:
        ax.set_yticks(places, ["\n".join(lines) for lines in texts], fontsize=8)
        counts = [
            f"{count_rows(rule.support)}, {round(rule.support - good, 1):,g} wrong"
            for rule, good in zip(rules.rules, right, strict=True)
        ]
        ax.bar_label(bars, counts, padding=3, fontsize=8)
        ax.set_xlim(0, 1.45 * max(support.max(), 1))
    else:
        ax.set_ylabel("rule")
    ax.set(xlabel="training rows", ylim=(heights.sum() + 0.6, 0.4))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=8)
    return ax


def _lines(rules: DecisionList, rule: Any) -> list[str]:
    conditions = textwrap.wrap(rules.describe(rule) or "else", _WIDTH, max_lines=_MOST_LINES, placeholder=" …")
    *lines, last = (literal(line, _WIDTH) for line in conditions)
    return [*lines, f"{last} → {literal(rules.classes[rule.label], 30)}"]


def plot_size_path(model: Any, ax: Any = None) -> Any:
    """Accuracy and log loss on held-out rows against the number of conditions, from one fit."""
    if (path := getattr(model, "size_path_", None) or getattr(model, "size_path", None)) is None:
        raise ValueError(
            "plot_size_path needs a GAssistClassifier, or a GAssist with validation_folds, that was fitted"
        )
    ax, order = axes(ax), np.argsort(path.conditions, kind="stable")
    second = ax.twinx()
    for side, values, label, colour in (
        (ax, path.accuracy, "accuracy", "C0"),
        (second, path.log_loss, "log loss", "C1"),
    ):
        side.plot(path.conditions[order], values[order], "o-", color=colour, markersize=4)
        side.set_ylabel(f"{label} on held-out rows", color=colour)
    ax.axvline(path.conditions[path.chosen], color="0.4", linestyle=":", label="chosen")
    ax.set_xscale("symlog", linthresh=1, linscale=0.4)
    ticks = [0, *(step * 10**power for power in range(5) for step in (1, 2, 5))]
    ax.set_xticks(ticks, map(str, ticks))
    ax.set(xlabel="conditions", xlim=(max(0.8 * path.conditions.min() - 0.2, -0.2), 1.2 * path.conditions.max() + 0.2))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return ax
