"""Where an XCSF iteration's time goes: the engine's own steps, with a cycle counter between them."""

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from benchmarks.report import main
from benchmarks.suite.workloads import peer_workloads, samples
from lcs_fast import XCSF
from lcs_fast._compiler.jit import callable_from_python
from lcs_fast.xcsf.buffers import ITERATION
from lcs_fast.xcsf.evolution import cover, ga_is_due, run_ga
from lcs_fast.xcsf.loop import _match, _update_statistics
from lcs_fast.xcsf.predictors import update_predictors

STEPS = "matching", "predictors", "errors, fitness and votes", "GA and deletion"


@intrinsic
def _cycles(typing):
    def generate(context, builder, signature, args):
        kind = ir.FunctionType(ir.IntType(64), [])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.readcyclecounter"), [])

    return numba.int64(), generate


@callable_from_python
def _timed_learning(settings, state, work, X, y, clocks):
    for row in range(len(X)):
        state.counts[ITERATION] += 1
        clocks[row, 0] = _cycles()
        count = _match(settings, state, work, X[row], False)
        if count == 0:
            work.members[0], count = cover(settings, state, X[row], y[row]), 1
        members, clocks[row, 1] = work.members[:count], _cycles()
        update_predictors(settings, state.classifiers, work, members, X[row], y[row])
        clocks[row, 2] = _cycles()
        copies = _update_statistics(settings, state, members, work.member_values)
        clocks[row, 3] = _cycles()
        if ga_is_due(settings, state.classifiers, members, copies, state.counts[ITERATION]):
            run_ga(settings, state, work, members, X[row])
        clocks[row, 4] = _cycles()


def iteration():
    for name, (params, dim, function) in peer_workloads().items():
        model, (X, y), clocks = (XCSF(params, dim, seed=1), samples(dim, function, 100_000), np.ones((100_000, 5), int))
        _timed_learning(model._settings, model._state, model._work, X, y.reshape(-1, 1), clocks)
        cycles = np.diff(clocks).sum(axis=0)
        yield {"workload": name} | {
            step: f"{share:.0%}" for step, share in zip(STEPS, cycles / cycles.sum(), strict=True)
        }


if __name__ == "__main__":
    main(__doc__, "performance.md", {"iteration": iteration})
