"""Makes a kernel safe to call from Python while compiled callers get it unchecked and inlined."""

import functools
import inspect
import numbers
import re
import types
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from lcs_fast._compiler import hooks
from lcs_fast._compiler.jit import JIT_DISABLED, Function, callable_from_python, kernel

_DECLARATION = re.compile(r"(?P<type>\w+)(\[(?P<shape>[^\]]*)\])?(<(?P<limit>\w+))?!?")


def _typed_by_attribute() -> bool:
    """Compiled callers then see the bare kernel, with no function in between to compile."""
    if numba.typeof(types.SimpleNamespace(_numba_type_=numba.int64)) != numba.int64:
        raise TypeError("_numba_type_ is ignored")
    return True


_TYPED_BY_ATTRIBUTE = hooks.attempt("typing of checked kernels", _typed_by_attribute)


def public(check: Callable[..., None] | None = None, /, **declared: str) -> Callable[[Function], Function]:
    """Declare a public kernel's arguments, for example `members="int[m]<N"` or `fitness="float64[N]"`.

    A letter stands for the same size wherever it appears, `N+` for at least that size (and integers wide
    enough to count to it), `<N` bounds values to 0..N-1, and `!` marks an array that the kernel writes. Undeclared
    arguments are numbers, `index`, `slots` or `population`. `check` gets the arguments by name and raises for what
    declarations cannot say.
    """

    def decorate(function: Function) -> Function:
        if JIT_DISABLED:
            return function
        compiled = callable_from_python(function)
        signature = inspect.signature(function)

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            arguments = signature.bind(*args, **kwargs).arguments
            sizes = _check_declarations(declared, arguments)
            _check_written(declared, arguments)
            for name in arguments.keys() - {*declared, "index", "slots", "population"}:
                if not isinstance(arguments[name], numbers.Real):
                    raise TypeError(f"{name} must be a number, not {type(arguments[name]).__name__}")
            if check:
                check(**arguments, sizes=sizes)
            return compiled(*arguments.values())

        vars(checked)["inlined"] = inlined = kernel(function)
        if _TYPED_BY_ATTRIBUTE:
            vars(checked)["_numba_type_"] = numba.typeof(inlined)
        else:
            overload(checked, strict=False)(lambda *args: lambda *args: inlined(*args))
        return checked  # type: ignore[return-value]

    return decorate


def require(condition: Any, message: str) -> None:
    if not condition:
        raise ValueError(message)


def _check_declarations(declared: dict[str, str], arguments: dict[str, Any]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for name, declaration in declared.items():
        parts = _DECLARATION.fullmatch(declaration)
        value = arguments[name]
        assert parts is not None
        if parts["shape"] is None:
            if not isinstance(value, numbers.Integral):
                raise TypeError(f"{name} must be an integer, not {value!r}")
            arguments[name] = int(value)  # a narrow type could overflow in the checks
        else:
            _check_array(name, value, parts["type"], parts["shape"].split(","), sizes)
        if parts["limit"]:
            limit = int(sizes.get(parts["limit"], parts["limit"]))
            values = np.asarray(value)
            require(np.all((values >= 0) & (values < limit)), f"{name} must lie in 0..{limit - 1}")
    return sizes


def _check_written(declared: dict[str, str], arguments: dict[str, Any]) -> None:
    # Writing into an array of slots or places would undo the check of its values.
    places = [name for name, declaration in declared.items() if declaration.startswith("int[")]
    for name in (name for name, declaration in declared.items() if declaration.endswith("!")):
        require(arguments[name].flags.writeable, f"{name} must be writable")
        for other in places:
            shared = other != name and np.shares_memory(arguments[name], arguments[other])
            require(not shared, f"{name} must not share memory with {other}")


def _check_array(name: str, array: Any, dtype: str, axes: list[str], sizes: dict[str, int]) -> None:
    if not isinstance(array, np.ndarray) or not (
        array.dtype.kind in "iu" and array.dtype != np.uint64 if dtype == "int" else array.dtype == dtype
    ):
        raise TypeError(f"{name} must be a NumPy array of {dtype}, not {getattr(array, 'dtype', type(array))}")
    require(
        array.dtype.isnative and not np.ma.isMaskedArray(array), f"{name} must be a plain array in native byte order"
    )
    known = ", ".join(f"{axis}={size}" for axis, size in sizes.items())
    given = f" with {known}" if known else ""
    problem = f"{name} must have shape ({', '.join(axes)}){given}, not {array.shape}"
    require(array.ndim == len(axes), problem)
    for axis, size in zip(axes, array.shape, strict=True):
        if axis.endswith("+"):
            require(size >= sizes[axis[:-1]], problem)
            if dtype == "int" and np.iinfo(array.dtype).max < sizes[axis[:-1]]:
                raise TypeError(f"{name} must have a type that can count to {sizes[axis[:-1]]}, not {array.dtype}")
        else:
            require(size == (int(axis) if axis.isdigit() else sizes.setdefault(axis, size)), problem)
