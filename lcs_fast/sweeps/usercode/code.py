"""A function, sampler, measure or set of operators that a sweep was given, as it stood when the sweep began."""

import dataclasses
import functools
import importlib
import os
import reprlib
import secrets
import sys
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lcs_fast.sweeps.runs import RefusedError
from lcs_fast.sweeps.usercode.fingerprint import Fingerprint, take_fingerprint
from lcs_fast.sweeps.usercode.imports import Imports


@dataclass(frozen=True, eq=False)
class Code:
    value: Any
    name: str  # a function's seeds derive from it
    label: str
    fingerprint: Fingerprint | None = None  # None for what is built in
    imports: tuple[Imports, ...] = ()  # before its first call and when packed, since a call may fill a cache
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))  # in doubt, keeps any stored run from matching

    @classmethod
    def of_user(cls, value: Any, name: str, label: str) -> Self:
        known = take_fingerprint(value)  # before any call can change its state
        return cls(value, name, label, known, (Imports.of(known),))

    def doubts(self, values_compared: bool) -> tuple[str, ...]:
        """Why its stored runs cannot be trusted."""
        known = self.fingerprint
        return () if known is None else known.doubts + (() if values_compared else known.doubts_if_noisy)

    def packed(self) -> Self:
        if self.fingerprint is None:
            return self
        return dataclasses.replace(self, imports=(*self.imports, Imports.of(self.fingerprint)))

    def verify(self, values_compared: bool) -> None:
        objections = [imports.objection(values_compared) for imports in self.imports]
        if objections and all(objections):
            raise RefusedError(f"its {self.label} has {objections[0]}")


def imported(what: str, name: str) -> Any:
    """The object that "module:name" stands for. The current folder is searched last."""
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
    function = imported(what, given) if isinstance(given, str) else given
    if not callable(function):
        raise ValueError(f"the {what} {reprlib.repr(given)} is not a function")
    return function


def name_of(function: Any) -> str:
    if isinstance(function, str):
        return function
    return f"{getattr(function, '__module__', None)}:{getattr(function, '__name__', type(function).__name__)}"


def label_of(function: Any, name: Any = name_of) -> str:
    if not isinstance(function, functools.partial):
        return name(function)
    arguments = [*map(_brief, function.args), *(f"{key}={_brief(value)}" for key, value in function.keywords.items())]
    return f"{label_of(function.func, name)}({', '.join(arguments)})"


def _brief(value: Any) -> str:
    """Without an address, which would differ from sweep to sweep."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    text = getattr(value, "__name__", None) or reprlib.repr(value)
    return type(value).__name__ if "<" in text and not isinstance(value, str) else text
