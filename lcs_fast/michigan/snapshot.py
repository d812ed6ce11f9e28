"""A read-only copy of a model's population."""

import dataclasses
import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast.kernels.geometry import ROTATING_ELLIPSOID
from lcs_fast.michigan.conditions.dispatch import KINDS
from lcs_fast.michigan.state import Classifiers, slot_arrays

_VOLUME_SAMPLES = 1024
_MOST_FACTORS = 25  # a product of more stretches could leave the range of floats on its way


def _unit_volume(condition: str, n: int) -> float:
    return math.exp(min(KINDS[condition].log_unit_volume(n), 700))


def mean_volumes(stretch_products: Array, condition: str, n_inputs: int) -> Array:
    """For a learning curve."""
    volume = stretch_products.copy()
    with np.errstate(over="ignore"):
        volume[np.isfinite(volume)] *= _unit_volume(condition, n_inputs)
    return volume


@dataclass(frozen=True, eq=False)
class Population:
    """A read-only copy of the macroclassifiers, one row each. Conditions are in the unit cube's coordinates.

    To edit a model's population, assign it one made by `subset` or by `dataclasses.replace`. For a shape of your own,
    `distances`, `half_extents` and the volumes are those of `condition`, which bounds it.

    Attributes
    ----------
    condition
        The name of the shape.
    centres, stretches
        (rows, n). A stretch is a half-width.
    angles, rotations
        (rows, n(n-1)/2) and (rows, n, n) if the shape rotates, and otherwise empty. Rotations follow from angles.
    weights, gains
        The local models, (rows, outputs, k), and for RLS their matrices V, (rows, k, k).
    fitness, error, set_size
        F, ε and ψ.
    numerosity, experience, time_stamp
        The number of copies, of samples matched, and the iteration of the last GA in a match set of the classifier.
    fields
        The `fields` of the model's operators, by name.
    """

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
    gains: Array | None = None
    fields: dict[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        arrays = {name: _read_only(array) for name, array in arrays_of(self).items()}
        vars(self).update(arrays, fields={name: _read_only(array) for name, array in self.fields.items()})

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({"fields": {}} | saved)

    def __len__(self) -> int:
        return len(self.numerosity)

    def subset(self, rows: ArrayLike) -> Self:
        """The classifiers that a mask, or a list of row numbers, selects."""
        chosen = np.arange(len(self))[np.asarray(rows) if np.size(rows) else slice(0)].reshape(-1)
        arrays: dict[str, Any] = {name: array[chosen] for name, array in arrays_of(self).items()}
        return dataclasses.replace(self, **arrays, fields={name: array[chosen] for name, array in self.fields.items()})

    def distances(self, x: Array) -> Array:
        """Each condition's distance to `x`, one point or one for each condition. Below 1 is a match."""
        offset, kind = x - self.centres, KINDS[self.condition]
        if self.rotations.size:
            offset = np.einsum("ci,cij->cj", offset, self.rotations)
        return kind.gauge(offset / self.stretches) ** kind.degree

    def half_extents(self) -> Array:
        """Half the width of each condition's bounding box, for each input."""
        if not self.rotations.size:
            return self.stretches
        order = 2 if KINDS[self.condition].shape == ROTATING_ELLIPSOID else 1
        return np.linalg.norm(self.rotations * self.stretches[:, None], order, axis=2)

    def volumes(self, clipped: bool = False) -> Array:
        """Each condition's volume, raw or inside the unit cube.

        Clipped volumes are exact for rectangles that do not rotate, and otherwise estimated from 1,024 points.
        """
        n, kind = self.centres.shape[1], KINDS[self.condition]
        if n <= _MOST_FACTORS:
            raw = _unit_volume(self.condition, n) * self.stretches.prod(axis=1)
        else:
            with np.errstate(over="ignore"):
                raw = np.exp(kind.log_unit_volume(n) + np.log(self.stretches).sum(axis=1))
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
            offset = kind.uniform_point(random, point) * self.stretches
            if self.rotations.size:
                offset = np.einsum("cij,cj->ci", self.rotations, offset)
            in_cube += (abs(self.centres + offset - 0.5) <= 0.5).all(axis=1)
        return np.where(raw < 1, np.minimum(raw, 1) * in_cube, in_condition) / _VOLUME_SAMPLES

    def mean_volume(self, clipped: bool = False) -> float:
        """The mean volume over all copies."""
        return float(np.average(self.volumes(clipped), weights=self.numerosity))


def arrays_of(population: Population) -> dict[str, Array]:
    names = (part.name for part in dataclasses.fields(population) if part.name not in ("condition", "fields"))
    return {name: array for name in names if (array := getattr(population, name)) is not None}


def living_rows(pop: Classifiers, fields: Collection[str]) -> dict[str, Any]:
    """The arguments of a `Population`."""
    slots = np.flatnonzero(pop.numerosity)
    arrays = {name: getattr(pop, name)[slots] for name in slot_arrays(pop)}
    return arrays | {"fields": dict(zip(fields, pop.fields[:, slots], strict=True))}


def _read_only(values: ArrayLike) -> Array:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view
