import numpy as np
import pytest
from hypothesis import given
from scipy.stats import kstest

from lcs_fast import kernels
from tests.helpers import assert_frequencies, seeds
from tests.kernels import naive


@given(seeds)
def test_the_generator_is_numpys_sfc64(seed):
    state, oracle = kernels.random_state(seed), np.random.SFC64(seed)
    assert [kernels.random_bits(state) for _ in range(20)] == oracle.random_raw(20).tolist()
    assert [kernels.random_uniform(state) for _ in range(20)] == np.random.Generator(oracle).random(20).tolist()


def test_integers_are_uniform():
    state = kernels.random_state(0)
    assert_frequencies([kernels.random_below(state, 7) for _ in range(5000)], np.ones(7))


def test_normal_draws_are_normal():
    state = kernels.random_state(0)
    assert kstest([kernels.random_normal(state) for _ in range(5000)], "norm").pvalue > 1e-3


@pytest.mark.parametrize(
    ("fitness", "numerosity", "fraction"),
    [
        ([0.1, 0.9], [1, 20], 0.4),
        ([0.01, 0.9], [1, 20], 0.05),
        ([0.2, 0.4, 0.1, 0.3, 0.05], [2, 4, 1, 1, 3], 0.2),  # three tie
        ([0.5, 0.4], [1, 1], 0.01),
        ([0.2, 0.4], [1, 1], 1.0),
    ],
)
def test_tournament_frequencies(fitness, numerosity, fraction):
    state, arrays = (kernels.random_state(1), (np.arange(len(fitness)), np.array(fitness), np.array(numerosity)))
    pairs = np.array([kernels.select_tournament_pair(state, *arrays, fraction, np.zeros(5)) for _ in range(8000)])
    odds = naive.tournament_odds(fitness, numerosity, fraction)
    assert_frequencies(pairs @ [len(odds), 1], np.outer(odds, odds).ravel())


def test_roulette_selection_frequencies():
    state, fitness = kernels.random_state(2), np.array([0.1, 0.0, 0.6, 9.0, 0.3])
    draws = [kernels.select_roulette(state, np.array([0, 1, 2, 4]), fitness) for _ in range(5000)]
    assert_frequencies(draws, [0.1, 0, 0.6, 0, 0.3])


@pytest.mark.parametrize("size", [3, 8, 70, 5000])
def test_the_wheel_keeps_no_trace_of_votes_thirty_orders_larger(size):
    random, state, wheel = np.random.default_rng(size), kernels.random_state(3), kernels.new_wheel(size)
    assert kernels.spin_wheel(state, wheel) == -1
    used = np.unique([0, size - 1, *random.integers(size, size=30)])
    for _ in range(100):
        members = random.permutation(used)[: random.integers(1, len(used))]
        kernels.set_votes(wheel, members, 10 ** random.uniform(0, 30, len(members)))
    votes = np.zeros(size)
    votes[used[1:]] = random.uniform(0.5, 2, len(used) - 1)
    for members in np.array_split(used, 3):
        kernels.set_votes(wheel, members, votes[members])
    assert_frequencies([kernels.spin_wheel(state, wheel) for _ in range(6000)], votes)
