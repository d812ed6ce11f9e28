"""Comparing methods across problems by their ranks (Demšar 2006).

A problem is one combination of the settings that say what is learned, and a method one of all the others.
"""

import dataclasses
import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from lcs_fast._base.arrays import Array
from lcs_fast.report.differences import LEVEL, holm, signed_rank_test
from lcs_fast.report.study import Point, Study
from lcs_fast.report.words import settings_in_words
from lcs_fast.sweeps import STEPS_TO_GOAL

_LEAST_PROBLEMS = 3
_MOST_METHODS = 12
_PERMUTATIONS = 9999
_HIGHER_IS_BETTER = ("test_accuracy", "test_r2", "train_accuracy", "train_r2", "reward")


@dataclasses.dataclass(frozen=True)
class Pair:
    """Two methods by their positions, the one that Wilcoxon's test favours first."""

    better: int
    worse: int
    wins: int
    ties: int
    losses: int
    p: float
    corrected_p: float


class Ranking:
    """The ranks of the methods in one result, and the tests of them. Rank 1 is the best.

    Parameters
    ----------
    costs : array of shape (problems, methods)
        Lower is better.
    """

    def __init__(self, costs: Array) -> None:
        self.costs = costs
        self.n_problems, self.n_methods = costs.shape
        self.ranks = stats.rankdata(costs, axis=1)
        self.n_untied = int(np.count_nonzero(np.ptp(costs, axis=1)))  # the problems on which the methods differ
        self.mean_ranks = self.ranks.mean(axis=0)

    @property
    def can_differ(self) -> bool:
        """Whether enough problems tell the methods apart for Friedman's test to reject at all."""
        is_enough = (self.n_untied - 1) * math.log(math.factorial(self.n_methods)) > -math.log(LEVEL)
        return self.n_untied >= _LEAST_PROBLEMS and is_enough

    def _statistic(self, ranks: Array) -> Array:
        """Return Friedman's χ², corrected for ties. SciPy's own takes no fewer than three methods."""
        centred = ranks - (self.n_methods + 1) / 2
        return (self.n_methods - 1) * (centred.sum(axis=-2) ** 2).sum(axis=-1) / (centred**2).sum(axis=(-2, -1))

    @property
    def chi_square(self) -> float:
        """Friedman's statistic."""
        return float(self._statistic(self.ranks))

    @functools.cached_property
    def p(self) -> float:
        """The p of Friedman's test, from permutations within the problems, since χ² can reject too often on a few."""
        random = np.random.default_rng(0)
        shape = self.ranks.shape

        def permuted(size: tuple[int, int]) -> Array:
            return random.permuted(np.broadcast_to(self.ranks, (size[0], *shape)), axis=-1).reshape(size)

        def statistic(flat: Array, axis: int) -> Array:
            return self._statistic(flat.reshape(*flat.shape[:-1], *shape))

        test = stats.monte_carlo_test(
            self.ranks.ravel(), permuted, statistic, n_resamples=_PERMUTATIONS, batch=1000, alternative="greater"
        )
        return float(test.pvalue)

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        """Wilcoxon's test of every two methods, with Holm's correction."""
        pairs = []
        for better, worse in itertools.combinations(np.argsort(self.mean_ranks, kind="stable").tolist(), 2):
            gaps = self.costs[:, worse] - self.costs[:, better]
            test = signed_rank_test(gaps)
            if test and not test.is_higher:
                better, worse, gaps = worse, better, -gaps
            wins, ties, losses = (int(np.count_nonzero(np.sign(gaps) == sign)) for sign in (1, 0, -1))
            pairs.append(Pair(better, worse, wins, ties, losses, test.p if test else 1.0, 1.0))
        corrected = holm([pair.p for pair in pairs])
        return [dataclasses.replace(pair, corrected_p=p) for pair, p in zip(pairs, corrected, strict=True)]

    @property
    def least_problems_for_pairs(self) -> int:
        """The problems that one method must win, with no loss, for Wilcoxon's corrected test to reject."""
        return math.floor(math.log2(len(self.pairs) / LEVEL)) + 2

    def is_clear(self, pair: Pair) -> bool:
        """Return whether two methods differ. As Demšar advises, none do unless Friedman's test says that some do."""
        return self.p < LEVEL and pair.corrected_p < LEVEL

    @property
    def critical_difference(self) -> float:
        """The gap between two mean ranks that Nemenyi's test needs."""
        quantile = stats.studentized_range.isf(LEVEL, self.n_methods, math.inf) / math.sqrt(2)
        return quantile * math.sqrt(self.n_methods * (self.n_methods + 1) / (6 * self.n_problems))


class Comparison(NamedTuple):
    """A study's methods on the problems on which all of them have a result."""

    result: str
    methods: list[str]
    points: dict[str, list[Point]]  # for each problem, those of the methods
    ranking: Ranking


def across_problems(study: Study) -> Comparison | None:
    """Rank the methods in the main result that tells them apart on the most problems, if there are enough."""
    if study.grid.kind.subject not in study.axes:
        return None
    results = [
        result
        for result in study.results
        if result == study.score or _is_smallest_size(study, result) or (result == STEPS_TO_GOAL and study.counts_alike)
    ]
    found = [each for result in results if (each := _comparison(study, result)) and each.ranking.can_differ]
    return max(found, key=lambda each: each.ranking.n_untied, default=None)


def _is_smallest_size(study: Study, result: str) -> bool:
    """Of the answers of searches, only for this one is it known which is better."""
    return study.is_found(result) and result == study.grid.kind.searched and "want" not in study.grid.axes


def _comparison(study: Study, result: str) -> Comparison | None:
    table: dict[str, dict[str, Point]] = {}
    for point in study.points(result):
        settings = study.settings(point.cell)
        problem = settings_in_words({name: settings[name] for name in study.problem_axes})
        own = study.own_settings(point.cell)
        method = settings_in_words({name: value for name, value in own.items() if name not in study.problem_axes})
        table.setdefault(problem, {})[method] = point
    methods = list(dict.fromkeys(method for row in table.values() for method in row))
    # A problem that is listed twice, or under a setting that changes nothing, is evidence only once.
    complete = {
        tuple(row[method].cell.runs[0].key for method in methods): (problem, [row[method] for method in methods])
        for problem, row in table.items()
        if len(row) == len(methods)
    }
    if not complete or not 2 <= len(methods) <= _MOST_METHODS:
        return None
    points = dict(complete.values())
    sign = -1 if result in _HIGHER_IS_BETTER else 1
    return Comparison(result, methods, points, Ranking(sign * np.array(list(map(_values, points.values())))))


def _values(points: list[Point]) -> list[float]:
    """Return the values to rank. Censored medians tie behind all others, and so do means that differ by rounding."""
    beyond = max(point.value for point in points) + 1
    return [beyond if point.is_bound else float(f"{point.value:.12g}") for point in points]
