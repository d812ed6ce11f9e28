"""Digests of all that a user's function can reach: its code, its state, its modules' sources and its libraries.

The user's own code is followed name by name. What a library offers under a name is known by that name.
"""

import contextlib
import copyreg
import dis
import functools
import operator
import random
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from lcs_fast.sweeps import origins
from lcs_fast.sweeps.runs import digest

_ATOMS = (type(None), bool, float, complex, str, type(...))
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
_UNFOLLOWABLE = {"eval", "exec", "globals", "__import__"}
_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__"}


@dataclass(frozen=True)
class Fingerprint:
    code: str  # as loaded, which a file need not show any more
    state: str  # that code, and every value that it refers to
    source: str
    libraries: str
    own_modules: frozenset[str]
    references: tuple[tuple[str, str], ...]  # module and name of what another process would import for itself
    doubts: tuple[str, ...]  # why an equal fingerprint would not prove an equal function


def take_fingerprint(function: Any, own_modules: frozenset[str] | None = None) -> Fingerprint:
    """A worker passes the client's `own_modules`, since it may have installed what the client has in a folder."""
    walk = _Walk(_home(function), own_modules)
    try:
        state = walk.digest([function]) + walk.module_attributes()
    except RecursionError:
        state = ""
        walk.doubts.add("its state is nested too deeply to compare")
    modules = filter(None, map(sys.modules.get, sorted(walk.own - {"__main__"})))  # a script also holds the grid
    return Fingerprint(
        _digest(sorted(walk.codes)),
        _digest(state),
        _digest([origins.module_digest(module) for module in modules]),
        _digest([origins.library_digest(package) for package in sorted(walk.libraries)]),
        frozenset(walk.own),
        tuple(sorted(reference for reference in walk.references if reference[0] != "__main__")),
        tuple(sorted(walk.doubts)),
    )


def _digest(parts: Any) -> str:
    return digest(ascii(parts).encode())


def _home(function: Any) -> str:
    """The module that defines the function. It counts as the user's own even where it is installed."""
    return _home(function.func) if isinstance(function, functools.partial) else getattr(function, "__module__", "")


