"""A function, sampler, measure or set of operators that a sweep was given, as it stood when the sweep began."""

import functools
import importlib
import os
import reprlib
import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from lcs_fast.sweeps.runs import RefusedError
from lcs_fast.sweeps.usercode.fingerprint import Fingerprint, Imported


@dataclass(frozen=True, eq=False)
class Code:
    """A value of a setting that is code, built in or the user's."""

    value: Any
    name: str  # a function's seeds derive from it
    label: str
    fingerprint: Fingerprint | None = None  # None for what is built in
    imported: tuple[Imported, ...] = ()  # the client's, before the first call and when pickled
    nonce: str = field(default_factory=secrets.token_hex)  # in doubt, keeps any stored run from matching

    @classmethod
    def of_user(cls, value: Any, name: str, label: str) -> Self:
        """Recognise a user's code, before any call can change its state."""
        fingerprint = Fingerprint.of(value)
        return cls(value, name, label, fingerprint, (fingerprint.imported(),))

    def __getstate__(self) -> dict[str, Any]:
        """A worker that has called the function may have filled a cache, as the client has by now."""
        if self.fingerprint is None:
            return vars(self)
        return vars(self) | {"imported": (*self.imported, self.fingerprint.imported())}

    def verify(self, probed: bool) -> None:
        """On a worker: raise `RefusedError` unless what it imports is the client's.

        If the function's values are `probed` as well, only its code and its plain constants must agree. What only
        one side has was made by a call, since the code is the same.
        """
        found = self.fingerprint.imported() if self.fingerprint else {}
        differing = [
            name
            for name, (digest, is_plain) in found.items()
            if (is_plain or not probed)
            and all(name in client and client[name][0] != digest for client in self.imported)
        ]
        if differing:
            raise RefusedError(
                f"its {self.label} differs from the client's in {', '.join(differing[:3])}. After an edit, give the "
                "workers the same files and restart them. If you set that value at run time, or calls change it, pass "
                "it as an argument with functools.partial, so that the client's copy is sent"
            )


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
