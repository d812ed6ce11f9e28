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
    """Return the chance that a given stratum has none of the rows that a rule covers (ILAS, eq. 1).

    It is (1 − p)^(D/s). The rule covers the share p, its `coverage`, of the table's D = `n_rows` rows, which are dealt
    into s = `n_strata` strata.

    Eqs. 1 to 3 assume that rows are drawn with replacement. That makes them pessimistic, most of all for small strata.
    `simulated_success` does not assume it.
    """
    return (1 - coverage) ** (n_rows / n_strata)


@formula
def success_probability(coverage: PositiveShare, n_rules: Count, n_rows: Count, n_strata: Count) -> Array:
    """Return the chance that every stratum has a row for each of `n_rules` rules (ILAS, eq. 2).

    The other arguments are those of `missing_rule_probability`. All the rules have the same `coverage`.
    """
    return (1 - missing_rule_probability(coverage, n_rows, n_strata)) ** (n_rules * n_strata)


@formula
def approximate_success(coverage: PositiveShare, n_rules: Count, n_rows: Count, n_strata: Count) -> Array:
    """Return exp(−r·s·exp(−pD/s)), the paper's approximation of `success_probability` (ILAS, eq. 3).

    Here p is the `coverage`, r is `n_rules`, D is `n_rows`, and s is `n_strata`.
    """
    return np.exp(-n_rules * n_strata * np.exp(-coverage * (n_rows / n_strata)))


def safe_strata(coverages: ArrayLike, n_rows: int, success: float = 0.95) -> int:
    """Return the most strata at which every stratum is still likely to have a row for every rule (ILAS, eq. 3).

    The result is at least 1, even if one stratum falls short of `success`.

    Parameters
    ----------
    coverages : array
        For each rule, the share of the rows that it covers. They may differ: eq. 3 then has one factor for each.
    n_rows : int
        The number of rows in the table.
    success : float
        The least chance of success that you accept.
    """
    wanted = real_number("success", success, "(0, 1)")

    def is_unsafe(n_strata: int) -> bool:
        return approximate_success(coverages, 1, n_rows, n_strata).prod() < wanted

    return 1 + bisect.bisect_left(range(2, whole_number("n_rows", n_rows, 1) + 1), True, key=is_unsafe)


def simulated_success(rules: ArrayLike, labels: ArrayLike, n_strata: int, trials: int = 2500, seed: int = 0) -> float:
    """Deal a table into strata many times, as GAssist does, and return how often every stratum had every rule.

    Parameters
    ----------
    rules : array
        For each row, the name or number of the rule that covers it.
    labels : array
        The class of each row.
    n_strata : int
        The number of strata.
    trials : int
        How many times the rows are dealt.
    seed : int
        The seed of the random deals.
    """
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
    """Return the time of a generation with strata, as a share of its time without them (ILAS).

    It is α′ = (1 − b)/s + b, where s is `n_strata`. The `overhead` b is the share of the time that strata cannot save.
    """
    return (1 - overhead) / n_strata + overhead


@formula
def equal_time_generations(generations: NonNegative, overhead: Share, n_strata: Count) -> Array:
    """Return how many generations with `n_strata` strata take as long as `generations` without them (ILAS, eq. 5).

    The `overhead` is that of `relative_time`.
    """
    return generations / relative_time(overhead, n_strata)


def fit_overhead(n_strata: ArrayLike, seconds: ArrayLike) -> float:
    """Return the overhead b of `relative_time` that best fits one table's timings, by least squares.

    `seconds` has the time of a generation for each entry of `n_strata`. One entry must be 1, and another larger.
    """
    strata = numbers_in("n_strata", n_strata, "[1, inf)")
    times = numbers_in("seconds", seconds, "(0, inf)")
    if strata.shape != times.shape or not strata.min() == 1 < strata.max():
        raise ValueError("give one time for each number of strata, among them 1 and a larger one")
    slope = 1 - 1 / strata
    excess = times / times[strata == 1].mean() - 1 / strata
    return float(np.clip(slope @ excess / (slope @ slope), 0, 1))


@dataclass(frozen=True)
class CostModel:
    """Predicts from a table's size how much time the strata of ILAS save.

    The overhead b is the share of a generation's time that strata cannot save. For a table of D rows, the model is b =
    c/D + d. `lcs_fast.sweeps.measure_cost_model` fits it to timings on your machine.

    Parameters
    ----------
    c : float
        The part of the overhead that fades as tables grow, in rows.
    d : float
        The overhead that remains for very large tables.
    """

    c: float
    d: float

    @classmethod
    def fit(cls, n_rows: ArrayLike, overheads: ArrayLike) -> Self:
        """Return the model that best fits the `overheads` of several tables with `n_rows` rows each.

        It is a straight line in 1/D, which holds only where the overhead is well below 1.
        """
        sizes = numbers_in("n_rows", n_rows, "[1, inf)")
        b = numbers_in("overheads", overheads, "[0, 1]")
        if sizes.shape != b.shape or len(np.unique(sizes)) < 2:
            raise ValueError("give one overhead for each of at least two table sizes")
        return cls(*np.polyfit(1 / sizes, b, 1).tolist())

    def overhead(self, n_rows: ArrayLike) -> Array:
        """Return the overhead b for a table of `n_rows` rows, capped at 1."""
        return np.clip(self.c / numbers_in("n_rows", n_rows, "[1, inf)") + self.d, 0, 1)

    def speed_up(self, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
        """Return how many times as fast a generation is with strata as without."""
        return 1 / relative_time(self.overhead(n_rows), n_strata)
