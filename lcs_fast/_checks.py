"""Validation shared by both learners. Everything here runs before any kernel does."""

import contextlib
import dataclasses
import difflib
import numbers
import secrets
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lcs_fast._machine import memory_limit, usable_cores

Array = NDArray[Any]

# Counts are stored in 64 bits, and products of two of them must fit as well.
LARGEST_COUNT = 2**31 - 1


class NotFittedError(ValueError, AttributeError):
    """A model was used before it had learned anything."""


def whole_number(name: str, value: Any, low: int, high: int = LARGEST_COUNT) -> int:
    if isinstance(value, float) and value.is_integer():  # such as 5e5
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def _within(values: Any, interval: str) -> Any:
    """`interval` is written as in mathematics, such as "(0, 1]"."""
    low, high = (float(end) for end in interval[1:-1].split(","))
    above = values >= low if interval[0] == "[" else values > low
    return above & (values <= high if interval[-1] == "]" else values < high)


def real_number(name: str, value: Any, interval: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not _within(value, interval):
        raise ValueError(f"{name} must be a number in {interval}, not {value!r}")
    return float(value)


def numbers_in(name: str, values: ArrayLike, interval: str) -> Array:
    array = numeric_array(name, values).astype(np.float64)
    if not np.all(inside := _within(array, interval)):
        raise ValueError(f"{name} must lie in {interval}, not {array[~inside].flat[0]}")
    return array


def one_of(name: str, value: Any, choices: Collection[Any]) -> Any:
    for choice in choices:
        if isinstance(value, (type(choice), np.generic)) and value == choice:
            return choice
    raise ValueError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def whole(default: int | None, low: int, high: int = LARGEST_COUNT, optional: bool = False) -> Any:
    """A whole-number field of a `Parameters` class. None is legal if it is the default or `optional` is set."""
    return dataclasses.field(default=default, metadata={"check": (whole_number, low, high), "optional": optional})


def real(default: float | None, interval: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": (real_number, interval)})


def choice(default: str, choices: Collection[str]) -> Any:
    return dataclasses.field(default=default, metadata={"check": (one_of, choices)})


def switch(default: bool) -> Any:
    return dataclasses.field(default=default, metadata={"check": (one_of, (True, False))})


@dataclasses.dataclass(frozen=True)
class Parameters:
    """A frozen set of parameters whose fields carry their own legal ranges."""

    def __new__(cls, **values: Any) -> Any:
        known_names("parameter", values, [field.name for field in dataclasses.fields(cls)], TypeError)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is not None or not _is_optional(field):
                check, *limits = field.metadata["check"]
                object.__setattr__(self, field.name, check(field.name, value, *limits))

    def changed(self) -> dict[str, Any]:
        """The parameters that differ from the class's defaults."""
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.changed().items())})"


def _is_optional(field: dataclasses.Field[Any]) -> bool:
    return field.default is None or bool(field.metadata.get("optional"))


def optional_parameters(kind: type[Parameters]) -> list[str]:
    """Those for which None is a value."""
    return [field.name for field in dataclasses.fields(kind) if _is_optional(field)]


def known_names(kind: str, names: Iterable[str], known: Collection[str], error: type[Exception] = ValueError) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise error(f"unknown {kind} {name!r}; {hint}")


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps imports of optional dependencies, to name the install line if one is absent."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f'this needs {error.name}, from the extra "{extra}". In a clone of lcs_fast, run: pip install ".[{extra}]"'
        ) from None


def resolve_seed(seed: int | None) -> int:
    """The seed to use and to record: the caller's, or a fresh one from the operating system."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, 2**128 - 1)


def resolve_jobs(jobs: int | None, name: str = "jobs") -> int:
    """A thread count. None and -1 mean every core that this process may use, -2 all but one, and so on."""
    count = whole_number(name, -1 if jobs is None else jobs, -4096, 4096)
    if count == 0:
        raise ValueError(f"{name} must be a number of threads, or -1 for every core, not 0")
    return count if count > 0 else max(usable_cores() + 1 + count, 1)


def numeric_array(name: str, values: ArrayLike) -> Array:
    """`values` as real numbers, without a copy if they already are. Masked cells become NaN."""
    try:
        array = np.asarray(values)
        if array is not values and isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
            array = np.where(values.mask, np.nan, array if array.dtype.kind in "fiubc" else array.astype(object))
        if array.dtype.kind == "c":
            raise TypeError("complex numbers are not supported")
        return array if array.dtype.kind in "fiub" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def matrix(name: str, values: ArrayLike, columns: int) -> Array:
    """A finite table with `columns` columns. A vector is accepted as a single column."""
    array = numeric_array(name, values)
    if array.ndim == 1 and columns == 1:
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(f"{name} must have shape (rows, {columns}), not {array.shape}")
    refuse_cells(name, array, ~np.isfinite(array), "is not finite" + " or is masked" * np.ma.is_masked(values))
    return array


def refuse_cells(name: str, array: Array, bad: Array, reason: str) -> None:
    if bad.any():
        row, column = np.unravel_index(np.argmax(bad), bad.shape)
        raise ValueError(f"{name} at row {row}, column {column} {reason}: {array[row, column]}")


def must_fit_in_memory(size: float, what: str, advice: str) -> None:
    if size > 2**28 and size > (limit := memory_limit()):
        raise ValueError(
            f"{what} would need {size / 1e9:,.1f} GB of memory and this process may use {limit / 1e9:,.1f} GB; {advice}"
        )
