"""Where an XCSF iteration's time goes: the engine's own steps, each between two readings of the cycle counter."""

import types
from unittest import mock

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from benchmarks.report import main
from benchmarks.suite.workloads import peer_workloads, samples, sine_workloads
from lcs_fast import XCSF
from lcs_fast._compiler.jit import callable_from_python, kernel
from lcs_fast.xcsf import loop

# The names that the loop calls.
STEPS = {
    "matching": ["form_match_set", "add_cover"],
    "predictors": ["teach_and_mix"],
    "errors, fitness and votes": ["update_statistics"],
    "GA and deletion": ["ga_is_due", "run_ga"],
}
CYCLES = np.zeros(len(STEPS), np.int64)


@intrinsic
def _cycles(typing):
    def generate(context, builder, signature, args):
        kind = ir.FunctionType(ir.IntType(64), [])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.readcyclecounter"), [])

    return numba.int64(), generate


@intrinsic
def _add_at(typing, address, amount):
    def generate(context, builder, signature, args):
        pointer = builder.inttoptr(args[0], ir.IntType(64).as_pointer())
        builder.store(builder.add(builder.load(pointer), args[1]), pointer)

    return numba.none(numba.int64, numba.int64), generate


def _timed(step, address):
    def timed(*arguments):
        _add_at(address, -_cycles())
        result = step(*arguments)
        _add_at(address, _cycles())
        return result

    return kernel(timed)


def iteration():
    timed = {
        name: _timed(getattr(loop, name), CYCLES[place:].ctypes.data)
        for place, names in enumerate(STEPS.values())
        for name in names
    }
    timed_loop = callable_from_python(types.FunctionType(loop.learn_rows.function.__code__, vars(loop) | timed))
    for name, (params, dim, function) in (peer_workloads() | sine_workloads()).items():
        CYCLES[:] = 0
        with mock.patch.object(loop.learn_rows, "compiled", lambda *examples: timed_loop):
            XCSF(params, dim, seed=1).learn(*samples(dim, function, 50_000))
        yield {"workload": name} | {
            step: f"{share:.0%}" for step, share in zip(STEPS, CYCLES / CYCLES.sum(), strict=True)
        }


if __name__ == "__main__":
    main(__doc__, {"iteration": iteration})
