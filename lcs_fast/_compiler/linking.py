"""Building blocks are only ever linked into their callers, so they need no machine code of their own.

Numba would optimise and assemble each of them, and then do both again in every caller. That is a quarter of the wait.
"""

from typing import Any

import llvmlite.binding

from lcs_fast._compiler import hooks
from lcs_fast._compiler.lowering import COMPILER

_ENVIRONMENT = "_ZN08NumbaEnv"


def _make_compiler() -> Any:
    from numba.core.codegen import JITCodeLibrary, JITCPUCodegen

    @hooks.check_overrides
    class LinkOnlyLibrary(JITCodeLibrary):
        def _optimize_final_module(self) -> None:
            """The caller optimises it, once it is linked in."""

        def _finalize_final_module(self) -> None:
            """Numba stores a pointer in a variable of each function, so those alone must exist."""
            self._finalize_dynamic_globals()
            names = [v.name for v in self._final_module.global_variables if v.name.startswith(_ENVIRONMENT)]
            stub = llvmlite.binding.parse_assembly("\n".join(f'@"{name}" = common global i64 0' for name in names))
            self._codegen._add_module(stub)
            self._codegen._engine.finalize_object()
            self._finalized = True

    class LinkingCompiler(COMPILER):  # type: ignore[misc, valid-type]
        def define_pipelines(self) -> list[Any]:
            self.state.library = LinkOnlyLibrary(self.state.targetctx.codegen(), "building block")
            return super().define_pipelines()

    for owner, name in ((JITCodeLibrary, "_finalize_dynamic_globals"), (JITCPUCodegen, "_add_module")):
        getattr(owner, name)
    return LinkingCompiler


LINKING_COMPILER = hooks.attempt("linking", _make_compiler) if COMPILER else None
