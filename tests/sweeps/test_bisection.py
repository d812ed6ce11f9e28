import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast.sweeps import GaveUpError, bisect
from lcs_fast.sweeps.search import bisection
from tests.sweeps.simulated import simulate


def answer(smallest, estimate=None):
    search, start = (bisection.by_doubling, ()) if estimate is None else (bisection.from_estimate, [estimate])
    found, trials = simulate(search, lambda size, _: 2.0 * (size < smallest), *start, runs=1)
    return found.value, [line["value"] for line in trials.trail]


def test_the_appendix_step_by_step():
    assert answer(1700) == (1728, [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 1536, 1792, 1664, 1728])


@settings(max_examples=300)
@given(st.integers(3, 10**6), st.none() | st.floats(0, 1e9) | st.just(float("inf")))
def test_the_answer_learns_and_a_size_within_five_percent_failed(smallest, estimate):
    found, tried = answer(smallest, estimate=estimate)
    failed = max([2] + [size for size in tried if size < smallest])
    assert found in tried and smallest <= found <= max(failed / 0.95, failed + 1) and len(set(tried)) == len(tried)


def test_giving_up_names_the_limit():
    with pytest.raises(GaveUpError, match="population_size up to 100 met"):
        bisect(gradient=5, iterations=2000, runs=2, highest=100)


@pytest.mark.parametrize("runs", [1, pytest.param(10, marks=pytest.mark.long)])
def test_the_papers_problem_needs_about_eighteen_times_the_ideal_population(runs):
    row = bisect(dim=2, gradient=0.3, start="theory", runs=runs)
    assert 1500 <= row["population_size"] <= 2200 and row["worst_error"] < 0.01


def test_threads_do_not_change_the_answer():
    one, three = (bisect(n_min=5, iterations=10_000, runs=3, jobs=jobs) for jobs in (1, 3))
    assert one == three
