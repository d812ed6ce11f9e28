"""The kernels as another project uses them."""

import doctest
import inspect
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from lcs_fast import kernels
from lcs_fast.gassist.ga.fitness import exception_length

FUNCTIONS = [name for name in kernels.__all__ if callable(getattr(kernels, name))]
COMPILED = [name for name in FUNCTIONS if hasattr(getattr(kernels, name), "inlined")]
# The others that take stretches only copy, compare or overwrite them, or bring them within limits.
MEASURING = [n for n in COMPILED if {"shape", "stretches"} <= {*inspect.signature(getattr(kernels, n)).parameters}]
ROOT = Path(__file__).parents[2]


def examples_of(name, **replacements):
    names = {"np": np, **vars(kernels), **replacements}
    return doctest.DocTestParser().get_doctest(getattr(kernels, name).__doc__, names, name, None, 0)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_in_the_docstring_is_true(name):
    result = doctest.DocTestRunner().run(examples_of(name))
    assert result.attempted and not result.failed


def example_call(name):
    calls, kernel = [], getattr(kernels, name)
    examples = examples_of(name, **{name: lambda *arguments: calls.append(arguments) or kernel(*arguments)})
    doctest.DocTestRunner().run(examples)
    return kernel, calls[0]


@pytest.mark.parametrize("name", COMPILED)
def test_arguments_of_another_rank_or_type_are_refused(name):
    kernel, call = example_call(name)
    for place, argument in enumerate(call):
        wrongs = "1", None
        if isinstance(argument, np.ndarray):
            swapped = argument.astype(argument.dtype.newbyteorder() if argument.itemsize > 1 else object)
            other_floats = argument.astype(np.float64 if argument.dtype == np.float32 else np.float32)
            wrongs = argument[None], other_floats, argument.tolist(), swapped, np.ma.array(argument)
        for wrong in wrongs:
            with pytest.raises((TypeError, ValueError), match="must"):
                kernel(*call[:place], wrong, *call[place + 1 :])


@pytest.mark.parametrize("name", COMPILED)
def test_a_read_only_array_is_only_read_or_gets_a_short_error(name):
    kernel, call = example_call(name)
    arguments = [a.copy() if isinstance(a, np.ndarray) else a for a in call]
    arrays = {k: a for k, a in zip(inspect.signature(kernel).parameters, arguments, strict=True) if hasattr(a, "flags")}
    for array in arrays.values():
        array.flags.writeable = False
    while True:
        try:
            kernel(*arguments)
            break
        except ValueError as error:
            arrays.pop(str(error).removesuffix(" must be writable")).flags.writeable = True
    for key, original in zip(inspect.signature(kernel).parameters, call, strict=True):
        assert key not in arrays or np.array_equal(arrays[key], original)


@pytest.mark.parametrize("stretch", [0, -1, np.nan])
@pytest.mark.parametrize("name", MEASURING)
def test_stretches_must_be_above_0(name, stretch):
    kernel, call = example_call(name)
    inspect.signature(kernel).bind(*call).arguments["stretches"][:] = stretch
    with pytest.raises(ValueError, match="stretches must be above 0"):
        kernel(*call)


def test_an_output_cannot_overwrite_the_slots_that_were_checked():
    members, ones = np.array([1, 1]), np.ones(2)
    with pytest.raises(ValueError, match="experience must not share memory with members"):
        kernels.update_errors(members, ones, 0.1, np.ones(2, int), members, ones.copy(), ones.copy())


def test_an_internal_kernel_refuses_a_call_from_python():
    assert numba.njit(lambda share: exception_length(share))(0.5) > 0
    with pytest.raises(TypeError, match="exception_length can only be called from compiled code"):
        exception_length(0.5)


