"""From any kind of table to a pandas DataFrame whose columns keep their types."""

from collections.abc import Collection
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array


def as_frame(X: Any, estimator: BaseEstimator, numeric: Collection[int] = ()) -> pd.DataFrame:
    """Return X as a frame. `numeric` has the positions of the columns that a fitted model reads as numbers."""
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
    frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator), copy=False)
    return frame.mask(mask) if mask.any() else frame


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
    arrow = [i for i, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.ArrowDtype)]
    if not arrow:
        return frame
    columns = {i: column.array for i, (_, column) in enumerate(frame.items())}
    for i in arrow:
        columns[i] = _values(nw.from_native(columns[i].__arrow_array__(), series_only=True), was_numeric=False)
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
