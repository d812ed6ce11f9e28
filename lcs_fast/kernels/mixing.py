"""The weighted mean of a match set's predictions (Stalph et al. 2012, eq. 6), in all and for each action."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger

SMALLEST_WEIGHT = 1e-250  # with β = 1 a fitness can round to 0, and so could the divisor of eq. 6


@kernel
def weighted_sum(weights: Array, values: Array, output: int) -> tuple[float, float]:
    """Σw·v over one column of `values`, and Σw."""
    total = total_weight = 0.0
    for position in range(len(weights)):
        total += weights[position] * values[position, output]
        total_weight += weights[position]
    return total, total_weight


def _check_weights(weights: Array, **_: Any) -> None:
    require(
        (weights >= 0).all() and 0 < weights.sum() < math.inf,
        "weights must be finite and not negative, and must not all be 0",
    )


@public(_check_weights, weights="float64[m]", predictions="float64[m+,o]", out="float64[o]!")
def mix_predictions(weights: Array, predictions: Array, out: Array) -> None:
    """Write to `out`, float64 (o,), the mean of the rows of `predictions`, (m, o), under `weights`, (m,).

    XCSF's weights are the members' fitness values.

    Examples
    --------
    >>> out = np.zeros(1)
    >>> mix_predictions(np.array([0.25, 0.75]), np.array([[0.0], [4.0]]), out)
    >>> out.item()
    3.0
    """
    for output in range(len(out)):
        total, total_weight = weighted_sum(weights, predictions, output)
        out[output] = total / total_weight


def _check_advocates(members: Array, action: Array, payoffs: Array, **_: Any) -> None:
    require(((action[members] >= 0) & (action[members] < len(payoffs))).all(), "payoffs needs an entry for each action")


@public(
    _check_advocates,
    action="int[N]",
    members="int[m]<N",
    fitness="float64[N]",
    predictions="float64[N]",
    payoffs="float64[a]!",
    scratch="float64[a+]!",
)
def prediction_array(
    members: Array, action: Array, fitness: Array, predictions: Array, payoffs: Array, scratch: Array
) -> None:
    """Write to `payoffs` each action's ΣF·p / ΣF over the members that have it, or NaN if none does.

    `members` is integer (m,), `action` integer (N,), `fitness` and `predictions` float64 (N,), and `payoffs` and
    `scratch` float64 (actions,). A fitness counts as at least 1e-250.

    Examples
    --------
    >>> fitness, predictions, payoffs = np.array([0.25, 0.75, 0.5]), np.array([0.0, 1000.0, 10.0]), np.zeros(3)
    >>> prediction_array(np.arange(3), np.array([0, 0, 2]), fitness, predictions, payoffs, np.zeros(3))
    >>> payoffs.tolist()
    [750.0, nan, 10.0]
    """
    for chosen in range(len(payoffs)):
        payoffs[chosen] = scratch[chosen] = 0.0
    for slot in members:
        weight = larger(fitness[slot], SMALLEST_WEIGHT)
        payoffs[action[slot]] += weight * predictions[slot]
        scratch[action[slot]] += weight
    for chosen in range(len(payoffs)):
        payoffs[chosen] = payoffs[chosen] / scratch[chosen] if scratch[chosen] else math.nan
