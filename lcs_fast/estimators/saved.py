"""Checks the fields of an estimator's model file, which may have been edited or written by another program."""

import reprlib
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array


def of_type(name: str, value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"its {name} cannot be {reprlib.repr(value)}")
    return value


def list_of(name: str, values: Any, kind: Any) -> list[Any]:
    return [of_type(name, value, kind) for value in of_type(name, values, list)]


def table_with_gaps(name: str, array: Any, shape: tuple[int, ...]) -> Array:
    finite_array(name, np.nan_to_num(of_type(name, array, np.ndarray), posinf=np.inf, neginf=-np.inf), shape)
    return array


def finite_array(name: str, array: Any, shape: tuple[int, ...]) -> Array:
    if of_type(name, array, np.ndarray).dtype.kind not in "fi" or array.shape != shape:
        raise ValueError(f"its {name} must be numbers of shape {shape}, not {array.dtype} of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"its {name} must be finite")
    return array
