"""A population's bookkeeping against a dictionary."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import kernels
from tests.helpers import seeds
from tests.kernels import naive


class Population:
    """The kernels' slots, and beside them a dictionary from each slot in use to its condition and copies."""

    def __init__(self, capacity, rotating=False):
        rows, turning = capacity + 1, 2 * rotating
        self.slots, self.numerosity, self.spare = kernels.new_slots(capacity), np.zeros(rows, int), capacity
        self.genes = tuple(np.zeros((rows, *shape)) for shape in [(2,), (2,), (int(rotating),), (turning, turning)])
        self.twin = {}

    def condition(self, row):
        return [alleles[row].tolist() for alleles in self.genes]

    def prepare(self, random):
        """One of few conditions. A stretch of 1e30 swamps the other alleles, so that their hashes collide."""
        centres, stretches, angles, rotations = (alleles[self.spare] for alleles in self.genes)
        centres[:], stretches[:] = random.choice([0.0, -0.0, 0.5], 2), random.choice([0.25, 0.5, 1e30], 2)
        angles[:] = random.integers(2, size=len(angles))
        rotations[:] = naive.rotation(angles, len(rotations))

    def insert(self):
        free = next(slot for slot in itertools.count() if slot not in self.twin)
        if free < self.spare:
            self.twin[free] = [self.condition(self.spare), 1]
        slot = kernels.insert_condition(self.slots, *self.genes, self.numerosity, self.spare)
        assert slot == (free if free < self.spare else -1)

    def add_copy(self, slot):
        self.numerosity[slot] += 1
        self.twin[slot][1] += 1

    def delete(self, slot):
        self.twin[slot][1] -= 1
        if last := self.twin[slot][1] == 0:
            del self.twin[slot]
        assert kernels.delete_copy(self.slots, self.numerosity, slot) == last

    def find(self):
        found, wanted = [-1], self.condition(self.spare)
        expected = [slot for slot, (condition, _) in self.twin.items() if condition == wanted]
        for _ in range(len(expected) + 1):
            found.append(kernels.find_identical(self.slots, *self.genes[:3], self.spare, found[-1]))
        assert sorted(found[1:-1]) == sorted(expected) and found[-1] == -1
        return expected

    def assert_alike(self):
        used = np.flatnonzero(self.numerosity).tolist()
        assert {slot: [self.condition(slot), self.numerosity[slot]] for slot in used} == self.twin


@pytest.mark.parametrize("capacity", [1, 3, 63, 64, 65, 130])
@settings(max_examples=6)
@given(seed=seeds, rotating=st.booleans())
def test_any_changes_leave_what_a_dictionary_holds(capacity, seed, rotating):
    random, pop = np.random.default_rng(seed), Population(capacity, rotating)
    for insertions in (1.0, 0.2, 0.8):  # it overflows, thins out and fills its gaps
        for _ in range(capacity + 10):
            pop.prepare(random)
            if (same := pop.find()) and random.random() < 0.2:
                pop.add_copy(random.choice(same))
            if random.random() < insertions:
                pop.insert()
            elif pop.twin:
                pop.delete(random.choice(list(pop.twin)))
        pop.assert_alike()


@pytest.mark.parametrize("slot", [0, 2, 3, -2, 64], ids=["freed", "never used", "spare", "negative", "beyond"])
def test_a_slot_that_is_not_in_use_is_refused(slot):
    pop = Population(3)
    pop.insert()
    pop.insert()
    pop.delete(0)
    with pytest.raises(ValueError, match="slot must"):
        kernels.delete_copy(pop.slots, pop.numerosity, slot)
    with pytest.raises(ValueError, match="after must be in use"):
        kernels.find_identical(pop.slots, *pop.genes[:3], pop.spare, slot)
    pop.assert_alike()


@pytest.mark.parametrize("capacity", [0, -1, 1.5, "1", None])
def test_a_bad_capacity_is_named(capacity):
    with pytest.raises((TypeError, ValueError), match="capacity must"):
        kernels.new_slots(capacity)