class _Walk:
    def __init__(self, home: str, given: frozenset[str] | None) -> None:
        self._home, self._given = home, given
        self._seen: dict[int, tuple[Any, str]] = {}  # holds each value, so that no other takes its id
        self._modules: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self.own: set[str] = set()
        self.references: set[tuple[str, str]] = set()
        self.codes: set[str] = set()
        self.libraries: set[str] = set()
        self.doubts: set[str] = set()

    def digest(self, value: Any) -> str:
        if type(value) in _ATOMS:
            return ascii(value)
        if type(value) is int:
            return hex(value)
        if type(value) in (bytes, bytearray):
            return digest(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            self._seen[id(value)] = value, _digest([type(value).__name__, *map(self.digest, self._parts(value))])
        return self._seen[id(value)][1]

    def module_attributes(self) -> str:
        """A module is reached whole, so only those of its attributes count whose names the code mentions."""
        found: dict[tuple[str, str], str] = {}
        while wanted := [
            (name, attribute)
            for name, module in sorted(self._modules.items())
            for attribute in sorted(vars(module))
            if (name, attribute) not in found
            and (attribute in self._names or (self._names & _ANY_ATTRIBUTE and not attribute.startswith("__")))
        ]:
            for name, attribute in wanted:
                value = vars(self._modules[name])[attribute]
                found[name, attribute] = self.digest(value)
                if not isinstance(value, ModuleType):
                    self.references.add((name, attribute))
        return _digest(sorted(found.items()))

    def _is_own(self, module: Any) -> bool:
        """Also notes the module, as the user's or as a library."""
        if not isinstance(module, str):
            return True
        if self._given is not None:
            return module in self._given
        if origins.is_fixed(module):
            return False
        if module != self._home and origins.is_installed(module):
            self.libraries.add(module.partition(".")[0])
            return False
        self.own.add(module)
        return True

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return list(value)
        if kind in (dict, MappingProxyType):
            return [part for item in value.items() for part in item]
        if kind in (set, frozenset):
            return sorted(map(self.digest, value))
        if kind is np.ndarray and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, value.tobytes()]
        if isinstance(value, ModuleType):
            if self._is_own(value.__name__):
                self._modules[value.__name__] = value
            return [value.__name__]
        if kind is CodeType:
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable, shape]
        if isinstance(value, _GENERATORS):  # their position moves with every draw; a chosen seed stays
            seed = getattr(getattr(getattr(value, "bit_generator", value), "seed_seq", None), "entropy", None)
            return [seed if isinstance(seed, int) and seed < 2**64 else None]
        if kind in _LOCKS:
            return []
        return self._callable_parts(value) or self._object_parts(value)

    def _callable_parts(self, value: Any) -> list[Any]:
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if callable(value) and (reference := _importable_name(value)):
            if not self._is_own(reference[0]):
                return list(reference)
            if isinstance(value, FunctionType | type) or type(value).__module__ == "functools":
                self.references.add(reference)
        if isinstance(value, type):
            if not self._is_own(value.__module__):
                return [value.__module__, value.__qualname__]
            members = sorted((name, member) for name, member in vars(value).items() if _is_behaviour(name, member))
            return [value.__name__, value.__bases__, members]
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if type(value).__module__.partition(".")[0] in ("numba", "functools") and hasattr(value, "__wrapped__"):
            return [value.__wrapped__, getattr(value, "targetoptions", {}).get("fastmath")]
        return []

    def _function_parts(self, function: FunctionType) -> list[Any]:
        cells = []
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not assigned yet
                cells.append(cell.cell_contents)
        carried = [cells, function.__defaults__, function.__kwdefaults__, vars(function)]
        code, scope = function.__code__, function.__globals__
        if not self._is_own(scope.get("__name__")) and not code.co_filename.startswith("<"):
            return [scope["__name__"], code.co_qualname, carried]
        self.codes.add(self.digest(code))
        return [code, carried, list(self._reached(code, scope))]

    def _reached(self, code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
        """The globals that `code` loads, and the modules that it imports."""
        self._names.update(code.co_names)
        if "import_module" in code.co_names:
            self.doubts.add("it calls import_module")
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                yield step.argval, scope[step.argval]
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in _UNFOLLOWABLE:
                self.doubts.add(f"it calls {step.argval}")
            elif step.opname == "IMPORT_NAME":
                with contextlib.suppress(Exception):  # the function will meet the same error, if it gets there
                    yield __import__(step.argval, scope, None, steps[place - 1].argval, steps[place - 2].argval)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._reached(constant, scope)

    def _object_parts(self, value: Any) -> list[Any]:
        """What pickling would keep, and of the user's own objects also what it would drop."""
        kind = type(value)
        attributes = sorted(getattr(value, "__dict__", {}).items()) if self._is_own(kind.__module__) else []
        try:
            reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
            parts = [reduced] if isinstance(reduced, str) else [*reduced[:3], *(list(p or ()) for p in reduced[3:5])]
        except RecursionError:
            raise
        except Exception:
            self.doubts.add(f"it holds a {kind.__name__}, whose state cannot be read")
            parts = []
        return [kind, attributes, *parts]


def _importable_name(value: Any) -> tuple[str, str] | None:
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    with contextlib.suppress(AttributeError, KeyError):
        if (
            isinstance(module, str)
            and isinstance(name, str)
            and operator.attrgetter(name)(sys.modules[module]) is value
        ):
            return module, name
    return None


def _is_behaviour(name: str, member: Any) -> bool:
    """False for the bookkeeping that Python adds to a class."""
    bookkeeping = name == "_abc_impl" or type(member).__name__ in ("member_descriptor", "getset_descriptor")
    return not bookkeeping and (callable(member) or not name.startswith("__"))
