"""Checks a fit on every row and column: it finds the regions whose rows are still predicted wrongly.

The search for the columns that matter sees a sample, and evolution spends its rules where most rows lie. Both miss a
flag on a few rows. So each column is scanned for the span of values whose residuals add up to the most. Chernoff's
bound, on the residuals' own distribution, tells whether chance can explain that sum, however heavy the tails are.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.corrections import Region, Span, inside
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.estimators.regression.targets import UNLIMITED
from lcs_fast.gassist.data.grids import threshold_between

RARE = 0.01  # of the rows
_FALSE_ALARM = 0.02  # the chance, at most, that independent residuals earn a correction
_RATES = np.array([0.25, 1, 4])  # of the bound, per standard deviation of the residuals
_WILD_RATES = np.array([4, 8])  # per largest residual, since beside a few wild ones that deviation is too small a unit
_MOST_REGIONS = 12  # of one check
_MOST_SPANS = 3  # of one region
_LEAST_ERROR = 0.02  # in standard deviations of y; a fit without noise always has some pattern in its residuals


class Finding(NamedTuple):
    evidence: float  # the logarithm of the odds against chance, less what the search for it costs
    span: Span


def wrong_regions(
    rows: Rows, residuals: Array, groups: Array, columns: tuple[Column, ...], tested: Collection[int]
) -> list[Region]:
    """Return the regions that a fit of scaled targets gets wrong, the clearest first.

    A large region of the columns that conditions have `tested` is left to the local models.
    """
    regions: list[Region] = []
    for output in residuals.T:
        left = (output - rows.mean(output)) * rows.weights
        suspects = list(range(len(columns)))
        while suspects and left.any() and len(regions) < _MOST_REGIONS:
            scan = _Scan(rows.table, columns, left, groups)
            findings = [finding for finding in map(scan.clearest_span, suspects) if finding.evidence > 0]
            suspects = [finding.span.column for finding in findings]
            if not findings:
                break
            region = scan.narrowed(max(findings, key=lambda finding: finding.evidence))
            chosen = inside(region, rows.table)
            weights = rows.weights[chosen]
            beyond_models = chosen.mean() <= RARE or any(span.column not in tested for span in region)
            if beyond_models and _is_wrong(left[chosen], weights):
                regions.append(region)
                left[chosen] -= weights * left[chosen].sum() / weights.sum()
            else:
                suspects.remove(region[0].column)
    return regions


def design_effect(weighted: Array, groups: Array) -> float:
    """Return how many rows are worth one independent row, since the residuals of a group are alike."""
    return max(float(np.sum(np.bincount(groups, weighted) ** 2) / (weighted @ weighted + 1e-300)), 1)


def _is_wrong(weighted: Array, weights: Array) -> bool:
    """Tell whether residuals are large enough to matter, and lean to one side. Those of a noisy region do not."""
    size = math.sqrt(weighted @ weighted)
    leaning = abs(weighted.sum()) > min(3.5, 0.8 * math.sqrt(len(weights))) * size
    return leaning and size > _LEAST_ERROR * math.sqrt(weights @ weights)


class _Scan:
    def __init__(self, table: Array, columns: tuple[Column, ...], residuals: Array, groups: Array) -> None:
        self.table = table
        self.columns = columns
        self.residuals = residuals / math.sqrt(np.mean(residuals**2) + 1e-300)
        self.rates = np.outer([1, -1], np.append(_RATES, _WILD_RATES / abs(self.residuals).max(initial=1))).ravel()
        observed = [logsumexp(rate * self.residuals) - math.log(len(residuals)) for rate in self.rates]
        # Nor may a normal distribution explain a sum, or the rows between two large claims would count as wrong.
        self.costs = np.maximum(observed, self.rates**2 / 2)
        self.design_effect = design_effect(residuals, groups)
        self.threshold = math.log(len(columns) * len(self.rates) / _FALSE_ALARM)

    def clearest_span(self, index: int, among: Array | slice = slice(None)) -> Finding:
        """Return the span of a column whose rows, of those `among`, have the least likely sum of residuals."""
        values, places = np.unique(self.table[among, index], return_inverse=True)
        sums, counts = np.bincount(places, self.residuals[among]), np.bincount(places)
        # Missing cells, which come last, and categories have no neighbours.
        ordered = np.count_nonzero(~np.isnan(values)) if self.columns[index].categories is None else 0
        evidence, start, stop = -math.inf, 0, 1
        for rate, cost in zip(self.rates, self.costs, strict=True):
            gains = rate * sums - cost * counts
            totals = np.append(0, np.cumsum(gains[:ordered]))
            gains[:ordered] = (totals - np.minimum.accumulate(totals))[1:]
            if gains.max() > evidence:
                evidence, stop = gains.max(), 1 + int(gains.argmax())
                start = int(totals[:stop].argmin()) if stop <= ordered else stop - 1
        if stop <= ordered:
            span = _span_of_numbers(index, values[:ordered], start, stop)
        else:
            code = float(values[start])
            span = Span(index, missing=True) if math.isnan(code) else Span(index, code, code + 1)
        return Finding(evidence / self.design_effect - self.threshold - math.log(len(values)), span)

    def narrowed(self, finding: Finding) -> Region:
        """Add spans of further columns, while each makes the evidence stronger than its search costs."""
        region: Region = (finding.span,)
        while len(region) < _MOST_SPANS:
            among = np.flatnonzero(inside(region, self.table))
            others = sorted(set(range(len(self.columns))) - {span.column for span in region})
            findings = [self.clearest_span(index, among) for index in others]
            best = max(findings, key=lambda other: other.evidence, default=finding)
            if best.evidence <= finding.evidence + self.threshold + math.log(len(self.table)):
                break
            region, finding = (*region, best.span), best
            for _ in region:  # each span's bounds move to suit the others
                among = np.flatnonzero(inside(region[1:], self.table))
                region = (*region[1:], self.clearest_span(region[0].column, among).span)
        return tuple(span for span in region if span != Span(span.column)) or region[:1]


def _span_of_numbers(index: int, numbers: Array, start: int, stop: int) -> Span:
    """Return short bounds that divide `numbers[start:stop]` from the others, which rise."""
    whole = not (numbers % 1).any()
    low = threshold_between(float(numbers[start - 1]), float(numbers[start]), whole) if start else -UNLIMITED
    high = (
        threshold_between(float(numbers[stop - 1]), float(numbers[stop]), whole) if stop < len(numbers) else UNLIMITED
    )
    return Span(index, float(low), float(high))
