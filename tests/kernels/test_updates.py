import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from tests.helpers import seeds
from tests.kernels import naive


@given(seed=seeds, k=st.integers(1, 13), outputs=st.integers(1, 3), forgetting=st.sampled_from([1.0, 0.95]))
def test_rls_follows_its_twin_and_stays_symmetric(seed, k, outputs, forgetting):
    random = np.random.default_rng(seed)
    weights, gains, residuals = (
        random.normal(size=(2, outputs, k)),
        100 * np.stack([np.eye(k)] * 2),
        np.zeros(outputs),
    )
    twin = weights[1].copy(), gains[1].copy()
    for features, y in zip(random.normal(size=(20, k)), random.normal(size=(20, outputs)), strict=True):
        before = y - twin[0] @ features
        remaining = kernels.rls_update(weights, gains, 1, features, y, forgetting, residuals, np.zeros(k))
        twin = naive.rls(*twin, features, y, forgetting)
        np.testing.assert_allclose(residuals, before, atol=1e-7)
        np.testing.assert_allclose(residuals * remaining, y - twin[0] @ features, atol=1e-7)
    np.testing.assert_allclose(gains[1], twin[1], atol=1e-7)
    assert (gains[1] == gains[1].T).all() and (gains[0] == 100 * np.eye(k)).all()


def test_forgetting_does_not_overflow_on_a_constant_input():
    weights, gains = np.zeros((1, 1, 2)), np.eye(2)[None].copy()
    for _ in range(1200):
        kernels.rls_update(weights, gains, 0, np.array([1.0, 0.0]), np.ones(1), 0.5, np.zeros(1), np.zeros(2))
    assert np.isfinite(gains).all() and weights[0, 0, 0] == pytest.approx(1)


@given(seed=seeds, k=st.integers(1, 5))
def test_nlms_and_widrow_hoff_follow_their_twins(seed, k):
    random = np.random.default_rng(seed)
    weights, features, y, residuals = (
        random.normal(size=(1, 2, k)),
        random.normal(size=k),
        random.normal(size=2),
        np.zeros(2),
    )
    twin = naive.nlms(weights[0], features, y, 0.3)
    remaining = kernels.nlms_update(weights, 0, features, y, 0.3, residuals)
    np.testing.assert_allclose(weights[0], twin)
    np.testing.assert_allclose(residuals * remaining, y - twin @ features)

    constants = twin[:, 0] + 0.1 * (y - twin[:, 0])
    remaining = kernels.widrow_hoff_update(weights, 0, y, 0.1, residuals)
    np.testing.assert_allclose(weights[0, :, 0], constants)
    np.testing.assert_allclose(residuals * remaining, y - constants)


@given(seed=seeds, nu=st.sampled_from([5.0, 2.5]), alpha=st.sampled_from([1.0, 0.1]))
def test_errors_set_sizes_and_fitness_follow_equations_2_to_5(seed, nu, alpha):
    random = np.random.default_rng(seed)
    members, observed = random.permutation(12)[:7], random.random(7) / 30
    numerosity, experience = random.integers(1, 9, 12), random.integers(0, 25, 12)
    error, set_size, fitness = random.random(12) / 30, random.uniform(1, 30, 12), random.random(12)
    twin = np.array([experience, error, set_size, fitness])
    rate = np.maximum(1 / (experience[members] + 1), 0.1)
    twin[0, members] += 1
    twin[1, members] += rate * (observed - error[members])
    twin[2, members] += rate * (numerosity[members].sum() - set_size[members])
    shares = np.array([naive.accuracy(e, 0.01, alpha, nu) for e in twin[1, members]]) * numerosity[members]
    twin[3, members] += 0.1 * (shares / shares.sum() - fitness[members])

    total = fitness.sum()
    copies = kernels.update_errors(members, observed, 0.1, numerosity, experience, error, set_size)
    assert copies == numerosity[members].sum()
    change = kernels.update_fitness(members, numerosity, error, fitness, 0.01, alpha, nu, 0.1, np.zeros(7))
    np.testing.assert_allclose([experience, error, set_size, fitness], twin)
    assert change == pytest.approx(fitness.sum() - total)


@given(seed=seeds, members=st.integers(1, 30), outputs=st.integers(1, 3), unused=st.integers(0, 2))
def test_the_mixture_follows_equation_6(seed, members, outputs, unused):
    random = np.random.default_rng(seed)
    weights, predictions = 10 ** random.uniform(-9, 0, members), random.normal(size=(members + unused, outputs))
    weights[1::3], predictions[members:], out = 0, np.nan, np.full(outputs, np.nan)
    kernels.mix_predictions(weights, predictions, out)
    np.testing.assert_allclose(out, np.average(predictions[:members], axis=0, weights=weights), atol=1e-12)


@given(st.floats(1, 50), st.integers(1, 20), st.floats(1e-30, 1), st.integers(0, 40), st.floats(1e-3, 1))
def test_the_deletion_vote_follows_equation_7(set_size, numerosity, fitness, experience, mean):
    arguments = set_size, numerosity, fitness, experience, mean, 20.0, 0.0937
    assert kernels.deletion_vote(*arguments) == pytest.approx(naive.vote(*arguments))


def _set_of_linear_models(n, random):
    """Return the arguments of `rls_updater`'s kernel, for 37 of 50 slots and two outputs."""
    return {
        "weights": random.normal(size=(50, 2, n + 1)),
        "gains": np.tile(9 * np.eye(n + 1), (50, 1, 1)),
        "origins": random.random((50, n)),
        "offset": 0.7,
        "members": random.permutation(50)[:37],
        "z": random.random(n),
        "y": random.random(2),
        "residuals": np.zeros((37, 2)),
        "remaining": np.zeros(37),
    }


@given(seed=seeds, n=st.sampled_from([2, 13]))
def test_updating_a_set_is_rls_update_for_each_member_to_the_last_bit(seed, n):
    arguments = _set_of_linear_models(n, np.random.default_rng(seed))
    weights = arguments["weights"].copy()
    gains = arguments["gains"].copy()
    residuals = np.zeros(2)
    kernels.rls_updater(n)(**arguments)
    for position, slot in enumerate(arguments["members"]):
        features = np.append(0.7, arguments["z"] - arguments["origins"][slot])
        remaining = kernels.rls_update(weights, gains, slot, features, arguments["y"], 1.0, residuals, np.zeros(n + 1))
        assert remaining == arguments["remaining"][position]
        assert (residuals == arguments["residuals"][position]).all()
    assert (weights == arguments["weights"]).all()
    assert (gains == arguments["gains"]).all()


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("weights", np.zeros((50, 2, 4))),
        ("gains", np.zeros((50, 3, 3), order="F")),
        ("origins", np.zeros((49, 2))),
        ("members", np.array([50])),
        ("members", np.array([3, 3])),
        ("z", np.zeros(3)),
        ("residuals", np.zeros((36, 2))),
        ("remaining", np.zeros(36)),
    ],
)
def test_updating_a_set_refuses_arrays_that_do_not_fit(name, wrong):
    with pytest.raises(ValueError, match=name):
        kernels.rls_updater(2)(**_set_of_linear_models(2, np.random.default_rng(0)) | {name: wrong})
