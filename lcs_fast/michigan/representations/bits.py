"""Ternary conditions over bits, in which each position is 0, 1 or # ("don't care")."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import ALL_BITS, ZERO, bit, popcount
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import ternary
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.ternary import DONT_CARE
from lcs_fast.kernels.ternary_variation import (
    clear_ternary,
    cover_ternary,
    cross_ternary,
    mutate_ternary,
    write_position,
)
from lcs_fast.michigan.state import Classifiers, Workspace

if TYPE_CHECKING:
    from lcs_fast.michigan.params import Settings


class Bits(NamedTuple):
    """Two words per slot and 64 inputs. `interface` describes the methods."""

    tested: Array  # the positions that are not #
    bits: Array  # their values
    n_bits: int

    @kernel
    def cover(self, slot: int, x: Array, params: "Settings", random: Array) -> None:
        cover_ternary(random, self.tested, self.bits, slot, x, params.dont_care)

    @kernel
    def surround(self, slot: int, x: Array, reach: Array) -> None:
        for i in range(len(x)):
            write_position(self.tested, self.bits, slot, i, reach[i] < 1.0, x[i] == 1.0)

    @kernel
    def clear(self, slot: int, x: Array) -> None:
        clear_ternary(self.tested, self.bits, slot)

    @kernel
    def copy(self, source: int, target: int) -> None:
        for word in range(self.tested.shape[1]):
            self.tested[target, word] = self.tested[source, word]
            self.bits[target, word] = self.bits[source, word]

    @kernel
    def cross(self, first: int, second: int, random: Array) -> None:
        cross_ternary(random, self.tested, self.bits, first, second)

    @kernel
    def mutate(self, slot: int, x: Array, rate: float, random: Array) -> None:
        mutate_ternary(random, self.tested, self.bits, slot, x, rate)

    @kernel
    def settle(self, slot: int) -> None:
        for word in range(self.tested.shape[1]):
            self.tested[slot, word] &= ALL_BITS >> np.uint64(max(64 * (word + 1) - self.n_bits, 0))
            self.bits[slot, word] &= self.tested[slot, word]

    @kernel
    def digest(self, slot: int) -> np.uint32:
        return ternary.ternary_hash(self.tested, self.bits, slot)

    @kernel
    def same(self, first: int, second: int) -> bool:
        return ternary.same_ternary(self.tested, self.bits, first, second)

    @kernel
    def holds(self, general: int, specific: int) -> bool:
        return ternary.ternary_holds(self.tested, self.bits, general, specific)

    @kernel
    def generality(self, slot: int) -> float:
        tests = 0
        for word in self.tested[slot]:
            tests += popcount(word)
        return -float(tests)

    @kernel
    def distance(self, slot: int, x: Array) -> float:
        """This is the number of failed tests."""
        failed = 0
        for word in range(self.tested.shape[1]):
            ones = ZERO
            for i in range(64 * word, min(64 * word + 64, len(x))):
                ones |= bit(i) if x[i] else ZERO
            failed += popcount((ones ^ self.bits[slot, word]) & self.tested[slot, word])
        return float(failed)

    @kernel
    def insert(self, slot: int, index: MatchIndex) -> None:
        ternary.ternary_insert(index, self.tested, self.bits, slot)

    @kernel
    def match(self, index: MatchIndex, work: Workspace, x: Array) -> int:
        return ternary.match_ternary(index, x, work.members)


@kernel
def _check_position(conditions: Bits, slot: int, i: int) -> None:
    if not (0 <= i < conditions.n_bits and 0 <= slot < len(conditions.tested)):
        raise IndexError("there is no such position of a ternary condition")


@kernel
def position(population: Classifiers, slot: int, i: int) -> int:
    """What a ternary condition asks of input `i`: 0, 1, or -1 for #."""
    conditions = population.conditions
    _check_position(conditions, slot, i)
    if not conditions.tested[slot, i >> 6] & bit(i):
        return DONT_CARE
    return 1 if conditions.bits[slot, i >> 6] & bit(i) else 0


@kernel
def set_position(population: Classifiers, slot: int, i: int, value: float) -> None:
    """Makes a ternary condition ask 0 or 1 of input `i`, or with -1 nothing."""
    _check_position(population.conditions, slot, i)
    if value != 0 and value != 1 and value != DONT_CARE:
        raise ValueError("a position must be 0, 1 or -1 for #")
    write_position(population.conditions.tested, population.conditions.bits, slot, i, value != DONT_CARE, value == 1)


class Ternary:
    """The `Representation` of bits. A learner's `Population` has them as `conditions`: int8 0, 1, and -1 for #."""

    binary = True
    required: tuple[str, ...] = ("conditions",)
    genes = required
    limits: Mapping[str, tuple[float, float]] = {}

    def n_alleles(self, n_inputs: int) -> int:
        return n_inputs

    def bytes_per_slot(self, n_inputs: int) -> int:
        return 16 + 9 * n_inputs // 4

    def new(self, rows: int, n_inputs: int) -> Bits:
        shape = rows, -(-n_inputs // 64)
        return Bits(aligned_array(shape, np.uint64), aligned_array(shape, np.uint64), n_inputs)

    def new_index(self, conditions: Bits, for_closest: bool) -> MatchIndex:
        return ternary.new_ternary_index(len(conditions.tested), conditions.n_bits)

    def read(self, conditions: Bits, slots: Array) -> dict[str, Array]:
        tested, bits, n_bits = conditions
        return {"conditions": ternary.unpack_conditions(tested[slots], bits[slots], n_bits)}

    def write(self, conditions: Bits, slots: Array, arrays: Mapping[str, Array]) -> None:
        conditions.tested[slots], conditions.bits[slots] = ternary.pack_conditions(arrays["conditions"])

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"conditions": ternary.as_positions(given["conditions"])}

    def distances(self, population: Any, x: Array) -> Array:
        return ((population.conditions != DONT_CARE) & (population.conditions != x)).sum(axis=1, dtype=float)

    def volumes(self, population: Any, clipped: bool) -> Array:
        return 0.5 ** (population.conditions != DONT_CARE).sum(axis=1)

    def describe(self, population: Any, low: Array, high: Array) -> list[str]:
        return ["".join("01#"[value] for value in row) for row in population.conditions]
