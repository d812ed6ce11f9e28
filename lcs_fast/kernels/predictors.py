"""Online updates of local models.

`weights` is (N, m, k): for each slot and each of m outputs, k weights on the features φ. Every update writes
y − p, as it stood before the update, to `residuals`, and returns the factor by which the update shrank it.
"""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.vectors import loader, plus, store, times

_MODEL = {"weights": "float64[N,m,k]!", "slot": "int<N", "y": "float64[m]", "residuals": "float64[m]!"}

# Forgetting inflates V without end along directions that the inputs never take, so it pauses here.
_LARGEST_GAIN = 1e12
_QUAD = 4
_load_quad = loader(_QUAD)


@kernel
def linear_output(weights: Array, slot: int, output: int, features: Array) -> float:
    total = 0.0
    for i in range(len(features)):
        total += weights[slot, output, i] * features[i]
    return total


def _check_offset(sizes: dict[str, int], **_: Any) -> None:
    require(sizes["k"] >= 1, "weights must have at least one column")


@public(_check_offset, **_MODEL)
def widrow_hoff_update(weights: Array, slot: int, y: Array, rate: float, residuals: Array) -> float:
    """Move the constant prediction `weights[slot, :, 0]` by `rate`·(y − p).

    `weights` is float64 (N, m, k); `y` and `residuals` are float64 (m,). Changes `weights[slot]`, writes
    y − p before the update to `residuals`, and returns the share of it that remains.

    Examples
    --------
    >>> weights, residuals = np.zeros((1, 1, 1)), np.zeros(1)
    >>> widrow_hoff_update(weights, 0, np.array([2.0]), 0.25, residuals), weights.item()
    (0.75, 0.5)
    """
    for output in range(len(y)):
        residual = y[output] - weights[slot, output, 0]
        weights[slot, output, 0] += rate * residual
        residuals[output] = residual
    return 1.0 - rate


@public(**_MODEL, features="float64[k]")
def nlms_update(weights: Array, slot: int, features: Array, y: Array, rate: float, residuals: Array) -> float:
    """Take a step of normalised least mean squares: w += `rate`·(y − w·φ)·φ/|φ|².

    `features` is float64 (k,); the rest, and the result, are as for `widrow_hoff_update`.

    Examples
    --------
    >>> weights, residuals = np.zeros((1, 1, 2)), np.zeros(1)
    >>> nlms_update(weights, 0, np.array([1.0, 1.0]), np.array([4.0]), 0.5, residuals), weights.tolist()
    (0.5, [[[1.0, 1.0]]])
    """
    norm = 0.0
    for i in range(len(features)):
        norm += features[i] * features[i]
    step = rate / norm if norm > 1e-200 else 0.0
    for output in range(len(y)):
        residuals[output] = y[output] - linear_output(weights, slot, output, features)
        for i in range(len(features)):
            weights[slot, output, i] += step * residuals[output] * features[i]
    return 1.0 - step * norm


def _check_order(gains: Array, scratch: Array, **_: Any) -> None:
    require(gains.flags.c_contiguous and scratch.flags.c_contiguous, "gains and scratch must be in C order")


@public(_check_order, **_MODEL, gains="float64[N,k,k]!", features="float64[k]", scratch="float64[k+]!")
def rls_update(
    weights: Array,
    gains: Array,
    slot: int,
    features: Array,
    y: Array,
    forgetting: float,
    residuals: Array,
    scratch: Array,
) -> float:
    """Take a step of recursive least squares: g = Vφ/(λ + φᵀVφ); w += g·(y − w·φ); V = (V − g·φᵀV)/λ.

    `gains`, float64 (N, k, k) in C order, holds V, which starts as a multiple of the identity and stays exactly
    symmetric. `forgetting` is λ. `features` and `scratch` are float64 (k,). Changes `gains[slot]` and
    `scratch` too; the rest, and the result, are as for `widrow_hoff_update`.

    Examples
    --------
    >>> weights, gains = np.zeros((1, 1, 2)), 1e9 * np.eye(2)[None]
    >>> for x in (0.0, 1.0):
    ...     features, y = np.array([1.0, x]), np.array([3 + 2 * x])
    ...     _ = rls_update(weights, gains, 0, features, y, 1.0, np.zeros(1), np.zeros(2))
    >>> weights.round(6).tolist()
    [[[3.0, 2.0]]]
    """
    k = len(features)
    matrix = gains[slot]
    in_quads = k - k % _QUAD
    # V is symmetric, so Vφ is a sum of its rows, four columns at a time.
    for first in range(0, in_quads, _QUAD):
        quad = times(_load_quad(matrix, (0, first)), features[0])
        for i in range(1, k):
            quad = plus(quad, times(_load_quad(matrix, (i, first)), features[i]))
        store(scratch, (first,), quad)
    for column in range(in_quads, k):
        total = 0.0
        for i in range(k):
            total += matrix[column, i] * features[i]
        scratch[column] = total
    spread = 0.0
    for i in range(k):
        spread += scratch[i] * features[i]
    if forgetting < 1.0:
        for i in range(k):
            if matrix[i, i] > _LARGEST_GAIN:
                forgetting = 1.0
    inverse = 1.0 / (forgetting + abs(spread))  # rounding can leave φᵀVφ just below 0
    for output in range(len(y)):
        residuals[output] = y[output] - linear_output(weights, slot, output, features)
        step = residuals[output] * inverse
        for i in range(k):
            weights[slot, output, i] += step * scratch[i]
    for first in range(0, in_quads, _QUAD):
        quad = _load_quad(scratch, (first,))
        for i in range(k):
            store(matrix, (i, first), plus(_load_quad(matrix, (i, first)), times(times(quad, scratch[i]), -inverse)))
    for column in range(in_quads, k):
        along = scratch[column]
        for i in range(k):
            matrix[i, column] -= along * scratch[i] * inverse
    if forgetting != 1.0:
        for i in range(k):
            for j in range(k):
                matrix[i, j] /= forgetting
    return forgetting * inverse
