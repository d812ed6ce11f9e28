"""What is known of a user's code: the digests that a stored run must share, and those that a worker must share."""

import importlib
import re
import sys
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from lcs_fast.sweeps.runs import distinct_labels
from lcs_fast.sweeps.usercode.origins import library_digest, module_digest
from lcs_fast.sweeps.usercode.walk import Variable, Walk, digest_parts

# The name of a variable, its digest, and whether it is a plain constant.
Imported = dict[str, tuple[str, bool]]

_READERS = re.compile(r"open|load|loadtxt|loadmat|genfromtxt|fromfile|memmap|read_[a-z]+|environ|getenv|urlopen")
_UNFOLLOWABLE = {"eval", "exec", "globals", "__import__", "import_module"}
_PLAIN = (type(None), int, float, complex, str, bytes, np.generic)
_compiled_with: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()  # the state, where it is known


@dataclass(frozen=True)
class Fingerprint:
    """A user's function or operators at one moment."""

    digests: dict[str, str]  # of its code as loaded, its state, its modules' sources and its libraries
    doubts: list[str]  # why equal digests would not prove an equal function
    doubts_unless_probed: list[str]  # further ones, which the function's values would settle
    own_modules: set[str]
    references: list[tuple[str, str]]  # module and name of what a worker imports for itself

    @classmethod
    def of(cls, value: Any) -> Self:
        """Take it before any call, which could change the state."""
        walk = Walk()
        state = walk.state_of(value)
        own = walk.origins.own
        libraries = walk.origins.libraries
        digests = {
            "code": digest_parts(sorted(walk.codes)),
            "state": state,
            "source": digest_parts(map(module_digest, sorted(own - {"__main__"}))),  # a script also holds the grid
            "libraries": digest_parts(map(library_digest, sorted(libraries))),
        }
        called = walk.library_functions.union(*(function.bare_names for function in walk.functions))
        unfollowed = (called & _UNFOLLOWABLE) | (walk.names & {"import_module"}) | (libraries & {"numexpr"})
        if "pandas" in libraries or "builtins" in walk.names:  # they have such functions as attributes
            unfollowed |= walk.names & _UNFOLLOWABLE
        doubts = walk.doubts | {f"it calls {name}" for name in unfollowed}
        frozen = {_frozen_doubt(function, own) for function in walk.compiled} - {""}
        readers = filter(_READERS.fullmatch, walk.names | called)
        reading = {f"it uses {name}, so read that data beforehand, into a variable" for name in readers}
        references = sorted(reference for reference in walk.references if _travels_by_name(reference[0]))
        return cls(digests, sorted(doubts), sorted(frozen | reading), own, references)

    def imported(self) -> Imported:
        """Digest this process's copy of what travels by name, without the variables that calls assign."""
        walk = Walk(self.own_modules)
        for module, name in self.references:
            walk.read_globals(vars(importlib.import_module(module)), [name])
        walk.state_of(None)
        assigned = {name for function in walk.functions for name in function.assigned()}
        steady = [variable for variable in _with_settings(walk) if variable.name not in assigned]
        labels = distinct_labels([f"{owner}.{name.lstrip('.')}" for owner, name, _ in steady])
        digests = [(walk.digest(variable.value), _is_plain(variable.value)) for variable in steady]
        return {"its code": (digest_parts(sorted(walk.codes)), True), **dict(zip(labels, digests, strict=True))}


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
