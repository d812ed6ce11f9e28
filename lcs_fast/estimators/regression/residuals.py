"""Checks a fit on every row and column: it finds the regions whose rows are still predicted wrongly.

Feature selection sees a sample, and evolution spends its rules where most rows lie. Both miss a flag on a few rows.
So each column is scanned for the span of values whose residuals add up to the most. Chernoff's bound, on the
residuals' own distribution, tells whether chance can explain that sum, however heavy the tails are.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.regression.corrections import Region, Span, inside
from lcs_fast.estimators.regression.rows import Rows
from lcs_fast.rules import best_run, gap_threshold

RARE = 0.01  # of the rows
_FALSE_ALARM = 0.02  # the chance, at most, that independent residuals earn a correction
_RATES = np.array([0.25, 1, 4])  # of the bound, per standard deviation of the residuals
_TAIL_RATES = np.array([4, 8])  # per largest residual, since beside a few outliers that deviation is too small a unit
_MOST_REGIONS = 12  # of one check
_MOST_SPANS = 3  # of one region
_LEAST_ERROR = 0.02  # in standard deviations of y; a fit without noise always has some pattern in its residuals


class _Candidate(NamedTuple):
    evidence: float  # the logarithm of the odds against chance, less what the search for it costs
    span: Span


def wrong_regions(
    rows: Rows,
    residuals: Array,
    groups: Array,
    columns: tuple[Column, ...],
    tested: Collection[int],
    skipped: Collection[int] = (),
) -> list[Region]:
    """Return the regions that a fit of scaled targets gets wrong, the clearest first.

    A large region of the columns that conditions have `tested` is left to the local models. No region starts from
    a `skipped` column.
    """
    regions: list[Region] = []
    for output in residuals.T:
        weighted = (output - rows.mean(output)) * rows.weights
        suspects = [index for index in range(len(columns)) if index not in skipped]
        while suspects and weighted.any() and len(regions) < _MOST_REGIONS:
            scan = _Scan(rows.table, columns, weighted, groups)
            candidates = [candidate for candidate in map(scan.best_span, suspects) if candidate.evidence > 0]
            suspects = [candidate.span.column for candidate in candidates]
            for candidate in sorted(candidates, key=_evidence, reverse=True):
                region = scan.narrowed(candidate)
                chosen = inside(region, rows.table)
                weights = rows.weights[chosen]
                beyond_models = chosen.mean() <= RARE or any(span.column not in tested for span in region)
                if beyond_models and _is_biased(weighted[chosen], weights):
                    regions.append(region)
                    weighted[chosen] -= weights * weighted[chosen].sum() / weights.sum()
                    break  # the residuals have changed, so they need a new scan
                suspects.remove(candidate.span.column)
    return regions


def variance_inflation(weighted: Array, groups: Array) -> float:
    """Return how much more a sum of weighted residuals varies because those of a group are alike."""
    return max(float(np.sum(np.bincount(groups, weighted) ** 2) / (weighted @ weighted + 1e-300)), 1)


def _is_biased(weighted: Array, weights: Array) -> bool:
    """Return whether residuals are large enough to matter, and lean to one side. Those of a noisy region do not."""
    size = np.linalg.norm(weighted)
    leaning = abs(weighted.sum()) > min(3.5, 0.8 * math.sqrt(len(weights))) * size
    return leaning and size > _LEAST_ERROR * np.linalg.norm(weights)


def _evidence(candidate: _Candidate) -> float:
    return candidate.evidence


class _Scan:
    """The scan statistic for one set of weighted residuals."""

    def __init__(self, table: Array, columns: tuple[Column, ...], residuals: Array, groups: Array) -> None:
        self.table = table
        self.columns = columns
        self.residuals = residuals / math.sqrt(np.mean(residuals**2) + 1e-300)
        self.rates = np.outer([1, -1], np.append(_RATES, _TAIL_RATES / abs(self.residuals).max(initial=1))).ravel()
        cumulants = [np.logaddexp.reduce(rate * self.residuals) - math.log(len(residuals)) for rate in self.rates]
        # Nor may a normal distribution explain a sum, or the rows between two large claims would count as wrong.
        self.costs = np.maximum(cumulants, self.rates**2 / 2)
        self.inflation = variance_inflation(residuals, groups)
        self.threshold = math.log(len(columns) * len(self.rates) / _FALSE_ALARM)

    def best_span(self, index: int, among: Array | slice = slice(None)) -> _Candidate:
        """Return the span of a column whose rows, of those `among`, have the least likely sum of residuals."""
        values, places, counts = np.unique(self.table[among, index], return_inverse=True, return_counts=True)
        sums = np.bincount(places, self.residuals[among])
        # Missing cells, which come last, and categories have no neighbours.
        numbers = values[~np.isnan(values)] if self.columns[index].categories is None else values[:0]
        gains = np.outer(self.rates, sums) - np.outer(self.costs, counts)
        # The best run at each rate is the largest rise of the running total.
        totals = gains[:, : len(numbers)].cumsum(axis=1)
        rises = totals - np.minimum.accumulate(totals, axis=1).clip(max=0)
        runs = [best_run(gains[rises.max(axis=1, initial=0).argmax(), : len(numbers)], 0)]
        runs += [(gains[:, place].max(), place, place + 1) for place in range(len(numbers), len(values))]
        gain, start, stop = max(runs)
        if stop <= len(numbers):
            whole = not (numbers % 1).any()
            span = Span(index, gap_threshold(numbers, start, whole), gap_threshold(numbers, stop, whole))
        else:
            code = float(values[start])
            span = Span(index, missing=True) if math.isnan(code) else Span(index, code - 0.5, code + 0.5)
        return _Candidate(gain / self.inflation - self.threshold - math.log(len(values)), span)

    def narrowed(self, candidate: _Candidate) -> Region:
        """Add spans of further columns, while each makes the evidence stronger than its search costs."""
        region: Region = (candidate.span,)
        while len(region) < min(_MOST_SPANS, len(self.columns)):
            among = np.flatnonzero(inside(region, self.table))
            others = sorted(set(range(len(self.columns))) - {span.column for span in region})
            best = max((self.best_span(index, among) for index in others), key=_evidence)
            if best.evidence <= candidate.evidence + self.threshold + math.log(len(self.table)):
                break
            candidate = best
            region += (best.span,)
            for _ in region:  # each span's bounds move to suit the others
                among = np.flatnonzero(inside(region[1:], self.table))
                region = (*region[1:], self.best_span(region[0].column, among).span)
        # A span that leaves out only a few rows is dropped. If those are wrong, they get a region of their own.
        return tuple(span for span in region if inside((span,), self.table).mean() < 1 - RARE) or region[:1]
