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
    """Return the chance that at least one of N random rules matches an input (XCSF, eq. 8).

    It is 1 − (1 − P)^N, where P is each rule's `match_probability` and N is the `population_size`.
    """
    return 1 - (1 - match_probability) ** population_size


@formula
def covering_population(match_probability: Annotated[Any, "(0, 1)"], confidence: Positive) -> Array:
    """Return the population size that covers an input with the probability 1 − 10^−c (XCSF, eqs. 9 and 15).

    Each rule matches with the `match_probability`, and c is the `confidence`: 2 means 99%, and 3 means 99.9%. The same
    size keeps a niche from dying out with that probability, which the paper calls sustenance.
    """
    return confidence * math.log(10) / -np.log1p(-match_probability)


@formula
def covering_bound(match_probability: PositiveShare, confidence: Positive) -> Array:
    """Return c·ln(10)/P, a simple upper bound on `covering_population` (XCSF, eqs. 10 and 16, corrected).

    P is the `match_probability`, and c is the `confidence`. The paper prints N > c/P, which overlooks that the
    logarithms of eq. 9 have the base 10. For P = 0.01 and c = 2, the printed N = 200 covers an input with the
    probability 0.866, not 0.99.
    """
    return confidence * math.log(10) / match_probability


@formula
def niche_distribution(
    representatives: NonNegative, population_size: NonNegative, match_probability: Annotated[Any, "(0, 1)"]
) -> Array:
    """Return the chance that a niche has exactly so many `representatives` (XCSF, eq. 14).

    The distribution is binomial: each of `population_size` rules belongs to the niche with the `match_probability`.
    """
    from scipy import stats

    others = np.maximum(population_size - representatives, 0)
    # The beta density has the binomial's form, but also takes a fractional N, as the bounds give it.
    chance = stats.beta.pdf(match_probability, representatives + 1, others + 1) / (population_size + 1)
    return chance * (representatives <= population_size)


@formula
def volume_after_mutations(initial_volume: Positive, mutations: NonNegative) -> Array:
    """Return a condition's volume after a number of good `mutations` (XCSF, eq. 11, repeated).

    The condition starts too general, with the `initial_volume`. Each good mutation leaves 3/4 of its volume.
    """
    return initial_volume * 0.75**mutations


@formula
def mutations_needed(initial_volume: Positive, goal_volume: Positive) -> Array:
    """Return how many good mutations shrink a condition from `initial_volume` to `goal_volume` (XCSF, eq. 12)."""
    return np.log(np.minimum(goal_volume / initial_volume, 1)) / math.log(0.75)


@formula
def learning_time(initial_volume: Positive, goal_volume: Positive) -> Array:
    """Return the iterations that shrink a condition from `initial_volume` to `goal_volume` (XCSF, eq. 13, corrected).

    The time is (8/V0)·((4/3)^m − 1), where V0 is the initial volume and m is `mutations_needed`. It is exponential in
    m, but only linear in the inverse of the goal volume. The paper prints 2/V0 for 8/V0, which omits a factor 4 of the
    geometric series.
    """
    return 8 * ((4 / 3) ** mutations_needed(initial_volume, goal_volume) - 1) / initial_volume


@formula
def classifier_error(structure: NonNegative, volume: NonNegative, dim: Count) -> Array:
    """Return the error ε = Γ·V^(1/n) of a rule that predicts a constant (XCSF, eq. 18).

    V is the `volume` of its condition, and n is the number of inputs, `dim`. Γ, the `structure`, says how steep the
    function is. Get it from `linear_structure` or `integrated_structure`.
    """
    return structure * volume ** (1 / dim)


@formula
def optimal_volume(structure: Positive, dim: Count, target_error: Positive = 0.01) -> Array:
    """Return V_opt = (ε0/Γ)^n, the largest volume at which a rule is still accurate (XCSF, eq. 19).

    The arguments are those of `minimal_population`.
    """
    return 1 / minimal_population(structure, dim, target_error)


@formula
def minimal_population(structure: NonNegative, dim: Count, target_error: Positive = 0.01) -> Array:
    """Return N_min = (Γ/ε0)^n, the fewest accurate rules that could cover the input space (XCSF, eq. 20).

    It assumes rules that predict a constant and do not overlap. While it learns, XCSF needs many times as many.

    Parameters
    ----------
    structure : float or array
        Γ, which says how steep the function is. Get it from `linear_structure` or `integrated_structure`.
    dim : int or array
        n, the number of inputs.
    target_error : float or array
        ε0, the error up to which a rule is accurate.
    """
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
    """Return the exact Γ of the linear function γ·Σx_i, for rules that predict a constant.

    γ is the `gradient`, and there are n = `dim` inputs. Γ is |γ| times the mean of |ΣU_i − n/2|, where each U_i is
    uniform between 0 and 1.
    """
    return abs(gradient) * np.vectorize(_mean_deviation)(dim)


@formula
def gradient_for(n_min: Positive, dim: Count, target_error: Positive = 0.01) -> Array:
    """Return the gradient γ at which the linear function γ·Σx_i has the minimal population `n_min`.

    It has `dim` inputs, and is to be learned to the `target_error`. Use it to pose equally hard problems in different
    numbers of dimensions.
    """
    return target_error * n_min ** (1 / dim) / linear_structure(1.0, dim)


def integrated_structure(function: Callable[[Array], Array], dim: int, side: float = 1.0) -> float:
    """Estimate Γ, the steepness of any function, for rules that predict a constant.

    Γ is the mean error of a constant within a cube, divided by the cube's side (XCSF, eq. 18). This function averages
    over 256 random cubes, with 256 points in each. For a linear function, that is right to about 1%. It is rougher if
    the slope varies much between the cubes.

    Parameters
    ----------
    function : callable
        It gets points of the unit cube as an array of shape (rows, dim), and returns the value or values for each row.
    dim : int
        The number of inputs.
    side : float
        The side of the cubes. The paper uses 1, which is the whole input space. A small side gives a better estimate if
        the function's slope varies.
    """
    side = float(numbers_in("side", side, "(0, 1]"))
    random = np.random.default_rng(0)
    corners = random.random((_CUBES, 1, whole_number("dim", dim, 1, 1000))) * (1 - side)
    samples = corners + side * random.random((_CUBES, _POINTS, dim))
    values = np.asarray(function(samples.reshape(-1, dim))).reshape(_CUBES, _POINTS, -1)
    return float(abs(values - values.mean(axis=1, keepdims=True)).sum(axis=2).mean() / side)
