"""Arrays from users, checked."""

import functools
from typing import Any

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import ArrayLike

from lcs_fast._base.checks import within

Array = np.ndarray[Any, np.dtype[Any]]


def numbers_in(name: str, values: ArrayLike, interval: str) -> Array:
    """Return the values as floats, which must all lie in the interval."""
    array = numeric_array(name, values).astype(np.float64)
    inside = within(array, interval)
    if not np.all(inside):
        raise ValueError(f"{name} must lie in {interval}, not {array[~inside].flat[0]}")
    return array


def numeric_array(name: str, values: ArrayLike) -> Array:
    """Return `values` as real numbers, without a copy if they already are. Masked cells become NaN."""
    try:
        array = np.asarray(values)
        if array is not values and isinstance(values, MaskedArray) and np.ma.is_masked(values):
            array = np.where(values.mask, np.nan, array if array.dtype.kind in "fiubc" else array.astype(object))
        if array.dtype.kind in "fiub":
            return array
        if array.dtype.kind == "c":
            raise TypeError("complex numbers are not supported")
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def matrix(name: str, values: ArrayLike, columns: int) -> Array:
    """Return a finite table with `columns` columns. A vector is accepted as a single column."""
    array = numeric_array(name, values)
    if array.ndim == 1 and columns == 1:
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(f"{name} must have shape (rows, {columns}), not {array.shape}")
    finite = np.isfinite(array)
    if not finite.all():
        refuse_cells(name, array, ~finite, "is not finite or is masked" if np.ma.is_masked(values) else "is not finite")
    return array


def refuse_cells(name: str, array: Array, bad: Array, reason: str) -> None:
    """Raise an error that names the first cell that is `bad`, if there is one."""
    if bad.any():
        row, column = np.unravel_index(np.argmax(bad), bad.shape)
        raise ValueError(f"{name} at row {row}, column {column} {reason}: {array[row, column]}")


def shaped_like(name: str, array: Array, like: Array) -> Array:
    """Return the array, which must have the shape and the type of `like`."""
    if array.shape != like.shape or array.dtype != like.dtype:
        raise ValueError(f"{name} must be {like.dtype} {like.shape}, not {array.dtype} {array.shape}")
    return array


def runs_of(flags: Array) -> Array:
    """Return the first index of each run of true flags, and the first after it."""
    padded = np.concatenate(([False], flags, [False]))  # several times as fast as `np.diff` pads
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


class _Record(np.void):  # type: ignore[misc]
    """Its fields are attributes. Numba's look at an `np.record` runs Python, and turns Ctrl-C into another error."""

    def __getattr__(self, name: str) -> Any:
        if name not in self.dtype.fields:  # type: ignore[operator]
            raise AttributeError(f"the record has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def new_record(**values: Any) -> Any:
    """Return named numbers that compiled code and Python can both change. Each keeps its first type."""
    kinds = [(name, np.float64 if isinstance(value, float) else np.int64) for name, value in values.items()]
    return np.array([tuple(values.values())], _record_type(tuple(kinds)))[0]


def as_dictionary(record: Any) -> dict[str, Any]:
    return dict(zip(record.dtype.names, record.item(), strict=True))


def copy_record(record: Any) -> Any:
    return new_record(**as_dictionary(record))


@functools.cache
def _record_type(kinds: tuple[tuple[str, Any], ...]) -> np.dtype[Any]:
    """Return one object per layout, since Numba's fast dispatch knows a record's type by its address."""
    return np.dtype((_Record, list(kinds)), align=True)