LANES = kernels.new_table(1, 1)[0]
READ_ONLY_LANES = np.frombuffer(bytes(128), np.uint64).reshape(1, 16)
CONDITIONS = np.zeros((4, 2)), np.ones((4, 2)), np.zeros((4, 0, 0))
GENES = *CONDITIONS[:2], np.zeros((4, 0)), CONDITIONS[2]
NO_ROTATIONS = *CONDITIONS[:2], np.zeros((4, 1)), CONDITIONS[2]
NO_ANGLES = *GENES[:3], np.zeros((4, 2, 2))
LARGER_ROTATIONS = *CONDITIONS[:2], np.zeros((4, 3)), np.zeros((4, 3, 3))
STATE, COPIES = kernels.random_state(0), np.ones(4, int)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("distance", (0, *CONDITIONS, 4, np.zeros(2))),
        ("distance", (0, *CONDITIONS, 0, np.zeros(3))),
        ("distance", (kernels.ROTATING_ELLIPSOID, *CONDITIONS, 0, np.zeros(2))),
        ("match_scan", (0, *CONDITIONS, np.ones(4, int), np.zeros(2), np.zeros(3, int))),
        ("match_index", (kernels.new_index(9, 2), 0, *CONDITIONS, np.zeros(2), np.zeros(4, int))),
        ("index_remove", (kernels.new_index(9, 2), 9)),
        ("set_votes", (kernels.new_wheel(8), np.array([8]), np.ones(1))),
        ("spin_wheel", (kernels.random_state(0), np.ones(32))),
        ("select_roulette", (kernels.random_state(0), np.array([-1]), np.ones(2))),
        ("select_roulette", (kernels.random_state(0), np.zeros(0, int), np.ones(2))),
        ("pack_attribute", (kernels.new_table(5, 3), 1, 2, np.zeros(5, int))),
        ("pack_attribute", (kernels.new_table(5, 3), 0, 2, np.full(5, 2))),
        ("pack_attribute", (kernels.new_table(5, 210), np.uint8(200), 100, np.zeros(5, int))),
        ("match_rules", (LANES, 0, np.array([0]), np.zeros((1, 2), int), np.array([9, -4]), LANES)),
        ("match_rules", (LANES, 0, np.array([0]), np.zeros((1, 2), int), np.array([0, 1]), READ_ONLY_LANES)),
        ("set_votes", (kernels.new_wheel(8), np.array([0]), np.array([np.nan]))),
        ("share_index", (None,)),
        ("match_rules", (LANES, 0, np.array([0]), np.zeros((1, 2), int), np.array([0]), LANES)),
        ("match_rules", (LANES, 0, np.array([0]), np.zeros((1, 2), int), np.array([0, 2]), LANES)),
        ("match_rules", (LANES, 0, np.array([0]), np.zeros((1, 2), int), np.array([-1, 1]), LANES)),
        ("more_general", (0, *CONDITIONS, 4, 0)),
        ("more_general", (0, *CONDITIONS, 0, -1)),
        ("more_general", (4, *CONDITIONS, 0, 1)),
        ("more_general", (kernels.ROTATING_RECTANGLE, *CONDITIONS, 0, 1)),
        ("cover_condition", (STATE, *GENES, 4, np.zeros(2), 0.1, 0.1)),
        ("cover_condition", (STATE, *GENES, 0, np.zeros(3), 0.1, 0.1)),
        ("cover_condition", (STATE[:3], *GENES, 0, np.zeros(2), 0.1, 0.1)),
        ("cross_conditions", (STATE, *GENES, -1, 0)),
        ("cross_conditions", (STATE, *GENES, 0, 4)),
        ("mutate_condition", (STATE, *GENES, 4, 1.0)),
        ("mix_predictions", (np.ones(3), np.ones((2, 1)), np.zeros(1))),
        ("mix_predictions", (np.ones(2), np.ones((2, 1)), np.zeros(2))),
        ("insert_condition", (kernels.new_slots(5), *GENES, COPIES, 0)),
        ("insert_condition", (kernels.new_slots(3), *GENES, COPIES, 4)),
        ("insert_condition", (kernels.new_slots(3), *GENES, COPIES[:3], 3)),
        ("find_identical", (kernels.new_slots(5), *GENES[:3], 0, -1)),
        ("find_identical", (kernels.new_slots(3), *GENES[:3], 4, -1)),
        ("delete_copy", (kernels.new_slots(3), COPIES, 4)),
        *(
            case
            for genes in (NO_ROTATIONS, NO_ANGLES, LARGER_ROTATIONS)
            for case in [
                ("cover_condition", (STATE, *genes, 0, np.zeros(2), 0.1, 0.1)),
                ("cross_conditions", (STATE, *genes, 0, 1)),
                ("mutate_condition", (STATE, *genes, 0, 1.0)),
                ("insert_condition", (kernels.new_slots(3), *genes, COPIES, 3)),
            ]
        ),
    ],
)
def test_calls_that_would_leave_an_array_are_refused(name, arguments):
    with pytest.raises(ValueError):
        getattr(kernels, name)(*arguments)


