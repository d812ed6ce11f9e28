"""Settings whose values are code: how they are found, named and labelled."""

import functools
import importlib
import inspect
import os
import re
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

MODULE_AND_NAME = re.compile(r"[\w.]+:\w+")


@dataclass(eq=False)
class Code:
    """A function, problem, sampler, measure or set of operators. It is false if it stands for the lack of one."""

    value: Any = None
    name: str = ""  # a function's seeds derive from it
    label: str = ""  # what a row shows

    def __bool__(self) -> bool:
        return self.value is not None


def imported(what: str, name: str) -> Any:
    """Import the object that "module:name" stands for. The current folder is searched last."""
    module, colon, attribute = name.partition(":")
    if not colon:
        raise ValueError(f"name the {what} as module:name, not {name!r}")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return getattr(importlib.import_module(module), attribute)
    except Exception as error:
        raise ValueError(f"cannot load the {what} {name}: {type(error).__name__}: {error}") from error


def found_function(what: str, given: Any) -> Any:
    """Return the function that is given as it is, or as "module:name"."""
    function = imported(what, given) if isinstance(given, str) else given
    if not callable(function):
        raise ValueError(f"the {what} {reprlib.repr(given)} is not a function")
    return function


def takes(function: Any, count: int) -> bool:
    """Whether a function can be called with so many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        return count == 1
    return True


def name_of(function: Any) -> str:
    """Name a function as "module:name"."""
    if isinstance(function, str):
        return function
    return f"{getattr(function, '__module__', None)}:{getattr(function, '__name__', type(function).__name__)}"


def label_of(function: Any, name: Callable[[Any], str] = name_of) -> str:
    """Name a function for a row. A `functools.partial` shows its arguments."""
    if not isinstance(function, functools.partial):
        return name(function)
    arguments = [*map(_brief, function.args), *(f"{key}={_brief(value)}" for key, value in function.keywords.items())]
    return f"{label_of(function.func, name)}({', '.join(arguments)})"


def _brief(value: Any) -> str:
    """Show a value without an address, which would differ from sweep to sweep."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    text = getattr(value, "__name__", None) or reprlib.repr(value)
    return type(value).__name__ if "<" in text and not isinstance(value, str) else text
