"""From the numbers of single runs to the columns of a row."""

import math
from collections.abc import Sequence

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps.goals import GOAL_FINDINGS, goal_findings
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.search.trials import Answer, same_length
from lcs_fast.sweeps.subjects.base import CellKind, Limits
from lcs_fast.sweeps.subjects.task import Task

SPREADS = ("_sd", "_low", "_high")


def findings_of(task: Task, numbers: list[Result]) -> tuple[Result, Result]:
    """Return the means with what follows from them, and the spreads."""
    kind = task.kind
    columns: dict[str, list[float]] = {}
    for run in numbers:
        for name, value in run.items():
            if name not in GOAL_FINDINGS:
                columns.setdefault(name, []).append(value)
    means = {name: float(np.mean(values, axis=0).max()) for name, values in columns.items()}
    known = means | task.conclusions(means, numbers)
    measures = [name for name in columns if name not in kind.measured]

    findings = {kind.searched: getattr(task.params, kind.searched)} if kind.searched else {}
    findings |= {name: known[name] for name in (*kind.findings, *measures) if name in known}
    spreads = {}
    for name in (*kind.spread, *measures):
        if name in columns:
            for ending, value in zip(SPREADS, _spread(task, name, np.array(columns[name])), strict=True):
                spreads[name + ending] = value
    of_goal, goal_spreads = goal_findings(numbers)
    return findings | of_goal, spreads | goal_spreads


def _spread(task: Task, name: str, values: Array) -> Sequence[float | None]:
    """Return the deviation of one run, and the 95% interval of the mean."""
    from scipy import special

    runs = len(values)
    if runs < 2 or not np.isfinite(values).all():
        return None, None, None
    mean = float(values.mean())
    deviation = float(values.std(ddof=1))
    if is_proportion(task.kind, name, mean, deviation, runs):
        return deviation, *proportion_interval(mean, independent_runs(runs, task.overlap))
    quantile = special.stdtrit(runs - 1, 0.975)
    reach = np.array([-quantile, quantile])  # in standard errors
    if name in task.kind.skewed and deviation and runs > 2:
        skewness = (((values - mean) / deviation) ** 3).sum() * runs / ((runs - 1) * (runs - 2))
        reach = _widened_for_skew(reach, skewness, runs)
    ends = mean + reach * standard_error(deviation, runs, task.overlap)
    return deviation, *np.clip(ends, *possible(task.limits, name, values)).tolist()


def _widened_for_skew(reach: Array, skewness: float, runs: int) -> Array:
    """Return Student's interval, with each end moved out to that of Hall's transformation (1992) if that is further."""
    if abs(skewness) < 1e-6:
        return reach
    root = math.sqrt(runs)
    low, high = 3 * root / skewness * (1 - np.cbrt(1 - skewness * (reach / root + skewness / (6 * runs))))
    return np.array([min(low, reach[0]), max(high, reach[1])])


def possible(limits: Limits, name: str, values: Array) -> tuple[float, float]:
    """Return the least and the most that a finding can be. A limit that one of these values crosses was none."""
    least, most = limits.get(name, (-math.inf, math.inf))
    return least if least <= values.min() else -math.inf, most if values.max() <= most else math.inf


def is_proportion(kind: CellKind, name: str, mean: float, deviation: float, runs: int) -> bool:
    """Return whether a column is the share of the runs that succeeded. A user's measure is if each run gave 0 or 1.

    The mean and the deviation show that, so a report need not read the runs.
    """
    is_binary = math.isclose(deviation**2 * (runs - 1) / runs, mean * (1 - mean))
    return is_binary and (name in kind.successes or name not in (*kind.measured, "size"))


def proportion_interval(share: float, runs: float) -> tuple[float, float]:
    """Return Clopper and Pearson's exact 95% interval. Unlike SciPy's, it takes a fractional number of runs."""
    from scipy import special

    successes = share * runs
    failures = runs - successes
    low = special.betaincinv(successes, failures + 1, 0.025) if successes else 0
    high = special.betaincinv(successes + 1, failures, 0.975) if failures else 1
    return float(low), float(high)


def independent_runs(runs: int, overlap: float) -> float:
    """Return how many independent runs would give as good a mean as these, which may share training rows."""
    return runs / (1 + runs * overlap)


def standard_error(deviation: float, runs: int, overlap: float) -> float:
    return deviation * math.sqrt(1 / runs + overlap)


def numbers_at(answer: Answer) -> list[Result]:
    """Return each run's numbers, moved along their trend from the value that the run had to the answer."""
    numbers = [dict(trial.numbers) for trial in answer.trials]
    offsets = np.log([trial.value / answer.value for trial in answer.trials])
    if np.ptp(offsets):
        for name in set(numbers[0]).intersection(*numbers):
            values = same_length([np.atleast_1d(run[name]) for run in numbers])
            for run, moved in zip(numbers, _without_trend(values, offsets), strict=True):
                run[name] = moved if np.ndim(run[name]) else float(moved[0])
    return numbers


def _without_trend(values: Array, offsets: Array) -> Array:
    """Return the values, of which each run has a row, as they would be at an offset of 0."""
    if np.isin(values, (0, 1)).all():  # successes must stay a count
        return values
    centred = offsets - offsets.mean()
    trend = np.outer(offsets, centred / (centred @ centred))
    # Positive numbers follow a power of the setting.
    moved = values / np.exp(trend @ np.log(values)) if (values > 0).all() else values - trend @ values
    mean = moved.mean(axis=0)
    # Otherwise a share could end above 1, or a count below 0.
    return moved + mean.clip(values.min(axis=0), values.max(axis=0)) - mean
