"""A copy of a model's population, and its rules in words."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan.snapshot import Snapshot
from lcs_fast.ucs.schema import Schema


@dataclass(frozen=True, eq=False)
class UCSPopulation(Snapshot):
    """A read-only copy of UCS's rules, one row each. To edit a model, assign it a `subset` of its population.

    Attributes
    ----------
    condition
        The name of the representation.
    n_tests
        (rules,).
    attributes, low, high
        (rules, max_tests). A rule's first `n_tests` entries are its tests, which pass the levels from `low` to `high`.
    action
        The class, as a position among the model's `classes`.
    fitness, error, set_size
        The fitness of all copies together, one minus the accuracy, and the niche size.
    numerosity, experience, time_stamp
        The number of copies, of rows matched, and the iteration of the last GA in a correct set of the rule.
    fields
        The `fields` of the model's operators, by name.
    """

    condition: str
    n_tests: Array
    attributes: Array
    low: Array
    high: Array
    action: Array
    fitness: Array
    error: Array
    set_size: Array
    numerosity: Array
    experience: Array
    time_stamp: Array
    fields: dict[str, Array] = field(default_factory=dict)

    @property
    def accuracy(self) -> Array:
        """Each rule's hits over its matches, or 0 if it has matched nothing yet."""
        return np.where(self.experience > 0, 1 - self.error, 0.0)

    @property
    def in_use(self) -> Array:
        """Flags the entries of `attributes`, `low` and `high` that are tests."""
        return np.arange(self.attributes.shape[1]) < self.n_tests[:, None]

    def tested(self, n_attributes: int) -> Array:
        """Return a SciPy sparse array (rules, attributes), with 1 where a rule has a test."""
        from scipy.sparse import csr_array

        columns = self.attributes[self.in_use]
        starts = np.append(0, np.cumsum(self.n_tests))
        return csr_array((np.ones(len(columns)), columns, starts), shape=(len(self), n_attributes))

    def describe(self, schema: Schema, categories: Sequence[tuple[str, ...] | None] | None = None) -> list[str]:
        """Return each rule's condition in words. `categories` has names for the values 0, 1, … of some attributes."""

        @functools.cache
        def words(position: int, low: int, high: int) -> str:
            scale = schema.scales[position]
            attribute = scale.attribute(categories[position] if categories else None)
            return scale.condition(position, low, high).describe(attribute)

        tests = np.stack([self.attributes, self.low, self.high], axis=-1).tolist()
        listed = ([words(*test) for test in own[:count]] for own, count in zip(tests, self.n_tests, strict=True))
        return [" and ".join(texts) or "anything" for texts in listed]

    def translated(self, old: Schema, new: Schema) -> dict[str, Array]:
        """Return the tests and classes of these rules for a schema that extends theirs. Open ends stay open."""
        widths = (0, 0), (0, new.max_tests - old.max_tests)
        arrays = self.attributes, self.low, self.high, self.in_use
        attributes, low, high, in_use = (np.pad(array, widths) for array in arrays)
        for position, (before, after) in enumerate(zip(old.scales, new.scales, strict=True)):
            if before is not after and before.values:
                tests = in_use & (attributes == position)
                lowest, highest = before.levels_in(after)
                low[tests] = lowest[low[tests]]
                high[tests] = highest[high[tests]]
        action = new.positions_of(old.classes)[self.action]
        return {"attributes": attributes, "low": low, "high": high, "action": action}
