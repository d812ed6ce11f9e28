"""Many arrays that compiled code gets as one number.

Numba would take microseconds to unpack an engine's state at each call, and a second to compile the unpacking. A handle
is the address of a table of addresses and shapes, from which compiled code loads only what it reads.
"""

import itertools
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox

from lcs_fast._compiler.jit import JIT_DISABLED
from lcs_fast._compiler.simd.memory import address_of

WORD = ir.IntType(64)


class Handle(int):
    """Stands for `view`, a tuple of C-ordered arrays, records, numbers and such tuples, and keeps it alive.

    Compiled code gets the tuple from `opened`. The table's first word is `code`, for the address of a function.
    """

    view: Any
    _kept: Any

    def __new__(cls, view: Any, code: int = 0) -> Self:
        kept: list[Any] = []
        table = np.array([code, *_words(view, kept)], np.uint64)
        handle = super().__new__(cls, address_of(table))
        handle.view = view
        handle._kept = table, kept
        return handle


def _words(view: Any, kept: list[Any]) -> list[int]:
    """Return each part's address and shape. `kept` gets the arrays that are made to hold the numbers."""
    words = []
    for part in view:
        if isinstance(part, tuple):
            words += _words(part, kept)
        else:
            kept.append(part if isinstance(part, np.void) else np.asarray(part))
            words += address_of(kept[-1]), *kept[-1].shape
    return words


class HandleType(types.Type):
    """Numba's type for a handle of a view of this type."""

    def __init__(self, view: Any) -> None:
        self.view = view
        super().__init__(f"Handle({view})")

    @property
    def key(self) -> Any:
        return self.view


typeof_impl.register(Handle)(lambda handle, _: HandleType(typeof(handle.view)))
register_model(HandleType)(models.OpaqueModel)
unbox(HandleType)(lambda kind, handle, context: NativeValue(context.pyapi.long_as_voidptr(handle)))


def _open(typing: Any, handle: HandleType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = builder.bitcast(values[0], WORD.as_pointer())
        places = itertools.count(1)

        def word() -> Any:
            return _load_constant(builder, builder.gep(table, [WORD(next(places))]))

        return _part_from(context, builder, handle.view, word)

    return handle.view(handle), generate


opened: Callable[[Handle], Any] = (lambda handle: handle.view) if JIT_DISABLED else intrinsic(_open)


def _load_constant(builder: Any, pointer: Any) -> Any:
    loaded = builder.load(pointer)
    loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return loaded


def _part_from(context: Any, builder: Any, kind: Any, word: Callable[[], Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_part_from(context, builder, part, word) for part in kind.types])
    if isinstance(kind, types.Record):
        return builder.inttoptr(word(), context.get_value_type(kind))
    if isinstance(kind, types.Number | types.Boolean):
        number = _load_constant(builder, builder.inttoptr(word(), context.get_data_type(kind).as_pointer()))
        return context.data_model_manager[kind].from_data(builder, number)
    array = context.make_array(kind)(context, builder)
    data = word()
    shape = [word() for _ in range(kind.ndim)]
    strides = [WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.inttoptr(data, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
