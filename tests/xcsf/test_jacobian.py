"""The mixed local model's derivatives, and the robot arm whose exact ones test them."""

import numpy as np
import pytest

from lcs_fast import XCSF, Operators, XCSFParams
from lcs_fast.problems import RobotArm
from tests.xcsf.test_operators import XCSF_OPERATORS, X, learned


@pytest.mark.parametrize("joints", [1, 2, 7])
def test_the_arms_jacobian_is_the_derivative_of_its_position(joints):
    arm = RobotArm(joints)
    angles, velocities, hand = arm.sample(20, seed=1)
    moved = (arm.position(angles + 1e-6 * velocities) - arm.position(angles - 1e-6 * velocities)) / 2e-6
    np.testing.assert_allclose(hand, moved, atol=1e-8)
    np.testing.assert_allclose(arm.position(np.eye(joints)[:1] * [[0], [np.pi / 2]]), np.eye(2), atol=1e-12)
    assert abs(angles).max() <= arm.input_range[1] and (arm.sample(5, seed=1)[0] == angles[:5]).all()


def test_xcsf_learns_the_arms_jacobian():
    arm = RobotArm(2)
    angles, velocities, hand = arm.sample(40_000)
    params = XCSFParams(population_size=2000, target_error=0.03)
    model = XCSF(params, 2, n_outputs=2, n_predictor_inputs=2, input_range=arm.input_range, seed=1)
    model.learn(angles, hand, predictor_inputs=velocities)
    new = arm.sample(500, seed=1)[0]
    assert abs(model.jacobian(new) - arm.jacobian(new)).mean() < 0.02


def test_it_mixes_the_slopes_by_fitness_in_the_users_units():
    model = XCSF(XCSFParams(), 2, input_range=([0, 0], [10, 0.5]))
    weights = [[[5, 1, 2]], [[7, 5, 6]]]
    model.population = {"centres": [[0.5] * 2, [0.4] * 2], "stretches": 2, "weights": weights, "fitness": [0.75, 0.25]}
    np.testing.assert_allclose(model.jacobian([[3, 0.1]]), [[[0.2, 6]]])
    assert model.jacobian(np.empty((0, 2))).shape == (0, 1, 2)


@pytest.mark.parametrize("steps", [{}, XCSF_OPERATORS["predictor"]], ids=["built in", "own"])
def test_a_quadratic_models_slope_depends_on_the_point(steps):
    params = XCSFParams(population_size=50, predictor="quadratic_rls", rls_scale=1e9, min_stretch=2)
    model = XCSF(params, 2, seed=1, operators=Operators(**steps))
    model.learn(X, X[:, 0] ** 2 + 3 * X[:, 0] * X[:, 1])
    np.testing.assert_allclose(model.jacobian(X[:50])[:, 0], X[:50] @ [[2, 3], [3, 0]], atol=1e-3)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="learned nothing"):
        XCSF().jacobian([0.5])
    with pytest.raises(ValueError, match=r"\(rows, 2\)"):
        learned().jacobian([[0.5] * 3])
    with pytest.raises(ValueError, match="joints"):
        RobotArm(0)
