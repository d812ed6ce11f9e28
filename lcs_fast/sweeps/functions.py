"""Finds the function that a sweep names, and tells whether it is still the one that stored runs saw."""

import dataclasses
import functools
import importlib
import logging
import os
import reprlib
import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numba.extending import is_jitted

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import known_names
from lcs_fast.problems.functions import FUNCTIONS
from lcs_fast.sweeps.fingerprint import Fingerprint, take_fingerprint
from lcs_fast.sweeps.imports import Imports
from lcs_fast.sweeps.runs import Evidence, RefusedError, digest, distinct_labels
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.xcsf.sampling import evaluate

Function = Callable[..., Any]
Arguments = tuple[tuple[str, float], ...]

_PROBED_POINTS = 2048


@dataclass(frozen=True, eq=False)
class Probe:
    """A function's behaviour at fixed points."""

    n_outputs: int = 1
    outcome: str = ""  # "noisy", "unknown" if it failed, or a digest of the values in single precision
    values: Array | None = None

    def agrees_with(self, other: Self) -> bool:
        """Allows for the last digits, which vary between machines."""
        if self.values is None or other.values is None or self.n_outputs != other.n_outputs:
            return (self.n_outputs, self.outcome) == (other.n_outputs, other.outcome)
        tolerance = 1e-6 * np.ptp(self.values, axis=0) + 1e-13 * abs(self.values).max(axis=0)
        return bool((abs(self.values - other.values) <= tolerance).all())


@dataclass(frozen=True, eq=False)
class SweptFunction:
    function: Function
    name: str  # seeds derive from it
    label: str
    fingerprint: Fingerprint | None  # None for a built-in function
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))  # in doubt, keeps any stored run from matching
    probes: dict[tuple[Arguments, int], Probe] = field(default_factory=dict)
    imports: tuple[Imports, ...] = ()  # before its first call and when packed, since a call may fill a cache

    def bound(self, arguments: Arguments) -> Function:
        return functools.partial(self.function, **dict(arguments)) if arguments else self.function

    def probe(self, arguments: Arguments, dim: int) -> Probe:
        if self.fingerprint is None:
            self.bound(arguments)(np.zeros((1, dim)))  # raises for a wrong dimension
            return Probe()
        if (arguments, dim) not in self.probes:
            self.probes[arguments, dim] = interruptibly(lambda: _probe(self.bound(arguments), dim))
        return self.probes[arguments, dim]

    def evidence(self, arguments: Arguments, dim: int) -> Evidence:
        if (known := self.fingerprint) is None:
            return Evidence()
        values = self.probe(arguments, dim).values
        parts = {"code": known.code, "state": known.state, "source": known.source, "libraries": known.libraries}
        parts["values"] = "" if values is None else digest(values.tobytes())
        parts["doubt"] = self.nonce if self.doubts(noisy=values is None) else ""
        return Evidence(f"{self.label} with " + ", ".join(f"{k}={v}" for k, v in (("dim", dim), *arguments)), parts)

    def doubts(self, noisy: bool) -> tuple[str, ...]:
        """Why its stored runs cannot be trusted."""
        known = self.fingerprint
        return () if known is None else known.doubts + (known.doubts_if_noisy if noisy else ())

    def packed(self) -> Self:
        if self.fingerprint is None:
            return self
        return dataclasses.replace(self, imports=(*self.imports, Imports.of(self.fingerprint)))

    def verify(self) -> None:
        values_compared = all(probe.values is not None for probe in self.probes.values())
        objections = [imports.objection(values_compared) for imports in self.imports]
        if objections and all(objections):
            raise RefusedError(f"its {self.label} has {objections[0]}")
        if not all(probe.agrees_with(_probe(self.bound(key[0]), key[1])) for key, probe in self.probes.items()):
            raise RefusedError(
                f"its {self.label} has other values than the client's. Give the workers the same files, libraries "
                "and environment, and restart them"
            )


def swept_functions(given: list[str | Function]) -> list[SweptFunction]:
    functions = [_find(item) for item in given]
    labels = distinct_labels([_label(item) for item in given])
    return [_swept(*parts) for parts in zip(functions, map(_name, given), labels, strict=True)]


def _swept(function: Function, name: str, label: str) -> SweptFunction:
    if name in FUNCTIONS:
        return SweptFunction(function, name, name, None)
    known = take_fingerprint(function)  # before any call can change its state
    return SweptFunction(function, name, label, known, imports=(Imports.of(known),))


def warn_of_doubts(subject: Any) -> None:
    if not isinstance(subject, SweptFunction):
        return
    if doubts := subject.doubts(noisy=any(probe.values is None for probe in subject.probes.values())):
        logging.getLogger("lcs_fast").warning(
            "Runs of %s are never reused, since an edit could go unnoticed: %s.", subject.label, "; ".join(doubts)
        )


def _find(function: str | Function) -> Function:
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


def _name(function: str | Function) -> str:
    if isinstance(function, str):
        return function
    name = getattr(function, "__name__", type(function).__name__)
    return name if FUNCTIONS.get(name) is function else f"{getattr(function, '__module__', None)}:{name}"


def _label(function: str | Function) -> str:
    if not isinstance(function, functools.partial):
        return _name(function)
    arguments = [*map(_brief, function.args), *(f"{name}={_brief(value)}" for name, value in function.keywords.items())]
    return f"{_label(function.func)}({', '.join(arguments)})"


def _brief(value: Any) -> str:
    """Without an address, which would differ from sweep to sweep."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    text = getattr(value, "__name__", None) or reprlib.repr(value)
    return type(value).__name__ if "<" in text and not isinstance(value, str) else text


def _probe(function: Function, dim: int) -> Probe:
    points = np.random.default_rng(0).random((_PROBED_POINTS, dim))
    try:
        if is_jitted(function):
            n_outputs = np.size(function.py_func(points[0].copy()))  # type: ignore[attr-defined]
        else:
            n_outputs = max(np.size(function(points.copy())) // len(points), 1)
        values, again = (np.array(evaluate(function, points.copy(), n_outputs), "<f8") for _ in range(2))
    except (Exception, SystemExit):
        return Probe(1, "unknown")  # its runs will fail in turn and be reported, each in its own cell
    if not np.array_equal(values, again):
        return Probe(n_outputs, "noisy")
    with np.errstate(over="ignore"):  # single precision, so that seeds are the same on every machine
        return Probe(n_outputs, digest(values.astype(np.float32).tobytes()), values)
