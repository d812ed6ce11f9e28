"""From any kind of table to a pandas DataFrame whose columns keep their types, or to a plain array."""

from collections.abc import Collection
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array

from lcs_fast._base.arrays import Array

Cells: TypeAlias = pd.DataFrame | Array

_WITHIN_FLOAT32 = ("category", "bool", "int8", "uint8", "int16", "uint16", "float16", "float32")


def as_cells(X: Any, estimator: BaseEstimator, numeric: Collection[int] = ()) -> Cells:
    """Return X as a frame or a matrix. `numeric` has the positions of the columns that a model reads as numbers."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind != "c":  # all that `check_array` asks
        return X
    if isinstance(X, pd.DataFrame):
        return _without_arrow_columns(X)
    typed = nw.from_native(X, pass_through=True)
    if isinstance(typed, nw.DataFrame):
        columns = enumerate(typed.iter_columns())
        return pd.DataFrame({column.name: _values(column, i in numeric) for i, column in columns})
    if isinstance(typed, nw.LazyFrame):
        raise ValueError(f"X is a lazy {type(X).__name__}; collect or compute it first")
    mask = mask_of(X)
    if isinstance(X, list | tuple) and np.asarray(X, object).ndim == 2:
        X = np.asarray(X, object)  # NumPy would turn the numbers into text if any cell is text
    array = check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator)
    return pd.DataFrame(array).mask(mask) if mask.any() else array


def column_at(cells: Cells, position: int) -> pd.Series:
    """Return one column, with the type that it has in a frame."""
    if isinstance(cells, pd.DataFrame):
        return cells.iloc[:, position]
    return pd.Series(cells[:, position], name=position, copy=False)


def columns_at(cells: Cells, positions: Array) -> Array:
    """Return several columns as one array. A frame gives floats if their types allow, and otherwise objects."""
    if not isinstance(cells, pd.DataFrame):
        return cells[:, positions]
    block = cells.take(positions, axis=1)
    if all(dtype.kind in "fiub" for dtype in set(block.dtypes.to_numpy())):
        return block.to_numpy(float, na_value=np.nan)
    return block.to_numpy(object)


def fits_float32(cells: Cells) -> bool:
    """Return whether the types of all columns promise that float32 holds their numbers, or codes, exactly."""
    dtypes = set(cells.dtypes) if isinstance(cells, pd.DataFrame) else {cells.dtype}
    return all(dtype.name in _WITHIN_FLOAT32 for dtype in dtypes)


def mask_of(values: Any) -> Any:
    """Flag the masked cells of an array, or of a list with masked rows or cells. Without any, it may be one False."""
    if not isinstance(values, list | tuple):
        return np.ma.getmask(values) if np.ma.isMaskedArray(values) else np.False_
    cells = np.asarray(values, object)
    mask = np.array([cell is np.ma.masked for cell in cells.flat], bool).reshape(cells.shape)
    for row, value in enumerate(values):
        if np.ma.is_masked(value) and value.shape == cells.shape[1:]:
            mask[row] = value.mask
    return mask


def _without_arrow_columns(frame: pd.DataFrame) -> pd.DataFrame:
    if pd.ArrowDtype not in map(type, frame.dtypes.to_numpy()):
        return frame
    columns = {i: column.array for i, (_, column) in enumerate(frame.items())}
    for i, column in columns.items():
        if isinstance(column.dtype, pd.ArrowDtype):
            columns[i] = _values(nw.from_native(column.__arrow_array__(), series_only=True), was_numeric=False)
    return pd.DataFrame(columns, frame.index).set_axis(frame.columns, axis=1)


def _values(column: nw.Series[Any], was_numeric: bool) -> Any:
    """Return a column's values for pandas. polars' own `to_pandas` would need pyarrow."""
    kind = column.dtype
    if kind.is_temporal() and was_numeric:  # earlier releases learned from the days or ticks that polars stores
        return column.cast(nw.Int32 if kind == nw.Date else nw.Int64).to_numpy()
    if kind == nw.Enum:
        return pd.Categorical(column.to_list(), kind.categories, ordered=True)
    if kind == nw.Categorical:
        ordered = column.implementation.is_pyarrow() and column.to_native().type.ordered
        return column.to_native().to_pandas().array if ordered else pd.Categorical(column.to_list())
    fits_numpy = kind.is_float() or (kind.is_integer() and kind not in (nw.Int128, nw.UInt128))
    if fits_numpy or kind in (nw.Date, nw.Datetime, nw.Duration):
        return column.to_numpy()
    return np.fromiter(column.to_list(), object, len(column))  # one dimension, even if the cells are lists
