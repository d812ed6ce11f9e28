"""The bounds and the scalability model of Stalph et al. (2012). Arguments broadcast like NumPy's."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from lcs_fast._base.arrays import Array, numbers_in
from lcs_fast._base.checks import whole_number
from lcs_fast.theory.arguments import Count, NonNegative, Positive, PositiveShare, Share, formula

_CUBES = 256  # of a Monte Carlo integration
_POINTS = 256  # in each cube


@formula
def covering_probability(match_probability: Share, population_size: NonNegative) -> Array:
    """Eq. 8: the chance that at least one of N random classifiers matches an input."""
    return 1 - (1 - match_probability) ** population_size


@formula
def covering_population(match_probability: Annotated[Any, "(0, 1)"], confidence: Positive) -> Array:
    """Eqs. 9 and 15: the N that covers an input, or sustains a niche, with probability 1 − 10^−c."""
    return confidence * math.log(10) / -np.log1p(-match_probability)


@formula
def covering_bound(match_probability: PositiveShare, confidence: Positive) -> Array:
    """Eqs. 10 and 16, corrected: c·ln(10)/P is enough. The paper prints c/P."""
    return confidence * math.log(10) / match_probability


@formula
def niche_distribution(
    representatives: NonNegative, population_size: NonNegative, match_probability: Annotated[Any, "(0, 1)"]
) -> Array:
    """Eq. 14: the binomial chance that a niche has exactly j representatives."""
    from scipy import stats

    others = np.maximum(population_size - representatives, 0)
    # The beta density has the binomial's form, but also takes a fractional N, as the bounds give it.
    chance = stats.beta.pdf(match_probability, representatives + 1, others + 1) / (population_size + 1)
    return chance * (representatives <= population_size)


@formula
def volume_after_mutations(initial_volume: Positive, mutations: NonNegative) -> Array:
    """Eq. 11, repeated: each good mutation leaves 3/4 of the volume."""
    return initial_volume * 0.75**mutations


@formula
def mutations_needed(initial_volume: Positive, goal_volume: Positive) -> Array:
    """Eq. 12: the good mutations from one volume down to another."""
    return np.log(np.minimum(goal_volume / initial_volume, 1)) / math.log(0.75)


@formula
def learning_time(initial_volume: Positive, goal_volume: Positive) -> Array:
    """Eq. 13, corrected: (8/V0)·((4/3)^m − 1) iterations. The paper prints a quarter of that."""
    return 8 * ((4 / 3) ** mutations_needed(initial_volume, goal_volume) - 1) / initial_volume


@formula
def classifier_error(structure: NonNegative, volume: NonNegative, dim: Count) -> Array:
    """Eq. 18: ε = Γ·V^(1/n)."""
    return structure * volume ** (1 / dim)


@formula
def optimal_volume(structure: Positive, dim: Count, target_error: Positive = 0.01) -> Array:
    """Eq. 19: V_opt = (ε0/Γ)^n."""
    return 1 / minimal_population(structure, dim, target_error)


@formula
def minimal_population(structure: NonNegative, dim: Count, target_error: Positive = 0.01) -> Array:
    """Eq. 20: N_min = (Γ/ε0)^n."""
    with np.errstate(over="ignore"):
        return (structure / target_error) ** dim


def _mean_deviation(dim: int) -> float:
    """Return E|ΣU_i − n/2|. The terms cancel almost wholly, so they are summed as whole numbers."""
    n = whole_number("dim", dim, 1, 10_000)
    if n > 500:
        return math.sqrt(n / (6 * math.pi)) * (1 + 1 / (20 * n))  # the normal limit, right to 1e-7 here
    total = sum((-1) ** k * math.comb(n, k) * (n - 2 * k) ** (n + 1) for k in range((n + 1) // 2))
    return total / (2**n * math.factorial(n + 1))


@formula
def linear_structure(gradient: Annotated[Any, "(-inf, inf)"], dim: Count) -> Array:
    """Γ of the linear function γ·Σx_i under constant predictions, exactly."""
    return abs(gradient) * np.vectorize(_mean_deviation)(dim)


@formula
def gradient_for(n_min: Positive, dim: Count, target_error: Positive = 0.01) -> Array:
    """The γ at which the linear function has the minimal population `n_min`."""
    return target_error * n_min ** (1 / dim) / linear_structure(1.0, dim)


def integrated_structure(function: Callable[[Array], Array], dim: int, side: float = 1.0) -> float:
    """Γ of any vectorised function under constant predictions, by Monte Carlo integration to about 1%.

    It is the mean error of cubes with the given `side`, divided by the side (eq. 18). The paper uses the
    whole input space; a small side gives a better estimate where the function's slope varies.
    """
    side = float(numbers_in("side", side, "(0, 1]"))
    random = np.random.default_rng(0)
    corners = random.random((_CUBES, 1, whole_number("dim", dim, 1, 1000))) * (1 - side)
    samples = corners + side * random.random((_CUBES, _POINTS, dim))
    values = np.asarray(function(samples.reshape(-1, dim))).reshape(_CUBES, _POINTS, -1)
    return float(abs(values - values.mean(axis=1, keepdims=True)).sum(axis=2).mean() / side)
