"""Calls from a cached engine to a function that the user compiles later.

The engine knows a user's operator only by an address, so one compilation serves them all. That address is a handle of
the operator's first argument, a NamedTuple. It leads to an adapter, compiled with the operator inlined, which opens it.
"""

import contextlib
import functools
import os
import re
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from lcs_fast._base.operators import SIGNATURES
from lcs_fast._compiler.handles import WORD, Handle, HandleType, opened
from lcs_fast._compiler.jit import JIT_DISABLED, callable_by_address, internal, kernel

INTEGER = types.int64
REAL = types.float64
NOTHING = types.none
SLOTS = types.Array(types.uint32, 1, "C", readonly=True)
VECTOR = types.Array(types.float64, 1, "C", readonly=True)
OUTPUT = types.Array(types.float64, 1, "C")
OUTPUTS = types.Array(types.float64, 2, "C")
RANDOM = types.Array(types.uint64, 1, "C")
PAIR = types.UniTuple(types.int64, 2)
FLAG = types.boolean
OUTCOME = types.Tuple((REAL, FLAG))

_without_jit: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class Plug:
    """A user's function, compiled for a socket and bound to its first argument. Keep it alive while it is in use.

    `view` is a NamedTuple of C-ordered arrays, records and such NamedTuples. The function cannot write to read-only
    arrays, and sees one without axes as the number that it holds at each call.
    If the socket's loop hands the function something else in place of the view, `first` is an example of it.
    """

    def __init__(self, socket: "Socket", function: Any, view: Any, first: Any = None) -> None:
        self.socket = socket
        self.function = function
        self.view = view
        if JIT_DISABLED:
            self.address = id(self)
            _without_jit[self.address] = self
            return
        kind = _kind_of(view)
        self._adapter, code = _compile(socket, function, kind, _kind_of(first) if first else kind)
        self.address = Handle(view, code)


class Socket:
    """A place where an engine calls an operator, as `call(plug.address, *arguments)` in compiled code.

    With `loop`, the engine makes one call for many: `loop(operator)` returns the function (view, *arguments) that
    calls the operator, and `operator_types` are the operator's arguments after the view and then its result.
    """

    def __init__(
        self,
        role: str,
        arguments: tuple[Any, ...],
        result: Any = NOTHING,
        loop: Callable[[Any], Any] | None = None,
        operator_types: tuple[Any, ...] = (),
        signature: str = "",
        noun: str = "operator",
        checks_indices: bool = False,
    ) -> None:
        self.checks_indices = checks_indices  # unless the function says otherwise
        self.signature = signature or SIGNATURES[role]  # for messages
        self.noun = noun
        self.role = role
        self.arguments = arguments
        self.result = result
        self.loop = loop
        self.operator_types = operator_types or (*arguments, result)
        self.call = _call_without_jit if JIT_DISABLED else _caller(types.Tuple(arguments), result)


@contextlib.contextmanager
def blaming(running: Callable[[], str], noun: str = "operator") -> Iterator[None]:
    """Puts the operator's name, which `running()` gives if one was at work, in the message of any exception."""
    try:
        yield
    except Exception as error:
        name = running()
        if name:
            error.args = (f"the {noun} {name} failed: {error}",)
        raise


def _kind_of(part: Any) -> Any:
    if isinstance(part, tuple):
        return types.BaseTuple.from_types([_kind_of(inner) for inner in part], type(part))
    return numba.typeof(part.item() if isinstance(part, np.ndarray) and part.ndim == 0 else part)


def _call_without_jit(address: int, *arguments: Any) -> Any:
    plug = _without_jit[address]
    return (plug.socket.loop(plug.function) if plug.socket.loop else plug.function)(plug.view, *arguments)


def call_code(context: Any, builder: Any, code: Any, result: Any, kinds: Any, values: Any) -> Any:
    """Generate a call of the compiled function at the address `code`, whose exceptions pass to the caller."""
    convention = context.call_conv
    function = builder.inttoptr(code, convention.get_function_type(result, kinds).as_pointer())
    status, value = convention.call_function(builder, function, result, kinds, values)
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return value


