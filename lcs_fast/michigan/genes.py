"""All that covering and the GA do to genes, here for a real condition. XCS extends these for bits and actions."""

import math
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast._compiler.switch import extensible
from lcs_fast.kernels.geometry import set_rotation
from lcs_fast.kernels.index import MatchIndex, index_insert
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.sieve import Sieve, sieve_insert
from lcs_fast.kernels.slots import condition_hash, same_condition
from lcs_fast.kernels.variation import (
    LARGEST_STRETCH,
    SMALLEST_STRETCH,
    copy_condition,
    cover_condition,
    cross_conditions,
    mutate_condition,
)


@extensible
def cover_genes(pop: Any, slot: int, x: Array, random: Array) -> None:
    least, spread = pop.params.min_stretch, pop.params.cover_stretch
    cover_condition(random, pop.centres, pop.stretches, pop.angles, pop.rotations, slot, x, least, spread)
    if pop.params.cover_shift > 0.0:
        _shift_centre(pop.centres, pop.stretches, slot, pop.params.cover_shift, random)


@routine
def _shift_centre(centres: Array, stretches: Array, slot: int, share: float, random: Array) -> None:
    """Move a centre within the ball that its condition holds in any rotation, so that the input still matches."""
    n = centres.shape[1]
    radius = stretches[slot, 0]
    for axis in range(n):
        radius = min(radius, stretches[slot, axis])
    for axis in range(n):
        step = share * radius / math.sqrt(n) * (2.0 * random_uniform(random) - 1.0)
        centres[slot, axis] = min(max(centres[slot, axis] + step, 0.0), 1.0)


@extensible
def blank_genes(pop: Any, slot: int, x: Array) -> None:
    """For the user's `cover`: what it leaves alone must not be a former offspring's."""
    for axis in range(len(x)):
        pop.centres[slot, axis], pop.stretches[slot, axis] = x[axis], 0.0
    for pair in range(pop.angles.shape[1]):
        pop.angles[slot, pair] = 0.0
    set_rotation(pop.angles, pop.rotations, slot)


@extensible
def copy_genes(pop: Any, source: int, target: int) -> None:
    copy_condition(pop.centres, pop.stretches, pop.angles, pop.rotations, source, target)


@extensible
def cross_genes(pop: Any, first: int, second: int, random: Array) -> None:
    cross_conditions(random, pop.centres, pop.stretches, pop.angles, pop.rotations, first, second)


@extensible
def mutate_genes(pop: Any, slot: int, random: Array) -> None:
    mutate_condition(random, pop.centres, pop.stretches, pop.angles, pop.rotations, slot, pop.params.mutation_rate)


@extensible
def hash_genes(pop: Any, slot: int) -> np.uint32:
    return condition_hash(pop.centres, pop.stretches, pop.angles, slot)


@extensible
def same_genes(pop: Any, first: int, second: int) -> bool:
    return same_condition(pop.centres, pop.stretches, pop.angles, first, second)


@extensible
def make_findable(pop: Any, index: MatchIndex, sieve: Sieve, slot: int) -> None:
    index_insert(index, pop.params.shape, pop.centres, pop.stretches, pop.rotations, slot)
    if len(sieve.rows):
        sieve_insert(sieve, pop.centres, pop.stretches, pop.rotations, slot)


@extensible
def settle_genes(pop: Any, slot: int) -> None:
    """Check what an operator left in a slot, and bring it within the limits that the built-in ones keep."""
    _settle(pop.centres, pop.stretches, pop.angles, pop.rotations, pop.weights, slot)


@routine
def _settle(centres: Array, stretches: Array, angles: Array, rotations: Array, weights: Array, slot: int) -> None:
    positive, zero = True, 0.0
    for axis in range(centres.shape[1]):
        positive &= stretches[slot, axis] > 0.0
        zero += 0.0 * centres[slot, axis] + 0.0 * stretches[slot, axis]  # NaN unless both are finite
        centres[slot, axis] = min(max(centres[slot, axis], 0.0), 1.0)
        stretches[slot, axis] = min(max(stretches[slot, axis], SMALLEST_STRETCH), LARGEST_STRETCH)
    for pair in range(angles.shape[1]):
        zero += 0.0 * angles[slot, pair]
    for output in range(weights.shape[1]):
        for i in range(weights.shape[2]):
            zero += 0.0 * weights[slot, output, i]
    if math.isnan(zero):
        raise ValueError("it left NaN or infinity in a classifier")
    if not positive:
        raise ValueError("it left a stretch that is not above 0")
    set_rotation(angles, rotations, slot)
