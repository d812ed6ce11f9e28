"""Choosing among kernels.

A `switch` serves every kind in a table, so that no choice of kinds needs another compilation. An `extensible` kernel
is chosen by the learner's types, so that no learner compiles or runs another's code.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from lcs_fast._compiler.jit import JIT_DISABLED, kernel

_UNKNOWN = "an unknown kind"


def switch(functions: Sequence[Any]) -> Any:
    """For compiled code, a function (kind, *arguments) that calls `functions[kind]`. Equal entries share their code."""

    def choose_in_python(kind: int, *arguments: Any) -> Any:
        if not 0 <= kind < len(functions):
            raise ValueError(_UNKNOWN)
        return functions[kind](*arguments)

    def choose(typing: Any, kind: Any, *arguments: Any) -> Any:
        calls = {f: typing.resolve_function_type(numba.typeof(f), arguments, {}) for f in dict.fromkeys(functions)}
        result = typing.unify_types(*(call.return_type for call in calls.values()))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            unknown, end = builder.append_basic_block("unknown"), builder.append_basic_block("chosen")
            given = [builder.extract_value(values[1], place) for place in range(len(arguments))]
            branch = builder.switch(values[0], unknown)
            with builder.goto_block(unknown):
                context.call_conv.return_user_exc(builder, ValueError, (_UNKNOWN,))
            with builder.goto_block(end):
                returned = builder.phi(context.get_value_type(result))
            for function, call in calls.items():
                builder.position_at_end(builder.append_basic_block("kind"))
                for place in (place for place, entry in enumerate(functions) if entry is function):
                    branch.add_case(values[0].type(place), builder.block)
                cast = [context.cast(builder, *parts) for parts in zip(given, arguments, call.args, strict=True)]
                value = context.get_function(numba.typeof(function), call)(builder, cast)
                returned.add_incoming(context.cast(builder, value, call.return_type, result), builder.block)
                builder.branch(end)
            builder.position_at_end(end)
            return returned

        return result(types.int64, types.StarArgTuple.from_types(arguments)), generate

    return choose_in_python if JIT_DISABLED else intrinsic(choose)


_variants: dict[Any, dict[type | None, Any]] = {}


def extensible(function: Any) -> Any:
    """A kernel (population, ...) that a learner can replace through `extends`. The choice is made while compiling."""
    variants: dict[type | None, Any] = {None: kernel(function)}

    def choose_in_python(population: Any, *arguments: Any) -> Any:
        return variants.get(type(population.params), variants[None])(population, *arguments)

    def choose(typing: Any, population: Any, *arguments: Any) -> Any:
        settings = population.types[population.fields.index("params")].instance_class
        chosen, kinds = numba.typeof(variants.get(settings, variants[None])), (population, *arguments)
        call = typing.resolve_function_type(chosen, kinds, {})

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = [values[0], *(builder.extract_value(values[1], place) for place in range(len(arguments)))]
            cast = [context.cast(builder, *parts) for parts in zip(given, kinds, call.args, strict=True)]
            return context.get_function(chosen, call)(builder, cast)

        return call.return_type(population, types.StarArgTuple.from_types(arguments)), generate

    hook = choose_in_python if JIT_DISABLED else intrinsic(choose)
    _variants[hook] = variants
    return hook


def extends(hook: Any, *settings: type) -> Callable[[Any], Any]:
    """The decorated kernel stands for `hook` where `population.params` is of one of these classes."""

    def register(function: Any) -> Any:
        _variants[hook] |= dict.fromkeys(settings, compiled := kernel(function))
        return compiled

    return register


def usual(hook: Any) -> Any:
    """The kernel that an `extensible` one was declared with."""
    return _variants[hook][None]