def _caller(arguments: Any, result: Any) -> Any:
    def call(typing: Any, address: Any, *given: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            code = builder.load(builder.inttoptr(values[0], WORD.as_pointer()))
            return call_code(context, builder, code, result, signature.args, values)

        return result(INTEGER, arguments), generate

    return intrinsic(call)


@intrinsic
def _borrowed(typing: Any, arguments: Any) -> Any:
    """The arguments with no owner for their arrays, so that the operator's counting of references compiles away."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [builder.extract_value(values[0], place) for place in range(len(arguments))]
        for place, kind in enumerate(arguments):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, parts[place])
                array.meminfo = array.meminfo.type(None)
                parts[place] = array._getvalue()
        return context.make_tuple(builder, arguments, parts)

    return arguments(arguments), generate


@functools.lru_cache(maxsize=256)
def _compile(socket: Socket, function: Any, view: Any, first: Any) -> tuple[Any, int]:
    """The adapter, and the address of its machine code."""
    options = {name: value for name, value in function.targetoptions.items() if name not in ("nopython", "inline")}
    if socket.checks_indices and options.get("boundscheck") is None:
        options["boundscheck"] = True
    operator = internal(function.py_func, **options | {"forceinline": True, "locals": function.locals})
    *arguments, result = socket.operator_types
    wanted = f"{socket.role}{socket.signature}"
    try:
        returned = operator.get_call_template((first, *arguments), {})[0].cases[0].return_type
    except Exception as error:
        raise TypeError(
            f"the {socket.noun} {function.__name__} does not compile as {wanted}: {_gist(error, function)}"
        ) from None
    if not _fits(returned, result):
        raise TypeError(f"the {socket.noun} {socket.role} must be {wanted}, but {function.__name__} returns {returned}")
    body = kernel(socket.loop(operator)) if socket.loop else operator

    def adapter(handle: Handle, arguments: Any) -> Any:
        return body(opened(handle), *_borrowed(arguments))

    compiled = callable_by_address(adapter)
    signature = socket.result(HandleType(view), types.Tuple(socket.arguments))
    compiled.compile(signature)
    return compiled, address_of_code(compiled)


def address_of_code(dispatcher: Any) -> int:
    """Return the address of the machine code of a function that has one signature."""
    (built,) = dispatcher.overloads.values()
    return built.library.get_pointer_to_function(built.fndesc.llvm_func_name)


def _fits(returned: Any, wanted: Any) -> bool:
    if isinstance(wanted, types.BaseTuple):
        alike = isinstance(returned, types.BaseTuple) and len(returned) == len(wanted)
        return alike and all(map(_fits, returned, wanted))
    numbers = {
        INTEGER: types.Integer,
        REAL: (types.Float, types.Integer, types.Boolean),
        FLAG: types.Boolean,
        NOTHING: types.NoneType,
    }
    return isinstance(returned, numbers[wanted])


def _gist(error: Exception, function: Any) -> str:
    """The cause and the user's line, without Numba's pages of types."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    cause = re.sub(r" (of type|found for signature).*", "", lines[0] if lines else type(error).__name__)[:200]
    # For `x -= 1` on a read-only array, Numba fails with an AttributeError of its own.
    if any(sign in text for sign in ("setitem(readonly", "modify readonly", "'NoneType' object has no attribute")):
        cause = "it writes to an array that it may only read"
    elif re.search(r"resolve setattr|No definition for lowering .*\.\w+ = ", text):
        cause = "it assigns to an attribute, but only the entries of arrays can change"
    elif cause.startswith("Invalid use") and "readonly" in text:
        cause = "it passes a read-only array to a function whose explicit signature needs a writable one"
    file = function.py_func.__code__.co_filename
    place = re.search(rf'{re.escape(os.path.basename(file))}(?:", line | \()(\d+)', text)
    return f"{cause} ({file}, line {place[1]})" if place else cause
