"""Numba's compiler, with a last step that suits short loops over lists of slots."""

from typing import Any

from llvmlite import ir
from numba import types

from lcs_fast._compiler import hooks

_ONE = ir.IntType(32)(1)


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index])
    return types.uint64 if isinstance(index, types.Integer) else index


def _without_wraparound(signature: Any) -> Any:
    """Numba lets only signed indices count from the end, at three instructions for each."""
    target, index, *rest = signature.args
    return signature.replace(args=(target, _unsigned(index), *rest)) if isinstance(target, types.Array) else signature


def _keep_loops_whole(module: Any, function: Any) -> None:
    """Keep LLVM from splitting each loop into an unrolled or vectorised part and a remainder.

    Our loops are short and of varying length, so a second exit is a second mispredicted branch: each split
    costs XCSF up to a tenth of its time. Kernels that gain from vectors ask for them, through `simd`.
    """
    hints = [
        ["llvm.loop.unroll.runtime.disable"],
        ["llvm.loop.vectorize.width", _ONE],
        ["llvm.loop.interleave.count", _ONE],
    ]
    described = [module.add_metadata(hint) for hint in hints]
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, *described  # LLVM wants a loop's description to begin with itself
    for block in function.blocks:
        if isinstance(block.terminator, ir.Branch):
            block.terminator.set_metadata("llvm.loop", loop)


def _make_compiler() -> Any:
    from numba.core import compiler, compiler_machinery, lowering, typed_passes

    @hooks.check_overrides
    class Lower(lowering.Lower):
        def lower_getitem(self, result: Any, expression: Any, target: Any, index: Any, signature: Any) -> Any:
            return super().lower_getitem(result, expression, target, index, _without_wraparound(signature))

        def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
            return super().lower_setitem(target, index, value, _without_wraparound(signature))

        def post_lower(self) -> None:
            super().post_lower()
            _keep_loops_whole(self.module, self.function)

    stock = typed_passes.NativeLowering

    @compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
    class Lowering(stock):  # type: ignore[misc, valid-type]
        _name = "lcs_fast_lowering"
        lowering_class = Lower

    def pipeline_for(state: Any) -> Any:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        place = [step for step, _ in pipeline.passes].index(stock)
        pipeline.passes[place] = Lowering, pipeline.passes[place][1]
        # These rewrite only array expressions, which need the runtime.
        pipeline.passes[:] = [step for step in pipeline.passes if step[0] is not typed_passes.NopythonRewrites]
        pipeline.finalize()
        return pipeline

    @hooks.check_overrides
    class Compiler(compiler.CompilerBase):
        def define_pipelines(self) -> list[Any]:
            return [pipeline_for(self.state)]

    if stock().lowering_class is not lowering.Lower:
        raise TypeError("its lowering has moved")
    pipeline_for(compiler.StateDict(flags=compiler.Flags(), func_ir=None))  # fails now rather than in a compilation
    return Compiler


COMPILER = hooks.attempt("lowering", _make_compiler)
