"""Covering, crossover and mutation of conditions.

`centres` and `stretches` are float64 (N, n). For shapes that rotate, `angles` is (N, n(n-1)/2) and `rotations`
(N, n, n), and for the others they are (N, 0) and (N, 0, 0). Each kernel leaves the rotations in step with the angles.
"""

import math
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ONE
from lcs_fast.kernels.geometry import set_rotation
from lcs_fast.kernels.random import random_bits, random_uniform

# Mutation is a random walk in log(stretch), which would reach 0 or infinity in a long enough run.
SMALLEST_STRETCH = 1e-12
LARGEST_STRETCH = 1e9
_FULL_TURN = 2 * math.pi

GENES = {
    "centres": "float64[N,n]!",
    "stretches": "float64[N,n]!",
    "angles": "float64[N,a]!",
    "rotations": "float64[N,r,r]!",
}


def check_genes(sizes: dict[str, int], **_: Any) -> None:
    fitting = sizes["r"] in (0, sizes["n"]) and sizes["a"] == math.comb(sizes["r"], 2)
    require(fitting, "angles and rotations must be (N, n(n-1)/2) and (N, n, n), or (N, 0) and (N, 0, 0)")


def _check_cover(x: Array, min_stretch: float, cover_stretch: float, **arguments: Any) -> None:
    check_genes(**arguments)
    require(np.isfinite([*x, min_stretch, cover_stretch]).all(), "x and the stretches must be finite")


@public(_check_cover, state="uint64[4]!", **GENES, slot="int<N", x="float64[n]")
def cover_condition(
    state: Array,
    centres: Array,
    stretches: Array,
    angles: Array,
    rotations: Array,
    slot: int,
    x: Array,
    min_stretch: float,
    cover_stretch: float,
) -> None:
    """Centre `slot` on `x`, with stretches of `min_stretch` + U(0, `cover_stretch`) and uniform angles.

    The arrays are as for `mutate_condition`. Advances `state`.

    Examples
    --------
    >>> genes = np.zeros((1, 2)), np.zeros((1, 2)), np.zeros((1, 0)), np.zeros((1, 0, 0))
    >>> cover_condition(random_state(1), *genes, 0, np.array([0.3, 0.6]), 0.25, 0.0)
    >>> genes[0].tolist(), genes[1].tolist()
    ([[0.3, 0.6]], [[0.25, 0.25]])
    """
    for axis in range(len(x)):
        centres[slot, axis] = x[axis]
        stretches[slot, axis] = max(min_stretch + cover_stretch * random_uniform(state), SMALLEST_STRETCH)
    for pair in range(angles.shape[1]):
        angles[slot, pair] = _FULL_TURN * random_uniform(state)
    set_rotation(angles, rotations, slot)


@kernel
def _swap_half(state: Array, alleles: Array, first: int, second: int) -> None:
    coins = ONE
    for i in range(alleles.shape[1]):
        coins = random_bits(state) if i & 63 == 0 else coins >> ONE
        a = alleles[first, i]
        b = alleles[second, i]
        alleles[first, i] = b if coins & ONE else a
        alleles[second, i] = a if coins & ONE else b


@public(check_genes, state="uint64[4]!", **GENES, first="int<N", second="int<N")
def cross_conditions(
    state: Array, centres: Array, stretches: Array, angles: Array, rotations: Array, first: int, second: int
) -> None:
    """Swap each centre, stretch and angle of two slots with the probability 1/2, which is uniform crossover.

    The arrays are as for `mutate_condition`. Advances `state`.

    Examples
    --------
    >>> genes = np.array([[0.0] * 9, [1.0] * 9]), np.ones((2, 9)), np.zeros((2, 0)), np.zeros((2, 0, 0))
    >>> cross_conditions(random_state(1), *genes, 0, 1)
    >>> bool(0 < genes[0][0].sum() < 9), genes[0].sum().item()
    (True, 9.0)
    """
    _swap_half(state, centres, first, second)
    _swap_half(state, stretches, first, second)
    if rotations.shape[1]:
        _swap_half(state, angles, first, second)
        for slot in (first, second):
            set_rotation(angles, rotations, slot)


def _check_mutation(stretches: Array, slot: int, **arguments: Any) -> None:
    check_genes(**arguments)
    require((stretches[slot] > 0).all(), "stretches must be above 0")


@public(_check_mutation, state="uint64[4]!", **GENES, slot="int<N")
def mutate_condition(
    state: Array, centres: Array, stretches: Array, angles: Array, rotations: Array, slot: int, rate: float
) -> None:
    """With probability `rate` each: move the centre along an axis, scale a stretch by up to 2, turn by up to π/4.

    `centres`, which stay between 0 and 1, and `stretches` are float64 (N, n). `angles` and `rotations` are float64
    (N, n(n-1)/2) and (N, n, n), or (N, 0) and (N, 0, 0) for shapes that do not rotate. If you have changed the
    angles, call `set_rotation` first. Advances `state`.

    Examples
    --------
    >>> genes = np.full((1, 1), 0.5), np.full((1, 1), 0.2), np.zeros((1, 0)), np.zeros((1, 0, 0))
    >>> mutate_condition(random_state(1), *genes, 0, 1.0)
    >>> 0 < abs(genes[0].item() - 0.5) < 0.2, 0.1 < genes[1].item() < 0.4
    (True, True)
    """
    n = centres.shape[1]
    for axis in range(n):
        if random_uniform(state) < rate:
            step = (2.0 * random_uniform(state) - 1.0) * stretches[slot, axis]
            if rotations.shape[1]:
                for i in range(n):
                    centres[slot, i] += rotations[slot, i, axis] * step
            else:
                centres[slot, axis] += step
    for axis in range(n):
        centres[slot, axis] = min(max(centres[slot, axis], 0.0), 1.0)
        if random_uniform(state) < rate:
            draw = random_uniform(state)
            factor = 0.5 + draw if draw < 0.5 else 2.0 * draw  # U(0.5, 1) or U(1, 2)
            stretches[slot, axis] = min(max(stretches[slot, axis] * factor, SMALLEST_STRETCH), LARGEST_STRETCH)
    turned = False
    for pair in range(angles.shape[1]):
        if random_uniform(state) < rate:
            step = (random_uniform(state) - 0.5) * math.pi / 2
            angles[slot, pair] = (angles[slot, pair] + step) % _FULL_TURN
            turned = True
    if turned:
        set_rotation(angles, rotations, slot)


@kernel
def copy_condition(centres: Array, stretches: Array, angles: Array, rotations: Array, source: int, target: int) -> None:
    for axis in range(centres.shape[1]):
        centres[target, axis] = centres[source, axis]
        stretches[target, axis] = stretches[source, axis]
    for pair in range(angles.shape[1]):
        angles[target, pair] = angles[source, pair]
    for i in range(rotations.shape[1]):
        for j in range(rotations.shape[1]):
            rotations[target, i, j] = rotations[source, i, j]
