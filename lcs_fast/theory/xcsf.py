"""The bounds and the scalability model of Stalph et al. (2012). Arguments broadcast like NumPy's."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import whole_number

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def covering_probability(match_probability: ArrayLike, population_size: ArrayLike) -> Array:
    """Eq. 8: the chance that at least one of N random classifiers matches an input."""
    p = numbers_in("match_probability", match_probability, "[0, 1]")
    return 1 - (1 - p) ** numbers_in("population_size", population_size, "[0, inf)")


def covering_population(match_probability: ArrayLike, confidence: ArrayLike) -> Array:
    """Eqs. 9 and 15: the N that covers an input, or sustains a niche, with probability 1 − 10^−c."""
    p = numbers_in("match_probability", match_probability, "(0, 1)")
    return numbers_in("confidence", confidence, "(0, inf)") * math.log(10) / -np.log1p(-p)


def covering_bound(match_probability: ArrayLike, confidence: ArrayLike) -> Array:
    """Eqs. 10 and 16, corrected: c·ln(10)/P is enough. The paper prints c/P."""
    p = numbers_in("match_probability", match_probability, "(0, 1]")
    return numbers_in("confidence", confidence, "(0, inf)") * math.log(10) / p


def niche_distribution(representatives: ArrayLike, population_size: ArrayLike, match_probability: ArrayLike) -> Array:
    """Eq. 14: the binomial chance that a niche has exactly j representatives."""
    j = numbers_in("representatives", representatives, "[0, inf)")
    size = numbers_in("population_size", population_size, "[0, inf)")
    p = numbers_in("match_probability", match_probability, "(0, 1)")
    rest = np.maximum(size - j, 0)
    ways = _log_gamma(j + rest + 1) - _log_gamma(j + 1) - _log_gamma(rest + 1)
    return np.exp(ways + j * np.log(p) + rest * np.log1p(-p)) * (j <= size)


def volume_after_mutations(initial_volume: ArrayLike, mutations: ArrayLike) -> Array:
    """Eq. 11, repeated: each good mutation leaves 3/4 of the volume."""
    return numbers_in("initial_volume", initial_volume, "(0, inf)") * 0.75 ** numbers_in(
        "mutations", mutations, "[0, inf)"
    )


def mutations_needed(initial_volume: ArrayLike, goal_volume: ArrayLike) -> Array:
    """Eq. 12: the good mutations from one volume down to another."""
    ratio = numbers_in("goal_volume", goal_volume, "(0, inf)") / numbers_in(
        "initial_volume", initial_volume, "(0, inf)"
    )
    return np.log(np.minimum(ratio, 1)) / math.log(0.75)


def learning_time(initial_volume: ArrayLike, goal_volume: ArrayLike) -> Array:
    """Eq. 13, corrected: (8/V0)·((4/3)^m − 1) iterations. The paper prints a quarter of that."""
    return 8 * ((4 / 3) ** mutations_needed(initial_volume, goal_volume) - 1) / np.asarray(initial_volume)


def classifier_error(structure: ArrayLike, volume: ArrayLike, dim: ArrayLike) -> Array:
    """Eq. 18: ε = Γ·V^(1/n)."""
    side = numbers_in("volume", volume, "[0, inf)") ** (1 / numbers_in("dim", dim, "[1, inf)"))
    return numbers_in("structure", structure, "[0, inf)") * side


def optimal_volume(structure: ArrayLike, dim: ArrayLike, target_error: ArrayLike = 0.01) -> Array:
    """Eq. 19: V_opt = (ε0/Γ)^n."""
    return 1 / minimal_population(numbers_in("structure", structure, "(0, inf)"), dim, target_error)


def minimal_population(structure: ArrayLike, dim: ArrayLike, target_error: ArrayLike = 0.01) -> Array:
    """Eq. 20: N_min = (Γ/ε0)^n."""
    ratio = numbers_in("structure", structure, "[0, inf)") / numbers_in("target_error", target_error, "(0, inf)")
    with np.errstate(over="ignore"):
        return ratio ** numbers_in("dim", dim, "[1, inf)")


def _mean_deviation(dim: int) -> float:
    """E|ΣU_i − n/2|. The terms cancel almost wholly, hence the fractions."""
    n = whole_number("dim", dim, 1, 10_000)
    if n > 500:
        return math.sqrt(n / (6 * math.pi)) * (1 + 1 / (20 * n))  # the normal limit, right to 1e-7 here
    total = sum((-1) ** k * math.comb(n, k) * (n - 2 * k) ** (n + 1) for k in range((n + 1) // 2))
    return float(Fraction(total, 2**n * math.factorial(n + 1)))


def linear_structure(gradient: ArrayLike, dim: ArrayLike) -> Array:
    """Γ of the linear function γ·Σx_i under constant predictions, exactly."""
    return abs(numbers_in("gradient", gradient, "(-inf, inf)")) * np.vectorize(_mean_deviation)(dim)


def gradient_for(n_min: ArrayLike, dim: ArrayLike, target_error: ArrayLike = 0.01) -> Array:
    """The γ at which the linear function has the minimal population `n_min`."""
    unit_structure = linear_structure(1.0, dim)
    side_ratio = numbers_in("n_min", n_min, "(0, inf)") ** (1 / np.asarray(dim))
    return numbers_in("target_error", target_error, "(0, inf)") * side_ratio / unit_structure


def integrated_structure(function: Callable[[Array], Array], dim: int, side: float = 1.0) -> float:
    """Γ of any vectorised function under constant predictions, by Monte Carlo integration to about 1%.

    It is the mean error of cubes with the given `side`, divided by the side (eq. 18). The paper uses the
    whole input space; a small side gives a better estimate where the function's slope varies.
    """
    side = float(numbers_in("side", side, "(0, 1]"))
    random, cubes, points = np.random.default_rng(0), 256, 256
    corners = random.random((cubes, 1, whole_number("dim", dim, 1, 1000))) * (1 - side)
    samples = corners + side * random.random((cubes, points, dim))
    values = np.asarray(function(samples.reshape(-1, dim))).reshape(cubes, points, -1)
    return float(abs(values - values.mean(axis=1, keepdims=True)).sum(axis=2).mean() / side)
