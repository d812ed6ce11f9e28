"""Single-step problems for XCS: a random input, and a reward of 1000 for its label."""

import itertools
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast.kernels.random import random_bits, random_uniform
from lcs_fast.kernels.ternary import DONT_CARE
from lcs_fast.problems.tables import address_bits_of
from lcs_fast.xcs import XCS, Problem

_REWARD = 1000.0
_TEST_ROWS = 10_000
_MOST_NICHES = 2**14
_LEAST_OVERLAP = 0.8  # of two boxes' union


@numba.njit
def _draw_bits(world: Any, random: Array) -> None:
    coins = np.uint64(0)
    for i in range(len(world.x)):
        coins = random_bits(random) if i & 63 == 0 else coins >> np.uint64(1)
        world.x[i] = coins & np.uint64(1)


@numba.njit
def _draw_reals(world: Any, random: Array) -> None:
    for i in range(len(world.x)):
        world.x[i] = random_uniform(random)


@numba.njit
def _judge_multiplexer(world: Any, action: int, random: Array) -> tuple[float, bool]:
    address_bits, address = int(world.data[0]), 0
    for i in range(address_bits):
        address = 2 * address + (world.x[i] >= 0.5)
    return _REWARD * (action == (world.x[address_bits + address] >= 0.5)), True


@numba.njit
def _judge_fields(world: Any, action: int, random: Array) -> tuple[float, bool]:
    """Parity is a checkerboard with two divisions."""
    relevant, divisions, total = int(world.data[0]), int(world.data[1]), 0
    for i in range(relevant):
        total += min(int(world.x[i] * divisions), divisions - 1)
    return _REWARD * (action == total & 1), True


class Labelling(Problem):
    """Its optimal rules are the boxes in which the label does not change, each with both actions."""

    def __init__(self, judge: Any, n_inputs: int, real: bool, data: list[int], n_niches: int) -> None:
        self.has_few_niches = n_niches <= _MOST_NICHES
        draw, ends = (_draw_reals, (0, 1)) if real else (_draw_bits, None)
        super().__init__(draw, judge, n_inputs=n_inputs, n_actions=2, input_range=ends, max_steps=1, data=data)

    def _labels(self, X: Array) -> Array:
        raise NotImplementedError

    def _niches(self) -> Iterator[Array]:
        """Each as (2, n): its lower and upper corner in the unit cube."""
        raise NotImplementedError

    def sample(self, rows: int, seed: int = 0) -> tuple[Array, Array]:
        """Random inputs and their labels, as for `XCS.learn`."""
        shape, random = (whole_number("rows", rows, 0), self.n_inputs), np.random.default_rng(seed)
        must_fit_in_memory(
            shape[0] * (shape[1] * (16 if self.input_range else 2) + 32), "the sample", "ask for fewer rows"
        )
        X = random.random(shape) if self.input_range else random.integers(2, size=shape, dtype=np.uint8)
        return X, self._labels(X).astype(np.int64)

    def shortfall(self, model: XCS) -> float:
        """The share of 10,000 random inputs on which the model's best action is wrong."""
        X, y = self.sample(_TEST_ROWS, seed=2**62)  # a seed that no training sample is likely to have
        return float(np.mean(model.predict(X) != y))

    def optimal_share(self, model: XCS) -> float:
        """The share of the optimal rules that the model has. A real box must share 80% of its union with one."""
        if not self.has_few_niches:
            raise ValueError(f"this problem has more than {2 * _MOST_NICHES:,} optimal rules, too many to look for")
        if (model.n_inputs, model.n_actions) != (self.n_inputs, 2):
            raise ValueError(f"the model must have the problem's {self.n_inputs} inputs and 2 actions")
        niches, rules = list(self._niches()), model.population
        if rules.condition == "ternary":
            present = set(zip(map(bytes, rules.conditions), rules.action.tolist(), strict=True))
            wanted = (np.where(high - low < 1, 2 * low, DONT_CARE).astype(np.int8) for low, high in niches)
            return float(np.mean([[(bytes(row), action) in present for action in (0, 1)] for row in wanted]))
        (start, end), reach = model.input_range, rules.half_extents()
        lows, highs = ((start + (rules.centres + side) * (end - start)).clip(0, 1) for side in (-reach, reach))
        volumes, found = (highs - lows).prod(axis=1), 0
        for low, high in niches:
            shared = (np.minimum(highs, high) - np.maximum(lows, low)).clip(0).prod(axis=1)
            found += len(set(rules.action[shared >= _LEAST_OVERLAP * (volumes + (high - low).prod() - shared)]))
        return found / (2 * len(niches))


class Multiplexer(Labelling):
    """The first k of `size` = k + 2^k bits address one of the others, which is the label.

    With `real`, the inputs are uniform in [0, 1), and count as 1 from 0.5 on.
    """

    def __init__(self, size: int, *, real: bool = False) -> None:
        self._address_bits = address_bits_of(size)
        super().__init__(_judge_multiplexer, size, real, [self._address_bits], 2 ** (self._address_bits + 1))

    def _labels(self, X: Array) -> Array:
        addresses = (X[:, : self._address_bits] >= 0.5) @ (1 << np.arange(self._address_bits)[::-1])
        return X[np.arange(len(X)), self._address_bits + addresses] >= 0.5

    def _niches(self) -> Iterator[Array]:
        for number, bits in enumerate(itertools.product((0, 1), repeat=self._address_bits + 1)):
            box, tested = _whole_cube(self.n_inputs), [*range(self._address_bits), self._address_bits + number // 2]
            box[:, tested] = np.add.outer([0, 1], bits) / 2
            yield box


class _Fields(Labelling):
    def __init__(self, n_inputs: int, relevant: int, divisions: int, real: bool) -> None:
        self._relevant, self._divisions = relevant, divisions
        super().__init__(_judge_fields, n_inputs, real, [relevant, divisions], divisions**relevant)

    def _labels(self, X: Array) -> Array:
        return np.minimum(X[:, : self._relevant] * self._divisions // 1, self._divisions - 1).sum(axis=1) % 2

    def _niches(self) -> Iterator[Array]:
        for field in itertools.product(range(self._divisions), repeat=self._relevant):
            box = _whole_cube(self.n_inputs)
            box[:, : self._relevant] = np.add.outer([0, 1], field) / self._divisions
            yield box


class Parity(_Fields):
    """Whether an odd number of `size` bits is 1. If only the first `relevant` count, it is hidden parity."""

    def __init__(self, size: int, relevant: int | None = None) -> None:
        n = whole_number("size", size, 1, 10_000)
        super().__init__(n, n if relevant is None else whole_number("relevant", relevant, 1, n), 2, real=False)


class Checkerboard(_Fields):
    """The colour of a point in the unit cube, with `divisions` fields along each axis."""

    def __init__(self, dim: int = 3, divisions: int = 3) -> None:
        n = whole_number("dim", dim, 1, 10_000)
        super().__init__(n, n, whole_number("divisions", divisions, 2, 10_000), real=True)


def _whole_cube(n_inputs: int) -> Array:
    return np.repeat([[0.0], [1.0]], n_inputs, axis=1)
