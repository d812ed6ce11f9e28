"""Fitted exponents, and tests of differences."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from scipy import stats

from lcs_fast.report.study import Point, Series, Study, described
from lcs_fast.sweeps.cells.findings import proportion_interval
from lcs_fast.sweeps.runs import Result

LEVEL = 0.05


def exponents(study: Study) -> list[Result]:
    rows = []
    for result in study.results:
        for axis in filter(study.is_numeric, study.axes):
            for series in filter(_has_exponent, study.series(result, axis)):
                slope, margin = exponent(series.points)
                row = {"result": result, "against": axis, "where": described(series.others.items()), "exponent": slope}
                row |= {"95% from": margin and slope - margin, "to": margin and slope + margin}
                rows.append(row | {"cells": len(series.points)} | _theory(study, result, series))
    return rows


def _has_exponent(series: Series) -> bool:
    positive = all(point.setting > 0 and 0 < point.value < math.inf for point in series.points)
    are_proportions = all(point.is_proportion for point in series.points)
    return positive and not are_proportions and len({point.setting for point in series.points}) > 1


def exponent(points: Sequence[Point]) -> tuple[float, float | None]:
    """The slope on logarithmic axes, and the wider of two margins: from the cells' errors, and from their scatter."""
    x, y = np.log([[point.setting, point.value] for point in points]).T
    fit, margins = stats.linregress(x, y), []
    if len(points) > 2:
        margins.append(stats.t.isf(LEVEL / 2, len(points) - 2) * fit.stderr)
    errors = [p.error / (1 if p.searched else p.value) for p in points if p.error is not None]
    if len(errors) == len(points):
        shares = ((x - x.mean()) / ((x - x.mean()) ** 2).sum() * errors) ** 2
        margins.append(stats.t.isf(LEVEL / 2, _freedom(shares, points)) * math.sqrt(shares.sum()))
    return float(fit.slope), float(max(margins, default=0)) or None


def _theory(study: Study, result: str, series: Series) -> Result:
    ideal = [point.cell.row.get("n_min") or 0 for point in series.points]
    if not (follows_theory(study, result, series) and len(set(ideal)) > 1):
        return {}
    return {"theory": float(stats.linregress(np.log([p.setting for p in series.points]), np.log(ideal)).slope)}


def follows_theory(study: Study, result: str, series: Series) -> bool:
    kind = study.grid.kind
    searched = all(p.cell.found == kind.searched and p.cell.row.get("n_min") for p in series.points)
    return searched and result in (kind.searched, kind.size)


def _freedom(variances: Sequence[float], points: Sequence[Point]) -> float:
    """Welch and Satterthwaite's. The error of a search's answer already allows for its few runs."""
    doubt = sum(v**2 / (p.runs - 1) for v, p in zip(variances, points, strict=True) if not p.searched)
    return sum(variances) ** 2 / doubt if doubt else math.inf


def comparisons(study: Study) -> list[Result]:
    """Each value of the compared setting against the first."""
    rows = []
    for result in study.results if study.compared else ():
        for series in study.series(result, study.compared):
            # What a search measures at its answer leaves out the doubt about that answer.
            points = [point for point in series.points if point.searched or not point.cell.found]
            if not points or points[0].place:
                continue
            first, *others = points
            for other in (other for other in others if other.searched == first.searched):
                row = {"result": result, "where": described(series.others.items()), "with": other.setting}
                rows.append(row | {"its value": other.value, "baseline": first.value} | difference(first, other))
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        direction = "higher" if row["its value"] > row["baseline"] else "lower"
        row |= {"corrected p": corrected, "verdict": direction if corrected < LEVEL else "no clear difference"}
    return [row | {"verdict": row.get("verdict", "no test")} for row in rows]


def difference(first: Point, other: Point) -> Result:
    """Welch's test of two means, or a normal test of the logarithms of two answers, which gives their ratio."""
    name, back = ("ratio", math.exp) if first.searched else ("difference", float)
    gap = math.log(other.value / first.value) if first.searched else other.value - first.value
    if first.error is None or other.error is None:
        return {name: back(gap)}
    if first.is_proportion and other.is_proportion:
        return _difference_of_proportions(first, other)
    error, freedom = math.hypot(first.error, other.error), _freedom([first.error**2, other.error**2], [first, other])
    if not error:  # runs that do not vary give no scale, but each either has the other cell's value or lacks it
        return {name: back(gap), "p": _fisher(first, 0, other, 1) if gap else 1.0}
    with warnings.catch_warnings(action="ignore"):
        margin, p = stats.t.isf(LEVEL / 2, freedom) * error, 2 * stats.t.sf(abs(gap) / error, freedom)
    return {name: back(gap), "95% from": back(gap - margin), "to": back(gap + margin), "p": float(p)}


def _difference_of_proportions(first: Point, other: Point) -> Result:
    """Fisher's exact test, and Newcombe's interval, which combines those of the two proportions."""
    gap = other.value - first.value
    first_low, first_high = proportion_interval(first.value, first.independent_runs)
    other_low, other_high = proportion_interval(other.value, other.independent_runs)
    return {
        "difference": gap,
        "95% from": gap - math.hypot(other.value - other_low, first_high - first.value),
        "to": gap + math.hypot(other_high - other.value, first.value - first_low),
        "p": _fisher(first, first.value, other, other.value),
    }


def _fisher(first: Point, first_share: float, other: Point, other_share: float) -> float:
    """The p of Fisher's exact test, if these shares of the two cells' runs succeeded."""
    runs = np.array([first.independent_runs, other.independent_runs])
    successes = runs * [first_share, other_share]
    return float(stats.fisher_exact(np.rint([successes, runs - successes]).astype(int)).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected.tolist()
