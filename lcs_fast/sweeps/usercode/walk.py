"""Digests all that a user's function can reach.

An object counts by what pickling would keep of it. The user's own functions and classes, which pickling would only
name, count by their compiled code as opaque bytes, their members, and the globals that they name.
"""

import contextlib
import copyreg
import functools
import gc
import inspect
import operator
import pickle
import random
import re
import sys
import threading
from collections.abc import Collection, Iterable, Mapping
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from lcs_fast.sweeps.runs import digest
from lcs_fast.sweeps.usercode.mentions import Mentions
from lcs_fast.sweeps.usercode.origins import Origins

_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes, bytearray}
_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
# The attributes that stand for objects which cannot be pickled.
_ATTRIBUTES: dict[type, str] = {
    CodeType: "co_code co_consts co_names co_exceptiontable co_argcount co_kwonlyargcount co_flags co_varnames",
    MethodType: "__func__ __self__",
    property: "fget fset",
    staticmethod: "__func__",
    classmethod: "__func__",
    type(threading.Lock()): "",
    type(threading.RLock()): "",
}
_ANY_ATTRIBUTE = {"getattr", "attrgetter", "vars", "__dict__"}


class Variable(NamedTuple):
    """A value that the user's code reaches under a name."""

    owner: str  # a module, a function or a class
    name: str  # with a leading dot for an attribute or a default, and without for a global or a closure's variable
    value: Any


def digest_parts(parts: Iterable[Any]) -> str:
    """Digest a sequence of texts, or of tuples of texts."""
    return digest(ascii(list(parts)).encode())


