"""The one place for Numba's options.

- `kernel`: a small building block, inlined into its callers.
- `routine`: a larger step, compiled once and called. A call costs up to 50 ns, since it passes each array as 7 words.
- `entry`: a function that is cached on disk. `templates.py` makes one for each choice of types.
"""

import gc
import logging
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numba

from lcs_fast._compiler import cache, hooks
from lcs_fast._compiler.linking import ENTRY_COMPILER, LINKING_COMPILER
from lcs_fast._compiler.lowering import COMPILER

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = bool(numba.config.DISABLE_JIT)

announcements: dict[Any, str] = {}  # every entry, and what to tell the user while it compiles


def _private_options() -> dict[str, bool]:
    """Without the runtime (_nrt) no references are counted, which would otherwise cost more than most kernels do.

    The price: compiled code cannot allocate, assign slices or return views.
    """
    from numba.core.cpu import CPUTargetOptions

    for name in ("_nrt", "no_cfunc_wrapper", "no_cpython_wrapper"):
        getattr(CPUTargetOptions, name)
    return {"_nrt": False, "no_cfunc_wrapper": True}


def _make_internal_dispatcher() -> Any:
    from numba.core.registry import CPUDispatcher

    @hooks.check_overrides
    class InternalDispatcher(CPUDispatcher):
        def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
            """It has no wrapper for Python, so Numba would jump to address 0."""
            raise TypeError(f"{self.__name__} can only be called from compiled code, such as an @numba.njit function")

        def get_call_template(self, args: Any, keywords: Any) -> Any:
            """Pass literals and narrow integers as int64. Numba would compile the function anew for each kind."""
            return super().get_call_template(tuple(map(_widened, args)), keywords)

    numba.njit(_widened).__class__ = InternalDispatcher
    return InternalDispatcher


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind.bitwidth < 64 else kind


def _listen_for_compilation() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        """Explains the wait, and shortens it. Numba fires this event only after a cache miss, and holds its lock."""

        paused_for: Any = None

        def on_start(self, started: Any) -> None:
            dispatcher = started.data.get("dispatcher")
            what = announcements.get(dispatcher)
            if what:
                logging.getLogger("lcs_fast").warning(
                    "Compiling %s. This takes some 20 seconds, once; later runs use the cache.", what
                )
            if dispatcher in announcements and gc.isenabled():  # collecting would take a fifth of the time
                self.paused_for = dispatcher
                gc.disable()

        def on_end(self, ended: Any) -> None:
            if self.paused_for is not None and ended.data.get("dispatcher") is self.paused_for:
                self.paused_for = None
                gc.enable()

    event.register("numba:compile", Announcer())


_PRIVATE = hooks.attempt("options", _private_options) or {}
_OPTIONS = {"nogil": True, "error_model": "numpy", **_PRIVATE, **({"pipeline_class": COMPILER} if COMPILER else {})}
_INTERNAL_DISPATCHER = None if JIT_DISABLED else hooks.attempt("dispatcher", _make_internal_dispatcher)
_LINKS = LINKING_COMPILER and _INTERNAL_DISPATCHER and _PRIVATE  # what Python can call needs its machine code
_BLOCK_OPTIONS = _OPTIONS | ({"pipeline_class": LINKING_COMPILER} if _LINKS else {})
hooks.attempt("compile events", _listen_for_compilation)


def internal(function: Any, **options: Any) -> Any:
    """For compiled callers alone, which spares the compilation of a wrapper for Python."""
    if not (_INTERNAL_DISPATCHER and _PRIVATE):
        return numba.njit(**options)(function)
    dispatcher = numba.njit(**options | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True})(function)
    dispatcher.__class__ = _INTERNAL_DISPATCHER
    return dispatcher


def kernel(function: Function) -> Function:
    return internal(function, forceinline=True, **_BLOCK_OPTIONS)


def routine(function: Function) -> Function:
    return internal(function, forceinline=False, **_BLOCK_OPTIONS)


def callable_by_address(function: Function) -> Any:
    return internal(function, **_OPTIONS)


def callable_from_python(function: Function) -> Function:
    """An uncached build of `function`: user-chosen signatures could race on a shared cache index."""
    return numba.njit(**_OPTIONS)(function)


def entry(announce: str = "", for_python: bool = True) -> Callable[[Function], Function]:
    """Compile on first use and cache. Callers must always pass the same types."""
    options = _OPTIONS | ({"pipeline_class": ENTRY_COMPILER} if ENTRY_COMPILER else {})
    options |= {"no_cpython_wrapper": not for_python} if _PRIVATE else {}

    def decorate(function: Function) -> Function:
        if JIT_DISABLED:
            return function
        cache.name_for_cache(function)
        try:
            compiled = numba.njit(cache=True, **options)(function)
        except (RuntimeError, ValueError, OSError):  # no source file, or no writable folder
            compiled = numba.njit(**options)(function)
        cache.heal_cache(compiled)
        announcements[compiled] = announce
        return compiled

    return decorate
