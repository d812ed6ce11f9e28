"""Checks and conversions of the arrays that a model is given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, refuse_cells

MOST_INPUTS = 10_000
_FARTHEST_INPUT = 1e6  # prediction extrapolates up to this many ranges away, then holds the value
_NO_BIT = 'is not 0 or 1 (real inputs need another condition, such as "rectangle")'


@dataclass(frozen=True, eq=False)
class InputSpace:
    """A model's inputs: bits, or real numbers in a range that maps to the unit cube."""

    low: Array
    high: Array
    binary: bool

    def __post_init__(self) -> None:
        if self.binary and not self._is_unit():
            raise ValueError('input_range is for real inputs, which need another condition, such as "rectangle"')

    def _is_unit(self) -> bool:
        return not self.low.any() and (self.high == 1).all()

    def check(self, X: ArrayLike, learning: bool, name: str = "X") -> Array:
        """Return the rows as a table. Only those that are learned from must lie in the range."""
        inputs = matrix(name, X, len(self.low))
        if self.binary:
            refuse_cells(name, inputs, (inputs != 0) & (inputs != 1), _NO_BIT)
        elif learning and len(inputs) and not self.low.max() <= inputs.min() <= inputs.max() <= self.high.min():
            # That test came first because short rows compare slowly.
            refuse_cells(name, inputs, (inputs < self.low) | (inputs > self.high), "lies outside input_range")
        return inputs

    def scale(self, inputs: Array, learning: bool) -> Array:
        """Return checked rows in the unit cube's coordinates."""
        unit = kernel_array(inputs)
        if self.binary:
            return unit
        if not self._is_unit():
            with np.errstate(over="ignore"):
                unit = (unit - self.low) / (self.high - self.low)
        return unit if learning else unit.clip(-_FARTHEST_INPUT, _FARTHEST_INPUT)


def kernel_array(array: Array) -> Array:
    """Return the one type of array that the loops are compiled for: float64, C order, writable."""
    return np.require(array, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED", "ENSUREARRAY"])


def table_beside(rows: int, name: str, values: ArrayLike, columns: int, limit: float = 1e100) -> Array:
    """Return a table that has as many rows as X, and values within ±`limit`, so that their squares stay finite."""
    table = matrix(name, values, columns)
    refuse_cells(name, table, abs(table) > np.float64(limit), f"is beyond ±{limit:g}")
    if len(table) != rows:
        raise ValueError(f"X has {rows} rows but {name} has {len(table)}")
    return table


def check_range(input_range: tuple[ArrayLike, ArrayLike], n_inputs: int) -> tuple[Array, Array]:
    """Return (low, high), each with one number per input."""
    try:
        low, high = (np.broadcast_to(np.array(end, np.float64), n_inputs) for end in input_range)
    except (TypeError, ValueError):
        raise ValueError(f"input_range must be (low, high), each one number or {n_inputs}") from None
    if not np.all((low < high) & (low > -1e300) & (high < 1e300)):
        raise ValueError("input_range must be finite, with low below high for every input")
    return low, high
