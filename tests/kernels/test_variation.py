"""Covering, crossover, mutation and generality against their twins."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcs_fast import kernels
from tests.helpers import seeds
from tests.kernels import naive

ROWS = 4
rows = st.integers(0, ROWS - 1)
# Beyond 64 alleles of one kind, crossover needs a second word of random bits.
layouts = st.sampled_from([(n, False) for n in (1, 2, 5, 64, 65, 130)] + [(n, True) for n in (1, 2, 3, 5, 12)])


class Twins:
    """Random conditions and a generator, once for a kernel and once for its twin."""

    def __init__(self, seed, n, rotating):
        random, self.turning = np.random.default_rng(seed), n * rotating
        angles = random.uniform(0, 2 * np.pi, (ROWS, math.comb(self.turning, 2)))
        self.twin = random.random((ROWS, n)), 10 ** random.uniform(-2, 0, (ROWS, n)), angles
        self.genes = *(alleles.copy() for alleles in self.twin), self.rotations()
        self.state, self.random = kernels.random_state(seed), np.random.Generator(np.random.SFC64(seed))

    def rotations(self):
        return np.array([naive.rotation(angles, self.turning) for angles in self.twin[2]])

    def set_twin(self, slot, condition):
        for alleles, values in zip(self.twin, condition, strict=True):
            alleles[slot] = values

    def assert_alike(self):
        for alleles, twin in zip(self.genes[:3], self.twin, strict=True):
            np.testing.assert_allclose(alleles, twin, rtol=1e-9, atol=1e-15)
        np.testing.assert_allclose(self.genes[3], self.rotations(), atol=1e-12)
        assert kernels.random_uniform(self.state) == self.random.random()


@given(seed=seeds, layout=layouts, slot=rows, stretches=st.sampled_from([(0.0, 1.0), (0.2, 0.1), (0.0, 0.0)]))
def test_covering_follows_its_twin(seed, layout, slot, stretches):
    both, x = Twins(seed, *layout), np.random.default_rng([seed, 1]).random(layout[0])
    kernels.cover_condition(both.state, *both.genes, slot, x, *stretches)
    both.set_twin(slot, naive.cover(both.random, x, both.twin[2].shape[1], *stretches))
    both.assert_alike()


@given(seed=seeds, layout=layouts, first=rows, second=rows)
def test_crossover_follows_its_twin(seed, layout, first, second):
    both = Twins(seed, *layout)
    kernels.cross_conditions(both.state, *both.genes, first, second)
    for alleles in both.twin:
        alleles[first], alleles[second] = naive.cross(both.random, alleles[first], alleles[second])
    both.assert_alike()


@pytest.mark.parametrize("stretch", [None, 1e-12, 1e9])
@given(seed=seeds, layout=layouts, slot=rows, rate=st.sampled_from([0.3, 1.0, 0.0]))
def test_mutation_follows_its_twin_up_to_the_limits(stretch, seed, layout, slot, rate):
    both = Twins(seed, *layout)
    if stretch:
        both.genes[1][slot] = both.twin[1][slot] = stretch
    kernels.mutate_condition(both.state, *both.genes, slot, rate)
    both.set_twin(slot, naive.mutate(both.random, *(alleles[slot] for alleles in both.twin), rate))
    both.assert_alike()


@pytest.mark.parametrize("shape", range(4))
@given(seed=seeds, n=st.integers(1, 5))
def test_generality_changes_where_its_twin_says(shape, seed, n):
    centres, stretches, _, rotations = Twins(seed, n, shape >= kernels.ROTATING_RECTANGLE).genes
    conditions, form, small, large = (shape, centres, stretches, rotations), stretches[2].copy(), 1e-3, 1e4
    for _ in range(24):  # bisection for the size at which slot 2 begins to hold slot 1
        stretches[2] = form * (size := math.sqrt(small * large))
        holds = naive.more_general(*conditions, 2, 1)
        assert kernels.more_general(*conditions, 2, 1) == holds
        small, large = (small, size) if holds else (size, large)
    assert 1e-3 < small < large < 1e4
    assert all(kernels.more_general(*conditions, slot, slot) for slot in range(ROWS))
