"""Validation of single values and names. Everything here runs before any kernel does."""

import contextlib
import difflib
import numbers
import secrets
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

# Counts are stored in 64 bits, and products of two of them must fit as well.
LARGEST_COUNT = 2**31 - 1


class NotFittedError(ValueError, AttributeError):
    """A model was used before it had learned anything."""


def whole_number(name: str, value: Any, low: int, high: int = LARGEST_COUNT) -> int:
    """Return the value as an int, which must lie from `low` to `high`."""
    if isinstance(value, float) and value.is_integer():  # such as 5e5
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def within(values: Any, interval: str) -> Any:
    """Return whether the values lie in `interval`, which is written as in mathematics, such as "(0, 1]"."""
    low, high = map(float, interval[1:-1].split(","))
    above = values >= low if interval[0] == "[" else values > low
    return above & (values <= high if interval[-1] == "]" else values < high)


def real_number(name: str, value: Any, interval: str) -> float:
    """Return the value as a float, which must lie in the interval."""
    if isinstance(value, np.floating):  # a narrow one would overflow beside the limits
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not within(value, interval):
        raise ValueError(f"{name} must be a number in {interval}, not {value!r}")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[Any]) -> Any:
    """Return the choice that equals the value and has its type, so that 1 is not taken for True."""
    for choice in choices:
        if isinstance(value, (type(choice), np.generic)) and value == choice:
            return choice
    raise ValueError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def check_limit(what: str, count: int, limit: int) -> None:
    """Refuse more of something than its stated limit."""
    if count > limit:
        raise ValueError(f"more than {limit:,} {what}, which is the limit")


def known_names(kind: str, names: Iterable[str], known: Collection[str], error: type[Exception] = ValueError) -> None:
    """Refuse a name that is not known, and suggest the nearest that is."""
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known) or 'none'}"
            raise error(f"unknown {kind} {name!r}; {hint}")


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of optional dependencies, to name the install line if one is absent."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f'this needs {error.name}, from the extra "{extra}". In a clone of lcs_fast, run: pip install ".[{extra}]"'
        ) from None


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that points at the line which called the library."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("lcs_fast."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)


def resolve_seed(seed: int | None) -> int:
    """Return the seed to use and to record: the caller's, or a fresh one from the operating system."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, 2**128 - 1)
