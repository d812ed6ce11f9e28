"""Cached functions whose types follow from a few classes, such as a learner's settings and its conditions.

Each choice of classes is compiled when it is first needed. Calls are not checked: Numba would take longer to find
the arguments' types than a step of learning takes.
"""

import threading
import types
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from lcs_fast._compiler.jit import JIT_DISABLED, entry
from lcs_fast._compiler.sockets import address_of_code, call_code

_building = threading.Lock()
_without_jit: dict[int, Any] = {}


class Template:
    """A function with a cache for each choice of classes. That covers the package of the first class, too."""

    def __init__(self, function: Any, announce: str = "", for_python: bool = True) -> None:
        self.function = function
        self._announce = announce
        self._for_python = for_python
        self.built: dict[tuple[type, ...], Any] = {}

    def compiled(self, classes: tuple[type, ...], *examples: Any) -> Any:
        """Return the function for arguments like `examples`, or its address if it is for compiled callers.

        The same classes must always come with the same types, and arrays must be in C order.
        """
        if classes not in self.built:
            with _building:  # two threads must not both compile it
                self.built[classes] = self.built.get(classes) or self._build(classes, examples)
        return self.built[classes]

    def _build(self, classes: tuple[type, ...], examples: tuple[Any, ...]) -> Any:
        function = self.function
        if JIT_DISABLED:
            _without_jit[id(function)] = function
            return function if self._for_python else id(function)
        copy = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        copy.__module__ = (*classes, function)[0].__module__
        copy.__qualname__ = "_".join(part.__name__ for part in (function, *classes))
        dispatcher: Any = entry(self._announce.format(*classes), for_python=self._for_python)(copy)
        entry_point = dispatcher.compile(tuple(map(_type_of, examples)))
        return entry_point if self._for_python else address_of_code(dispatcher)


def _type_of(example: Any) -> Any:
    """Read-only arrays pass as writable ones, so that one compilation serves both."""
    return numba.typeof(np.empty((0,) * example.ndim, example.dtype) if isinstance(example, np.ndarray) else example)


def entry_template(announce: str = "") -> Callable[[Any], Template]:
    """Declare a function that Python calls. `announce` is formatted with the classes."""
    return lambda function: Template(function, announce)


def separate_routine(function: Any) -> Template:
    """Declare a step that few models need, and that returns nothing. A loop calls it through `call_routine`."""
    return Template(function, for_python=False)


def _call_routine(typing: Any, address: Any, *arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.if_then(builder.icmp_unsigned("==", values[0], values[0].type(0)), likely=False):
            context.call_conv.return_user_exc(builder, RuntimeError, ("a routine was called but never compiled",))
        parts = [builder.extract_value(values[1], place) for place in range(len(arguments))]
        return call_code(context, builder, values[0], signature.return_type, arguments, parts)

    return numba.void(numba.int64, numba.types.StarArgTuple.from_types(arguments)), generate


def _call_without_jit(address: int, *arguments: Any) -> None:
    _without_jit[address](*arguments)


# For compiled code, a function (address, *arguments). The arguments must have the types of the routine's examples.
call_routine = _call_without_jit if JIT_DISABLED else intrinsic(_call_routine)
