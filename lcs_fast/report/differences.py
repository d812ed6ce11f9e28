"""Tests of each value of the compared setting against its first, on one problem at a time."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from lcs_fast._base.arrays import Array
from lcs_fast.report.study import Point, Study
from lcs_fast.sweeps import CENSORED, STEPS_TO_GOAL, proportion_interval, standard_error

LEVEL = 0.05


class Test(NamedTuple):
    """What a test says of the second of two cells."""

    name: str
    p: float
    is_higher: bool
    low: float | None = None  # the 95% interval of the difference, or for searches of the ratio
    high: float | None = None


@dataclass
class Difference:
    """Two cells that differ in the compared setting only."""

    others: dict[str, Any]
    first: Point
    other: Point
    test: Test
    corrected_p: float = 1.0

    @property
    def verdict(self) -> str:
        """Say whether the other cell's value is clearly higher or lower than the first's."""
        if self.corrected_p >= LEVEL:
            return "unclear"
        return "higher" if self.test.is_higher else "lower"


def differences(study: Study) -> list[Difference]:
    """Make all tests that the runs allow, and correct for their number."""
    found = []
    for result in study.results if study.compared else ():
        for others, points in study.series(result, study.compared):
            # What a search measures at its answer leaves out the doubt about that answer.
            points = [point for point in points if point.searched or not point.cell.stored.found]
            if points and points[0].cell.places[study.compared] == 0:
                first, *rest = points
                tests = [(other, suitable_test(first, other)) for other in rest]
                found += [Difference(others, first, other, test) for other, test in tests if test]
    for difference, corrected in zip(found, holm([difference.test.p for difference in found]), strict=True):
        difference.corrected_p = corrected
    return found


def suitable_test(first: Point, other: Point) -> Test | None:
    """Return the test that suits two cells, or None if there is nothing to test or nothing to test it by."""
    if first.searched or other.searched:
        return _ratio_of_answers(first, other) if first.searched and other.searched else None
    are_same_runs = first.cell.runs[0].key == other.cell.runs[0].key
    if are_same_runs or min(len(first.values), len(other.values)) < 2:
        return None
    is_paired = first.cell.is_paired_with(other.cell)
    if first.result == STEPS_TO_GOAL:
        return _of_steps(first, other, is_paired) if first.cell.step_name == other.cell.step_name else None
    if not np.ptp([*first.values, *other.values]):
        return None
    if first.is_proportion and other.is_proportion:
        return _of_proportions(first, other, is_paired)
    return _of_means(first, other, is_paired)


def _ratio_of_answers(first: Point, other: Point) -> Test | None:
    if first.error is None or other.error is None or not (error := math.hypot(first.error, other.error)):
        return None
    gap = math.log(other.value / first.value)
    reach = margin(error, math.inf)
    return Test("normal", 2 * stats.norm.sf(abs(gap) / error), gap > 0, math.exp(gap - reach), math.exp(gap + reach))


def _of_means(first: Point, other: Point, is_paired: bool) -> Test | None:
    if first.error is None or other.error is None:
        return None
    gap = other.value - first.value
    if is_paired:
        name = "corrected paired t" if first.cell.stored.overlap else "paired t"
        gaps = other.values - first.values
        error = standard_error(gaps.std(ddof=1), len(gaps), first.cell.stored.overlap)
        freedom = first.freedom
    else:
        name = "Welch's t"
        error, freedom = combined([first.error, other.error], [first, other])
    if error <= 1e-9 * abs(gap):  # runs that do not vary give no scale, so only their order counts
        return _sign_test(first, other, 1) if is_paired else _fisher(first, other, gap < 0, gap > 0)
    reach = margin(error, freedom)
    first_least, first_most = first.limits
    other_least, other_most = other.limits
    low, high = np.clip([gap - reach, gap + reach], other_least - first_most, other_most - first_least).tolist()
    return Test(name, 2 * stats.t.sf(abs(gap) / error, freedom), gap > 0, low, high)


def _of_proportions(first: Point, other: Point, is_paired: bool) -> Test | None:
    """Make an exact test. Newcombe's interval combines those of the two proportions."""
    weight = first.independent_runs / len(first.values)
    test = _sign_test(first, other, weight) if is_paired else _fisher(first, other, first.value, other.value)
    first_low, first_high = proportion_interval(first.value, first.independent_runs)
    other_low, other_high = proportion_interval(other.value, other.independent_runs)
    below = math.hypot(other.value - other_low, first_high - first.value)
    above = math.hypot(other_high - other.value, first.value - first_low)
    gap = other.value - first.value
    return test and Test(test.name, test.p, test.is_higher, gap - below, gap + above)


def _sign_test(first: Point, other: Point, weight: float) -> Test | None:
    """Test whether pairs, of which each counts by `weight`, differ in one direction more often."""
    gaps = other.values - first.values
    if not gaps.any():
        return None
    counts = np.array([np.count_nonzero(gaps > 0), np.count_nonzero(gaps < 0)])
    gains, losses = np.rint(counts * weight).astype(int).tolist()
    p = stats.binomtest(gains, gains + losses).pvalue if gains + losses else 1.0
    return Test("sign", p, counts[0] > counts[1])


def _fisher(first: Point, other: Point, *shares: float) -> Test:
    """Make Fisher's exact test, as if these shares of the two cells' runs succeeded."""
    runs = np.array([first.independent_runs, other.independent_runs])
    successes = runs * shares
    p = stats.fisher_exact(np.rint([successes, runs - successes]).astype(int)).pvalue
    return Test("Fisher's exact", p, shares[1] > shares[0])


def _of_steps(first: Point, other: Point, is_paired: bool) -> Test | None:
    """Compare by ranks. Nothing is known past the end of a censored run, so all runs from there on are tied."""
    steps = np.concatenate([first.values, other.values])
    is_censored = np.concatenate([first.cell.values(CENSORED), other.cell.values(CENSORED)]) > 0
    horizon = steps[is_censored].min(initial=math.inf)
    steps = np.where(is_censored | (steps > horizon), horizon + 1, steps)
    if not np.ptp(steps):
        return None
    before, after = np.split(steps, [len(first.values)])
    if is_paired:
        return signed_rank_test(after - before)
    test = stats.mannwhitneyu(after, before)
    return Test("Mann–Whitney", test.pvalue, test.statistic > len(before) * len(after) / 2)


def signed_rank_test(gaps: Array) -> Test | None:
    """Make Wilcoxon's test of the differences within pairs, unless all are 0."""
    gaps = gaps[gaps != 0]
    if not len(gaps):
        return None
    with warnings.catch_warnings(action="ignore"):  # older versions of SciPy remark on small samples
        p = stats.wilcoxon(gaps).pvalue
    return Test("Wilcoxon", float(p), np.sign(gaps) @ stats.rankdata(abs(gaps)) > 0)


def margin(error: Any, freedom: float) -> Any:
    """Return half the width of Student's interval."""
    return stats.t.isf(LEVEL / 2, freedom) * error


def combined(errors: Any, points: Sequence[Point]) -> tuple[float, float]:
    """Return the standard error of a sum, and its degrees of freedom by Welch and Satterthwaite."""
    variances = np.square(errors)
    doubt = np.sum(variances**2 / [point.freedom for point in points])
    return math.sqrt(variances.sum()), variances.sum() ** 2 / doubt if doubt else math.inf


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p values for their number by Holm's method."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)].tolist()
