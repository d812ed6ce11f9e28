"""Choosing parents from a match set."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger, signed
from lcs_fast.kernels.random import random_uniform

_SELECTION = {"state": "uint64[4]!", "fitness": "float64[N]", "members": "int[m]<N"}


def _check_members(members: Array, **_: Any) -> None:
    require(len(members), "members must not be empty")


def _check_tournament(members: Array, numerosity: Array, fraction: float, **_: Any) -> None:
    _check_members(members)
    require(0 < fraction <= 1, "fraction must lie in (0, 1]")
    require((numerosity[members] > 0).all(), "every member needs a numerosity above 0")


@kernel
def _draw_rank(state: Array, copies: int, scale: float) -> int:
    """The winner is the r-th best copy with r geometric; wrapping around is the repeated empty tournament."""
    passed_over = math.log(1.0 - random_uniform(state)) / scale if scale else 0.0
    return int(passed_over) if passed_over < copies else int(min(passed_over, 1e18)) % copies


@public(_check_tournament, **_SELECTION, numerosity="int[N]", scratch="float64[m+]!")
def select_tournament_pair(
    state: Array, members: Array, fitness: Array, numerosity: Array, fraction: float, scratch: Array
) -> tuple[int, int]:
    """Return the slots that win two independent tournaments, which each copy enters with probability `fraction`.

    The highest fitness per copy wins, the earliest member on a tie, and an empty tournament is repeated.
    `members` is integer (m,), `fitness` float64 (N,) and not negative, `numerosity` integer (N,) and
    `scratch` float64 (m,). Changes `state` and `scratch`. The second winner costs little more than the first.

    Examples
    --------
    >>> fitness, numerosity = np.array([0.5, 0.8]), np.array([1, 2])
    >>> select_tournament_pair(random_state(1), np.arange(2), fitness, numerosity, 1.0, np.zeros(2))
    (0, 0)
    """
    scale = math.log1p(-fraction) if fraction < 1.0 else 0.0
    copies = 0
    for position in range(len(members)):
        slot = members[position]
        own_copies = signed(numerosity[slot])
        scratch[position] = fitness[slot] / own_copies
        copies += own_copies
    first_rank = _draw_rank(state, copies, scale)
    second_rank = _draw_rank(state, copies, scale)
    first = second = passed = 0
    while passed <= max(first_rank, second_rank):
        best = 0
        best_value = -1.0
        for position in range(len(members)):
            best = position if scratch[position] > best_value else best
            best_value = larger(scratch[position], best_value)
        slot = signed(members[best])
        scratch[best] = -1.0
        first = slot if passed <= first_rank else first
        second = slot if passed <= second_rank else second
        passed += signed(numerosity[slot])
    return first, second


@public(_check_members, **_SELECTION)
def select_roulette(state: Array, members: Array, fitness: Array) -> int:
    """Draw a slot from `members`, integer (m,), in proportion to `fitness`, float64 (N,). Advances `state`.

    Examples
    --------
    >>> select_roulette(random_state(1), np.arange(3), np.array([0.0, 1.0, 0.0]))
    1
    """
    total = 0.0
    for slot in members:
        total += fitness[slot]
    target = random_uniform(state) * total
    for slot in members:
        target -= fitness[slot]
        if target < 0.0:
            return slot
    return members[len(members) - 1]
