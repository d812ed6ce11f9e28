"""A read-only copy of a model's population."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._store.migrations.snapshots import complete_population
from lcs_fast.michigan.representations import REPRESENTATIONS, SHAPES


class Snapshot:
    """The base of each learner's population: arrays with a row per macroclassifier, and the user's `fields`."""

    condition: str
    numerosity: Array
    fields: dict[str, Array]

    def __post_init__(self) -> None:
        arrays = {name: _read_only(array) for name, array in self._arrays().items()}
        vars(self).update(arrays, fields={name: _read_only(array) for name, array in self.fields.items()})

    def __len__(self) -> int:
        return len(self.numerosity)

    def subset(self, rows: ArrayLike) -> Self:
        """The classifiers that a mask, or a list of row numbers, selects."""
        chosen = np.arange(len(self))[np.asarray(rows) if np.size(rows) else slice(0)].reshape(-1)
        arrays: dict[str, Any] = {name: array[chosen] for name, array in self._arrays().items()}
        arrays["fields"] = {name: array[chosen] for name, array in self.fields.items()}
        return dataclasses.replace(self, **arrays)  # type: ignore[type-var]  # Each subclass is a dataclass.

    def _arrays(self) -> dict[str, Array]:
        return {
            name: part for name, part in vars(self).items() if name not in ("condition", "fields") and part is not None
        }


@dataclass(frozen=True, eq=False)
class Population(Snapshot):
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

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(complete_population(saved))

    def distances(self, x: Array) -> Array:
        """Each condition's distance to `x`, one point or one for each condition. Below 1 is a match.

        A ternary condition's distance is the number of its failed tests.
        """
        return REPRESENTATIONS[self.condition].distances(self, x)

    def half_extents(self) -> Array:
        """Half the width of each condition's bounding box, for each input."""
        return SHAPES[self.condition].half_extents(self)

    def volumes(self, clipped: bool = False) -> Array:
        """Each condition's volume, raw or inside the unit cube.

        Clipped volumes are exact for rectangles that do not rotate, and otherwise estimated from 1,024 points.
        A ternary condition's volume is the share of all inputs that it matches.
        """
        return REPRESENTATIONS[self.condition].volumes(self, clipped)

    def mean_volume(self, clipped: bool = False) -> float:
        """The mean volume over all copies."""
        return float(np.average(self.volumes(clipped), weights=self.numerosity))


def _read_only(values: ArrayLike) -> Array:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view
