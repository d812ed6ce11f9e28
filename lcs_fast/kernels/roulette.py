"""Deletion votes, and a roulette wheel that changes and draws in logarithmic time.

The wheel is a tree in one array: node i holds the sum of nodes 8i to 8i + 7, and the second half holds the
votes. A sum is always recomputed from its children, never adjusted, so it cannot drift however many orders of
magnitude the votes span.
"""

from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger, signed
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.simd.vectors import loader, plus, total_of_four
from lcs_fast.kernels.random import random_uniform

# A wheel holds the votes for a mean fitness this much too high. More means rarer rebuilds and more rejected draws.
HEADROOM = 1.04

_SMALLEST_FITNESS = 1e-250  # keeps votes finite
_load_four = loader(4)


@public()
def deletion_vote(
    set_size: float,
    numerosity: int,
    fitness: float,
    experience: int,
    mean_fitness: float,
    theta_del: float,
    delta: float,
) -> float:
    """Return the odds that a rule loses a copy (eq. 7).

    The vote is `set_size` times `numerosity`. A rule is unfit if its `experience` is at least `theta_del`, and its
    fitness per copy f is below `delta` times `mean_fitness`. Its vote is then multiplied by `mean_fitness`/f.

    Examples
    --------
    >>> deletion_vote(10.0, 2, 0.02, 50, 0.5, 20.0, 0.1)
    1000.0
    """
    expected = mean_fitness * numerosity
    weak = (experience >= theta_del) & (fitness < delta * expected)
    penalty = expected / larger(fitness, _SMALLEST_FITNESS)
    return set_size * numerosity * (penalty if weak else 1.0)


def new_wheel(capacity: int) -> Array:
    """Return a roulette wheel, float64, for at least `capacity` slots with no votes. Python only.

    `set_votes` changes a vote and `spin_wheel` draws a slot, both in logarithmic time. The wheel's sums cannot drift.

    Examples
    --------
    >>> len(new_wheel(50))
    128
    """
    leaves = 8
    while leaves < whole_number("capacity", capacity, 1):
        leaves *= 8
    return aligned_array((2 * leaves,), np.float64)


def _check_wheel(wheel: Array, members: Any = 0, **_: Any) -> None:
    leaves = len(wheel) // 2
    shaped = leaves >= 8 and leaves.bit_count() == 1 == leaves.bit_length() % 3
    require(shaped and wheel.flags.c_contiguous, "wheel must come from new_wheel")
    require(np.all((members >= 0) & (members < leaves)), f"slots must lie in 0..{leaves - 1}")


@kernel
def _sum_children(wheel: Array, node: int) -> float:
    return total_of_four(plus(_load_four(wheel, (8 * node,)), _load_four(wheel, (8 * node + 4,))))


@kernel
def _sum_new_children(wheel: Array, node: int) -> float:
    """The same sum, one by one: a vector load would wait for the child that was just written."""
    c = wheel[8 * node :]
    return ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]))


@kernel
def stored_votes(wheel: Array) -> int:
    """Where the votes begin. After writing one directly, call `resum_range`."""
    return len(wheel) >> 1


@kernel
def resum_range(wheel: Array, first: int, last: int) -> None:
    """Bring the sums above the nodes from `first` to `last` up to date."""
    while first >= 64:
        first = first >> 3
        last = last >> 3
        for node in range(first, last + 1):
            wheel[node] = _sum_children(wheel, node)


@kernel
def set_vote(wheel: Array, slot: int, vote: float) -> None:
    node = stored_votes(wheel) + slot
    wheel[node] = vote
    while node >= 64:
        node >>= 3
        wheel[node] = _sum_new_children(wheel, node)


def _check_votes(wheel: Array, members: Array, votes: Array, **_: Any) -> None:
    _check_wheel(wheel, members)
    require((votes[: len(members)] >= 0).all(), "votes must be numbers and not negative")


@public(_check_votes, wheel="float64[w]!", members="int[m]", votes="float64[m+]")
def set_votes(wheel: Array, members: Array, votes: Array) -> None:
    """Give the slots in `members`, integer (m,), the `votes`, float64 (m,) and not negative. Changes `wheel`.

    Examples
    --------
    >>> wheel = new_wheel(100)
    >>> set_votes(wheel, np.array([70]), np.array([2.5]))
    >>> spin_wheel(random_state(1), wheel)
    70
    """
    base = stored_votes(wheel)
    slot_bits = 0
    for position in range(len(members)):
        slot = signed(members[position])
        wheel[base + slot] = votes[position]
        slot_bits |= slot  # at most twice the highest slot, and cheaper to find
    resum_members(wheel, members, slot_bits)


@kernel
def resum_members(wheel: Array, members: Array, bound: int) -> None:
    """Bring the sums above the members, of which none exceeds `bound`, up to date."""
    base = stored_votes(wheel)
    first = base
    last = base + bound
    # Follow each member up the tree until a whole level has fewer nodes than there are members.
    shift = 0
    while first >= 64 and (last >> 3) - (first >> 3) >= len(members):
        first = first >> 3
        last = last >> 3
        shift = shift + 3
        for slot in members:
            node = (base + signed(slot)) >> shift
            wheel[node] = _sum_children(wheel, node)
    resum_range(wheel, first, last)


@public(_check_wheel, state="uint64[4]!", wheel="float64[w]")
def spin_wheel(state: Array, wheel: Array) -> int:
    """Draw a slot in proportion to its vote. Advances `state`.

    Returns -1 unless the votes have a finite sum above 0.

    Examples
    --------
    >>> wheel, state = new_wheel(3), random_state(1)
    >>> set_votes(wheel, np.arange(3), np.array([1.0, 0.0, 1.0]))
    >>> sorted({spin_wheel(state, wheel) for _ in range(50)})
    [0, 2]
    """
    base = stored_votes(wheel)
    total = _sum_children(wheel, 1)
    while 0.0 < total < np.inf:
        node = 1
        target = random_uniform(state) * total
        while node < base:
            first = node * 8
            # Counting the partial sums up to the target has no branch to mispredict.
            running = 0.0
            skipped = 0.0
            child = 0
            for offset in range(7):
                running += wheel[first + offset]
                child += running <= target
                skipped = larger(running if running <= target else 0.0, skipped)
            node = first + child
            target = target - skipped
        if wheel[node] > 0.0:  # rounding can overshoot into an empty slot
            return node - base
    return -1
