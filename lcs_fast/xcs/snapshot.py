"""Copies of a model's population and learning curve, and its rules as text."""

import math
from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan import Population
from lcs_fast.michigan.curve import Curve
from lcs_fast.michigan.representations import REPRESENTATIONS
from lcs_fast.model import LearningCurve

_LABELS = {
    "iteration": "exploring steps",
    "reward": "reward per exploiting episode",
    "steps": "steps per exploiting episode",
    "error": "error of the predicted payoff",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class RulePopulation(Population):
    """XCS's `Population`: a read-only copy of the macroclassifiers, one row each, with XCSF's arrays and two more.

    Attributes
    ----------
    action : array
        The action of each rule.
    conditions : array
        Each ternary condition as a row of int8: 0, 1, or -1 for #. The rows are empty for real conditions, as those of
        `centres` are for ternary ones.
    """

    action: Array
    conditions: Array

    @property
    def prediction(self) -> Array:
        """Each constant prediction, or the first weight of a computed one."""
        return self.weights[:, 0, 0]


@dataclass(frozen=True, eq=False, kw_only=True)
class RewardCurve(Curve):
    """XCS's `Curve`, whose iterations are exploring steps, and whose `error` is that of their predicted payoffs.

    Attributes
    ----------
    reward, steps : array
        The mean sum of rewards and length of the exploiting episodes that ended in the window, or NaN if none did.
        A labelled row counts as one, with what the best action would have earned.
    """

    reward: Array
    steps: Array


def empty_conditions(rows: int) -> dict[str, Array]:
    """Return the arrays of both kinds of condition, as a population has those that it does not use."""
    boxes = dict.fromkeys(("centres", "stretches", "angles"), np.zeros((rows, 0)))
    return boxes | {"rotations": np.zeros((rows, 0, 0)), "conditions": np.zeros((rows, 0), np.int8)}


def learning_curve(curve: RewardCurve) -> LearningCurve:
    """Return the windows in which exploiting episodes ended, or if there are none, all windows with their error.

    The score is the reward. But as in a maze, it is the steps if those vary more, and vary even at the highest reward.
    """
    columns = curve.table("iteration", "reward", "steps", "error", "macroclassifiers")
    ended = ~np.isnan(curve.steps)
    score = "error"
    if ended.any():
        columns = {name: values[ended] for name, values in columns.items()}
        rewards = columns["reward"]
        steps = columns["steps"]
        steps_vary_more = np.ptp(steps) * abs(rewards).max() > np.ptp(rewards) * steps.max()
        best_steps = steps[np.isclose(rewards, rewards.max(), atol=0)]
        score = "steps" if steps_vary_more and np.ptp(best_steps) else "reward"
    return LearningCurve(columns=columns, score=score, size="macroclassifiers", labels=_LABELS)


def rules_text(population: RulePopulation, input_range: tuple[Array, Array], most: int | None) -> str:
    """Return a table of the `most` rules with the highest numerosity."""
    rules = population.subset(np.lexsort((-population.fitness, -population.numerosity))[:most])
    conditions = REPRESENTATIONS[rules.condition].describe(rules, *input_range)
    decimals = 9 - math.floor(math.log10(abs(population.weights).max(initial=0) or 1))  # less is rounding
    table = [
        ["rule", "payoff" if rules.weights.shape[2] == 1 else "weights", "error", "fitness", "copies", "experience"]
    ]
    for row, condition in enumerate(conditions):
        table.append(
            [
                f"{condition} → {rules.action[row]}",
                " ".join(_short(weight, decimals) for weight in rules.weights[row, 0]),
                _short(rules.error[row], decimals),
                f"{rules.fitness[row]:.3f}",
                str(rules.numerosity[row]),
                str(rules.experience[row]),
            ]
        )
    rule_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = ["  ".join([rule.ljust(rule_width), *map(str.rjust, numbers, widths)]) for rule, *numbers in table]
    if len(rules) < len(population):
        lines.append(f"… and {len(population) - len(rules):,} more")
    return "\n".join(lines)


def _short(value: float, decimals: int) -> str:
    return f"{round(float(value), decimals) + 0.0:.4g}"
