"""Copies of a model's population and learning curve, and its rules as text."""

from dataclasses import dataclass, field

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.kernels.ternary import DONT_CARE
from lcs_fast.michigan.curve import CURVE_WINDOW, Recording
from lcs_fast.michigan.snapshot import Population
from lcs_fast.xcs.params import TERNARY


@dataclass(frozen=True, eq=False, kw_only=True)
class RulePopulation(Population):
    """XCS's `Population`: a read-only copy of the macroclassifiers, one row each, with XCSF's arrays and two more.

    Attributes
    ----------
    action
        (rows,).
    conditions
        int8 (rows, n): 0, 1, or -1 for #. It is empty for real conditions, as `centres` is for ternary ones.
    """

    action: Array
    conditions: Array

    @property
    def prediction(self) -> Array:
        """Each constant prediction, or the first weight of a computed one."""
        return self.weights[:, 0, 0]

    def distances(self, x: Array) -> Array:
        """Each condition's distance to `x`, which for a ternary one is its failed tests. Below 1 is a match."""
        if self.condition != TERNARY:
            return super().distances(x)
        return ((self.conditions != DONT_CARE) & (self.conditions != x)).sum(axis=1).astype(float)

    def volumes(self, clipped: bool = False) -> Array:
        """Each condition's volume, which for a ternary one is the share of all inputs that it matches."""
        if self.condition != TERNARY:
            return super().volumes(clipped)
        return 0.5 ** (self.conditions != DONT_CARE).sum(axis=1)


@dataclass(frozen=True, eq=False)
class RewardCurve:
    """One point per window of 1,000 exploring steps, in each array.

    Attributes
    ----------
    iteration
        The exploring step at which the window ended.
    reward, steps
        The mean sum of rewards and length of the exploiting episodes that ended in it, or NaN if none did.
        A labelled row counts as one, with what the best action would have earned.
    error
        The mean distance between an exploring step's payoff and its prediction.
    macroclassifiers, match_set
        The population's size at the window's end, and the mean size of a match set.
    covers, ga_runs, subsumptions
        How often each happened in the window.
    columns
        What the operator `observe` wrote, by name.
    """

    iteration: Array
    reward: Array
    steps: Array
    error: Array
    macroclassifiers: Array
    match_set: Array
    covers: Array
    ga_runs: Array
    subsumptions: Array
    columns: dict[str, Array] = field(default_factory=dict)


def curve_of(recording: Recording, iterations: int, columns: list[str]) -> RewardCurve:
    points = recording.points[: iterations // CURVE_WINDOW]
    copied = ("reward", "steps", "error", "match_set", "covers", "ga_runs", "subsumptions")
    return RewardCurve(
        iteration=CURVE_WINDOW * np.arange(1, len(points) + 1),
        macroclassifiers=points["macroclassifiers"].astype(np.int64),
        columns=dict(zip(columns, recording.columns[: len(points)].T.copy(), strict=True)),
        **{name: points[name].copy() for name in copied},
    )


def rules_text(population: RulePopulation, input_range: tuple[Array, Array], most: int | None) -> str:
    rules = population.subset(np.lexsort((-population.fitness, -population.numerosity))[:most])
    columns = {
        "rule": [
            f"{text} → {action}" for text, action in zip(_conditions(rules, input_range), rules.action, strict=True)
        ],
        "payoff" if rules.weights.shape[2] == 1 else "weights": [
            " ".join(map(_short, weights)) for weights in rules.weights[:, 0]
        ],
        "error": list(map(_short, rules.error)),
        "fitness": [f"{fitness:.3f}" for fitness in rules.fitness],
        "copies": list(map(str, rules.numerosity)),
        "experience": list(map(str, rules.experience)),
    }
    padded = []
    for name, cells in columns.items():
        width = max(map(len, [name, *cells]))
        padded.append([cell.ljust(width) if name == "rule" else cell.rjust(width) for cell in (name, *cells)])
    lines = ["  ".join(cells) for cells in zip(*padded, strict=True)]
    return "\n".join(lines + [f"… and {len(population) - len(rules):,} more"] * (len(rules) < len(population)))


def _short(value: float) -> str:
    return f"{round(value, 6) + 0.0:.4g}"


def _conditions(rules: RulePopulation, input_range: tuple[Array, Array]) -> list[str]:
    if rules.condition == TERNARY:
        return ["".join("01#"[position] for position in row) for row in rules.conditions]
    (low, high), reach = input_range, rules.half_extents()
    sides = np.stack([rules.centres - reach, rules.centres + reach], axis=2).clip(0, 1)
    ends = low[:, None] + sides * (high - low)[:, None]
    shape = "" if rules.condition == "rectangle" else f"{rules.condition} within "
    return [
        shape + " ".join("#" if whole else f"[{a:.4g}, {b:.4g}]" for (a, b), whole in zip(box, spans, strict=True))
        for box, spans in zip(ends, np.ptp(sides, axis=2) == 1, strict=True)
    ]
