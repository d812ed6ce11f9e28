"""Single-step problems: a random input, and a reward of 1000 for its label.

Stored runs are keyed by the names of the compiled functions and by a problem's `data`, so neither may change.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numba
import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast.kernels import random_bits, random_uniform
from lcs_fast.michigan import DONT_CARE, Problem
from lcs_fast.problems.agent import Agent
from lcs_fast.problems.tables import address_bits_of, multiplexer_labels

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
    address_bits = int(world.data[0])
    address = 0
    for i in range(address_bits):
        address = 2 * address + (world.x[i] >= 0.5)
    label = world.x[address_bits + address] >= 0.5
    return _REWARD if action == label else 0.0, True


@numba.njit
def _judge_fields(world: Any, action: int, random: Array) -> tuple[float, bool]:
    """Parity is a checkerboard with two divisions."""
    divisions = int(world.data[1])
    total = 0
    for i in range(int(world.data[0])):
        total += min(int(world.x[i] * divisions), divisions - 1)
    return _REWARD if action == total & 1 else 0.0, True


class Labelling(Problem):
    """A cube of inputs that is divided into niches, in each of which the label does not change.

    A niche tests `n_tested` inputs, and takes one of `divisions` fields along each. Its optimal rules are that box with
    both actions. By default the first inputs are tested, and the label alternates between fields.
    """

    def __init__(self, judge: Callable[..., Any], n_inputs: int, real: bool, data: list[int]) -> None:
        draw = _draw_reals if real else _draw_bits
        ends = (0, 1) if real else None
        super().__init__(draw, judge, n_inputs=n_inputs, n_actions=2, input_range=ends, max_steps=1, data=data)

    @property
    def has_few_niches(self) -> bool:
        """Whether `optimal_share` can look for them all."""
        n_tested, divisions = self._grid()
        return divisions**n_tested <= _MOST_NICHES

    def _grid(self) -> list[int]:
        """Return `n_tested` and `divisions`."""
        return self.data.astype(int).tolist()

    def _tested(self, niche: int) -> Sequence[int]:
        return range(self._grid()[0])

    def _labels(self, X: Array) -> Array:
        n_tested, divisions = self._grid()
        return np.minimum(X[:, :n_tested] * divisions // 1, divisions - 1).sum(axis=1) % 2

    def _niches(self) -> Iterator[Array]:
        """Give each niche as (2, n): its lower and upper corner in the unit cube."""
        n_tested, divisions = self._grid()
        for niche, fields in enumerate(itertools.product(range(divisions), repeat=n_tested)):
            box = np.repeat([[0.0], [1.0]], self.n_inputs, axis=1)
            box[:, self._tested(niche)] = np.add.outer([0, 1], fields) / divisions
            yield box

    def sample(self, rows: int, seed: int = 0) -> tuple[Array, Array]:
        """Return random inputs and their labels, as for `XCS.learn`."""
        rows = whole_number("rows", rows, 0)
        bytes_per_input = 16 if self.input_range else 2
        must_fit_in_memory(rows * (self.n_inputs * bytes_per_input + 32), "the sample", "ask for fewer rows")
        random = np.random.default_rng(seed)
        shape = (rows, self.n_inputs)
        X = random.random(shape) if self.input_range else random.integers(2, size=shape, dtype=np.uint8)
        return X, self._labels(X).astype(np.int64)

    def shortfall(self, model: Agent) -> float:
        """Return the share of 10,000 random inputs on which the model's best action is wrong. The optimum is 0."""
        X, y = _test_rows(self, self.data.tobytes())
        return int(np.count_nonzero(model.predict(X) != y)) / len(y)

    def optimal_share(self, model: Agent) -> float:
        """Return the share of the optimal rules that the model has.

        A real rule counts if its box and an optimal one have at least 80% of their union in common.
        """
        if not self.has_few_niches:
            raise ValueError(f"this problem has more than {2 * _MOST_NICHES:,} optimal rules, too many to look for")
        if model.n_inputs != self.n_inputs or model.n_actions != 2:
            raise ValueError(f"the model must have the problem's {self.n_inputs} inputs and 2 actions")
        rules = model.population
        if rules.condition == "ternary":
            wanted = _optimal_rules(self, self.data.tobytes())
            # Only these can be optimal, and looking at every rule would be slow.
            candidates = np.count_nonzero(rules.conditions != DONT_CARE, axis=1) == self._grid()[0]
            present = zip(map(bytes, rules.conditions[candidates]), rules.action[candidates].tolist(), strict=True)
            return len(wanted.intersection(present)) / len(wanted)
        start, end = model.input_range
        reach = rules.half_extents()
        lows, highs = ((start + (rules.centres + side) * (end - start)).clip(0, 1) for side in (-reach, reach))
        volumes = (highs - lows).prod(axis=1)
        found = []
        for low, high in self._niches():
            shared = (np.minimum(highs, high) - np.maximum(lows, low)).clip(0).prod(axis=1)
            union = volumes + (high - low).prod() - shared
            found.append(len(set(rules.action[shared >= _LEAST_OVERLAP * union])))
        return float(np.mean(found) / 2)


