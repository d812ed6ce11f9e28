"""Power laws, fitted to a result along a numeric setting."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from lcs_fast.plots import is_numeric
from lcs_fast.report.differences import combined, margin
from lcs_fast.report.study import Point, Study

_LEAST_CELLS = 3  # a line through two has no scatter to judge it by


class Exponent(NamedTuple):
    """The slope of a least-squares line on logarithmic axes, with its 95% interval."""

    result: str
    axis: str
    others: dict[str, Any]
    value: float
    low: float
    high: float
    cells: int
    theory: float | None


def exponents(study: Study) -> Iterator[Exponent]:
    """Fit each result that has no natural ceiling along each numeric axis."""
    for result in study.results:
        if _is_bounded(study, result):
            continue
        for axis in (axis for axis, settings in study.axes.items() if is_numeric(settings)):
            for others, points in study.series(result, axis):
                if _can_fit(points):
                    yield Exponent(result, axis, others, *_fit(points))


def _is_bounded(study: Study, result: str) -> bool:
    _, most = study.grid.kind.limits.get(result, (0, math.inf))
    return most < math.inf or result == "reward" or any(point.is_proportion for point in study.points(result))


def _can_fit(points: Sequence[Point]) -> bool:
    are_known = all(point.setting > 0 and 0 < point.value < math.inf and not point.is_bound for point in points)
    varies = len({point.value for point in points}) > 1
    return are_known and varies and len({point.setting for point in points}) >= _LEAST_CELLS


def _fit(points: Sequence[Point]) -> tuple[float, float, float, int, float | None]:
    """The slope has the wider of two margins: from the cells' scatter, and from their errors."""
    x, y = np.log([[point.setting, point.value] for point in points]).T
    fit = stats.linregress(x, y)
    reach = margin(fit.stderr, len(points) - 2)
    errors = [point.error / (1 if point.searched else point.value) for point in points if point.error is not None]
    if len(errors) == len(points):
        weights = (x - x.mean()) / (len(x) * x.var())  # of each value in the slope
        reach = max(reach, margin(*combined(weights * errors, points)))
    theory = [next(iter(point.theory.values()), 0) for point in points]
    in_theory = stats.linregress(x, np.log(theory)).slope if 0 < min(theory) < max(theory) else None
    return fit.slope, fit.slope - reach, fit.slope + reach, len(points), in_theory