class Walk:
    """Digests values, and notes what it meets. `own_modules` are the user's, where they are known beforehand."""

    def __init__(self, own_modules: Collection[str] | None = None, may_own_package: bool = True) -> None:
        self._seen: dict[int, tuple[Any, str]] = {}  # holds each value, so that no other takes its id
        self._scopes: dict[int, tuple[dict[str, Any], set[str]]] = {}  # globals, and the names that are read of them
        self._queried: set[str] = set()  # the words of texts in which pandas would read "@name" as a variable
        self.origins = Origins(own_modules, may_own_package)
        self.names: set[str] = set()  # all that the code mentions
        self.library_functions: set[str] = set()  # by their own names, which an import may have changed
        self.functions: list[Mentions] = []
        self.codes: set[str] = set()
        self.variables: list[Variable] = []
        self.references: set[tuple[str, str]] = set()  # module and name of what a pickle would only name
        self.compiled: list[Any] = []  # Numba's functions
        self.doubts: set[str] = set()

    def state_of(self, value: Any) -> str:
        """Digest a value, and then the globals that its code names. Each of them may lead to more."""
        own = self.digest(value)
        found: dict[tuple[int, str], tuple[str, str, str]] = {}
        count = -1
        while count < len(found):
            count = len(found)
            for key, (scope, names) in list(self._scopes.items()):
                module = str(scope.get("__name__"))
                for name in self._wanted(scope, names):
                    if (key, name) not in found:
                        found[key, name] = module, name, self.digest(scope[name])
                        self.variables.append(Variable(module, name, scope[name]))
                    if names is self.names and not isinstance(scope[name], ModuleType):
                        self.references.add((module, name))
        return digest_parts([own, *found.values()])

    def read_globals(self, scope: dict[str, Any], names: Iterable[str]) -> None:
        """Let these globals count in `state_of`."""
        self._scopes.setdefault(id(scope), (scope, set()))[1].update(names)

    def _wanted(self, scope: dict[str, Any], names: set[str]) -> list[str]:
        if names is self.names and names & _ANY_ATTRIBUTE:
            names = names | {name for name in scope if not name.startswith("__")}
        return sorted(scope.keys() & (names | self._queried))

    def digest(self, value: Any) -> str:
        """Digest a value, without the globals that its code names."""
        kind = type(value)
        if kind is str and "@" in value:
            self._queried.update(re.findall(r"\w+", value))
        if kind in _ATOMS:
            return digest(pickle.dumps(value))
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            try:
                self._seen[id(value)] = value, digest_parts([kind.__name__, *map(self.digest, self._parts(value))])
            except Exception:
                self.doubts.add(f"it holds a {kind.__name__}, whose state is unreadable or nested too deeply")
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return value
        if kind in (dict, MappingProxyType):
            return value.items()
        if kind in (set, frozenset):
            return sorted(map(self.digest, value))
        if kind in _ATTRIBUTES:
            return [getattr(value, name) for name in _ATTRIBUTES[kind].split()]
        if isinstance(value, ModuleType):
            if self.origins.is_own(value.__name__):  # any name in the code may be one of its attributes
                self._scopes[id(vars(value))] = vars(value), self.names
            return [value.__name__]
        if isinstance(value, _GENERATORS):  # their position moves with every draw; a chosen seed stays
            seed = getattr(getattr(getattr(value, "bit_generator", value), "seed_seq", None), "entropy", None)
            return [seed if isinstance(seed, int) and seed < 2**64 else None]
        maker = str(kind.__module__)
        if maker.startswith("numba.experimental.jitclass"):
            return _jitclass_parts(value)
        if callable(value) and hasattr(value, "__wrapped__"):
            self.origins.is_own(getattr(value, "__module__", None))  # so that it is met before its decorator's package
        if callable(value) and _is_importable(value):
            if not self.origins.is_own(value.__module__):
                self.library_functions.add(value.__qualname__)
                return [value.__module__, value.__qualname__]
            if not maker.startswith("numba"):  # Numba pickles its functions whole
                self.references.add((value.__module__, value.__qualname__.partition(".")[0]))
        if isinstance(value, type):
            return self._class_parts(value)
        if kind is FunctionType:
            return self._function_parts(value)
        if kind is np.ufunc:  # one from `frompyfunc` shows its function only to the garbage collector
            return [value.__name__, *filter(callable, gc.get_referents(value))]
        if maker == "functools" and hasattr(value, "cache_info"):
            return [value.__wrapped__]
        if maker.startswith("numba.") and hasattr(value, "__wrapped__"):
            self.compiled.append(value)
            return [value.__wrapped__, getattr(value, "targetoptions", {}).get("fastmath")]
        return self._object_parts(value)

    def _class_parts(self, kind: type) -> list[Any]:
        if not self.origins.is_own(kind.__module__):
            return [kind.__module__, kind.__qualname__]
        members = {
            name: member
            for name, member in sorted(vars(kind).items())
            if callable(member) or not name.startswith(("__", "_abc_impl"))  # the rest is Python's bookkeeping
        }
        self._note(kind.__name__, members)
        return [kind.__name__, type(kind), kind.__bases__, members]

    def _function_parts(self, function: FunctionType) -> list[Any]:
        code = function.__code__
        scope = function.__globals__
        if scope is vars(functools) and hasattr(function, "registry"):
            return [function.registry]  # singledispatch; the rest of its closure is a cache
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                cells[name] = cell.cell_contents
        carried = [cells, function.__defaults__, function.__kwdefaults__, vars(function)]
        if not self.origins.is_own(scope.get("__name__")) and not code.co_filename.startswith("<"):
            return [scope["__name__"], code.co_qualname, carried]

        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
        self._note(code.co_qualname, {parameter.name: parameter.default for parameter in parameters} | vars(function))
        self._note(code.co_qualname, cells, prefix="")
        self.codes.add(self.digest(code))
        mentions = Mentions(code)
        self.functions.append(mentions)
        self.names |= mentions.names
        self.read_globals(scope, mentions.bare_names)
        for module in mentions.imported_modules(scope):
            self.digest(module)
        if mentions.may_hide_imports(scope):
            self.doubts.add(f"{code.co_name} has no source that would show what it imports")
        return [code, carried]

    def _object_parts(self, value: Any) -> list[Any]:
        """Give what pickling would keep, and of the user's own objects also what it would drop."""
        kind = type(value)
        attributes: dict[str, Any] = {}
        if self.origins.is_own(kind.__module__):
            state: Any = object.__getstate__(value)  # a dictionary or None, or with slots a pair of those
            for part in state if isinstance(state, tuple) else [state]:
                attributes |= part or {}
            self._note(kind.__name__, attributes)
        reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [kind, attributes, reduced]
        return [kind, attributes, *reduced[:3], *(list(items or ()) for items in reduced[3:5])]

    def _note(self, owner: str, values: Mapping[str, Any], prefix: str = ".") -> None:
        self.variables += [Variable(owner, prefix + name, value) for name, value in values.items()]


def _jitclass_parts(value: Any) -> list[Any]:
    """Describe a `@jitclass` or its instance. What Numba builds around them holds addresses, and grows with use."""
    kind = getattr(value, "_numba_type_", value).class_type
    fields = re.sub(r"#[0-9a-f]+", "", str(kind.struct))
    values = [] if isinstance(value, type) else [getattr(value, name) for name in kind.struct]
    return [kind.class_name, fields, kind.jit_methods, kind.jit_props, kind.jit_static_methods, values]


def _is_importable(value: Any) -> bool:
    try:
        return operator.attrgetter(value.__qualname__)(sys.modules[value.__module__]) is value
    except (AttributeError, KeyError, TypeError):
        return False
