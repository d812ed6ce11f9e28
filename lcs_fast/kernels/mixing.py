"""The weighted mean of a match set's predictions (Stalph et al. 2012, eq. 6)."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel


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

    >>> out = np.zeros(1)
    >>> mix_predictions(np.array([0.25, 0.75]), np.array([[0.0], [4.0]]), out)
    >>> out.item()
    3.0
    """
    for output in range(len(out)):
        total, total_weight = weighted_sum(weights, predictions, output)
        out[output] = total / total_weight
