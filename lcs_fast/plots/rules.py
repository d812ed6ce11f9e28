"""What each rule of a decision list covers, and what a longer list would gain."""

import textwrap
from typing import Any

import numpy as np

from lcs_fast._learners import has_few_models
from lcs_fast.gassist import DecisionList
from lcs_fast.gassist.wording import count_rows, short_number
from lcs_fast.plots.style import axes, literal

_MOST_DESCRIBED = 40
_WIDTH, _MOST_LINES = 70, 12  # of a rule's text


def plot_rule_coverage(model: Any, ax: Any = None) -> Any:
    """One bar per rule: the training rows that it decides, rightly and wrongly, or with its mean error.

    Takes a classifier, its list, or a regressor with `max_models`. Up to 40 rules are written out, with their counts.
    """
    if has_few_models(model):
        table = model.local_models()
        texts = [
            _lines(condition, formula, own_lines=True) for condition, formula in table[["condition", "formula"]].values
        ]
        notes = [
            f"{count_rows(rows)}, error {short_number(error)}"
            for rows, error in zip(table.support, table.error, strict=True)
        ]
        return _draw_rules(ax, texts, {"": table.support.to_numpy()}, notes)
    rules = getattr(model, "decision_list_", None) or getattr(model, "decision_list", model)
    if not isinstance(rules, DecisionList):
        raise ValueError(
            "plot_rule_coverage needs a fitted GAssist, a GAssistClassifier, a DecisionList, or an XCSFRegressor "
            "with max_models"
        )
    texts = [_lines(rules.describe(rule) or "else", rules.classes[rule.label]) for rule in rules.rules]
    right, support = np.array([(rule.counts[rule.label], rule.support) for rule in rules.rules]).T
    notes = [f"{count_rows(r.support)}, {round(r.support - r.counts[r.label], 1):,g} wrong" for r in rules.rules]
    ax = _draw_rules(ax, texts, {"correct": right, "wrong": support - right}, notes)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=8)
    return ax


def _draw_rules(ax: Any, texts: list[list[str]], parts: dict[str, Any], notes: list[str]) -> Any:
    described = len(texts) <= _MOST_DESCRIBED
    heights = np.array([max(0.55 * len(lines) * described + 0.3, 1) for lines in texts])
    places, total = np.cumsum(heights) - heights / 2 + 0.5, np.zeros(len(texts))
    ax = axes(ax, (10, 1.5 + 0.3 * (heights.sum() if described else 25)))
    for colour, (label, rows) in enumerate(parts.items()):
        bars, total = ax.barh(places, rows, left=total, color=f"C{colour}", label=label), total + rows
    if described:
        ax.set_yticks(places, ["\n".join(lines) for lines in texts], fontsize=8)
        ax.bar_label(bars, notes, padding=3, fontsize=8)
        ax.set_xlim(0, 1.45 * max(total.max(), 1))
    else:
        ax.set_ylabel("rule")
    ax.set(xlabel="training rows", ylim=(heights.sum() + 0.6, 0.4))
    return ax


def _lines(conditions: str, outcome: Any, own_lines: bool = False) -> list[str]:
    def wrapped(text: str) -> list[str]:
        return [literal(line, _WIDTH) for line in textwrap.wrap(text, _WIDTH, max_lines=_MOST_LINES, placeholder=" …")]

    *lines, last = wrapped(conditions)
    if own_lines:
        return [*lines, last, *wrapped(f"→ {outcome}")]
    return [*lines, f"{last} → {literal(outcome, 30)}"]


def plot_size_path(model: Any, ax: Any = None) -> Any:
    """From one fit: a classifier's accuracy and log loss against its conditions, or R² against a regressor's rules."""
    if (path := getattr(model, "size_path_", None) or getattr(model, "size_path", None)) is None:
        raise ValueError(
            "plot_size_path needs a GAssistClassifier, a GAssist with validation_folds, or an XCSFRegressor with "
            "max_models, that was fitted"
        )
    if has_few_models(model):
        ax = axes(ax)
        ax.plot(path.rules, path.r2, "o-", markersize=4)
        ax.set(xlabel="local models", ylabel="R² on held-out rows", xlim=(0, path.rules.max() + 1))
        ax.locator_params(axis="x", integer=True)
        return _mark_choice(ax, path.rules[path.chosen])
    ax, order = axes(ax), np.argsort(path.conditions, kind="stable")
    second = ax.twinx()
    for side, values, label, colour in (
        (ax, path.accuracy, "accuracy", "C0"),
        (second, path.log_loss, "log loss", "C1"),
    ):
        side.plot(path.conditions[order], values[order], "o-", color=colour, markersize=4)
        side.set_ylabel(f"{label} on held-out rows", color=colour)
    ax.set_xscale("symlog", linthresh=1, linscale=0.4)
    ticks = [0, *(step * 10**power for power in range(5) for step in (1, 2, 5))]
    ax.set_xticks(ticks, map(str, ticks))
    ax.set(xlabel="conditions", xlim=(max(0.8 * path.conditions.min() - 0.2, -0.2), 1.2 * path.conditions.max() + 0.2))
    return _mark_choice(ax, path.conditions[path.chosen])


def _mark_choice(ax: Any, size: float) -> Any:
    ax.axvline(size, color="0.4", linestyle=":", label="chosen")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return ax
