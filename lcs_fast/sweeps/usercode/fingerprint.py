"""What is known of a user's code: the digests that a stored run must share, and those that a worker must share."""

import importlib
import re
import secrets
import sys
import weakref
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from lcs_fast.sweeps.runs import RefusedError, distinct_labels
from lcs_fast.sweeps.usercode.code import Code
from lcs_fast.sweeps.usercode.origins import library_digest, module_digest
from lcs_fast.sweeps.usercode.walk import Variable, Walk, digest_parts

# The name of a variable, its digest, and whether it is a plain constant.
Imported = dict[str, tuple[str, bool]]

_READERS = re.compile(r"open|load|loadtxt|loadmat|genfromtxt|fromfile|memmap|read_[a-z]+|environ|getenv|urlopen")
_EVALUATORS = {"eval", "exec", "globals", "__import__", "import_module"}
_PLAIN = (type(None), int, float, complex, str, bytes, np.generic)
_compiled_with: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()  # the state, where it is known


class UserCode(Code):
    """The user's own code, as it stood when the sweep began. Make it before any call, which could change its state.

    Attributes
    ----------
    digests : dict of str to str
        Those of its code as loaded, its state, its modules' sources and its libraries.
    doubts : list of str
        The reasons why equal digests would not prove an equal function.
    doubts_unless_probed : list of str
        Further reasons, which the function's values would settle.
    libraries : set of str
        The installed packages that it uses.
    nonce : str
        In doubt, it keeps any stored run from matching.
    """

    def __init__(self, value: Any, name: str, label: str, may_own_package: bool = True) -> None:
        super().__init__(value, name, label)
        walk = Walk(may_own_package=may_own_package)
        state = walk.state_of(value)
        own = self._own_modules = walk.origins.own
        self.digests = {
            "code": digest_parts(sorted(walk.codes)),
            "state": state,
            "source": digest_parts(map(module_digest, sorted(own - {"__main__"}))),  # a script also holds the grid
            "libraries": digest_parts(map(library_digest, sorted(walk.origins.libraries))),
        }
        self.libraries = walk.origins.libraries
        self.nonce = secrets.token_hex()

        called = walk.library_functions.union(*(function.bare_names for function in walk.functions))
        self.doubts = sorted(walk.doubts | {f"it calls {name}" for name in _evaluators(walk, called)})
        frozen = {_frozen_doubt(function, own) for function in walk.compiled} - {""}
        readers = filter(_READERS.fullmatch, walk.names | called)
        reading = {f"it uses {name}, so read that data beforehand, into a variable" for name in readers}
        self.doubts_unless_probed = sorted(frozen | reading)

        self._references = sorted(reference for reference in walk.references if _travels_by_name(reference[0]))
        self._on_client = [self._imported()]

    def __getstate__(self) -> dict[str, Any]:
        """A worker that has called the function may have filled a cache, as the client has by now."""
        return vars(self) | {"_on_client": [*self._on_client, self._imported()]}

    def verify(self, probed: bool) -> None:
        """On a worker: raise `RefusedError` unless what it imports is the client's.

        If the function's values are `probed` as well, only its code and its plain constants must agree. What only
        one side has was made by a call, since the code is the same.
        """
        differing = [
            name
            for name, (digest, is_plain) in self._imported().items()
            if (is_plain or not probed)
            and all(name in client and client[name][0] != digest for client in self._on_client)
        ]
        if differing:
            raise RefusedError(
                f"its {self.label} differs from the client's in {', '.join(differing[:3])}. After an edit, give the "
                "workers the same files and restart them. If you set that value at run time, or calls change it, pass "
                "it as an argument with functools.partial, so that the client's copy is sent"
            )

    def _imported(self) -> Imported:
        """Digest this process's copy of what travels by name, without the variables that calls assign."""
        walk = Walk(self._own_modules)
        for module, name in self._references:
            walk.read_globals(vars(importlib.import_module(module)), [name])
        walk.state_of(None)
        assigned = {name for function in walk.functions for name in function.assigned()}
        steady = [variable for variable in _with_settings(walk) if variable.name not in assigned]
        labels = distinct_labels([f"{owner}.{name.lstrip('.')}" for owner, name, _ in steady])
        digests = [(walk.digest(variable.value), _is_plain(variable.value)) for variable in steady]
        return {"its code": (digest_parts(sorted(walk.codes)), True), **dict(zip(labels, digests, strict=True))}


def _evaluators(walk: Walk, called: set[str]) -> set[str]:
    """Return the ways in which the code runs text, or reaches a variable by a name that it does not spell out."""
    libraries = walk.origins.libraries
    if "pandas" in libraries or "builtins" in walk.names:  # they have such functions as attributes
        called = called | walk.names
    found = (called & _EVALUATORS) | (walk.names & {"import_module"}) | (libraries & {"numexpr"})
    if {"sys", "modules"} <= walk.names:
        found.add("sys.modules")
    return found


def _travels_by_name(module: str) -> bool:
    """As cloudpickle decides it."""
    by_value = tuple(f"{package}." for package in ("__main__", *cloudpickle.list_registry_pickle_by_value()))
    return module in sys.modules and not f"{module}.".startswith(by_value)


def _with_settings(walk: Walk) -> Iterator[Variable]:
    """A dictionary that calls fill can also hold settings, under keys that the code spells out."""
    keys = sorted({text for function in walk.functions for text in function.texts})
    for variable in walk.variables:
        yield variable
        if isinstance(variable.value, dict):
            yield from (
                Variable(variable.name, f".{key}", variable.value[key]) for key in keys if key in variable.value
            )


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, _PLAIN) or (isinstance(value, np.ndarray) and not value.dtype.hasobject)


def _frozen_doubt(function: Any, own_modules: set[str]) -> str:
    """Numba compiles the globals and closure values of a function into it, so today's may not be the ones that run."""
    body = function.__wrapped__
    walk = Walk(own_modules)
    state = walk.state_of(body)  # that of its callees too, which are compiled into it
    frozen = {name for _, name, value in walk.variables if not name.startswith(".") and _is_data(value)}
    key = function if is_jitted(function) else body
    if key is body:  # a ufunc does not tell when, or from what, it was compiled
        advice = "pass them as arguments"
    elif function.stats.cache_path:  # Numba's cache watches only the function's own file
        advice = "drop cache=True"
        frozen |= walk.origins.own - {body.__module__}
    else:
        advice = "define it anew just before the sweep"
        if not function.signatures:
            _compiled_with[key] = state
    if not frozen:
        _compiled_with.setdefault(key, state)
    if _compiled_with.get(key) == state:
        return ""
    what = ", ".join(sorted(frozen)) or "its callees"
    return f"Numba froze {what} when it compiled {body.__name__}, perhaps with other values ({advice})"


def _is_data(value: Any) -> bool:
    """Modules, classes and functions, compiled or not, are no data."""
    return not (isinstance(value, ModuleType) or (callable(value) and hasattr(value, "__name__")))
