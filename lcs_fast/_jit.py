"""The one place for Numba options and caching.

- `kernel`: a small building block, inlined into its callers.
- `routine`: a larger step, compiled once and called.
- `entry`: a function that Python calls, cached on disk.
"""

import logging
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numba
from numba.core import event, registry

from lcs_fast._cache import compiler_digest, enable_cache
from lcs_fast._pipeline import Compiler
from lcs_fast._version import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = bool(numba.config.DISABLE_JIT)

# Without the runtime (_nrt) no references are counted, which would otherwise cost more than most kernels do.
# The price: compiled code cannot allocate, assign slices or return views.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "pipeline_class": Compiler}
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

_announcements: dict[Any, str] = {}


def kernel(function: Function) -> Function:
    return _internal(numba.njit(forceinline=True, **_OPTIONS, **_INTERNAL)(function))


def routine(function: Function) -> Function:
    return _internal(numba.njit(**_OPTIONS, **_INTERNAL)(function))


class _InternalDispatcher(registry.CPUDispatcher):
    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        """It has no wrapper for Python, so Numba would jump to address 0."""
        raise TypeError(
            f"{self.__name__} can only be called from compiled code; lcs_fast.kernels has those that Python can call"
        )

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Pass literals and narrow integers as int64. Numba would compile the function anew for each kind."""
        return super().get_call_template(tuple(map(_widened, args)), keywords)


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind


def _internal(dispatcher: Any) -> Any:
    if not JIT_DISABLED:
        dispatcher.__class__ = _InternalDispatcher
    return dispatcher


def callable_from_python(function: Function) -> Function:
    """An uncached build of `function`: user-chosen signatures could race on a shared cache index."""
    return numba.njit(**_OPTIONS)(function)


def entry(announce: str = "") -> Callable[[Function], Function]:
    """Compile on first use and cache. Callers must always pass the same types."""

    def decorate(function: Function) -> Function:
        if JIT_DISABLED:
            return function
        # Numba's own check misses edits to callees in other files, and its index is not safe to share.
        sources = source_digest("_jit.", "_pipeline.", "_cache.", "kernels/", function.__module__.split(".")[1] + "/")
        function.__qualname__ += f"_{sources}_{compiler_digest()}"
        compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
        enable_cache(compiled)
        if announce:
            _announcements[compiled] = announce
        return compiled

    return decorate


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
