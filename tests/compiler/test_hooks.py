"""A canary for each use of Numba's private parts. If one fails after an upgrade, results are right but slower."""

import gc
import re
from typing import NamedTuple

import numba
import numpy as np
import pytest

from lcs_fast import kernels
from lcs_fast._compiler import hooks, jit
from lcs_fast._compiler.bundles import bundled

NUMBERS = np.arange(5)


def llvm_of(compiled, *arguments):
    """The optimised code of the function itself, without its wrappers."""
    compiled(*arguments)
    (built,) = compiled.overloads.values()
    return str(built.library.get_function(built.fndesc.llvm_func_name))


def stock_and_ours(function, *arguments):
    return (llvm_of(build(function), *arguments) for build in (numba.njit, jit.callable_from_python))


def test_every_hook_is_active_and_has_a_canary_here():
    names = "lowering", "options", "dispatcher", "linking", "typing of checked kernels", "compile events", "cache files"
    assert hooks.active == dict.fromkeys((*names, "private routines", "bundles"), True)


def read(array, i):
    return array[i]


def write(array, i):
    array[i] = 0


@pytest.mark.parametrize("index", [1, (1, 1)], ids=["vector", "matrix"])
@pytest.mark.parametrize("access", [read, write])
def test_lowering_leaves_out_wraparound(access, index):
    stock, ours = stock_and_ours(access, np.zeros((2,) * np.size(index)), index)
    sign_test = re.compile(r"icmp slt i64 \S+, 0|ashr i64 \S+, 63")
    assert sign_test.search(stock) and not sign_test.search(ours)


def test_lowering_keeps_loops_whole():
    def total(array):
        result = 0
        for i in range(len(array)):
            result += array[i]
        return result

    stock, ours = (len(re.findall(r"= load (i64|<)", code)) for code in stock_and_ours(total, NUMBERS))
    assert stock > ours == 1


def test_lowering_keeps_variables_right_across_branches_and_loops():
    def walk(array, limit):
        first = array[0]
        if limit > 2:
            step = 2
        total = 0
        for value in array:
            previous = total
            total += value * step if limit > 2 else first
        return total + previous

    ours = jit.callable_from_python(walk)
    assert [ours(NUMBERS + 1, limit) for limit in (0, 3)] == [walk(NUMBERS + 1, limit) for limit in (0, 3)]


def test_options_turn_off_reference_counts():
    stock, ours = stock_and_ours(lambda array: array, NUMBERS)
    assert "NRT_incref" in stock and "NRT_incref" not in ours


def test_options_leave_out_the_wrappers_that_nobody_calls():
    def wrappers(build):
        compiled = build(lambda x: x + 1)
        compiled.compile((numba.int64,))
        (code,) = compiled.inspect_llvm().values()
        return set(re.findall(r"^define .*?@\S*?(cpython|cfunc)", code, re.MULTILINE))

    builds = numba.njit, jit.callable_from_python, jit.callable_by_address
    assert [wrappers(build) for build in builds] == [{"cpython", "cfunc"}, {"cpython"}, set()]


def test_the_dispatcher_compiles_once_for_all_integers():
    double = jit.routine(lambda x: 2 * x)
    assert numba.njit(lambda x: double(1) + double(2) + double(np.int32(x)) + double(np.uint8(x)))(5) == 26
    assert double.signatures == [(numba.int64,)]


def test_the_dispatcher_refuses_a_call_from_python():
    with pytest.raises(TypeError, match="read can only be called from compiled code"):
        jit.routine(read)(NUMBERS, 0)


@pytest.mark.parametrize(("build", "assembled"), [("kernel", False), ("routine", False), ("callable_by_address", True)])
def test_linking_makes_no_machine_code_for_building_blocks(build, assembled):
    block = getattr(jit, build)(lambda x: x + 1)
    assert numba.njit(lambda x: block(x))(1) == 2
    (built,) = block.overloads.values()
    assert bool(built.library.get_pointer_to_function(built.fndesc.llvm_func_name)) == assembled


def test_typing_shows_compiled_callers_the_bare_kernel():
    caller = numba.njit(lambda state: kernels.random_bits(state))
    caller(kernels.random_state(1))
    (built,) = caller.overloads.values()
    assert numba.typeof(kernels.random_bits.inlined) in built.type_annotation.typemap.values()


@pytest.fixture
def new_entry(tmp_path, monkeypatch):
    """Makes the same entry anew, as another process would, with its cache in `tmp_path`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(jit, "announcements", {})

    def make():
        @jit.entry(announce="a canary")
        def successor(x):
            return x + 1

        return successor

    return make


def test_private_routines_stay_calls_and_lose_their_unused_arguments(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(jit, "announcements", {})
    function = lambda array: array[0] + array[1]  # noqa: E731
    function.__module__ = "lcs_fast.canary"
    add = jit.routine(function)
    code = llvm_of(jit.entry()(lambda array: add(array)), NUMBERS)
    (arguments,) = re.findall(r"call fastcc .*canary\S*\((.*)\)", code)
    assert arguments.count(",") < 5  # Numba passes a result, an exception and the array's seven parts
    assert numba.njit(lambda array: add(array))(NUMBERS + 1) == 3


@bundled
class CanaryBundle(NamedTuple):
    first: np.ndarray
    second: np.ndarray


def test_bundles_are_passed_as_one_value():
    add = jit.callable_by_address(lambda pair: pair.first[1] + pair.second[2])
    assert numba.njit(lambda pair: add(pair))(CanaryBundle(NUMBERS, NUMBERS)) == 3
    (built,) = add.overloads.values()
    assert len(list(built.library.get_function(built.fndesc.llvm_func_name).arguments)) == 3


def test_compile_events_announce_only_a_real_compilation(new_entry, caplog):
    assert [new_entry()(1), new_entry()(1), numba.njit(lambda: 2)()] == [2, 2, 2]
    assert [message.partition(".")[0] for message in caplog.messages] == ["Compiling a canary"]
    assert gc.isenabled()


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_cache_files_that_are_cut_short_count_as_absent(new_entry, tmp_path, pattern):
    new_entry()(1)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:-9])
    for hits in (0, 1):
        successor = new_entry()
        assert (successor(1), len(successor.stats.cache_hits)) == (2, hits)
