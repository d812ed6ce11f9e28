"""The one place for Numba options and caching.

- `kernel`: a small building block, inlined into its callers.
- `routine`: a larger step, compiled once and called.
- `entry`: a function that Python calls, cached on disk.
"""

import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

from lcs_fast._pipeline import Compiler

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = bool(numba.config.DISABLE_JIT)

# Without the runtime (_nrt) no references are counted, which would otherwise cost more than most kernels do.
# The price: compiled code cannot allocate, assign slices or return views.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "pipeline_class": Compiler}
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

_announcements: dict[Any, str] = {}


def kernel(function: Function) -> Function:
    return _widening(numba.njit(forceinline=True, **_OPTIONS, **_INTERNAL)(function))


def routine(function: Function) -> Function:
    return _widening(numba.njit(**_OPTIONS, **_INTERNAL)(function))


def _widening(dispatcher: Any) -> Any:
    """Pass literals and narrow integers as int64. Numba would compile the function anew for each kind."""
    if JIT_DISABLED:
        return dispatcher
    resolve = dispatcher.get_call_template

    def widen(kind: Any) -> Any:
        kind = numba.types.unliteral(kind)
        return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind

    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(widen, args)), keywords)
    return dispatcher


def callable_from_python(function: Function) -> Function:
    """An uncached build of `function`: user-chosen signatures could race on a shared cache index."""
    return numba.njit(**_OPTIONS)(function)


def entry(announce: str = "") -> Callable[[Function], Function]:
    """Compile on first use and cache. Callers must always pass the same types."""

    def decorate(function: Function) -> Function:
        # Numba's own check misses edits to callees in other files, and the bounds-check setting.
        function.__qualname__ += "_" + _source_digest(Path(function.__code__.co_filename).parent)
        try:
            compiled = numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        except RuntimeError:  # no writable cache folder
            compiled = numba.njit(**_OPTIONS)(function)
        if announce:
            _announcements[compiled] = announce
        return compiled

    return decorate


@functools.cache
def _source_digest(package: Path) -> str:
    top = Path(__file__).parent
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    for path in sorted([top / "_jit.py", top / "_pipeline.py", *top.glob("kernels/*.py"), *package.glob("*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _Announcer(event.Listener):
    """Explains the wait. Numba fires this event only after a cache miss."""

    def on_start(self, started: Any) -> None:
        if what := _announcements.get(started.data["dispatcher"]):
            logging.getLogger("lcs_fast").warning(
                "Compiling %s. This takes up to half a minute, once; later runs use the cache.", what
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
