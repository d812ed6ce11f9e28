"""Numba compiles the globals and closure values of a function into it, so today's may not be the ones that run."""

import weakref
from collections.abc import Iterable
from typing import Any

from numba.extending import is_jitted

from lcs_fast.sweeps.usercode.walk import Walk, is_data

_compiled_with: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()  # the state, where it is known


def frozen_doubts(compiled: Iterable[Any], home: str) -> list[str]:
    """One for each of Numba's functions that may run with other values than those that it now refers to."""
    return sorted(set(filter(None, (_doubt(function, home) for function in compiled))))


def _doubt(function: Any, home: str) -> str:
    body, walk = function.__wrapped__, Walk(home)
    state = walk.state_of(body)  # that of its callees too, which are compiled into it
    read = [*((name, value) for (_, name), value in walk.globals.items()), *(cell[1:] for cell in walk.closures)]
    frozen = {name for name, value in read if is_data(value)}
    dispatcher = is_jitted(function)  # a ufunc does not tell when, or from what, it was compiled
    on_disk = dispatcher and function.stats.cache_path is not None
    if on_disk:  # Numba's cache watches only the function's own file
        frozen |= walk.own - {body.__module__}
    key = function if dispatcher else body
    if (dispatcher and not on_disk and not function.signatures) or (not frozen and key not in _compiled_with):
        _compiled_with[key] = state
    if _compiled_with.get(key) == state:
        return ""
    what = ", ".join(sorted(frozen)) or "its callees"
    advice = "drop cache=True" if on_disk else "define it anew just before the sweep"
    advice = advice if dispatcher else "pass them as arguments"
    return f"Numba froze {what} when it compiled {body.__name__}, perhaps with other values ({advice})"
