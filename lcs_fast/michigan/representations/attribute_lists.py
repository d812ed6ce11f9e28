"""Conditions that list only their tests, so that their cost does not grow with the attributes that they ignore.

An input has a level for each attribute, from 0, or -1 if it is missing. A test passes the levels from `low` to `high`,
and never a missing value. The index has a bitset of slots for each level of each attribute, so it needs no second look.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ALL_BITS, ZERO, bit
from lcs_fast._compiler.simd.lanes import lane_array
from lcs_fast.kernels.index import MatchIndex, list_located, mark_live, new_index, word_place
from lcs_fast.kernels.slots import digest_of
from lcs_fast.michigan.representations import attribute_variation as variation
from lcs_fast.michigan.state import Workspace

if TYPE_CHECKING:
    from lcs_fast.michigan.params import Settings

_TEST_ARRAYS = ("attributes", "low", "high")
_ODD = np.uint64(0xD1342543DE82EF95)


class AttributeLists(NamedTuple):
    """A row of tests per slot, by rising attribute. `interface` describes the methods.

    Two more rows hold the parents during crossover, and each has room for two parents' tests.
    """

    n_tests: Array
    attributes: Array
    low: Array
    high: Array
    # The rest is the same for all slots.
    n_levels: Array
    is_nominal: Array
    first_cells: Array  # for each attribute, the index's bitset for a missing value, which those of the levels follow
    ranking: Array  # the attributes by falling score; empty without scores
    odds: Array  # (2, attributes + 1): running sums of the scores, and of the feedback
    feedback_scale: Array  # (1,): the largest term of the feedback, or 0 while there is none
    max_tests: int
    nominal_runs: bool
    per_attribute: bool
    min_stretch: float
    cover_stretch: float
    swap_rate: float
    shift_rate: float

    @kernel
    def cover(self, slot: int, x: Array, params: "Settings", random: Array) -> None:
        variation.cover(self, slot, x, params.dont_care, random)

    @kernel
    def clear(self, slot: int, x: Array) -> None:
        self.n_tests[slot] = 0

    @kernel
    def copy(self, source: int, target: int) -> None:
        variation.copy_tests(self, source, target)

    @kernel
    def cross(self, first: int, second: int, random: Array) -> None:
        variation.cross(self, first, second, random)

    @kernel
    def mutate(self, slot: int, x: Array, rate: float, random: Array) -> None:
        variation.mutate(self, slot, x, rate, random)

    @kernel
    def settle(self, slot: int) -> None:
        """The tests are sorted. Of several on one attribute the first stays, and one that passes every level goes."""
        _check_tests(self, slot)
        count = self.n_tests[slot]
        self.n_tests[slot] = 0
        for place in range(count):
            variation.add_test(self, slot, self.attributes[slot, place], self.low[slot, place], self.high[slot, place])

    @kernel
    def digest(self, slot: int) -> np.uint32:
        mixed = ZERO
        for place in range(self.n_tests[slot]):
            test = self.attributes[slot, place] << 32 | self.low[slot, place] << 16 | self.high[slot, place]
            product = (mixed ^ np.uint64(test + 1)) * _ODD
            mixed = product ^ product >> np.uint64(32)
        return digest_of(mixed)

    @kernel
    def same(self, first: int, second: int) -> bool:
        return _holds(self, first, second) and _holds(self, second, first)

    @kernel
    def holds(self, general: int, specific: int) -> bool:
        return _holds(self, general, specific)

    @kernel
    def distance(self, slot: int, x: Array) -> float:
        """This is the number of failed tests."""
        failed = 0
        for place in range(self.n_tests[slot]):
            failed += not self.low[slot, place] <= x[self.attributes[slot, place]] <= self.high[slot, place]
        return float(failed)

    @kernel
    def insert(self, slot: int, index: MatchIndex) -> None:
        """The index keeps the tests of each slot's last user in `edges`, which ends with their number."""
        _check_tests(self, slot)  # an operator can write those of any parent
        entered = index.edges[0, slot]
        last = len(entered) - 1
        _flip_failing_levels(self, index, slot, entered)
        entered[last] = self.n_tests[slot]
        for place in range(self.n_tests[slot]):
            entered[3 * place] = self.attributes[slot, place]
            entered[3 * place + 1] = self.low[slot, place]
            entered[3 * place + 2] = self.high[slot, place]
        _flip_failing_levels(self, index, slot, entered)
        mark_live(index, slot)

    @kernel
    def match(self, index: MatchIndex, work: Workspace, x: Array) -> int:
        for attribute in range(len(x)):
            index.columns[attribute] = self.first_cells[attribute] + 1 + int(x[attribute])
        return list_located(index, work.members)


@kernel
def _check_tests(lists: AttributeLists, slot: int) -> None:
    if not 0 <= lists.n_tests[slot] <= lists.max_tests:
        raise ValueError("a rule's n_tests must lie from 0 to max_tests")
    for place in range(lists.n_tests[slot]):
        attribute = lists.attributes[slot, place]
        if not 0 <= attribute < len(lists.n_levels):
            raise ValueError("a rule tests an attribute that the table does not have")
        if not 0 <= lists.low[slot, place] <= lists.high[slot, place] < lists.n_levels[attribute]:
            raise ValueError("a test needs 0 <= low <= high < n_levels of its attribute")