@pytest.mark.parametrize("weights", [[], [0, 0], [2, -1], [1, np.nan]])
def test_weights_that_give_no_mean_are_refused(weights):
    with pytest.raises(ValueError, match="weights must"):
        kernels.mix_predictions(np.array(weights, float), np.ones((2, 1)), np.zeros(1))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8])
def test_members_must_be_able_to_hold_every_slot(dtype):
    conditions = np.zeros((300, 1)), np.ones((300, 1)), np.zeros((300, 0, 0))
    with pytest.raises(TypeError, match="members must"):
        kernels.match_scan(0, *conditions, np.ones(300, int), np.zeros(1), np.zeros(300, dtype))


USER_MODULE = """
import numba, numpy as np
from lcs_fast.kernels import ELLIPSOID, match_scan, random_state, random_uniform

@numba.njit(parallel=True, cache=True, nogil=True)
def count(centres, stretches, rotations, states):
    counts, numerosity = np.zeros(len(states), np.int64), np.ones(len(centres), np.int64)
    for i in numba.prange(len(states)):
        x, members = np.array([random_uniform(states[i])]), np.empty(len(centres), np.int64)
        counts[i] = match_scan(ELLIPSOID, centres, stretches, rotations, numerosity, x, members)
    return counts

states = np.array([random_state(seed) for seed in range(4)])
counts = count(np.array([[0.0], [0.5]]), np.array([[2.0], [2.0]]), np.zeros((2, 0, 0)), states)
print(counts.tolist(), len(count.stats.cache_hits))
"""


def test_another_project_can_use_prange_and_the_cache(tmp_path):
    (tmp_path / "user.py").write_text(USER_MODULE)
    command, environment = (
        [sys.executable, "-W", "error", tmp_path / "user.py"],
        os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    outputs = [
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout for _ in range(2)
    ]
    assert outputs == ["[2, 2, 2, 2] 0\n", "[2, 2, 2, 2] 1\n"]


def test_inner_loops_use_vectors_and_count_no_references():
    @numba.njit
    def user(block, rules, exclusions, starts, matches, weights, gains, row):
        kernels.match_rules(block, 0, rules, exclusions, starts, matches)
        return kernels.rls_update(weights, gains, 0, row, row, 1.0, row, row)

    lanes, whole = np.zeros((1, 16), np.uint64), np.zeros(2, np.int64)
    user(lanes, whole, np.zeros((1, 2), np.int64), whole, lanes, np.zeros((1, 4, 4)), np.zeros((1, 4, 4)), np.zeros(4))
    code = user.inspect_llvm(user.signatures[0])
    assert "and <16 x i64>" in code and "fmul <4 x double>" in code
    for kernel in (kernels.match_rules.inlined, kernels.rls_update.inlined):
        assert not any("call void @NRT_incref" in text for text in kernel.inspect_llvm().values())


def test_the_example_xcs_learns_the_multiplexer_in_under_60_lines(capsys):
    example = ROOT / "examples/ternary_xcs.py"
    runpy.run_path(str(example), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) > 0.99
    assert len(example.read_text(encoding="utf-8").splitlines()) < 60


def test_the_example_learner_learns():
    output = subprocess.run(
        [sys.executable, ROOT / "examples/rule_classifier.py"], capture_output=True, text=True, check=True
    )
    assert float(output.stdout.split()[-1]) > 0.9
