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
        """Return a population of only the rules that `rows` selects. It is a mask, or a list of row numbers."""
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
    """A read-only copy of a model's rules, as arrays with one row for each distinct rule.

    Conditions are in scaled coordinates, in which each of the n inputs runs from 0 to 1. To edit a model's rules, make
    a changed copy with `subset` or `dataclasses.replace`, and assign it to the model's `population`.

    If your operators define a shape of their own, `distances`, `half_extents` and the volumes describe the built-in
    shape that bounds it.

    Attributes
    ----------
    condition : str
        The name of the conditions' shape.
    centres : array of shape (rows, n)
        The centre of each condition.
    stretches : array of shape (rows, n)
        Half of each condition's width, along each of its axes.
    angles : array of shape (rows, n(n-1)/2)
        The angles by which each condition is turned. It is empty if the shape does not rotate.
    rotations : array of shape (rows, n, n)
        The rotation matrices that follow from the angles. It is empty if the shape does not rotate.
    weights : array of shape (rows, outputs, k)
        The k coefficients of each local model. A constant model has only its prediction. In a linear model,
        `weights[row, output]` multiplies the parameter `offset`, followed by the coordinates of x − centre. With
        predictor inputs, those take the place of x − centre.
    gains : array of shape (rows, k, k)
        For RLS, the matrices V, which say how uncertain the weights are.
    fitness : array
        F, the fitness of all of a rule's copies together.
    error : array
        ε, each rule's estimate of its own absolute error.
    set_size : array
        ψ, each rule's estimate of the number of copies in its niche.
    numerosity : array
        The number of copies of each rule.
    experience : array
        The number of updates that each rule has had.
    time_stamp : array
        The iteration at which the GA last ran in a niche of the rule.
    fields : dict
        The arrays that the model's operators keep for each rule, by name.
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
        """Return each condition's distance to `x`. A condition matches if its distance is below 1.

        `x` is in scaled coordinates. It is one point, or one point for each condition. The distance of a ternary
        condition is the number of bits that it fails to match.
        """
        return REPRESENTATIONS[self.condition].distances(self, x)

    def half_extents(self) -> Array:
        """Return half the width of the box that bounds each condition, along each input."""
        return SHAPES[self.condition].half_extents(self)

    def volumes(self, clipped: bool = False) -> Array:
        """Return each condition's volume, where the whole input space has the volume 1.

        With `clipped`, only the part inside the input space counts. That part is exact for rectangles that do not
        rotate, and otherwise estimated from 1,024 points. A ternary condition's volume is the share of all inputs that
        it matches.
        """
        return REPRESENTATIONS[self.condition].volumes(self, clipped)

    def mean_volume(self, clipped: bool = False) -> float:
        """Return the mean of `volumes`, in which each copy of a rule counts."""
        return float(np.average(self.volumes(clipped), weights=self.numerosity))


def _read_only(values: ArrayLike) -> Array:
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view
