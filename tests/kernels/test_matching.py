import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from tests.helpers import seeds
from tests.kernels import naive


def draw_condition(random, conditions, angles, slot):
    _, centres, stretches, rotations = conditions
    n = centres.shape[1]
    on_grid = random.random() < 0.3  # edges that fall exactly on the index's bins
    centres[slot] = random.integers(0, 65, n) / 64 if on_grid else random.random(n)
    stretches[slot] = random.integers(1, 40, n) / 64 if on_grid else 10 ** random.uniform(-2, 0.7, n)
    angles[slot] = random.uniform(0, 2 * np.pi, angles.shape[1])
    kernels.set_rotation(angles, rotations, slot)
    np.testing.assert_allclose(rotations[slot], naive.rotation(angles[slot], n), atol=1e-12)


@pytest.mark.parametrize("shape", range(4))
@given(seed=seeds, n=st.integers(1, 10), size=st.sampled_from([1, 5, 64, 150]), reach=st.sampled_from([1.0, 1.7]))
def test_index_scan_and_closest_agree_with_the_twin_after_any_changes(shape, seed, n, size, reach):
    random = np.random.default_rng(seed)
    conditions = shape, np.zeros((size, n)), np.ones((size, n)), np.zeros((size, n, n))
    angles, numerosity = np.zeros((size, n * (n - 1) // 2)), np.zeros(size, np.int64)
    index, members, distances = (
        kernels.new_index(size, n, reach=reach, shape=shape),
        np.zeros(size, np.int64),
        np.zeros(size),
    )
    for slot in random.integers(size, size=2 * size).tolist():
        if numerosity[slot] and random.random() < 0.5:
            numerosity[slot] = 0
            kernels.index_remove(index, slot)
        else:
            numerosity[slot] = random.integers(1, 6)
            draw_condition(random, conditions, angles, slot)
            kernels.index_insert(index, *conditions, slot)

    for x in [*random.random((3, n)), *random.uniform(-1, 2, (2, n)), *random.integers(0, 65, (3, n)) / 64]:
        exact = np.array([kernels.distance(*conditions, slot, x) for slot in range(size)])
        twin = [naive.distance(shape, *condition, x) for condition in zip(*conditions[1:], strict=True)]
        np.testing.assert_allclose(exact, twin, rtol=1e-9, atol=1e-12)
        expected = np.flatnonzero((exact < 1) & (numerosity > 0)).tolist()
        assert members[: kernels.match_scan(*conditions, numerosity, x, members)].tolist() == expected
        assert members[: kernels.match_index(index, *conditions, x, members)].tolist() == expected

        copies = int(random.integers(1, 25))
        query, expected = (
            (*conditions, numerosity, x, copies, members, distances),
            naive.closest(exact, numerosity, copies),
        )
        assert members[: kernels.match_closest(*query)].tolist() == expected
        assert members[: kernels.match_closest_index(kernels.share_index(index), *query)].tolist() == expected


def test_a_point_on_the_edge_does_not_match_and_its_neighbour_does():
    conditions = (kernels.RECTANGLE, np.asfortranarray([[0.5, 0.5]] * 2), np.full((2, 2), 0.25), np.zeros((2, 0, 0)))
    index, members = kernels.new_index(2, 2), np.zeros(2, np.int64)
    kernels.index_insert(index, *conditions, 0)
    assert kernels.match_index(index, *conditions, np.array([0.5, 0.75]), members) == 0
    assert kernels.match_index(index, *conditions, np.array([0.5, np.nextafter(0.75, 0)]), members) == 1


@given(seed=seeds, n=st.sampled_from([1, 4, 8, 9, 17]), offset=st.sampled_from([0.0, 0.0, 1.0, -40.0, 1e9, -1e13]))
def test_the_index_is_exact_within_a_few_ticks_of_an_edge(seed, n, offset):
    """`offset` moves the centre away while one edge stays put, which coarsens that edge's rounding."""
    random = np.random.default_rng(seed)
    edge = random.choice([random.uniform(-0.6, 1.6), random.integers(2**15) / 2**15, 0.5])
    side, axis = np.sign(offset) or random.choice([-1, 1]), random.integers(n)
    centres, stretches = np.full((1, n), 0.5), np.full((1, n), 0.3)
    stretches[0, axis] += abs(offset)
    centres[0, axis] = edge + side * stretches[0, axis]
    conditions, index = (kernels.RECTANGLE, centres, stretches, np.zeros((1, 0, 0))), kernels.new_index(1, n)
    kernels.index_insert(index, *conditions, 0)
    x, members = np.full(n, 0.5), np.zeros(1, np.int64)
    for step in np.outer([-1, 1], [0, 1e-16, 1e-13, 1e-10, 1e-5, 3e-5, 6e-5, 1e-4, 1e-2]).flat:
        x[axis] = edge + step
        assert kernels.match_index(index, *conditions, x, members) == (abs(x - centres) < stretches).all()


@numba.njit
def enter(index, conditions, slots):
    for slot in slots:
        kernels.index_insert(index, *conditions, slot)


@pytest.mark.parametrize("size", [1024, 1025, 4097, 9000])
def test_the_index_lists_slots_across_its_blocks(size):
    random = np.random.default_rng(size)
    centres, stretches = random.random((size, 4)), random.uniform(0.05, 0.5, (size, 4))
    stretches[-1], live = 2, np.append(random.random(size - 1) < 0.7, True)
    conditions, members = (kernels.RECTANGLE, centres, stretches, np.zeros((size, 0, 0))), np.zeros(size, np.int64)
    index = kernels.new_index(size, 4, shape=kernels.RECTANGLE)
    enter(index, conditions, np.flatnonzero(live))
    for x in random.random((20, 4)):
        expected = np.flatnonzero(live & (abs(x - centres) < stretches).all(axis=1)).tolist()
        assert members[: kernels.match_index(index, *conditions, x, members)].tolist() == expected


@pytest.mark.parametrize("shape", [kernels.ROTATING_RECTANGLE, kernels.ROTATING_ELLIPSOID])
@given(
    seeds, st.sampled_from([1, 2, 3, 5, 10, 30]), st.sampled_from([-14, -5, -2, -1, 0]), st.sampled_from([0, 3, 1e6])
)
def test_the_sieve_is_exact_near_every_boundary(shape, seed, n, thinnest, farthest):
    """Each condition is scaled so that its boundary passes close to x. Some centres lie far outside the unit cube."""
    random = np.random.default_rng(seed)
    size = 130
    x = random.choice([random.random(n), random.choice([-0.4998, 1.4998], n), random.uniform(-0.6, 1.6, n)])
    rotations = np.linalg.qr(random.normal(size=(size, n, n)))[0].copy()
    rotations[::5] = np.eye(n)
    stretches = 10 ** random.uniform(-0.5, 0.5, (size, n))
    stretches[:, -1] += farthest
    stretches[np.arange(size), random.integers(n, size=size)] *= 10 ** random.uniform(thinnest, 0, size)
    local = random.normal(size=(size, n)) ** 3
    local /= np.linalg.norm(local, 2 if shape == kernels.ROTATING_ELLIPSOID else np.inf, axis=1, keepdims=True)
    local *= 1 + random.choice([-1, 1], (size, 1)) * 10 ** random.uniform(-5, -0.5, (size, 1))
    conditions = shape, x - np.einsum("cij,cj->ci", rotations, local * stretches), stretches, rotations
    numerosity = np.ones(size, np.int64)
    members = np.zeros(size, np.int64)
    expected = members[: kernels.match_scan(*conditions, numerosity, x, members)].tolist()
    query = *conditions, numerosity, x, 70, members, np.zeros(size)
    closest = members[: kernels.match_closest(*query)].tolist()
    for tuned_for, reach in [(shape, 1), (None, 1.01), (kernels.ROTATING_ELLIPSOID, 3), (kernels.RECTANGLE, 1)]:
        index = kernels.new_index(size, n, reach=reach, shape=tuned_for)
        enter(index, conditions, np.arange(size))
        assert members[: kernels.match_index(index, *conditions, x, members)].tolist() == expected
        assert members[: kernels.match_closest_index(index, *query)].tolist() == closest


def test_conditions_may_be_views_in_any_order():
    random = np.random.default_rng(0)
    centres, stretches = random.random((2, 5, 40)).swapaxes(1, 2)
    rotations = np.linalg.qr(random.normal(size=(40, 5, 5)))[0].swapaxes(1, 2)
    conditions = kernels.ROTATING_ELLIPSOID, centres, stretches, rotations
    x = random.random(10)[::-2]
    members = np.zeros(40, np.int64)
    distances = np.zeros(40)
    assert kernels.match_closest(*conditions, np.ones(40, int), x, 40, members, distances) == 40
    assert distances.tolist() == [kernels.distance(*conditions, slot, x) for slot in members]
