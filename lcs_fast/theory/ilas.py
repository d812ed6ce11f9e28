"""The success and cost models of ILAS (Bacardit et al. 2004). Arguments broadcast like NumPy's."""

import bisect
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._base.labels import stratify
from lcs_fast.theory.arguments import Count, NonNegative, PositiveShare, Share, formula


@formula
def missing_rule_probability(coverage: PositiveShare, n_rows: Count, n_strata: Count) -> Array:
    """Eq. 1: the chance that a rule which covers a share p of the rows has none in a given stratum."""
    return (1 - coverage) ** (n_rows / n_strata)


@formula
def success_probability(coverage: PositiveShare, n_rules: Count, n_rows: Count, n_strata: Count) -> Array:
    """Eq. 2: the chance that each of r such rules has a row in every stratum."""
    return (1 - missing_rule_probability(coverage, n_rows, n_strata)) ** (n_rules * n_strata)


@formula
def approximate_success(coverage: PositiveShare, n_rules: Count, n_rows: Count, n_strata: Count) -> Array:
    """Eq. 3: exp(−r·s·exp(−pD/s))."""
    return np.exp(-n_rules * n_strata * np.exp(-coverage * (n_rows / n_strata)))


def safe_strata(coverages: ArrayLike, n_rows: int, success: float = 0.95) -> int:
    """Return the most strata, and at least 1, at which eq. 3 stays at or above `success`.

    `coverages` has one share for each rule. They may differ: eq. 3 then has one factor for each.
    """
    wanted = real_number("success", success, "(0, 1)")

    def is_unsafe(n_strata: int) -> bool:
        return approximate_success(coverages, 1, n_rows, n_strata).prod() < wanted

    return 1 + bisect.bisect_left(range(2, whole_number("n_rows", n_rows, 1) + 1), True, key=is_unsafe)


def simulated_success(rules: ArrayLike, labels: ArrayLike, n_strata: int, trials: int = 2500, seed: int = 0) -> float:
    """Return the share of real stratifications that put every rule in every stratum. `rules` names each row's rule."""
    distinct_rules, rule_ids = np.unique(rules, return_inverse=True)
    _, label_ids = np.unique(labels, return_inverse=True)
    if rule_ids.shape != label_ids.shape or rule_ids.ndim != 1 or not len(rule_ids):
        raise ValueError("rules and labels must be vectors of the same length")
    n_pairs = len(distinct_rules) * whole_number("n_strata", n_strata, 1, len(rule_ids))
    random = np.random.default_rng(seed)
    successes = sum(
        np.bincount(rule_ids * n_strata + stratify(label_ids, n_strata, random), minlength=n_pairs).all()
        for _ in range(whole_number("trials", trials, 1))
    )
    return float(successes / trials)


@formula
def relative_time(overhead: Share, n_strata: Count) -> Array:
    """α′ = (1 − b)/s + b: the time of a generation with s strata, relative to one stratum."""
    return (1 - overhead) / n_strata + overhead


@formula
def equal_time_generations(generations: NonNegative, overhead: Share, n_strata: Count) -> Array:
    """Eq. 5: the generations with s strata that take as long as `generations` with one."""
    return generations / relative_time(overhead, n_strata)


def fit_overhead(n_strata: ArrayLike, seconds: ArrayLike) -> float:
    """Return the least-squares b for one table's times per generation. One of `n_strata` must be 1."""
    strata = numbers_in("n_strata", n_strata, "[1, inf)")
    times = numbers_in("seconds", seconds, "(0, inf)")
    if strata.shape != times.shape or not strata.min() == 1 < strata.max():
        raise ValueError("give one time for each number of strata, among them 1 and a larger one")
    slope = 1 - 1 / strata
    excess = times / times[strata == 1].mean() - 1 / strata
    return float(np.clip(slope @ excess / (slope @ slope), 0, 1))


@dataclass(frozen=True)
class CostModel:
    """b = c/D + d: the share of a generation that strata cannot save, for a table of D rows."""

    c: float
    d: float

    @classmethod
    def fit(cls, n_rows: ArrayLike, overheads: ArrayLike) -> Self:
        """Regress the b of several tables on 1/D. The line holds only where b is well below 1."""
        sizes = numbers_in("n_rows", n_rows, "[1, inf)")
        b = numbers_in("overheads", overheads, "[0, 1]")
        if sizes.shape != b.shape or len(np.unique(sizes)) < 2:
            raise ValueError("give one overhead for each of at least two table sizes")
        return cls(*np.polyfit(1 / sizes, b, 1).tolist())

    def overhead(self, n_rows: ArrayLike) -> Array:
        """Return b, capped at 1."""
        return np.clip(self.c / numbers_in("n_rows", n_rows, "[1, inf)") + self.d, 0, 1)

    def speed_up(self, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
        """Return how many times as fast a generation is with strata as without."""
        return 1 / relative_time(self.overhead(n_rows), n_strata)
