"""Choosing among kernels.

A `switch` chooses while the code runs, so that no choice needs another compilation. A `generic` kernel chooses by a
type while the code is compiled, so that nobody compiles or runs what they do not use.
"""

from collections.abc import Sequence
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from lcs_fast._compiler.jit import JIT_DISABLED, Function, kernel

_UNKNOWN = "an unknown kind"


def _call(context: Any, builder: Any, function: Any, call: Any, kinds: tuple[Any, ...], values: Any) -> Any:
    """Generate a call of `function`, with the signature `call`, on a tuple of values of these `kinds`."""
    arguments = [
        context.cast(builder, builder.extract_value(values, place), kind, call.args[place])
        for place, kind in enumerate(kinds)
    ]
    return context.get_function(numba.typeof(function), call)(builder, arguments)


def switch(functions: Sequence[Any]) -> Any:
    """For compiled code, a function (kind, *arguments) that calls `functions[kind]`. Equal entries share their code.

    Where `kind` is a constant, only that function is compiled.
    """

    def choose_in_python(kind: int, *arguments: Any) -> Any:
        if not 0 <= kind < len(functions):
            raise ValueError(_UNKNOWN)
        return functions[kind](*arguments)

    def choose(typing: Any, kind: Any, *arguments: Any) -> Any:
        arguments = tuple(map(types.unliteral, arguments))
        places = [kind.literal_value] if isinstance(kind, types.Literal) else range(len(functions))
        cases = {place: getattr(functions[place], "inlined", functions[place]) for place in places}  # if it is public
        calls = {f: typing.resolve_function_type(numba.typeof(f), arguments, {}) for f in cases.values()}
        result = typing.unify_types(*(call.return_type for call in calls.values()))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            unknown = builder.append_basic_block("unknown")
            end = builder.append_basic_block("chosen")
            blocks = {function: builder.append_basic_block("kind") for function in calls}
            branch = builder.switch(values[0], unknown)
            for place, function in cases.items():
                branch.add_case(values[0].type(place), blocks[function])
            with builder.goto_block(unknown):
                context.call_conv.return_user_exc(builder, ValueError, (_UNKNOWN,))
            with builder.goto_block(end):
                returned = builder.phi(context.get_value_type(result))
            for function, call in calls.items():
                builder.position_at_end(blocks[function])
                value = _call(context, builder, function, call, arguments, values[1])
                returned.add_incoming(context.cast(builder, value, call.return_type, result), builder.block)
                builder.branch(end)
            builder.position_at_end(end)
            return returned

        return result(types.int64, types.StarArgTuple.from_types(arguments)), generate

    return choose_in_python if JIT_DISABLED else intrinsic(prefer_literal=True)(choose)


def generic(function: Function) -> Function:
    """A kernel that calls the method of its own name on its first argument, a NamedTuple whose methods are kernels.

    Compiled code cannot call such a method itself. The decorated body serves the classes that lack the method.
    """
    default = kernel(function)

    def method_of(kind: type) -> Any:
        return getattr(kind, function.__name__, None) or default

    def choose_in_python(*arguments: Any) -> Any:
        return method_of(type(arguments[0]))(*arguments)

    def choose(typing: Any, *arguments: Any) -> Any:
        method = method_of(arguments[0].instance_class)
        call = typing.resolve_function_type(numba.typeof(method), arguments, {})

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _call(context, builder, method, call, arguments, values[0])

        return call.return_type(types.StarArgTuple.from_types(arguments)), generate

    return choose_in_python if JIT_DISABLED else intrinsic(choose)  # type: ignore[return-value]
