"""How building blocks get into the functions that Python calls."""

from typing import Any

import llvmlite.binding

from lcs_fast._compiler import hooks
from lcs_fast._compiler.lowering import COMPILER

_ENVIRONMENT = "_ZN08NumbaEnv"
_OURS = "_ZN8lcs_fast"


def _simplify(library: Any, module: Any) -> None:
    """Do the little that a function needs before it is inlined. Numba would run all the passes on it, twice."""
    module.data_layout = library._codegen._data_layout
    passes = llvmlite.binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, library._codegen._pass_builder())


def _make_compiler() -> Any:
    """Numba would optimise and assemble each block, and do both again in every caller: a quarter of the wait."""
    from numba.core.codegen import JITCodeLibrary, JITCPUCodegen

    @hooks.check_overrides
    class LinkOnlyLibrary(JITCodeLibrary):
        callees: tuple[Any, ...] = ()  # the libraries of all that it reaches, each after its own callees
        _optimize_functions = _simplify

        def add_linking_library(self, library: Any) -> None:
            """Only the outermost caller links them."""
            library._ensure_finalized()
            self.callees = tuple(dict.fromkeys((*self.callees, *getattr(library, "callees", ()), library)))

        def _get_module_for_linking(self) -> Any:
            whole = super()._get_module_for_linking().clone()
            for callee in reversed(self.callees):
                whole.link_in(JITCodeLibrary._get_module_for_linking(callee), preserve=True)
            return whole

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

    _ = JITCodeLibrary._finalize_dynamic_globals, JITCPUCodegen._add_module, JITCPUCodegen._pass_builder
    return LinkingCompiler


def _make_entry_compiler() -> Any:
    from numba.core.codegen import JITCodeLibrary, JITCPUCodegen

    _ = JITCPUCodegen._pass_builder, JITCPUCodegen._module_pass_manager
    linked = llvmlite.binding.Linkage.linkonce_odr
    add_attribute = llvmlite.binding.ValueRef.add_function_attribute
    keep_machine_code = JITCodeLibrary.enable_object_caching
    # The llvmlite of Numba 0.62 gives the attribute to the return value, which would fail only in a compilation.
    trial = llvmlite.binding.parse_assembly("define i32 @trial() { ret i32 0 }")
    add_attribute(trial.get_function("trial"), "noinline")
    trial.verify()

    @hooks.check_overrides
    class WholeLibrary(JITCodeLibrary):
        _optimize_functions = _simplify

        def _optimize_final_module(self) -> None:
            """Numba passes a tuple as all its scalars. LLVM drops the unused ones only from private functions."""
            for function in self._final_module.functions:
                if function.linkage == linked and function.name.startswith(_OURS):
                    # The loader would give even a private function to any later caller that knows its name.
                    function.linkage = "internal"
                    function.name = f"{function.name}.{self.name}"
                    if not any(b"alwaysinline" in attribute for attribute in function.attributes):
                        add_attribute(function, "noinline")
            passes, builder = self._codegen._module_pass_manager()  # without Numba's first round, for references
            passes.run(self._final_module, builder)

    class EntryCompiler(COMPILER):  # type: ignore[misc, valid-type]
        def define_pipelines(self) -> list[Any]:
            self.state.library = WholeLibrary(self.state.targetctx.codegen(), self.state.func_id.unique_name)
            keep_machine_code(self.state.library)
            return super().define_pipelines()

    return EntryCompiler


ENTRY_COMPILER = hooks.attempt("private routines", _make_entry_compiler) if COMPILER else None
LINKING_COMPILER = hooks.attempt("linking", _make_compiler) if COMPILER else None
