"""Learning curves."""

from typing import Any

import numpy as np

from lcs_fast._learners import engine_of, learner_of
from lcs_fast.plots.style import axes, log_scale


def plot_learning_curve(model: Any, ax: Any = None) -> Any:
    """Progress and size, for engines and estimators alike.

    Progress is XCSF's error, GAssist's accuracy, or XCS's reward; but its steps if episodes differ mostly in length.
    """
    learner, engine = learner_of(model), engine_of(model)
    if not (learner and any(hasattr(engine, record) for record in ("curve", "history", "history_"))):
        raise ValueError("plot_learning_curve needs a fitted model")
    ax = axes(ax)
    if learner.rewarded:
        curve = engine.curve
        steps, size, size_label = curve.iteration, curve.macroclassifiers, "macroclassifiers"
        _draw_episodes(ax, curve)
    elif learner.has_population:
        curve = engine.curve
        steps, size, size_label = curve.iteration, curve.macroclassifiers, "macroclassifiers"
        ax.plot(steps, curve.error, color="C0")
        ax.axhline(engine.params.target_error, color="C0", linestyle=":", label="target error")
        ax.set(xlabel="iteration", ylabel="mean absolute error" + ("" if engine is model else ", in deviations of y"))
        log_scale(ax, "y")
        ax.locator_params(axis="x", nbins=5)
        ax.legend(loc="center left")
    else:
        history = model.history_ if hasattr(model, "history_") else model.history
        steps, size, size_label = (np.arange(1, len(history.rules) + 1), history.rules, "rules of the best list")
        ax.plot(steps, history.accuracy, color="C0")
        ax.set(xlabel="generation", ylabel="the best list's accuracy in training")
    ax.yaxis.label.set_color("C0")
    second = ax.twinx()
    second.plot(steps, size, color="C1", alpha=0.8)
    second.set_ylabel(size_label, color="C1")
    second.set_ylim(bottom=0)
    second.locator_params(axis="y", integer=True)
    return ax


def _draw_episodes(ax: Any, curve: Any) -> None:
    ended = ~np.isnan(curve.steps)
    ax.locator_params(axis="x", nbins=5)
    if not ended.any():
        ax.plot(curve.iteration, curve.error, color="C0")
        ax.set(xlabel="exploring steps", ylabel="error of the predicted payoff")
        return
    rewards, steps = curve.reward[ended], curve.steps[ended]
    by_steps = np.ptp(steps) * abs(rewards).max() > np.ptp(rewards) * steps.max()
    ax.plot(curve.iteration[ended], steps if by_steps else rewards, "-" if len(steps) > 1 else "o", color="C0")
    ax.set(xlabel="exploring steps", ylabel=f"{'steps' if by_steps else 'reward'} per exploiting episode")
