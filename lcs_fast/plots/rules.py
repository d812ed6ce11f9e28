"""What each rule of a decision list covers."""

from typing import Any

import numpy as np

from lcs_fast.gassist import DecisionList
from lcs_fast.plots.style import axes, literal

_MOST_DESCRIBED = 25


def plot_rule_coverage(model: Any, ax: Any = None) -> Any:
    """One bar per rule: the training rows that it decides, rightly and wrongly. Takes a model or its list."""
    rules = getattr(model, "decision_list_", None) or getattr(model, "decision_list", model)
    if not isinstance(rules, DecisionList):
        raise ValueError("plot_rule_coverage needs a fitted GAssist, a GAssistClassifier or a DecisionList")
    places = np.arange(1, len(rules.rules) + 1)
    ax = axes(ax, (9, 1.5 + 0.3 * min(len(places), _MOST_DESCRIBED)))
    right = np.array([rule.counts[rule.label] for rule in rules.rules])
    ax.barh(places, right, color="C0", label="correct")
    ax.barh(places, np.array([rule.support for rule in rules.rules]) - right, left=right, color="C1", label="wrong")
    if len(places) <= _MOST_DESCRIBED:
        labels = [
            f"{literal(rules.describe(r) or 'else', 45)} → {literal(rules.classes[r.label], 20)}" for r in rules.rules
        ]
        ax.set_yticks(places, labels, fontsize=8)
    else:
        ax.set_ylabel("rule")
    ax.set(xlabel="training rows", ylim=(len(places) + 0.6, 0.4))
    ax.legend()
    return ax
