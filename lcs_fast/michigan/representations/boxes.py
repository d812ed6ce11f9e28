"""Rectangles and ellipsoids over real inputs, along the axes or turned by one angle for each pair of inputs.

A condition's local coordinates are u = S⁻¹Rᵀ(x − c). A rectangle matches where max|u_i| < 1, and an ellipsoid where
Σu_i² < 1. The four shapes share one compiled loop, which branches outside its inner loops.
"""

import functools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import geometry, variation
from lcs_fast.kernels.generality import more_general
from lcs_fast.kernels.index import (
    MatchIndex,
    index_insert,
    list_candidates,
    new_index,
    screen_candidates,
    screen_holders,
)
from lcs_fast.kernels.matching import match_closest_index, match_index
from lcs_fast.kernels.measuring import measure_slots
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.slots import condition_hash, same_condition
from lcs_fast.kernels.variation import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.michigan.state import Workspace

if TYPE_CHECKING:
    from lcs_fast.michigan.params import Settings
    from lcs_fast.michigan.snapshot import Population

_ARRAYS = ("centres", "stretches", "angles", "rotations")
_LIMITS = {"centres": (0, 1), "stretches": (SMALLEST_STRETCH, LARGEST_STRETCH), "rotations": (-1.001, 1.001)}
_VOLUME_SAMPLES = 1024
_PIECE = 2**20  # numbers for each call of NumPy, which releases the GIL meanwhile
_MOST_FACTORS = 25  # a product of more stretches could leave the range of floats on its way


class Boxes(NamedTuple):
    """The arrays of `kernels.variation`, with a row per slot. `interface` describes the methods."""

    centres: Array
    stretches: Array
    angles: Array
    rotations: Array
    shape_code: int  # one of the kernels' four

    @kernel
    def cover(self, slot: int, x: Array, params: "Settings", random: Array) -> None:
        variation.cover_condition(
            random,
            self.centres,
            self.stretches,
            self.angles,
            self.rotations,
            slot,
            x,
            params.min_stretch,
            params.cover_stretch,
        )
        if params.cover_shift > 0.0:
            _shift_centre(self.centres[slot], self.stretches[slot], params.cover_shift, random)

    @kernel
    def surround(self, slot: int, x: Array, reach: Array) -> None:
        for axis in range(len(x)):
            self.centres[slot, axis] = x[axis]
            self.stretches[slot, axis] = reach[axis]
        for pair in range(self.angles.shape[1]):
            self.angles[slot, pair] = 0.0
        geometry.set_rotation(self.angles, self.rotations, slot)

    @kernel
    def clear(self, slot: int, x: Array) -> None:
        for axis in range(len(x)):
            self.centres[slot, axis] = x[axis]
            self.stretches[slot, axis] = 0.0
        for pair in range(self.angles.shape[1]):
            self.angles[slot, pair] = 0.0
        geometry.set_rotation(self.angles, self.rotations, slot)

    @kernel
    def copy(self, source: int, target: int) -> None:
        variation.copy_condition(self.centres, self.stretches, self.angles, self.rotations, source, target)

    @kernel
    def cross(self, first: int, second: int, random: Array) -> None:
        variation.cross_conditions(random, self.centres, self.stretches, self.angles, self.rotations, first, second)

    @kernel
    def mutate(self, slot: int, x: Array, rate: float, random: Array) -> None:
        variation.mutate_condition(random, self.centres, self.stretches, self.angles, self.rotations, slot, rate)

    @routine
    def settle(self, slot: int) -> None:
        centre = self.centres[slot]
        stretches = self.stretches[slot]
        for values in (centre, stretches, self.angles[slot]):
            for value in values:
                if not abs(value) < math.inf:
                    raise ValueError("it left NaN or infinity in a classifier")
        for axis in range(len(centre)):
            if not stretches[axis] > 0.0:
                raise ValueError("it left a stretch that is not above 0")
            centre[axis] = min(max(centre[axis], 0.0), 1.0)
            stretches[axis] = min(max(stretches[axis], SMALLEST_STRETCH), LARGEST_STRETCH)
        geometry.set_rotation(self.angles, self.rotations, slot)

    @kernel
    def digest(self, slot: int) -> np.uint32:
        return condition_hash(self.centres, self.stretches, self.angles, slot)

    @kernel
    def same(self, first: int, second: int) -> bool:
        return same_condition(self.centres, self.stretches, self.angles, first, second)

    @kernel
    def holds(self, general: int, specific: int) -> bool:
        return more_general(self.shape_code, self.centres, self.stretches, self.rotations, general, specific)

    @kernel
    def generality(self, slot: int) -> float:
        total = 0.0
        for stretch in self.stretches[slot]:
            total += math.log(stretch)
        return total

    @kernel
    def distance(self, slot: int, x: Array) -> float:
        return geometry.distance(self.shape_code, self.centres, self.stretches, self.rotations, slot, x)

    @kernel
    def insert(self, slot: int, index: MatchIndex) -> None:
        index_insert(index, self.shape_code, self.centres, self.stretches, self.rotations, slot)

    @kernel
    def match(self, index: MatchIndex, work: Workspace, x: Array) -> int:
        return match_index(index, self.shape_code, self.centres, self.stretches, self.rotations, x, work.members)

    @routine
    def encloses(self, slot: int, x: Array) -> bool:
        """The region is the condition's bounding box."""
        for axis in range(len(x)):
            reach = geometry.half_extent(self.shape_code, self.stretches, self.rotations, slot, axis)
            if abs(x[axis] - self.centres[slot, axis]) > reach * (1 + 1e-9):
                return False
        return True

    @kernel
    def candidates(self, index: MatchIndex, work: Workspace, x: Array) -> int:
        count = list_candidates(index, x, work.members)
        return screen_candidates(index, work.members[:count], work.members)[0]

    @kernel
    def measure(self, work: Workspace, slots: Array, x: Array) -> None:
        conditions = self.shape_code, self.centres, self.stretches, self.rotations
        measure_slots(conditions, slots, x, work.values)

    @kernel
    def match_near(self, index: MatchIndex, work: Workspace, numerosity: Array, copies: int, x: Array) -> int:
        return match_closest_index(
            index,
            self.shape_code,
            self.centres,
            self.stretches,
            self.rotations,
            numerosity,
            x,
            copies,
            work.members,
            work.values,
        )

    @kernel
    def screen_holders(self, index: MatchIndex, slot: int, whole: bool, members: Array, kept: Array) -> int:
        shape = self.shape_code if whole else geometry.ROTATING_RECTANGLE  # of a rotated one only the centre counts
        return screen_holders(index, shape, self.centres, self.stretches, slot, members, kept)


