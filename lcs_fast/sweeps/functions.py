"""Finds the function that a sweep names, and tells whether it is still the one that stored runs saw."""

import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._checks import known_names
from lcs_fast.problems.functions import FUNCTIONS
from lcs_fast.sweeps.runs import digest
from lcs_fast.xcsf.sampling import evaluate

Function = Callable[..., Any]


def find_function(function: str | Function) -> Function:
    """A built-in function by name, or the user's by "module:name"; the current folder is searched last."""
    if callable(function):
        return function
    if not isinstance(function, str) or ":" not in function:
        known_names("function", [function], [*FUNCTIONS, "module:name"])
        return FUNCTIONS[function]
    module, _, name = function.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = getattr(importlib.import_module(module), name)
    except Exception as error:
        raise ValueError(f"cannot load the function {function}: {type(error).__name__}: {error}") from error
    if not callable(found):
        raise ValueError(f"{function} is not a function")
    return found


def function_name(function: str | Function) -> str:
    if isinstance(function, str):
        return function
    name = getattr(function, "__name__", type(function).__name__)
    return name if FUNCTIONS.get(name) is function else f"{function.__module__}:{name}"


def probe(function: Function, dim: int) -> tuple[int, str]:
    """The number of outputs, and a digest that changes when the function does."""
    points = np.random.default_rng(0).random((2048, dim))
    try:
        first = function(points[0] if hasattr(function, "py_func") else points.copy())
        n_outputs = np.size(first) if hasattr(function, "py_func") else max(np.size(first) // len(points), 1)
        values, again = (evaluate(function, points.copy(), n_outputs) for _ in range(2))
    except Exception:
        # Its runs will fail in turn and be reported, each in its own cell.
        return 1, "unknown"
    if np.array_equal(values, again):
        return n_outputs, digest(values.astype(np.float32).tobytes())  # the last digits vary between machines
    return n_outputs, digest(_source(function).encode())


def _source(value: Any, depth: int = 3) -> str:
    """A function's code, with the constants, arrays and helpers that it refers to."""
    value = getattr(value, "py_func", value)
    if isinstance(value, functools.partial):
        return _source(value.func, depth) + repr((value.args, value.keywords))
    if not inspect.isfunction(value):
        plain = isinstance(value, int | float | str | tuple | list | dict)
        return (
            digest(value.tobytes()) if isinstance(value, np.ndarray) else repr(value) if plain else type(value).__name__
        )
    used = inspect.getclosurevars(value)
    named = sorted({**used.globals, **used.nonlocals}.items()) if depth else []
    constants = [constant for constant in value.__code__.co_consts if not inspect.iscode(constant)]
    return repr((value.__code__.co_code, constants, value.__defaults__, [(k, _source(v, depth - 1)) for k, v in named]))
