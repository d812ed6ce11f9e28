"""Checks and conversions of the arrays that a model is given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, refuse_cells

FARTHEST_INPUT = 1e6  # prediction extrapolates up to this many ranges away, then holds the value
_LARGEST_VALUE = 1e100  # squares and sums of anything smaller stay finite


@dataclass(frozen=True, eq=False)
class Spaces:
    """The sizes of a model's inputs and outputs, and the range that maps to the unit cube."""

    n_inputs: int
    n_outputs: int
    n_predictor_inputs: int | None
    input_range: tuple[Array, Array]

    def check_inputs(self, X: ArrayLike, predictor_inputs: ArrayLike | None) -> tuple[Array, Array | None]:
        inputs = matrix("X", X, self.n_inputs)
        if (predictor_inputs is None) != (self.n_predictor_inputs is None):
            raise ValueError("pass predictor_inputs if, and only if, the model has n_predictor_inputs")
        if predictor_inputs is None or self.n_predictor_inputs is None:
            return inputs, None
        own = matrix("predictor_inputs", predictor_inputs, self.n_predictor_inputs)
        if len(own) != len(inputs):
            raise ValueError(f"X has {len(inputs)} rows but predictor_inputs has {len(own)}")
        return inputs, bounded("predictor_inputs", own, 1e12)

    def check_samples(
        self, X: ArrayLike, predictor_inputs: ArrayLike | None, y: ArrayLike
    ) -> tuple[Array, Array | None, Array]:
        inputs, own_inputs = self.check_inputs(X, predictor_inputs)
        self.check_within_range(inputs, "X")
        targets = bounded("y", matrix("y", y, self.n_outputs))
        if len(targets) != len(inputs):
            raise ValueError(f"X has {len(inputs)} rows but y has {len(targets)}")
        return inputs, own_inputs, targets

    def check_within_range(self, inputs: Array, name: str) -> None:
        low, high = self.input_range
        if len(inputs) and not low.max() <= inputs.min() <= inputs.max() <= high.min():  # short rows compare slowly
            refuse_cells(name, inputs, (inputs < low) | (inputs > high), "lies outside input_range")

    def noise_in(self, targets: Array, noise_free: ArrayLike) -> Array:
        clean = bounded("noise_free", matrix("noise_free", noise_free, self.n_outputs))
        if len(clean) != len(targets):
            raise ValueError(f"y has {len(targets)} rows but noise_free has {len(clean)}")
        return kernel_array(kernel_array(targets) - clean)

    def prepare(self, inputs: Array, own_inputs: Array | None, rows: slice) -> tuple[Array, Array]:
        """What conditions see, and what predictors see."""
        low, high = self.input_range
        unit = kernel_array(inputs[rows])
        if low.any() or (high != 1).any():
            with np.errstate(over="ignore"):
                unit = (unit - low) / (high - low)
        return unit, unit if own_inputs is None else kernel_array(own_inputs[rows])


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
