"""Read-only copies from a model: its population and its learning curve."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast.kernels.geometry import ROTATING_ELLIPSOID
from lcs_fast.michigan.conditions.dispatch import KINDS
from lcs_fast.michigan.state import SLOT_ARRAYS, Classifiers
from lcs_fast.xcsf.curve import CURVE_WINDOW, Recording

_VOLUME_SAMPLES = 1024
_MOST_FACTORS = 25  # a product of more stretches could leave the range of floats on its way


def _unit_volume(condition: str, n: int) -> float:
    return math.exp(min(KINDS[condition].log_unit_volume(n), 700))


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One point per window of 1,000 iterations, in each array.

    Attributes
    ----------
    iteration
        At which the window ended.
    error
        The mean system error in the window.
    macroclassifiers, volume
        The population's size at its end, and the conditions' mean volume over all copies, not clipped.
    match_set
        The mean number of macroclassifiers in a match set.
    covers, ga_runs, subsumptions
        How often each happened in the window. Like `match_set`, they are NaN for the windows that a model learned
        before it was saved in format 1.
    columns
        What the operator `observe` wrote, by name.
    """

    iteration: Array
    error: Array
    macroclassifiers: Array
    volume: Array
    match_set: Array | None = None
    covers: Array | None = None
    ga_runs: Array | None = None
    subsumptions: Array | None = None
    columns: dict[str, Array] = field(default_factory=dict)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({"columns": {}} | saved)


def curve_of(recording: Recording, iterations: int, condition: str, n_inputs: int, columns: list[str]) -> LearningCurve:
    points = recording.points[: iterations // CURVE_WINDOW]
    volume = points["stretch_product"].copy()
    with np.errstate(over="ignore"):
        volume[np.isfinite(volume)] *= _unit_volume(condition, n_inputs)
    return LearningCurve(
        iteration=CURVE_WINDOW * np.arange(1, len(points) + 1),
        macroclassifiers=points["macroclassifiers"].astype(np.int64),
        volume=volume,
        columns=dict(zip(columns, recording.columns[: len(points)].T.copy(), strict=True)),
        **{name: points[name].copy() for name in ("error", "match_set", "covers", "ga_runs", "subsumptions")},
    )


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
        arrays = {name: _read_only(array) for name in SLOT_ARRAYS if (array := getattr(self, name)) is not None}
        vars(self).update(arrays, fields={name: _read_only(array) for name, array in self.fields.items()})

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({"fields": {}} | saved)

    def __len__(self) -> int:
        return len(self.numerosity)

    def subset(self, rows: ArrayLike) -> Self:
        """The classifiers that a mask, or a list of row numbers, selects."""
        chosen = np.arange(len(self))[np.asarray(rows) if np.size(rows) else slice(0)].reshape(-1)
        arrays = {name: array[chosen] for name in SLOT_ARRAYS if (array := getattr(self, name)) is not None}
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


def population_of(pop: Classifiers, condition: str, fields: list[str]) -> Population:
    slots = np.flatnonzero(pop.numerosity)
    arrays = {name: getattr(pop, name)[slots] for name in SLOT_ARRAYS}
    return Population(condition, **arrays, fields=dict(zip(fields, pop.fields[:, slots], strict=True)))


def _read_only(values: ArrayLike) -> Array:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view
