"""The success and cost models of ILAS (Bacardit et al. 2004). Arguments broadcast like NumPy's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast.gassist.data.ilas import stratify


def _stratum_size(n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
    return numbers_in("n_rows", n_rows, "[1, inf)") / numbers_in("n_strata", n_strata, "[1, inf)")


def missing_rule_probability(coverage: ArrayLike, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
    """Eq. 1: the chance that a rule which covers a share p of the rows has none in a given stratum."""
    return (1 - numbers_in("coverage", coverage, "(0, 1]")) ** _stratum_size(n_rows, n_strata)


def success_probability(coverage: ArrayLike, n_rules: ArrayLike, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
    """Eq. 2: the chance that each of r such rules has a row in every stratum."""
    missing = missing_rule_probability(coverage, n_rows, n_strata)
    return (1 - missing) ** (numbers_in("n_rules", n_rules, "[1, inf)") * np.asarray(n_strata))


def approximate_success(coverage: ArrayLike, n_rules: ArrayLike, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
    """Eq. 3: exp(−r·s·exp(−pD/s))."""
    missing = np.exp(-numbers_in("coverage", coverage, "(0, 1]") * _stratum_size(n_rows, n_strata))
    return np.exp(-numbers_in("n_rules", n_rules, "[1, inf)") * np.asarray(n_strata) * missing)


def safe_strata(coverages: ArrayLike, n_rows: int, success: float = 0.95) -> int:
    """The most strata, and at least 1, at which eq. 3 stays at or above `success`.

    `coverages` has one share for each rule. They may differ: eq. 3 then has one factor for each.
    """
    shares, wanted = np.ravel(coverages), real_number("success", success, "(0, 1)")
    low, high = 1, whole_number("n_rows", n_rows, 1) + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if approximate_success(shares, 1, n_rows, middle).prod() >= wanted else (low, middle)
    return low


def simulated_success(rules: ArrayLike, labels: ArrayLike, n_strata: int, trials: int = 2500, seed: int = 0) -> float:
    """The share of real stratifications that put every rule in every stratum. `rules` names each row's rule."""
    rule_ids, label_ids = (np.unique(values, return_inverse=True)[1] for values in (rules, labels))
    if rule_ids.shape != label_ids.shape or rule_ids.ndim != 1 or not len(rule_ids):
        raise ValueError("rules and labels must be vectors of the same length")
    random, cells = (
        np.random.default_rng(seed),
        (rule_ids.max() + 1) * whole_number("n_strata", n_strata, 1, len(rule_ids)),
    )
    successes = sum(
        np.bincount(rule_ids * n_strata + stratify(label_ids, n_strata, random), minlength=cells).all()
        for _ in range(whole_number("trials", trials, 1))
    )
    return float(successes / trials)


def relative_time(overhead: ArrayLike, n_strata: ArrayLike) -> Array:
    """α′ = (1 − b)/s + b: the time of a generation with s strata, relative to one stratum."""
    b = numbers_in("overhead", overhead, "[0, 1]")
    return (1 - b) / numbers_in("n_strata", n_strata, "[1, inf)") + b


def equal_time_generations(generations: ArrayLike, overhead: ArrayLike, n_strata: ArrayLike) -> Array:
    """Eq. 5: the generations with s strata that take as long as `generations` with one."""
    return numbers_in("generations", generations, "[0, inf)") / relative_time(overhead, n_strata)


def fit_overhead(n_strata: ArrayLike, seconds: ArrayLike) -> float:
    """The least-squares b for one table's times per generation. One of `n_strata` must be 1."""
    strata, times = numbers_in("n_strata", n_strata, "[1, inf)"), numbers_in("seconds", seconds, "(0, inf)")
    if strata.shape != times.shape or not strata.min() == 1 < strata.max():
        raise ValueError("give one time for each number of strata, among them 1 and a larger one")
    slope = 1 - 1 / strata
    return float(np.clip(slope @ (times / times[strata == 1].mean() - 1 / strata) / (slope @ slope), 0, 1))


@dataclass(frozen=True)
class CostModel:
    """b = c/D + d: the share of a generation that strata cannot save, for a table of D rows."""

    c: float
    d: float

    @classmethod
    def fit(cls, n_rows: ArrayLike, overheads: ArrayLike) -> Self:
        """Regress the b of several tables on 1/D. The line holds only where b is well below 1."""
        sizes, b = numbers_in("n_rows", n_rows, "[1, inf)"), numbers_in("overheads", overheads, "[0, 1]")
        if sizes.shape != b.shape or len(np.unique(sizes)) < 2:
            raise ValueError("give one overhead for each of at least two table sizes")
        return cls(*map(float, np.polyfit(1 / sizes, b, 1)))

    def overhead(self, n_rows: ArrayLike) -> Array:
        return np.clip(self.c / numbers_in("n_rows", n_rows, "[1, inf)") + self.d, 0, 1)

    def speed_up(self, n_rows: ArrayLike, n_strata: ArrayLike) -> Array:
        return 1 / relative_time(self.overhead(n_rows), n_strata)
