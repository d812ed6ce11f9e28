"""Numba's compiler, without the work that kernels do not need, and with a last step that suits short loops."""

from collections import Counter
from typing import Any

from llvmlite import ir
from numba import types

from lcs_fast._compiler import hooks

_ONE = ir.IntType(32)(1)
# Kernels have no array expressions, inner functions, `with` blocks or literal arguments.
_NEEDLESS_PASSES = {
    "DeadBranchPrune",
    "FindLiterallyCalls",
    "InlineClosureLikes",
    "LiteralPropagationSubPipelinePass",
    "LiteralUnroll",
    "MakeFunctionToJitFunction",
    "NopythonRewrites",
    "RewriteSemanticConstants",
    "WithLifting",
}

_resolved_calls: dict[Any, Any] = {}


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


def _assigned_before_all_uses(blocks: dict[int, Any]) -> set[str]:
    """Return the variables that need no place on the stack. LLVM is slow to take a large tuple off it again."""
    from numba.core import analysis
    from numba.core.ir import Assign

    dominators = analysis.compute_cfg_from_blocks(blocks).dominators()
    assignments = [(step.target.name, label) for label, block in blocks.items() for step in block.find_insts(Assign)]
    counts = Counter(name for name, _ in assignments)
    origins = {name: label for name, label in assignments if counts[name] == 1}
    for label, names in analysis.compute_use_defs(blocks).usemap.items():
        for name in names & origins.keys():
            if not (origins[name] < label and origins[name] in dominators[label]):  # blocks are lowered by label
                del origins[name]
    return origins.keys() - analysis.must_use_alloca(blocks)


class _RememberingTypes:
    """A typing context that resolves each call once. Numba tries every overload of an operator at every use."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(keywords).items())
        if call not in _resolved_calls:
            _resolved_calls[call] = self._context.resolve_function_type(function, arguments, keywords)
        return _resolved_calls[call]


def _make_compiler() -> Any:
    from numba.core import compiler, compiler_machinery, lowering, typed_passes
    from numba.core.ir import Del

    @hooks.check_overrides
    class Lower(lowering.Lower):
        def lower_getitem(self, result: Any, expression: Any, target: Any, index: Any, signature: Any) -> Any:
            return super().lower_getitem(result, expression, target, index, _without_wraparound(signature))

        def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
            return super().lower_setitem(target, index, value, _without_wraparound(signature))

        def _find_singly_assigned_variable(self) -> None:
            super()._find_singly_assigned_variable()
            if not self.context.enable_nrt:
                self._singly_assigned_vars |= _assigned_before_all_uses(self.func_ir.blocks)

        def lower_block(self, block: Any) -> None:
            """Where no references are counted, deleting a variable means nothing."""
            if self.context.enable_nrt:
                super().lower_block(block)
                return
            for statement in block.body:
                self.loc = statement.loc
                if not isinstance(statement, Del):
                    self.lower_inst(statement)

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
        pipeline.passes[:] = [step for step in pipeline.passes if step[0].__name__ not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return pipeline

    @hooks.check_overrides
    class Compiler(compiler.CompilerBase):
        def define_pipelines(self) -> list[Any]:
            self.state.typingctx = _RememberingTypes(self.state.typingctx)
            return [pipeline_for(self.state)]

    if stock().lowering_class is not lowering.Lower:
        raise TypeError("its lowering has moved")
    pipeline_for(compiler.StateDict(flags=compiler.Flags(), func_ir=None))  # fails now rather than in a compilation
    return Compiler


COMPILER = hooks.attempt("lowering", _make_compiler)
