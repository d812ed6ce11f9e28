"""Handles, and the functions that are compiled for a choice of classes."""

from typing import NamedTuple

import numba
import numpy as np
import pytest

from lcs_fast._base.arrays import new_record
from lcs_fast._compiler import jit
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.switch import switch
from lcs_fast._compiler.templates import call_routine, entry_template, separate_routine


class CanaryView(NamedTuple):
    table: np.ndarray
    counts: np.void
    numbers: tuple


def read_all(handle):
    view = opened(handle)
    view.counts.calls += 1
    return view.table[1][2], view.table.shape, view.numbers


def fill(values, value):
    if value < 0:
        raise ValueError("a negative value")
    for place in range(len(values)):
        values[place] = value


def fill_from(address, values, value):
    call_routine(address, values[1:], value)


fill.__module__ = fill_from.__module__ = "lcs_fast.canary"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(jit, "announcements", {})


def test_a_handle_gives_compiled_code_the_very_arrays_and_records():
    view = CanaryView(np.arange(6, dtype=np.float32).reshape(2, 3), new_record(calls=0), (True, -7, 0.25))
    assert jit.callable_from_python(read_all)(Handle(view)) == (5, (2, 3), (True, -7, 0.25))
    assert view.counts.calls == 1


@pytest.mark.parametrize("process", ["first", "second"])
def test_a_routine_is_called_by_its_address_and_its_errors_come_through(process):
    values = np.zeros(3)
    for _ in range(1 + (process == "second")):  # the second pair comes from the cache
        address = separate_routine(fill).compiled((), values, 0.0)
        call = entry_template()(fill_from).compiled((), address, values, 0.0)
    call(address, values, 2.0)
    assert values.tolist() == [0, 2, 2]
    with pytest.raises(ValueError, match="a negative value"):
        call(address, values, -1.0)
    with pytest.raises(RuntimeError, match="never compiled"):
        call(0, values, 1.0)
    assert sum(len(entry.stats.cache_hits) for entry in jit.announcements) == 2 * (process == "second")


def test_a_switch_on_a_constant_compiles_only_that_case():
    cases = [jit.kernel(lambda x: x + 1), jit.kernel(lambda x: x + 2)]
    choose = switch(cases)
    assert jit.callable_from_python(lambda x: choose(1, x))(5) == 7
    assert [len(case.signatures) for case in cases] == [0, 1]
