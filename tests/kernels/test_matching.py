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
@given(seed=seeds, n=st.integers(1, 7), size=st.sampled_from([1, 5, 64, 150]), reach=st.sampled_from([1.0, 1.7]))
def test_index_scan_and_closest_agree_with_the_twin_after_any_changes(shape, seed, n, size, reach):
    random = np.random.default_rng(seed)
    conditions = shape, np.zeros((size, n)), np.ones((size, n)), np.zeros((size, n, n))
    angles, numerosity = np.zeros((size, n * (n - 1) // 2)), np.zeros(size, np.int64)
    index, members, distances = kernels.new_index(size, n, reach), np.zeros(size, np.int64), np.zeros(size)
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
