"""Turns dataclasses of arrays into plain dictionaries, and back.

The way back trusts nothing, since a file may have been edited. It checks each field against its annotation:

    @dataclass
    class Line:
        column: Annotated[int, Below("columns")]
        slopes: Annotated[Array, Shape("terms", "outputs")]
        names: Annotated[tuple[str, ...], Shape("terms")]
        error: Annotated[float, Within("[0, inf)")]

    decode(Line, encode(line), columns=7, outputs=1)

A size that the caller does not give, such as "terms" here, is fixed by its first use, for that object and its parts.
A check that spans several fields belongs in the class's `__post_init__`. A field with a default may be absent.
"""

import dataclasses
import functools
import reprlib
import types
import typing
from typing import Annotated, Any, Literal

import numpy as np

from lcs_fast._base.arrays import numbers_in
from lcs_fast._base.checks import one_of, real_number, whole_number

Sizes = dict[str, int]

_type_hints = functools.cache(typing.get_type_hints)


class Shape:
    """The shape of an array or the length of a sequence. An array must be finite, unless `finite` is false."""

    def __init__(self, *sides: int | str, finite: bool = True) -> None:
        self.sides = sides
        self.finite = finite

    def check(self, name: str, value: Any, sizes: Sizes) -> None:
        is_array = isinstance(value, np.ndarray)
        shape = value.shape if is_array else (len(value),)
        wanted = list(self.sides)
        for axis, (side, length) in enumerate(zip(self.sides, shape, strict=False)):
            if isinstance(side, str):
                wanted[axis] = sizes.setdefault(side, length)
        if list(shape) != wanted:
            raise ValueError(f"its {name} must have shape {tuple(wanted)}, not {shape}")
        if is_array and self.finite and not np.isfinite(value).all():
            raise ValueError(f"its {name} must be finite")


@dataclasses.dataclass(frozen=True)
class Within:
    """The interval of a number, or of all numbers in an array, written as in mathematics."""

    interval: str

    def check(self, name: str, value: Any, sizes: Sizes) -> None:
        numbers_in(f"its {name}", value, self.interval)


@dataclasses.dataclass(frozen=True)
class Below:
    """Marks an index, or an array of them, into something of the named size."""

    size: str

    def check(self, name: str, value: Any, sizes: Sizes) -> None:
        numbers_in(f"its {name}", value, f"[0, {sizes[self.size]})")


def encode(value: Any) -> Any:
    """Return the value as dictionaries, lists, scalars and arrays. A model within it gives its own state."""
    if hasattr(value, "export_state"):
        return value.export_state()
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {name: encode(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [encode(part) for part in value]
    return value


def decode(kind: Any, stored: Any, name: str = "state", /, **sizes: int) -> Any:
    """Return the `kind` that `encode` turned into `stored`, or raise a ValueError that names the faulty field."""
    return _decode(kind, stored, name, sizes)


def _decode(kind: Any, stored: Any, name: str, sizes: Sizes) -> Any:
    origin = typing.get_origin(kind) or kind
    arguments = typing.get_args(kind)
    if origin is Any:
        return stored
    if origin is Annotated:
        value = _decode(arguments[0], stored, name, sizes)
        for limit in arguments[1:]:
            limit.check(name, value, sizes)
        return value
    if origin in (types.UnionType, typing.Union):  # Only `X | None` is understood.
        return None if stored is None else _decode(arguments[0], stored, name, sizes)
    if origin is Literal:
        return one_of(f"its {name}", stored, arguments)
    if origin is int:
        return whole_number(f"its {name}", stored, -(2**63), 2**128)
    if origin is float:
        return real_number(f"its {name}", stored, "[-inf, inf]")
    if origin in (list, tuple):  # A tuple has parts of one kind, as in `tuple[int, ...]`.
        return origin(_decode(arguments[0], part, name, sizes) for part in _of_type(name, stored, list | tuple))
    if origin is dict:
        return {key: _decode(arguments[1], part, name, sizes) for key, part in _of_type(name, stored, dict).items()}
    if hasattr(origin, "import_state"):
        return origin.import_state(_of_type(name, stored, dict))
    if dataclasses.is_dataclass(origin):
        return _decode_fields(origin, _of_type(name, stored, dict), dict(sizes))
    if isinstance(stored, np.ndarray) and stored.dtype.kind not in "fiub":
        raise ValueError(f"its {name} must be numbers, not {stored.dtype}")
    return _of_type(name, stored, origin)


def _decode_fields(kind: Any, stored: dict[str, Any], sizes: Sizes) -> Any:
    annotations = _type_hints(kind, include_extras=True)
    values = {}
    for field in dataclasses.fields(kind):
        if field.name in stored or field.default is dataclasses.MISSING:
            values[field.name] = _decode(annotations[field.name], stored[field.name], field.name, sizes)
    return kind(**values)


def _of_type(name: str, value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"its {name} cannot be {reprlib.repr(value)}")
    return value
