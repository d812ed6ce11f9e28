"""One compiled function that serves every kind in a table, so that no choice of kinds needs another compilation."""

from collections.abc import Sequence
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from lcs_fast._compiler.jit import JIT_DISABLED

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
