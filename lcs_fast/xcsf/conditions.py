"""What evolution does to conditions: covering, crossover, mutation and the test for generality."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import ONE
from lcs_fast.kernels.geometry import RECTANGLE, is_round, local_coordinate, rotates, set_rotation
from lcs_fast.kernels.random import random_bits, random_uniform
from lcs_fast.xcsf.buffers import Classifiers, XCSFSettings

# Mutation is a random walk in log(stretch), which would reach 0 or infinity in a long enough run.
SMALLEST_STRETCH, LARGEST_STRETCH = 1e-12, 1e9
_FULL_TURN = 2 * math.pi


@kernel
def cover_condition(settings: XCSFSettings, pop: Classifiers, random: Array, slot: int, x: Array) -> None:
    for axis in range(len(x)):
        pop.centres[slot, axis] = x[axis]
        stretch = settings.min_stretch + settings.cover_stretch * random_uniform(random)
        pop.stretches[slot, axis] = max(stretch, SMALLEST_STRETCH)
    for pair in range(pop.angles.shape[1]):
        pop.angles[slot, pair] = _FULL_TURN * random_uniform(random)
    set_rotation(pop.angles, pop.rotations, slot)


@kernel
def _swap_half(random: Array, alleles: Array, first: int, second: int) -> None:
    coins = ONE
    for i in range(alleles.shape[1]):
        coins = random_bits(random) if i & 63 == 0 else coins >> ONE
        a, b = alleles[first, i], alleles[second, i]
        alleles[first, i] = b if coins & ONE else a
        alleles[second, i] = a if coins & ONE else b


@kernel
def cross_conditions(pop: Classifiers, random: Array, first: int, second: int) -> None:
    """Uniform crossover. It leaves `rotations` stale until mutation."""
    _swap_half(random, pop.centres, first, second)
    _swap_half(random, pop.stretches, first, second)
    _swap_half(random, pop.angles, first, second)


@kernel
def mutate_condition(settings: XCSFSettings, pop: Classifiers, random: Array, slot: int) -> None:
    n, rate = pop.centres.shape[1], settings.mutation_rate
    set_rotation(pop.angles, pop.rotations, slot)
    for axis in range(n):
        if random_uniform(random) < rate:
            step = (2.0 * random_uniform(random) - 1.0) * pop.stretches[slot, axis]
            if rotates(settings.shape):
                for i in range(n):
                    pop.centres[slot, i] += pop.rotations[slot, i, axis] * step
            else:
                pop.centres[slot, axis] += step
    for axis in range(n):
        pop.centres[slot, axis] = min(max(pop.centres[slot, axis], 0.0), 1.0)
        if random_uniform(random) < rate:
            draw = random_uniform(random)
            factor = 0.5 + draw if draw < 0.5 else 2.0 * draw  # U(0.5, 1) or U(1, 2)
            stretch = pop.stretches[slot, axis] * factor
            pop.stretches[slot, axis] = min(max(stretch, SMALLEST_STRETCH), LARGEST_STRETCH)
    turned = False
    for pair in range(pop.angles.shape[1]):
        if random_uniform(random) < rate:
            step = (random_uniform(random) - 0.5) * math.pi / 2
            pop.angles[slot, pair] = (pop.angles[slot, pair] + step) % _FULL_TURN
            turned = True
    if turned:
        set_rotation(pop.angles, pop.rotations, slot)


@kernel
def same_condition(pop: Classifiers, a: int, b: int) -> bool:
    same = True
    for axis in range(pop.centres.shape[1]):
        same &= pop.centres[a, axis] == pop.centres[b, axis]
        same &= pop.stretches[a, axis] == pop.stretches[b, axis]
    for pair in range(pop.angles.shape[1]):
        same &= pop.angles[a, pair] == pop.angles[b, pair]
    return same


@kernel
def _axis_in_frame(shape: int, pop: Classifiers, a: int, b: int, i: int, j: int) -> float:
    """M_ij of M = S_A⁻¹·R_Aᵀ·R_B·S_B: component i, in A's coordinates, of B's half-axis j."""
    cosine = 1.0 if i == j else 0.0
    if rotates(shape):
        cosine = 0.0
        for k in range(pop.centres.shape[1]):
            cosine += pop.rotations[a, k, i] * pop.rotations[b, k, j]
    return cosine * pop.stretches[b, j] / pop.stretches[a, i]


@kernel
def more_general(shape: int, pop: Classifiers, a: int, b: int) -> bool:
    """Whether A holds B: all of it for rectangles, and the ends of its axes for ellipsoids."""
    if shape != RECTANGLE:
        return _holds(shape, pop, a, b)
    inside = True
    for axis in range(pop.centres.shape[1]):
        inside &= abs(pop.centres[a, axis] - pop.centres[b, axis]) + pop.stretches[b, axis] <= pop.stretches[a, axis]
    return inside


@routine
def _holds(shape: int, pop: Classifiers, a: int, b: int) -> bool:
    n, centres, stretches = pop.centres.shape[1], pop.centres, pop.stretches
    limit = 1.0 + 1e-12  # equality counts, whatever the rounding
    if not is_round(shape):
        for i in range(n):
            corner = abs(local_coordinate(shape, centres, stretches, pop.rotations, a, centres[b], i))
            for j in range(n):
                corner += abs(_axis_in_frame(shape, pop, a, b, i, j))
            if corner > limit:
                return False
        return True
    for j in range(n):
        if not rotates(shape) and centres[a, j] == centres[b, j] and stretches[a, j] == stretches[b, j]:
            continue
        forward = backward = 0.0
        for i in range(n):
            middle = local_coordinate(shape, centres, stretches, pop.rotations, a, centres[b], i)
            half_axis = _axis_in_frame(shape, pop, a, b, i, j)
            forward += (middle + half_axis) * (middle + half_axis)
            backward += (middle - half_axis) * (middle - half_axis)
        if max(forward, backward) > limit:
            return False
    return True


@kernel
def condition_hash(pop: Classifiers, slot: int) -> np.uint32:
    blend = 0.0
    for axis in range(pop.centres.shape[1]):
        blend = 0.7 * blend + pop.centres[slot, axis] + 0.37 * pop.stretches[slot, axis]
    for pair in range(pop.angles.shape[1]):
        blend = 0.7 * blend + pop.angles[slot, pair]
    bits = np.float64(blend).view(np.uint64)
    return np.uint32((bits * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32))
