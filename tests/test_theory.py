import numpy as np
import pytest
from scipy.stats import binom

from lcs_fast import problems, theory
from lcs_fast.problems import multiplexer_rules


def test_covering_needs_the_factor_that_the_paper_drops():
    assert np.ceil(theory.covering_population(0.01, 2)) == 459
    assert theory.covering_probability(0.01, [200, theory.covering_bound(0.01, 2)]) == pytest.approx(
        [0.866, 0.99], abs=5e-4
    )
    assert theory.niche_distribution(np.arange(40), 30, 0.2) == pytest.approx(binom.pmf(np.arange(40), 30, 0.2))


@pytest.mark.parametrize("m", [1, 5])
def test_learning_time_is_the_sum_of_equation_13(m):
    goal = theory.volume_after_mutations(0.5, m)
    assert theory.mutations_needed(0.5, goal) == pytest.approx(m)
    assert theory.learning_time(0.5, goal) == pytest.approx(sum(1 / (0.5 * 0.5 * 0.75**i) for i in range(1, m + 1)))


def test_the_linear_functions_structure():
    dims = np.arange(1, 7)
    assert theory.linear_structure(1, dims) == pytest.approx([1 / 4, 1 / 3, 13 / 32, 7 / 15, 1199 / 2304, 239 / 420])
    assert theory.linear_structure(1, 501) == pytest.approx(
        theory.linear_structure(1, 500) * (501 / 500) ** 0.5, rel=1e-6
    )
    assert theory.gradient_for(100, [1, 2, 3, 6]) == pytest.approx([4, 0.3, 0.11425, 0.03786], rel=1e-3)
    structure = theory.linear_structure(theory.gradient_for(250, dims), dims)
    assert theory.minimal_population(structure, dims) == pytest.approx(250)
    assert theory.classifier_error(structure, theory.optimal_volume(structure, dims), dims) == pytest.approx(0.01)
    for side in (1, 0.1):
        assert theory.integrated_structure(problems.linear, 3, side) == pytest.approx(13 / 32, rel=0.01)


def test_the_success_model_and_real_stratifications():
    strata, (X, y) = np.array([2, 3, 4]), problems.multiplexer(6)
    assert theory.approximate_success(1 / 8, 8, 64, strata) == pytest.approx([0.75, 0.19, 0.01], abs=0.005)
    assert theory.success_probability(1 / 8, 8, 64, 2) == pytest.approx((1 - (7 / 8) ** 32) ** 16)
    simulated = [theory.simulated_success(multiplexer_rules(6, X, y), y, s, 10_000) for s in strata]
    assert simulated == pytest.approx([0.98, 0.59, 0.10], abs=0.03)
    assert (theory.safe_strata([1 / 8] * 8, 64), theory.safe_strata([1 / 16] * 16, 2048)) == (1, 15)
    assert theory.safe_strata([0.99 / 15] * 15 + [0.01], 2048) == 4


def test_the_cost_model_recovers_its_constants():
    strata, sizes = np.array([1, 2, 4, 8]), np.array([1000, 4000, 20_000])
    overheads = [theory.fit_overhead(strata, 3 * theory.relative_time(200 / size + 0.05, strata)) for size in sizes]
    model = theory.CostModel.fit(sizes, overheads)
    assert (model.c, model.d, model.speed_up(10, 8)) == pytest.approx((200, 0.05, 1))
    assert theory.equal_time_generations(100, 0.25, 4) == pytest.approx(100 * 4 / (1 + 0.25 * 3))


def test_impossible_arguments_are_named():
    with pytest.raises(ValueError, match=r"match_probability must lie in \[0, 1\], not 2"):
        theory.covering_probability([0.5, 2], 10)


def test_arguments_are_checked_however_they_are_passed():
    assert theory.minimal_population(dim=[1, 2], structure=0.1) == pytest.approx([10, 100])
    with pytest.raises(ValueError, match=r"target_error must lie in \(0, inf\), not 0"):
        theory.minimal_population(0.1, 2, target_error=0)
    with pytest.raises(TypeError, match="dim"):
        theory.minimal_population(0.1)
