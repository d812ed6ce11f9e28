"""The samples of a function, however many blocks are drawn together."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import problems
from lcs_fast.michigan import BLOCK, RowByRow, block_random
from lcs_fast.michigan.sampling import Samples

LOW = np.array([-1.0, 0.0])
HIGH = np.array([2.0, 1.0])
product = numba.njit(lambda x: x[0] * x[1])
FUNCTIONS = [(RowByRow(function), function) for function in problems.FUNCTIONS.values()]
FUNCTIONS += [(product, lambda X: X[:, 0] * X[:, 1])]


def block_by_block(function, seed, count):
    points = [block_random(seed, block).random((BLOCK, 2)) for block in range(count)]
    return np.vstack(points), np.hstack([function(LOW + block * (HIGH - LOW)) for block in points])


def taken(function, seed, first, end, most):
    samples = Samples(function, seed, LOW, HIGH, 1)
    pieces = []
    while first < end:
        pieces.append(samples.take(first, min(most, end - first), end - first))
        first += len(pieces[-1][0])
    return map(np.vstack, zip(*pieces, strict=True))


@pytest.mark.parametrize(("function", "plain"), FUNCTIONS)
@settings(max_examples=5, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**128 - 1), first=st.integers(0, 2 * BLOCK), most=st.integers(500, 10 * BLOCK))
def test_they_are_those_of_single_blocks(function, plain, seed, first, most):
    end = 7 * BLOCK - 5
    points, values = taken(function, seed, first, end, most)
    wanted_points, wanted_values = block_by_block(plain, seed, 7)
    np.testing.assert_array_equal(points, wanted_points[first:end])
    np.testing.assert_array_equal(values[:, 0], wanted_values[first:end])


def test_only_a_function_that_treats_rows_alone_gets_several_blocks():
    lengths = []

    def counting(X):
        lengths.append(len(X))
        return X[:, 0].copy()

    taken(counting, 0, 0, 20 * BLOCK, BLOCK)
    assert lengths == [BLOCK] * 20
    lengths.clear()
    taken(RowByRow(counting), 0, 0, 20 * BLOCK, BLOCK)
    assert sum(lengths) == 20 * BLOCK and len(lengths) < 20
