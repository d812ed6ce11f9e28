"""Fitted exponents, and tests of differences."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import stats

from lcs_fast.plots import described, is_numeric
from lcs_fast.report.study import Point, Study
from lcs_fast.sweeps import Result, proportion_interval

LEVEL = 0.05


def margin(error: Any, freedom: float) -> Any:
    """Give half the width of Student's interval."""
    return stats.t.isf(LEVEL / 2, freedom) * error


def exponents(study: Study) -> Iterator[Result]:
    """Fit a power law to each result along each numeric axis."""
    for result in study.results:
        for axis, settings in study.axes.items():
            for others, points in study.series(result, axis):
                if is_numeric(settings) and _has_exponent(points):
                    yield {"result": result, "against": axis, "where": described(others)} | _exponent(points)


def _has_exponent(points: Sequence[Point]) -> bool:
    positive = all(point.setting > 0 and 0 < point.value < math.inf for point in points)
    are_proportions = all(point.is_proportion for point in points)
    return positive and not are_proportions and len({point.setting for point in points}) > 1


def _exponent(points: Sequence[Point]) -> Result:
    """The slope on logarithmic axes has the wider of two margins: from the cells' scatter, and from their errors."""
    x, y = np.log([[point.setting, point.value] for point in points]).T
    fit = stats.linregress(x, y)
    reach = margin(fit.stderr, len(points) - 2) if len(points) > 2 else 0
    errors = [point.error / (1 if point.searched else point.value) for point in points if point.error is not None]
    if len(errors) == len(points):
        weights = (x - x.mean()) / (len(x) * x.var())  # of each value in the slope
        reach = max(reach, margin(*_combined(weights * errors, points)))
    row = {"exponent": fit.slope}
    if reach:
        row |= {"95% from": fit.slope - reach, "to": fit.slope + reach}
    row["cells"] = len(points)
    theory = [next(iter(point.theory.values()), 0) for point in points]
    if 0 < min(theory) < max(theory):
        row["theory"] = stats.linregress(x, np.log(theory)).slope
    return row


def _combined(errors: Any, points: Sequence[Point]) -> tuple[float, float]:
    """Give the standard error of a sum, and its degrees of freedom by Welch and Satterthwaite."""
    variances = np.square(errors)
    doubt = np.sum(variances**2 / [point.freedom for point in points])
    return math.sqrt(variances.sum()), variances.sum() ** 2 / doubt if doubt else math.inf


def comparisons(study: Study) -> list[Result]:
    """Test each value of the compared setting against its first."""
    rows = []
    for result in study.results:
        for others, points in study.series(result, study.compared):
            # What a search measures at its answer leaves out the doubt about that answer.
            points = [point for point in points if point.searched or not point.cell.found]
            for other in points[1:]:
                first = points[0]
                if first.setting == study.axes[study.compared][0] and other.searched == first.searched:
                    row = {"result": result, "where": described(others), "with": other.setting}
                    row |= {"its value": other.value, "baseline": first.value, "verdict": "no test"}
                    rows.append(row | _difference(first, other))
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        direction = "higher" if row["its value"] > row["baseline"] else "lower"
        row |= {"corrected p": corrected, "verdict": direction if corrected < LEVEL else "no clear difference"}
    return rows


def _difference(first: Point, other: Point) -> Result:
    """Make Welch's test of two means, or a normal test of the logarithms of two answers, which gives their ratio."""
    name, back = ("ratio", math.exp) if first.searched else ("difference", float)
    gap = math.log(other.value / first.value) if first.searched else other.value - first.value
    row = {name: back(gap)}
    if first.error is None or other.error is None:
        return row
    error, freedom = _combined([first.error, other.error], [first, other])
    if first.is_proportion and other.is_proportion:  # Newcombe's interval combines those of the two proportions
        first_low, first_high = proportion_interval(first.value, first.independent_runs)
        other_low, other_high = proportion_interval(other.value, other.independent_runs)
        below = math.hypot(other.value - other_low, first_high - first.value)
        above = math.hypot(other_high - other.value, first.value - first_low)
        p = _fisher(first, other, first.value, other.value)
    elif error:
        below = above = margin(error, freedom)
        p = 2 * stats.t.sf(abs(gap) / error, freedom)
    else:  # runs that do not vary give no scale, but each either has the other cell's value or lacks it
        return row | {"p": _fisher(first, other, 0, gap != 0)}
    return row | {"95% from": back(gap - below), "to": back(gap + above), "p": p}


def _fisher(first: Point, other: Point, *shares: float) -> float:
    """Give the p of Fisher's exact test, if these shares of the two cells' runs succeeded."""
    runs = np.array([first.independent_runs, other.independent_runs])
    successes = runs * shares
    return stats.fisher_exact(np.rint([successes, runs - successes]).astype(int)).pvalue


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p values for their number by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)].tolist()
