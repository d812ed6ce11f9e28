"""Quick local comparisons of the kernels: pytest benchmarks/micro.py"""

import pytest

from benchmarks.suite.kernel_loops import PLAIN, SHAPED, timed_call


@pytest.mark.parametrize(
    ("name", "shape"), [(name, 0) for name in PLAIN] + [(name, s) for name in SHAPED for s in range(4)]
)
def test_kernel(benchmark, name, shape):
    assert benchmark(timed_call(name, shape)) >= 0