@kernel
def _holds(lists: AttributeLists, general: int, specific: int) -> bool:
    for place in range(lists.n_tests[general]):
        other = variation.find_test(lists, specific, lists.attributes[general, place])
        if other < 0:
            return False
        if lists.low[specific, other] < lists.low[general, place]:
            return False
        if lists.high[specific, other] > lists.high[general, place]:
            return False
    return True


@kernel
def _flip_failing_levels(lists: AttributeLists, index: MatchIndex, slot: int, entered: Array) -> None:
    block, word = word_place(slot >> 6)
    for place in range(entered[len(entered) - 1]):
        attribute = entered[3 * place]
        level_0 = lists.first_cells[attribute] + 1
        for cell in range(level_0 - 1, level_0 + entered[3 * place + 1]):
            index.cells[block, cell, word] ^= bit(slot)
        for cell in range(level_0 + entered[3 * place + 2] + 1, level_0 + lists.n_levels[attribute]):
            index.cells[block, cell, word] ^= bit(slot)


class AttributeList:
    """The `Representation` of lists of tests, for attributes with so many levels.

    `scores`, one for each attribute, guide covering and mutation. `params` says how conditions vary.
    """

    required: tuple[str, ...] = ("n_tests", *_TEST_ARRAYS)
    genes = required

    def __init__(self, n_levels: Array, is_nominal: Array, max_tests: int, scores: Array | None, params: Any) -> None:
        self._n_levels = n_levels
        self._is_nominal = is_nominal
        self._max_tests = max_tests
        self._scores = scores
        self._params = params
        self._n_cells = int(n_levels.sum()) + len(n_levels)
        self.limits: Mapping[str, tuple[float, float]] = {
            "n_tests": (0, max_tests),
            "attributes": (0, len(n_levels) - 1),
            "low": (0, n_levels.max()),
            "high": (0, n_levels.max()),
        }

    def bytes_per_slot(self, n_inputs: int) -> int:
        return 54 * self._max_tests + self._n_cells // 8

    def new(self, rows: int, n_inputs: int) -> AttributeLists:
        params = self._params
        odds = np.zeros((2, n_inputs + 1))
        ranking = np.zeros(0, np.int64)
        if self._scores is not None:
            ranking = np.argsort(-self._scores, kind="stable")
            odds[variation.SCORES, 1:] = np.cumsum(_positive(self._scores))
        return AttributeLists(
            n_tests=np.zeros(rows + 2, np.int64),
            **{name: np.zeros((rows + 2, 2 * self._max_tests), np.int64) for name in _TEST_ARRAYS},
            n_levels=self._n_levels.copy(),
            is_nominal=self._is_nominal.copy(),
            first_cells=np.cumsum(self._n_levels + 1) - self._n_levels - 1,
            ranking=ranking,
            odds=odds,
            feedback_scale=np.zeros(1),
            max_tests=self._max_tests,
            nominal_runs=params.nominal_runs,
            per_attribute=params.per_attribute,
            min_stretch=params.min_stretch,
            cover_stretch=params.cover_stretch,
            swap_rate=params.swap_rate,
            shift_rate=params.shift_rate,
        )

    def new_index(self, conditions: AttributeLists, for_closest: bool) -> MatchIndex:
        capacity = len(conditions.n_tests)
        index = new_index(capacity, 1, shape=0)
        cells = lane_array(len(index.live), self._n_cells)
        cells[:] = ALL_BITS
        entered = np.zeros((1, capacity, 3 * self._max_tests + 1), np.int16)
        return index._replace(cells=cells, edges=entered, columns=np.zeros(len(self._n_levels), np.uint32))

    def read(self, conditions: AttributeLists, slots: Array) -> dict[str, Array]:
        n_tests = conditions.n_tests[slots]
        in_use = np.arange(self._max_tests) < n_tests[:, None]
        tests = {name: getattr(conditions, name)[slots, : self._max_tests] * in_use for name in _TEST_ARRAYS}
        return {"n_tests": n_tests} | tests

    def write(self, conditions: AttributeLists, slots: Array, arrays: Mapping[str, Array]) -> None:
        conditions.n_tests[slots] = arrays["n_tests"]
        for name in _TEST_ARRAYS:
            getattr(conditions, name)[slots, : self._max_tests] = arrays[name]

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arrays of tests may be narrower than `max_tests`."""
        padded = {}
        for name in _TEST_ARRAYS:
            tests = numeric_array(name, given[name])
            if tests.ndim != 2 or tests.shape[1] > self._max_tests:
                raise ValueError(f"{name} must have shape (rules, at most {self._max_tests}), not {tests.shape}")
            padded[name] = np.pad(tests, ((0, 0), (0, self._max_tests - tests.shape[1])))
        return given | padded


def _positive(scores: Array) -> Array:
    """Shift the scores so that the lowest is a thousandth of their range, unless all are positive already."""
    spread = np.ptp(scores) or 1.0
    return scores if scores.min() > 0 else scores - scores.min() + spread / 1000
