"""The p-values hold for the whole search. `benchmarks/screening.py` measures their rates more closely."""

import numpy as np
import pytest

from benchmarks.screening import NOISE, lowest_noise_p_value
from lcs_fast.screening import pair_scores, screen


@pytest.mark.parametrize("name", NOISE)
def test_noise_is_seldom_significant(name):
    p_values = np.array([lowest_noise_p_value(name, seed, rows=300, columns=30) for seed in range(8)])
    assert (p_values <= 0.05).sum() <= 2
    assert p_values.min() > 1e-3


def test_the_p_values_are_near_those_of_a_full_permutation_test():
    random = np.random.default_rng(0)
    X = random.integers(3, size=(300, 40))
    y = random.integers(2, size=300)
    found = screen(X, y, order=2)
    best = [pair_scores(X, random.permutation(y), n_jobs=1).max() for _ in range(200)]
    # The tail falls by a factor of e for each unit of score.
    p_value = found.p_values.min() * np.exp(found.scores.max() - np.quantile(best, 0.9))
    assert 0.05 < p_value < 0.4


def test_the_seed_moves_only_the_p_values():
    X = np.random.default_rng(0).integers(2, size=(60, 20))
    first, again, other = (screen(X, X[:, 0], seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.scores, other.scores)
    assert first.p_values[0] == again.p_values[0] != other.p_values[0]
    with pytest.raises(ValueError, match="alpha"):
        first.significant(5)
