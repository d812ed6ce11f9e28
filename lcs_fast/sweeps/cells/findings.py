"""From the numbers of single runs to the columns of a row."""

import math
from collections.abc import Sequence

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.sweeps.cells.kind import CellKind, Setup
from lcs_fast.sweeps.runs import Result
from lcs_fast.sweeps.search.trials import Answer, same_length

SPREADS = ("_sd", "_low", "_high")


def numbers_of(kind: CellKind, result: Result) -> Result:
    return kind.numbers(result) | result.get("measures", {})


def findings_of(kind: CellKind, setup: Setup, numbers: list[Result]) -> tuple[Result, Result]:
    """The means with what follows from them, and the spreads."""
    names = dict.fromkeys(name for run in numbers for name in run)
    columns = {name: [run[name] for run in numbers if name in run] for name in names}
    means = {name: float(np.mean(values, axis=0).max()) for name, values in columns.items()}
    measures = [name for name in columns if name not in kind.measured]
    spreads: Result = {}
    for name in (name for name in (*kind.spread, *measures) if name in columns):
        values = _spread(kind, name, np.array(columns[name]), setup.overlap)
        spreads.update(zip((name + ending for ending in SPREADS), values, strict=True))
    return setup.complete(means, numbers) | {name: means[name] for name in measures}, spreads


def _spread(kind: CellKind, name: str, values: Array, overlap: float) -> Sequence[float | None]:
    """The deviation of one run, and the 95% interval of the mean."""
    from scipy import special

    runs = len(values)
    if runs < 2 or not np.isfinite(values).all():
        return None, None, None
    mean = float(values.mean())
    deviation = float(values.std(ddof=1))
    if is_proportion(kind, name, mean, deviation, runs):
        return deviation, *proportion_interval(mean, independent_runs(runs, overlap))
    margin = float(special.stdtrit(runs - 1, 0.975)) * standard_error(deviation, runs, overlap)
    return deviation, *np.clip([mean - margin, mean + margin], *kind.limits.get(name, (-np.inf, np.inf))).tolist()


def is_proportion(kind: CellKind, name: str, mean: float, deviation: float, runs: int) -> bool:
    """Whether a column is the share of the runs that succeeded. A user's measure is if each run gave 0 or 1.

    The mean and the deviation show that, so a report need not read the runs.
    """
    is_binary = math.isclose(deviation**2 * (runs - 1) / runs, mean * (1 - mean))
    return is_binary and (name in kind.successes or name not in kind.measured)


def proportion_interval(share: float, runs: float) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval. Unlike SciPy's `binomtest`, it takes a fractional number of runs."""
    from scipy import special

    successes = share * runs
    failures = runs - successes
    low = special.betaincinv(successes, failures + 1, 0.025) if successes else 0
    high = special.betaincinv(successes + 1, failures, 0.975) if failures else 1
    return float(low), float(high)


def independent_runs(runs: int, overlap: float) -> float:
    """How many independent runs would give as good a mean as these, which may share training rows."""
    return runs / (1 + runs * overlap)


def standard_error(deviation: float, runs: int, overlap: float) -> float:
    return deviation * math.sqrt(1 / runs + overlap)


def numbers_at(answer: Answer) -> list[Result]:
    """Each run's numbers, moved along their trend from the value that it had to the answer."""
    numbers = [dict(trial.numbers) for trial in answer.trials]
    offsets = np.log([trial.value / answer.value for trial in answer.trials])
    if not np.ptp(offsets):
        return numbers
    centred = offsets - offsets.mean()
    for name in (name for name in numbers[0] if all(name in run for run in numbers)):
        values = same_length([np.atleast_1d(run[name]) for run in numbers]).astype(float)
        if np.isin(values, (0, 1)).all():  # successes must stay a count
            continue
        if (values > 0).all():  # as a power of the value
            moved = values / np.exp(np.outer(offsets, centred @ np.log(values) / (centred @ centred)))
        else:
            moved = values - np.outer(offsets, centred @ values / (centred @ centred))
        # Else a share could end above 1, or a count below 0.
        moved += moved.mean(axis=0).clip(values.min(axis=0), values.max(axis=0)) - moved.mean(axis=0)
        for run, row in zip(numbers, moved, strict=True):
            run[name] = row if np.ndim(run[name]) else float(row[0])
    return numbers
