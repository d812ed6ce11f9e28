"""Checks and conversions of the arrays that a model is given."""

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, numeric_array, refuse_cells
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.sockets import LARGEST_FLOAT, all_between

MOST_INPUTS = 10_000
LARGEST_TARGET = 1e100
LARGEST_PREDICTOR_INPUT = 1e12
NO_ROWS = np.empty((0, 0))
_FARTHEST_INPUT = 1e6  # prediction extrapolates up to this many ranges away, then holds the value
_NO_BIT = 'is not 0 or 1 (real inputs need another condition, such as "rectangle")'


class InputSpace:
    """A model's inputs: bits, or real numbers in a range that maps to the unit cube."""

    def __init__(self, low: Array, high: Array, binary: bool) -> None:
        if binary and (low.any() or (high != 1).any()):
            raise ValueError('input_range is for real inputs, which need another condition, such as "rectangle"')
        self.low = low
        self.high = high
        self.binary = binary
        self.ends = np.array([low, high])
        self.sample_axes = int(len(low) > 1)  # of a lone sample. With one input, a vector is a column

    def check(self, inputs: Array, learning: bool, name: str = "X") -> None:
        """Refuse a table with a cell that compiled code would refuse. Only what is learned must lie in the range."""
        matrix(name, inputs, len(self.low))
        if self.binary:
            refuse_cells(name, inputs, (inputs != 0) & (inputs != 1), _NO_BIT)
        elif learning and len(inputs) and not self.low.max() <= inputs.min() <= inputs.max() <= self.high.min():
            # That test came first because short rows compare slowly.
            refuse_cells(name, inputs, (inputs < self.low) | (inputs > self.high), "lies outside input_range")


@kernel
def read_input(x: Array, ends: Array, binary: bool, scaled: Array) -> bool:
    """Write `x` in the unit cube's coordinates, and return whether it can be learned from."""
    sound = True
    if binary:
        for i in range(len(scaled)):
            scaled[i] = x[i]
            sound &= (x[i] == 0.0) | (x[i] == 1.0)
    else:
        for i in range(len(scaled)):
            scaled[i] = (x[i] - ends[0, i]) / (ends[1, i] - ends[0, i])
            sound &= (x[i] >= ends[0, i]) & (x[i] <= ends[1, i])
    return sound


@kernel
def read_query(x: Array, ends: Array, binary: bool, scaled: Array) -> bool:
    """Write `x` as `read_input` does, and return whether it can be predicted."""
    if read_input(x, ends, binary, scaled):
        return True
    for i in range(len(scaled)):
        scaled[i] = min(max(scaled[i], -_FARTHEST_INPUT), _FARTHEST_INPUT)
    return not binary and all_between(x, -LARGEST_FLOAT, LARGEST_FLOAT)


@kernel
def read_clipped(x: Array, ends: Array, scaled: Array) -> None:
    """Write the point of the unit cube that is closest to `x`."""
    for i in range(len(scaled)):
        scaled[i] = min(max((x[i] - ends[0, i]) / (ends[1, i] - ends[0, i]), 0.0), 1.0)


def as_table(name: str, values: ArrayLike, columns: int, rows: int | None = None) -> Array:
    """Return the values as a table, without a look at its cells. A lone sample may lack the axis of the rows.

    `rows` is how many X has, if the table must have as many.
    """
    if isinstance(values, float) and rows == columns == 1:  # the usual lone target, in half the time
        return np.array(values, ndmin=2)
    array = numeric_array(name, values)
    shape = array.shape
    if shape == (columns,):
        array = array[None]
    elif columns == 1 and len(shape) < 2:
        array = array.reshape(-1, 1)
    elif shape[1:] != (columns,):
        raise ValueError(f"{name} must have shape (rows, {columns}), not {shape}")
    if rows is not None and len(array) != rows:
        raise ValueError(f"X has {rows} rows but {name} has {len(array)}")
    if isinstance(values, MaskedArray):
        refuse_cells(name, array, ~np.isfinite(array), "is not finite or is masked")
    return array


def kernel_array(array: Array) -> Array:
    """Return the one type of array that the loops are compiled for: float64 in C order."""
    return np.ascontiguousarray(array, float)


def check_magnitudes(name: str, table: Array, limit: float = LARGEST_TARGET) -> None:
    """Refuse a table with a value beyond ±`limit`, so that the squares of its values stay finite."""
    if table.size and not -limit <= float(table.min()) <= float(table.max()) <= limit:
        matrix(name, table, table.shape[1])
        refuse_cells(name, table, abs(table) > np.float64(limit), f"is beyond ±{limit:g}")


def check_range(input_range: tuple[ArrayLike, ArrayLike], n_inputs: int) -> tuple[Array, Array]:
    """Return (low, high), each with one number per input."""
    try:
        low, high = (np.broadcast_to(np.array(end, np.float64), n_inputs) for end in input_range)
    except (TypeError, ValueError):
        raise ValueError(f"input_range must be (low, high), each one number or {n_inputs}") from None
    if not np.all((low < high) & (low > -1e300) & (high < 1e300)):
        raise ValueError("input_range must be finite, with low below high for every input")
    return low, high
