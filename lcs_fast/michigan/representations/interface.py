"""All that the core asks of a representation.

A representation has two classes. Its conditions are a NamedTuple of arrays with a row per slot, whose methods are
kernels; compiled code calls them through the functions below. Its `Representation` makes, stores and prints them.
A learner's loop is compiled once for each class of conditions.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.switch import generic
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.michigan.state import Conditions, Workspace

if TYPE_CHECKING:
    from lcs_fast.michigan.params import Settings
    from lcs_fast.michigan.snapshot import Population


class Representation(Protocol):
    """The Python side of a kind of condition."""

    required: tuple[str, ...]  # the arrays that a population from the user must have
    genes: tuple[str, ...]  # the arrays in which identical conditions are equal
    limits: Mapping[str, tuple[float, float]]  # of the arrays' values

    def bytes_per_slot(self, n_inputs: int) -> int:
        """Return the memory that a condition takes, with its share of the index."""

    def new(self, rows: int, n_inputs: int) -> Conditions:
        """Return the arrays for so many slots."""

    def new_index(self, conditions: Conditions, for_closest: bool) -> MatchIndex:
        """Return an empty index, tuned either for matching or for finding the closest conditions."""

    def read(self, conditions: Conditions, slots: Array) -> dict[str, Array]:
        """Return these slots as the arrays that a `Population` and a model file hold."""

    def write(self, conditions: Conditions, slots: Array, arrays: Mapping[str, Array]) -> None:
        """Fill these slots from arrays such as `read` returns."""

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return a population from the user with its conditions in the form that `read` returns."""


class Region(Representation, Protocol):
    """A kind of condition that is a region of the unit cube, which a learner with local models can choose by name."""

    binary: bool  # whether its inputs are bits

    def n_alleles(self, n_inputs: int) -> int:
        """Return how many values of a condition can mutate."""

    def distances(self, population: "Population", x: Array) -> Array:
        """Return `distance` for each row of a `Population`."""

    def volumes(self, population: "Population", clipped: bool) -> Array:
        """Return the volume of each row's condition, raw or within the space of inputs."""

    def describe(self, population: "Population", low: Array, high: Array) -> list[str]:
        """Return each row's condition as text, for inputs from `low` to `high`."""


# Making and changing conditions.


@generic
def cover(conditions: Conditions, slot: int, x: Array, params: "Settings", random: Array) -> None:
    """Write a random condition that matches `x`."""
    raise NotImplementedError


@generic
def surround(conditions: Conditions, slot: int, x: Array, reach: Array) -> None:
    """Write the condition that extends so far from `x` along each input. A reach of 1 ignores that input."""
    raise NotImplementedError


@generic
def clear(conditions: Conditions, slot: int, x: Array) -> None:
    """Write the condition from which a user's `cover` starts."""
    raise NotImplementedError


@generic
def copy(conditions: Conditions, source: int, target: int) -> None:
    """Copy one slot's condition to another."""
    raise NotImplementedError


@generic
def cross(conditions: Conditions, first: int, second: int, random: Array) -> None:
    """Recombine two conditions."""
    raise NotImplementedError


@generic
def mutate(conditions: Conditions, slot: int, x: Array, rate: float, random: Array) -> None:
    """Change each allele with the probability `rate`. `x` is the input for which the action set was formed."""
    raise NotImplementedError


@generic
def settle(conditions: Conditions, slot: int) -> None:
    """Bring what a user or a file has written within the limits that the other methods keep, or raise a ValueError."""
    raise NotImplementedError


# Comparing them.


@generic
def digest(conditions: Conditions, slot: int) -> np.uint32:
    """Return a hash that is equal for equal conditions."""
    raise NotImplementedError


@generic
def same(conditions: Conditions, first: int, second: int) -> bool:
    """Return whether two conditions are equal."""
    raise NotImplementedError


@generic
def holds(conditions: Conditions, general: int, specific: int) -> bool:
    """Return whether the first condition contains the second, as subsumption asks."""
    raise NotImplementedError


@generic
def generality(conditions: Conditions, slot: int) -> float:
    """Return a number that rises with the condition's volume."""
    raise NotImplementedError


# Matching them.


@generic
def distance(conditions: Conditions, slot: int, x: Array) -> float:
    """Return how far `x` lies from the condition. Below 1 is a match."""
    raise NotImplementedError


@generic
def insert(conditions: Conditions, slot: int, index: MatchIndex) -> None:
    """Enter a new classifier's condition in the lookups."""
    raise NotImplementedError


@generic
def match(conditions: Conditions, index: MatchIndex, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the slots that match `x`, in rising order, and return their number."""
    raise NotImplementedError


# A shape of the user's own lies within a region that the representation defines. By default that is the condition.


@generic
def encloses(conditions: Conditions, slot: int, x: Array) -> bool:
    """Return whether `x` lies in that region."""
    return distance(conditions, slot, x) < 1.0


@generic
def candidates(conditions: Conditions, index: MatchIndex, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the slots whose regions hold `x`, and return their number."""
    return match(conditions, index, work, x)


# Shortcuts, which a representation may leave out.


@generic
def measure(conditions: Conditions, work: Workspace, slots: Array, x: Array) -> None:
    """Fill `work.values` with the slots' distances."""
    for position in range(len(slots)):
        work.values[position] = distance(conditions, slots[position], x)


@generic
def match_near(
    conditions: Conditions, index: MatchIndex, work: Workspace, numerosity: Array, copies: int, x: Array
) -> int:
    """Fill `work.members` with the slots of the closest copies and return their number, or 0 to ask for a scan."""
    return 0


@generic
def screen_holders(
    conditions: Conditions, index: MatchIndex, slot: int, whole: bool, members: Array, kept: Array
) -> int:
    """List in `kept` the members that may hold the slot's condition, or without `whole` its centre. Count them."""
    for position in range(len(members)):
        kept[position] = members[position]
    return len(members)
