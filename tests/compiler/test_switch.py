from typing import NamedTuple

import numba
import pytest

from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.switch import generic, switch


@kernel
def add(a, b):
    return a + b


@kernel
def subtract(a, b):
    return a - b


@kernel
def multiply(a, b):
    return a * b


@pytest.mark.parametrize(
    ("functions", "results"), [([add], [10]), ([add, subtract, add, multiply, subtract], [10, 4, 10, 21, 4])]
)
def test_each_kind_gets_its_function_and_an_unknown_kind_is_an_error(functions, results):
    chosen = switch(functions)
    call = numba.njit(lambda kind: chosen(kind, 7, 3))
    assert [call(kind) for kind in range(len(functions))] == results
    for unknown in (len(functions), -1, 63, 64):
        with pytest.raises(ValueError, match="unknown kind"):
            call(unknown)


@generic
def area(figure, scale):
    return -1.0


class SwitchSquare(NamedTuple):
    side: float

    @kernel
    def area(self, scale):
        return scale * self.side**2


class SwitchLine(NamedTuple):
    side: float


def test_a_generic_kernel_calls_its_arguments_method_or_else_its_own_body():
    call = numba.njit(lambda figure: area(figure, 2))
    assert (call(SwitchSquare(3.0)), call(SwitchLine(3.0))) == (18, -1)