# A sweep judges each of its runs by the next two, and making them would hold the GIL for longer than judging does.
# `data` is only part of the key, since a user may change it.
@functools.lru_cache(maxsize=4)
def _test_rows(problem: Labelling, data: bytes) -> tuple[Array, Array]:
    return problem.sample(_TEST_ROWS, seed=2**62)  # No training sample is likely to have this seed.


@functools.lru_cache(maxsize=4)
def _optimal_rules(problem: Labelling, data: bytes) -> set[tuple[bytes, int]]:
    """Return each optimal rule's ternary condition and action."""
    conditions = (np.where(high - low < 1, 2 * low, DONT_CARE).astype(np.int8) for low, high in problem._niches())
    return set(itertools.product(map(bytes, conditions), (0, 1)))


class Multiplexer(Labelling):
    """A single-step problem in which the first k bits address one of the other 2^k, which is the label.

    The action that equals the label earns 1000. A sweep knows these problems by names such as `mx11`, or `rmx6` for
    real inputs.

    Parameters
    ----------
    size : int
        The number of inputs, k + 2^k, such as 6, 11, 20 or 37.
    real : bool
        Whether the inputs are uniform in `[0, 1)`. They then count as 1 from 0.5 on.
    """

    def __init__(self, size: int, *, real: bool = False) -> None:
        super().__init__(_judge_multiplexer, size, real, [address_bits_of(size)])

    def _grid(self) -> list[int]:
        return [address_bits_of(self.n_inputs) + 1, 2]

    def _tested(self, niche: int) -> Sequence[int]:
        address_bits = address_bits_of(self.n_inputs)
        return [*range(address_bits), address_bits + niche // 2]

    def _labels(self, X: Array) -> Array:
        return multiplexer_labels(self.n_inputs, X >= 0.5)


class Parity(Labelling):
    """A single-step problem whose label says whether an odd number of bits is 1.

    The action that equals the label earns 1000. A sweep knows these problems by names such as `parity6`, or
    `parity20_5` for 5 relevant bits among 20.

    Parameters
    ----------
    size : int
        The number of bits.
    relevant : int, optional
        If this is given, only so many of the first bits count. That is called hidden parity.
    """

    def __init__(self, size: int, relevant: int | None = None) -> None:
        size = whole_number("size", size, 1, 10_000)
        relevant = size if relevant is None else whole_number("relevant", relevant, 1, size)
        super().__init__(_judge_fields, size, real=False, data=[relevant, 2])


class Checkerboard(Labelling):
    """A single-step problem whose label is the colour of a point on a checkerboard that fills the unit cube.

    The action that equals the label earns 1000. A sweep knows these problems by names such as `checkerboard3x3`, which
    gives `dim` and then `divisions`.

    Parameters
    ----------
    dim : int
        The number of real inputs.
    divisions : int
        The number of fields along each axis.
    """

    def __init__(self, dim: int = 3, divisions: int = 3) -> None:
        dim = whole_number("dim", dim, 1, 10_000)
        super().__init__(_judge_fields, dim, real=True, data=[dim, whole_number("divisions", divisions, 2, 10_000)])
