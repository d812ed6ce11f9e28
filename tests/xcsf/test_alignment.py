"""Conditions that take their orientation from the data."""

import copy

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import XCSF, XCSFParams, kernels, load, problems, save
from lcs_fast.xcsf.alignment import MEMORY
from lcs_fast.xcsf.directions import Directions, improved
from lcs_fast.xcsf.neighbours import nearest_others
from lcs_fast.xcsf.straightening import Frame, straighten
from tests.helpers import assert_same_state, seeds


def random_axes(seed, n):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(n, n)))[0]


@given(seeds, st.integers(1, 9), st.integers(1, 200))
def test_neighbours_agree_with_sorting(seed, n, size):
    points = np.random.default_rng(seed).integers(0, 6, (size, n)).astype(float)
    for row, found in enumerate(nearest_others(points, np.arange(size), 3)):
        squares = ((points - points[row]) ** 2).sum(axis=1)
        others = [other for other in np.argsort(squares, kind="stable") if squares[other] > 0]
        assert found.tolist() == [*others, row, row, row][:3]


@pytest.mark.parametrize(
    ("function", "active"),
    [
        (lambda U: np.sin(20 * U[:, 0]), 1),
        (lambda U: 1e90 * np.sin(20 * U[:, 0]) + 1e92 * U[:, 1], 1),  # linear models follow a trend anyway
        (lambda U: np.sin(20 * U[:, 0]) + np.random.default_rng(0).normal(0, 0.1, len(U)), 1),
        (lambda U: np.sin(9 * U[:, 0]) * np.cos(9 * U[:, 1]), 2),
        (lambda U: np.cos(9 * (U**2).sum(axis=1)), 4),
        (lambda U: np.random.default_rng(0).normal(size=len(U)), 4),
        (lambda U: U[:, 0], 4),
    ],
)
def test_it_finds_the_directions_that_matter_and_no_others(function, active):
    axes, found = random_axes(1, 4), Directions.unknown(4)
    for X in np.random.default_rng(1).random((2, 4000, 4)):
        found = improved(found, X, function((X - 0.5) @ axes)[:, None], detrend=True)
    assert found.active == active
    assert abs(found.axes[:active] @ axes[:, active:]).max(initial=0) < 0.02


def test_columns_whose_gaps_no_neighbours_cross_are_not_taken_for_idle():
    found = Directions.unknown(5)
    for rows in (2000, 8000, 30_000):
        X = np.random.default_rng(rows).random((rows, 5))
        X[:, 2:] = X[:, 2:].round()
        found = improved(found, X, np.sin(X @ [[2 * np.pi], [0], [1], [2], [4]]), detrend=True)
    assert found.active == 4
    assert abs(found.axes[4, 1]) > 0.999


def test_repeated_rows_are_no_evidence():
    X, y, found = np.random.default_rng(0).random((300, 5)), np.random.default_rng(1).random((300, 1)), None
    for _ in range(20):
        found = improved(found or Directions.unknown(5), np.tile(X, (10, 1)), np.tile(y, (10, 1)), detrend=True)
    assert found.active == 5


_compiled_straighten = numba.njit(straighten.function)


def _straighten(frame, random, boxes):
    _compiled_straighten(frame, random, boxes, 0, np.zeros(len(frame.axes)))


@given(seeds, st.integers(2, 7), st.data())
def test_straightening_splits_the_axes_and_leaves_a_straight_condition_as_it_is(seed, n, data):
    active, axes, random = data.draw(st.integers(1, n - 1)), random_axes(seed, n).copy(), np.random.default_rng(seed)
    model = XCSF(XCSFParams(population_size=2), n)
    stretches, angles = 10 ** random.uniform(-2, 1, (1, n)), random.uniform(0, 7, (1, n * (n - 1) // 2))
    model.population = {"centres": random.random((1, n)), "stretches": stretches, "angles": angles}
    pop, frame = model._core.classifiers.conditions, Frame(active, axes, np.where(np.arange(n) < active, 99, 1e-9))
    place = axes[:active] @ pop.centres[0]

    def form():
        _straighten(frame, kernels.random_state(seed), pop)
        return pop.rotations[0] * pop.stretches[0] ** 2 @ pop.rotations[0].T

    np.testing.assert_allclose(form(), form(), atol=1e-7)
    np.testing.assert_allclose(axes[active:] @ pop.rotations[0, :, :active], 0, atol=1e-9)
    np.testing.assert_allclose(axes[:active] @ pop.centres[0], place, atol=1e-9)
    assert sorted(pop.stretches[0]) == sorted(stretches[0])


def test_it_learns_a_wave_in_any_direction():
    direction, model = random_axes(2, 5)[0], XCSF(XCSFParams.aligned(), 5, seed=1)
    model.learn_function(lambda X: np.sin(4 * np.pi * 5**0.5 * X @ direction), 50_000)
    assert model.curve.error[-5:].mean() < 0.01
    assert model.__getstate__()["alignment"]["memory"].shape == (MEMORY, 6)


def test_where_every_direction_matters_it_changes_nothing():
    models = [XCSF(XCSFParams(population_size=300, alignment=on), 2, seed=1) for on in (False, True)]
    for model in models:
        model.learn_function(problems.crossed_ridge, 10_000)
    assert models[0].curve.error.tolist() == models[1].curve.error.tolist()


def test_it_resumes_bit_for_bit_wherever_it_stops(tmp_path):
    whole = XCSF(XCSFParams.aligned(population_size=200, condensation_start=70_000), 3, seed=1)
    pieces = copy.deepcopy(whole)
    whole.learn_function(problems.oblique_sine, 72_000)
    for stop in (0, 2047, 2048, 2049, 8192, 40_001, 65_536, 71_000, 72_000):
        pieces.learn_function(problems.oblique_sine, stop - pieces.iteration)
        save(pieces, tmp_path / "model")
        pieces = load(tmp_path / "model")
    assert whole.__getstate__()["alignment"]["scales"][1] < 0.01
    assert_same_state(whole, pieces)


@pytest.mark.parametrize("part", ["memory", "axes", "scales", "evidence", "length", "looks", "estimated_at"])
def test_a_damaged_state_is_refused(part):
    model = XCSF(XCSFParams.aligned(population_size=20), 2, seed=1)
    model.learn_function(problems.linear, 10)
    saved = model.__getstate__()
    saved["alignment"][part] = saved["alignment"][part] * np.nan
    with pytest.raises((ValueError, TypeError), match=f"{part}|alignment"):
        XCSF().__setstate__(saved)


def test_it_needs_conditions_that_rotate():
    with pytest.raises(ValueError, match="rotates, not ellipsoid"):
        XCSFParams.aligned(condition="ellipsoid")
