"""Walks through all that a user's function can reach, and digests it.

The user's own code is followed name by name. What a library offers under a name is known by that name.
"""

import contextlib
import copyreg
import functools
import operator
import random
import re
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from lcs_fast.sweeps.runs import digest
from lcs_fast.sweeps.usercode import bytecode, origins
from lcs_fast.sweeps.usercode.bytecode import Assignments, Variable

_ATOMS = (type(None), bool, float, complex, str, type(...))
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
_UNFOLLOWABLE = {"eval", "exec", "globals", "__import__"}
_READERS = re.compile(r"open|load|loadtxt|loadmat|genfromtxt|fromfile|memmap|read_[a-z]+|environ|getenv|urlopen")
_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__"}

Held = tuple[str, str, Any]  # the name of a function or a class, a name within it, and the value


class Globals(dict[Variable, Any]):
    """Values to walk through as if a function had loaded them under these names."""


def digest_parts(parts: Any) -> str:
    return digest(ascii(parts).encode())


def is_data(value: Any) -> bool:
    """False for modules, classes and functions, compiled or not."""
    return not (isinstance(value, ModuleType) or (callable(value) and hasattr(value, "__name__")))


class Walk:
    """`home` is the module that defines the function, and `given` lists the user's modules where they are known."""

    def __init__(self, home: str, given: frozenset[str] | None = None, leaving_out: Assignments | None = None) -> None:
        self._home, self._given, self._left_out = home, given, leaving_out or Assignments()
        self._seen: dict[int, tuple[Any, str]] = {}  # holds each value, so that no other takes its id
        self._modules: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self._marked_texts: set[str] = set()
        self._querying_scopes: dict[str, dict[str, Any]] = {}  # of code that may give pandas one of those texts
        self.own: set[str] = set()
        self.references: set[Variable] = set()
        self.codes: set[str] = set()
        self.libraries: set[str] = set()
        self.doubts: set[str] = set()
        self.readers: set[str] = set()  # the names by which the code seems to read files or the environment
        self.globals: dict[Variable, Any] = {}
        self.closures: list[Held] = []
        self.attributes: list[Held] = []  # of the user's objects and classes, and the defaults of functions
        self.assignments = Assignments()
        self.compiled: list[Any] = []  # Numba's functions

    def state_of(self, function: Any) -> str:
        return self.digest([function]) + self._reached_by_name()

    def digest(self, value: Any) -> str:
        if type(value) is str and "@" in value:
            self._marked_texts.add(value)
        if type(value) in _ATOMS:
            return ascii(value)
        if type(value) is int:
            return hex(value)
        if type(value) in (bytes, bytearray):
            return digest(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            parts = [type(value).__name__, *map(self.digest, self._parts(value))]
            self._seen[id(value)] = value, digest_parts(parts)
        return self._seen[id(value)][1]

    def _reached_by_name(self) -> str:
        """The variables that code names without loading them as globals. Each may lead to more."""
        found: dict[Variable, str] = {}
        while wanted := {variable: value for variable, value in self._named_variables() if variable not in found}:
            for variable, value in wanted.items():
                found[variable] = self.digest(self._global(variable, value))
                if variable[0] in self._modules and not isinstance(value, ModuleType):
                    self.references.add(variable)
        return digest_parts(sorted(found.items()))

    def _named_variables(self) -> Iterator[tuple[Variable, Any]]:
        for module, scope in sorted(self._querying_scopes.items()):
            self._names.update(names := bytecode.marked_identifiers(self._marked_texts))
            yield from (((module, name), scope[name]) for name in names if name in scope)
        # A module is reached whole, so only those of its attributes count whose names the code mentions.
        for module in sorted(self._modules):
            for name, value in sorted(vars(self._modules[module]).items()):
                if name in self._names or (self._names & _ANY_ATTRIBUTE and not name.startswith("__")):
                    yield (module, name), value

    def _global(self, variable: Variable, value: Any) -> Any:
        """Notes a global, and returns as much of it as counts."""
        self.globals[variable] = value
        return self._left_out.steady_part(variable, value)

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
            if not origins.belongs_with(module, self._home):
                return False
        self.own.add(module)
        return True

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return list(value)
        if kind is Globals:
            return [self._global(*item) for item in value.items()]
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
        return _jitclass_parts(value) or self._callable_parts(value) or self._object_parts(value)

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
            self.attributes += [(value.__name__, *member) for member in members]
            return [value.__name__, value.__bases__, members]
        if isinstance(value, FunctionType):
            if value.__globals__ is vars(functools) and hasattr(value, "registry"):
                return [value.registry]  # singledispatch; the rest of its closure is a cache
            return self._function_parts(value)
        if (package := _package_of(value)) in ("numba", "functools") and hasattr(value, "__wrapped__"):
            if package == "numba":
                self.compiled.append(value)
            return [value.__wrapped__, getattr(value, "targetoptions", {}).get("fastmath")]
        return []

    def _function_parts(self, function: FunctionType) -> list[Any]:
        code, scope, cells = function.__code__, function.__globals__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                cells[name] = cell.cell_contents
        carried = [list(cells.values()), function.__defaults__, function.__kwdefaults__, vars(function)]
        if not self._is_own(scope.get("__name__")) and not code.co_filename.startswith("<"):
            return [scope["__name__"], code.co_qualname, carried]
        self.codes.add(self.digest(code))
        positional = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        self.closures += [(code.co_qualname, *item) for item in cells.items()]
        self.attributes += [(code.co_qualname, *item) for item in (defaults | vars(function)).items()]
        given = [*cells.values(), *defaults.values()]
        reached = [part for inner in bytecode.with_nested(code) for part in self._reached(inner, scope, given)]
        return [code, carried, reached]

    def _reached(self, code: CodeType, scope: dict[str, Any], given: list[Any]) -> Iterator[Any]:
        """The globals that `code` loads or names in an expression's text, and the modules that it imports."""
        module, steps, loaded = str(scope.get("__name__")), bytecode.steps_of(code), list(given)
        self._names.update(code.co_names)
        self.readers.update(filter(_READERS.fullmatch, code.co_names))
        self.assignments.note(code, steps, module)
        if "import_module" in code.co_names:
            self.doubts.add("it calls import_module")
        for place, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                loaded.append(scope[step.argval])
                yield step.argval, self._global((module, step.argval), loaded[-1])
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in _UNFOLLOWABLE:
                self.doubts.add(f"it calls {step.argval}")
            elif step.opname == "IMPORT_NAME":
                with contextlib.suppress(Exception):  # the function will meet the same error, if it gets there
                    yield __import__(step.argval, scope, None, steps[place - 1].argval, steps[place - 2].argval)
        if evaluates := bytecode.evaluates_text(steps, loaded):
            names = bytecode.identifiers([*bytecode.texts_of(steps), *(text for text in loaded if type(text) is str)])
            self._names.update(names)
            if bytecode.evaluates_hidden_text(steps, scope):
                self.doubts.add("it evaluates an expression that is not a constant")
            yield from ((name, self._global((module, name), scope[name])) for name in names if name in scope)
        if evaluates or "query" in code.co_names:
            self._querying_scopes[module] = scope

    def _object_parts(self, value: Any) -> list[Any]:
        """What pickling would keep, and of the user's own objects also what it would drop."""
        kind = type(value)
        attributes: list[tuple[str, Any]] = []
        if self._is_own(kind.__module__):
            attributes = sorted(getattr(value, "__dict__", {}).items())
            self.attributes += [(kind.__name__, *item) for item in (*attributes, *_slots(value))]
        try:
            reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
            parts = [reduced] if isinstance(reduced, str) else [*reduced[:3], *(list(p or ()) for p in reduced[3:5])]
        except RecursionError:
            raise
        except Exception:
            self.doubts.add(f"it holds a {kind.__name__}, whose state cannot be read")
            parts = []
        return [kind, attributes, *parts]


def _package_of(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


def _slots(value: Any) -> list[tuple[str, Any]]:
    members = (member for base in type(value).__mro__ for member in vars(base).items())
    names = [name for name, member in members if isinstance(member, MemberDescriptorType) and name[:2] != "__"]
    return [(name, getattr(value, name, None)) for name in names]


def _jitclass_parts(value: Any) -> list[Any]:
    """Of a `@jitclass` or its instance. What Numba builds around them holds addresses, and grows as it compiles."""
    if _package_of(value) != "numba":
        return []
    instance = not isinstance(value, type)
    kind: Any = getattr(getattr(value, "_numba_type_", None) if instance else value, "class_type", None)
    if not hasattr(kind, "jit_methods"):
        return []
    fields = [(name, re.sub(r"#[0-9a-f]+", "", str(field))) for name, field in kind.struct.items()]
    values = [getattr(value, name) for name in kind.struct] if instance else []
    methods = [sorted(group.items()) for group in (kind.jit_methods, kind.jit_props, kind.jit_static_methods)]
    return [kind.class_name, fields, methods, values]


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
