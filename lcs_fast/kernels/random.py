"""The SFC64 generator, with its state in an array that the caller owns."""

import math
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require


def random_state(seed: int | np.random.SeedSequence | None) -> Array:
    """Return a new generator state, uint64 (4,), seeded as NumPy's `SFC64` is. Python only.

    Give each thread a state of its own.

    Examples
    --------
    >>> random_state(1).shape
    (4,)
    """
    return np.random.SFC64(seed).state["state"]["state"].copy()


@public(state="uint64[4]!")
def random_bits(state: Array) -> np.uint64:
    """Return 64 random bits. Advances `state`, uint64 (4,).

    Examples
    --------
    >>> random_bits(random_state(1)) == int(np.random.SFC64(1).random_raw())
    True
    """
    a = state[0]
    b = state[1]
    c = state[2]
    counter = state[3]
    result = a + b + counter
    state[0] = b ^ (b >> np.uint64(11))
    state[1] = c + (c << np.uint64(3))
    state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + result
    state[3] = counter + np.uint64(1)
    return result


@public(state="uint64[4]!")
def random_uniform(state: Array) -> float:
    """Draw a uniform number from `[0, 1)`. Advances `state`, uint64 (4,).

    Examples
    --------
    >>> random_uniform(random_state(1)) == np.random.Generator(np.random.SFC64(1)).random()
    True
    """
    return float(np.int64(random_bits(state) >> np.uint64(11))) * 2.0**-53


@public(state="uint64[4]!")
def random_normal(state: Array) -> float:
    """Draw a standard normal number, by Box and Muller's method. Advances `state`, uint64 (4,).

    Examples
    --------
    >>> state = random_state(1)
    >>> np.std([random_normal(state) for _ in range(1000)]).round(1).item()
    1.0
    """
    radius = math.sqrt(-2.0 * math.log(1.0 - random_uniform(state)))
    return radius * math.cos(2.0 * math.pi * random_uniform(state))


def _check_bound(bound: int, **_: Any) -> None:
    require(1 <= bound <= 2**53, "bound must lie in 1..2**53")


@public(_check_bound, state="uint64[4]!", bound="int")
def random_below(state: Array, bound: int) -> int:
    """Draw an integer from 0 to `bound` - 1, uniform to within `bound / 2**53`. Advances `state`, uint64 (4,).

    Examples
    --------
    >>> state = random_state(1)
    >>> sorted({random_below(state, 3) for _ in range(100)})
    [0, 1, 2]
    """
    return int(random_uniform(state) * bound)
