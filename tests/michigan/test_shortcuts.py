"""The engine's vectorised paths give exactly what the public kernels do."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import XCSF, XCSFParams, kernels, problems
from lcs_fast.kernels.geometry import set_angles
from lcs_fast.michigan import SHAPES
from lcs_fast.xcsf import loop
from tests.helpers import seeds
from tests.kernels import naive


@numba.njit
def _match_set(state, work, x, else_closest):
    count = loop.form_match_set(state, work, x, else_closest)
    return work.members[:count].copy()


@pytest.mark.parametrize("shape", range(4))
@given(seeds, st.integers(1, 12), st.sampled_from([1, 70, 300]), st.sampled_from([-11, -4, -2, -0.5]), st.booleans())
def test_match_sets_are_exact_however_close_the_boundary(shape, seed, n, size, thinnest, condensing):
    random = np.random.default_rng(seed)
    model = XCSF(XCSFParams(population_size=400, condition=list(SHAPES)[shape], predictor="constant"), n)
    stretches = 10 ** random.uniform(-0.5, 1, (size, n))
    stretches[np.arange(size), random.integers(n, size=size)] = 10 ** random.uniform(thinnest, 0, size)
    angles = random.uniform(0, 7, (size, n * (n - 1) // 2 * (shape >= 2)))
    model.population = {"centres": random.random((size, n)), "stretches": stretches, "angles": angles}
    if condensing:
        model.start_condensation()
    core, population = model._core, model.population
    pop, members = core.classifiers.conditions, np.zeros(402, np.int64)
    conditions = shape, pop.centres, pop.stretches, pop.rotations, core.classifiers.numerosity
    for slot in random.integers(size, size=12):
        u = random.normal(size=n) * np.minimum(0.1 / stretches[slot], 1)
        u[stretches[slot].argmin()] = 1
        u /= (np.linalg.norm(u) if shape % 2 else abs(u).max()) * (
            1 + random.choice([-1, 1]) * 10 ** random.uniform(-16, -1)
        )
        offset = u * stretches[slot]
        edge = pop.centres[slot] + (population.rotations[slot] @ offset if shape >= 2 else offset)
        for x in (edge, random.uniform(-1, 2, n)):
            count = 0 if condensing else kernels.match_scan(*conditions, x, members)
            count = count or kernels.match_closest(*conditions, x, 20, members, np.zeros(402))
            assert _match_set(core.state, core.work, x, True).tolist() == members[:count].tolist()


@pytest.mark.parametrize("n", range(1, 13))
@pytest.mark.parametrize("own_input", [False, True])
def test_linear_rls_of_each_size_is_rls_update_to_the_last_bit(n, own_input):
    random, size = np.random.default_rng(n), 37
    model = XCSF(XCSFParams(theta_ga=1e9, offset=0.7), n, n_outputs=2, n_predictor_inputs=n if own_input else None)
    model.population = {"centres": random.random((size, n)), "stretches": 9}
    pop = model.population
    weights, gains, (X, Z), Y = pop.weights.copy(), pop.gains.copy(), random.random((2, 5, n)), random.random((5, 2))
    model.learn(X, Y, predictor_inputs=Z if own_input else None)
    for x, z, y in zip(X, Z, Y, strict=True):
        for slot in range(size):
            features = np.append(0.7, z if own_input else x - pop.centres[slot])
            kernels.rls_update(weights, gains, slot, features, y, 1.0, np.zeros(2), np.zeros(n + 1))
    assert (model.population.weights == weights).all() and (model.population.gains == gains).all()


@pytest.mark.parametrize("size", [5, 64, 300])
def test_pruning_always_removes_the_least_benefit(size):
    model = XCSF(XCSFParams.lean(population_size=size, pruning_iterations=size, pruned_share=0.01), 2, seed=size)
    model.warns = False
    model.learn_function(problems.crossed_ridge, 5000)
    model.start_condensation()
    benefit, numerosity = model._pruning.benefit, model._core.state.classifiers.numerosity
    while model.macroclassifiers > max(size // 100, 1):
        living = np.flatnonzero(numerosity)
        model.learn_function(problems.crossed_ridge, 1)
        assert np.setdiff1d(living, np.flatnonzero(numerosity)).tolist() == [living[benefit[living].argmin()]]
    assert model.__getstate__()["fading"] < 1


@numba.njit
def _angles_of(rotation, angles):
    set_angles(rotation, angles)


@given(seeds, st.integers(2, 8))
def test_angles_give_back_their_axes(seed, n):
    rotation, angles = np.linalg.qr(np.random.default_rng(seed).normal(size=(n, n)))[0], np.zeros(n * (n - 1) // 2)
    rotation[:, 0] *= (-1) ** (seed % 2)
    _angles_of(rotation.copy(), angles)
    rotation[:, -1] *= np.linalg.det(rotation)
    np.testing.assert_allclose(naive.rotation(angles, n), rotation, atol=1e-9)
