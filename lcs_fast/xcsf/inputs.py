"""Checks and conversions of the arrays that XCSF is given."""

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, refuse_cells

_LARGEST_VALUE = 1e100  # squares and sums of anything smaller stay finite


def kernel_array(array: Array) -> Array:
    """The one array type that the loop is compiled for: float64, C order, writable."""
    return np.require(array, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED", "ENSUREARRAY"])


def bounded(name: str, array: Array, limit: float = _LARGEST_VALUE) -> Array:
    refuse_cells(name, array, abs(array) > np.float64(limit), f"is beyond ±{limit:g}")
    return array


def check_range(input_range: tuple[ArrayLike, ArrayLike], n_inputs: int) -> tuple[Array, Array]:
    try:
        low, high = (np.broadcast_to(np.array(end, np.float64), n_inputs) for end in input_range)
    except (TypeError, ValueError):
        raise ValueError(f"input_range must be (low, high), each one number or {n_inputs}") from None
    if not np.all((low < high) & (low > -1e300) & (high < 1e300)):
        raise ValueError("input_range must be finite, with low below high for every input")
    return low, high