@routine
def _shift_centre(centre: Array, stretches: Array, share: float, random: Array) -> None:
    """Move a centre within the ball that its condition holds in any rotation, so that the input still matches."""
    radius = math.inf
    for stretch in stretches:
        radius = min(radius, stretch)
    for axis in range(len(centre)):
        step = share * radius / math.sqrt(len(centre)) * (2.0 * random_uniform(random) - 1.0)
        centre[axis] = min(max(centre[axis] + step, 0.0), 1.0)


class Shape:
    """The `Representation` of one of the four shapes."""

    binary = False
    required: tuple[str, ...] = _ARRAYS[:2]
    genes: tuple[str, ...] = _ARRAYS[:3]
    limits: Mapping[str, tuple[float, float]] = _LIMITS

    def __init__(self, round: bool, rotates: bool) -> None:
        self.round = round
        self.rotates = rotates

    def n_alleles(self, n_inputs: int) -> int:
        return 2 * n_inputs + (math.comb(n_inputs, 2) if self.rotates else 0)

    def bytes_per_slot(self, n_inputs: int) -> int:
        return 50 * n_inputs + (12 * n_inputs**2 if self.rotates else 0)

    def new(self, rows: int, n_inputs: int) -> Boxes:
        turning = n_inputs if self.rotates else 0
        return Boxes(
            centres=aligned_array((rows, n_inputs), float),
            stretches=aligned_array((rows, n_inputs), float),
            angles=aligned_array((rows, math.comb(turning, 2)), float),
            rotations=aligned_array((rows, turning, turning), float),
            shape_code=self.round + 2 * self.rotates,
        )

    def new_index(self, conditions: Boxes, for_closest: bool) -> MatchIndex:
        rows, n = conditions.centres.shape
        # Boxes of about five times the volume nearly always hold the closest copies, which spares the scan.
        reach = 5 ** (1 / n) if for_closest else 1.0
        return new_index(rows, n, reach=reach, shape=conditions.shape_code)

    def read(self, conditions: Boxes, slots: Array) -> dict[str, Array]:
        return {name: getattr(conditions, name)[slots] for name in _ARRAYS}

    def write(self, conditions: Boxes, slots: Array, arrays: Mapping[str, Array]) -> None:
        for name in _ARRAYS:
            getattr(conditions, name)[slots] = arrays[name]

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"rotations": 0}  # they follow from the angles

    def gauge(self, local: Array) -> Array:
        """Return the factor by which a condition must grow to reach each point, given in local coordinates."""
        return np.sqrt((local**2).sum(axis=-1)) if self.round else abs(local).max(axis=-1)

    def distances(self, population: "Population", x: Array) -> Array:
        offset = x - population.centres
        if self.rotates:
            offset = np.einsum("ci,cij->cj", offset, population.rotations)
        return self.gauge(offset / population.stretches) ** (2 if self.round else 1)

    def half_extents(self, population: "Population") -> Array:
        """Return half the width of each condition's bounding box, for each input."""
        if not self.rotates:
            return population.stretches
        return np.linalg.norm(population.rotations * population.stretches[:, None], 2 if self.round else 1, axis=2)

    def log_unit_volume(self, n: int) -> float:
        """Return the logarithm of the volume for `n` stretches of 1."""
        return n / 2 * math.log(math.pi) - math.lgamma(n / 2 + 1) if self.round else n * math.log(2)

    def volumes(self, population: "Population", clipped: bool) -> Array:
        centres = population.centres
        stretches = population.stretches
        n = centres.shape[1]
        if n <= _MOST_FACTORS:
            raw = math.exp(self.log_unit_volume(n)) * stretches.prod(axis=1)
        else:
            with np.errstate(over="ignore"):
                raw = np.exp(self.log_unit_volume(n) + np.log(stretches).sum(axis=1))
        if not clipped:
            return raw
        if not (self.round or self.rotates):
            return (np.minimum(centres + stretches, 1) - np.maximum(centres - stretches, 0)).prod(axis=1)
        # Sample whichever is smaller, the condition or the cube.
        in_cube, in_condition = np.zeros((2, len(centres)))
        points, local_points = _volume_samples(n, self.round)
        step = max(_PIECE // points.size, 1)
        for start in range(0, len(centres), step):
            piece = slice(start, start + step)
            offsets = points - centres[piece, None]
            own_offsets = local_points * stretches[piece, None]
            if self.rotates:
                offsets = offsets @ population.rotations[piece]
                own_offsets = own_offsets @ population.rotations[piece].swapaxes(1, 2)
            in_condition[piece] = (self.gauge(offsets / stretches[piece, None]) < 1).sum(axis=1)
            in_cube[piece] = (abs(centres[piece, None] + own_offsets - 0.5) <= 0.5).all(axis=2).sum(axis=1)
        return np.where(raw < 1, np.minimum(raw, 1) * in_cube, in_condition) / _VOLUME_SAMPLES

    def describe(self, population: "Population", low: Array, high: Array) -> list[str]:
        """Each shows its bounding box, with # where that spans the range."""
        reach = self.half_extents(population)
        sides = np.stack([population.centres - reach, population.centres + reach], axis=2).clip(0, 1)
        ends = low[:, None] + sides * (high - low)[:, None]
        prefix = f"{population.condition} within " if self.round or self.rotates else ""
        return [
            prefix + " ".join("#" if whole else f"[{a:.4g}, {b:.4g}]" for (a, b), whole in zip(box, spans, strict=True))
            for box, spans in zip(ends, np.ptp(sides, axis=2) == 1, strict=True)
        ]


@functools.cache
def _volume_samples(n: int, round: bool) -> tuple[Array, Array]:
    """Return uniform points of the unit cube, and of a condition in its local coordinates."""
    random = np.random.default_rng(0)
    points = random.random((_VOLUME_SAMPLES, n))
    return points, np.array([_uniform_in_ball(random, n) for _ in points]) if round else 2 * points - 1


def _uniform_in_ball(random: np.random.Generator, n: int) -> Array:
    local = random.normal(size=n)
    return local * (random.random() ** (1 / n) / np.linalg.norm(local))


SHAPES = {
    "rectangle": Shape(round=False, rotates=False),
    "ellipsoid": Shape(round=True, rotates=False),
    "rotating_rectangle": Shape(round=False, rotates=True),
    "rotating_ellipsoid": Shape(round=True, rotates=True),
}
