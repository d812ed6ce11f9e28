"""Read-only views of a model: its population and its learning curve."""

import math
from dataclasses import dataclass, fields

import numpy as np

from lcs_fast._base.arrays import Array

_VOLUME_SAMPLES = 1024
_MOST_FACTORS = 25  # a product of more stretches could leave the range of floats on its way


def _log_unit_volume(condition: str, n: int) -> float:
    return n / 2 * math.log(math.pi) - math.lgamma(n / 2 + 1) if condition.endswith("ellipsoid") else n * math.log(2)


def unit_volume(condition: str, n: int) -> float:
    """The volume of a condition whose stretches are all 1."""
    return math.exp(min(_log_unit_volume(condition, n), 700))


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One point per 1,000 iterations."""

    iteration: Array
    error: Array  # the mean system error in the window
    macroclassifiers: Array
    volume: Array  # the mean over all copies, not clipped


@dataclass(frozen=True, eq=False)
class Population:
    """A copy of the macroclassifiers, one row each. Conditions are in the unit cube's coordinates."""

    condition: str
    centres: Array
    stretches: Array
    angles: Array
    rotations: Array
    weights: Array
    fitness: Array
    error: Array
    set_size: Array
    numerosity: Array
    experience: Array
    time_stamp: Array

    def __post_init__(self) -> None:
        for field in fields(self)[1:]:
            getattr(self, field.name).flags.writeable = False

    def __len__(self) -> int:
        return len(self.numerosity)

    def distances(self, x: Array) -> Array:
        """Each condition's distance to `x`, one point or one for each condition. Below 1 is a match."""
        offset = x - self.centres
        if self.rotations.size:
            offset = np.einsum("ci,cij->cj", offset, self.rotations)
        local = offset / self.stretches
        return (local**2).sum(axis=1) if self.condition.endswith("ellipsoid") else abs(local).max(axis=1)

    def half_extents(self) -> Array:
        """Half the width of each condition's bounding box, for each input."""
        if not self.rotations.size:
            return self.stretches
        return np.linalg.norm(
            self.rotations * self.stretches[:, None], 2 if self.condition.endswith("ellipsoid") else 1, axis=2
        )

    def volumes(self, clipped: bool = False) -> Array:
        """Each condition's volume, raw or inside the unit cube.

        Clipped volumes are exact for rectangles that do not rotate, and otherwise estimated from 1,024 points.
        """
        n = self.centres.shape[1]
        if n <= _MOST_FACTORS:
            raw = unit_volume(self.condition, n) * self.stretches.prod(axis=1)
        else:
            with np.errstate(over="ignore"):
                raw = np.exp(_log_unit_volume(self.condition, n) + np.log(self.stretches).sum(axis=1))
        if not clipped:
            return raw
        if self.condition == "rectangle":
            sides = np.minimum(self.centres + self.stretches, 1) - np.maximum(self.centres - self.stretches, 0)
            return sides.prod(axis=1)
        # Sample whichever is smaller, the condition or the cube.
        in_cube, in_condition = np.zeros(len(self)), np.zeros(len(self))
        random = np.random.default_rng(0)
        for point in random.random((_VOLUME_SAMPLES, n)):
            in_condition += self.distances(point) < 1
            local = 2 * point - 1
            if self.condition.endswith("ellipsoid"):
                local = random.normal(size=n)
                local *= random.random() ** (1 / n) / np.linalg.norm(local)
            offset = local * self.stretches
            if self.rotations.size:
                offset = np.einsum("cij,cj->ci", self.rotations, offset)
            in_cube += (abs(self.centres + offset - 0.5) <= 0.5).all(axis=1)
        return np.where(raw < 1, np.minimum(raw, 1) * in_cube, in_condition) / _VOLUME_SAMPLES

    def mean_volume(self, clipped: bool = False) -> float:
        """The mean volume over all copies."""
        return float(np.average(self.volumes(clipped), weights=self.numerosity))
