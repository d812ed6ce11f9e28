"""Deletion by roulette (eq. 7), in logarithmic time.

Votes depend on the population's mean fitness, which changes with every update. So the wheel holds the votes for a mean
that is a little too high, and a draw is rejected in proportion to the excess. That is exact for any vote that does not
fall as the mean rises.
"""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast.kernels.index import index_remove
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.roulette import (
    HEADROOM,
    deletion_vote,
    resum_members,
    resum_range,
    set_vote,
    set_votes,
    spin_wheel,
    stored_votes,
)
from lcs_fast.kernels.slots import delete_copy
from lcs_fast.michigan.sockets import VOTE, all_between, call_vote
from lcs_fast.michigan.state import Classifiers, Counters, MichiganState, Plugs, Workspace

_MOST_REJECTIONS = 100_000  # a stored vote can be 1/δ times too high
_FALLING_VOTE = "a vote must not fall when mean_fitness rises, and may depend on nothing else but its own classifier"
_STALE_VOTE = "a vote changed while its classifier was in no match set; it may depend only on that classifier"


@kernel
def vote(population: Classifiers, slot: int, mean_fitness: float) -> float:
    """The vote of eq. 7: the set size times the numerosity, and more for an experienced classifier of low fitness."""
    return deletion_vote(
        population.set_size[slot],
        population.numerosity[slot],
        population.fitness[slot],
        population.experience[slot],
        mean_fitness,
        population.params.theta_del,
        population.params.delta,
    )


@routine
def _votes_by_user(plugs: Plugs, slots: Array, mean: float, votes: Array) -> None:
    plugs.running = VOTE
    call_vote(plugs.vote, slots, votes, mean)
    if not all_between(votes[: len(slots)], 0.0, 1e290):
        raise ValueError("it returned NaN, infinity or a negative number")
    plugs.running = 0


@kernel
def _vote_of(pop: Classifiers, work: Workspace, slot: int, mean: float) -> float:
    if not rarely(work.plugs.vote):
        return vote(pop, slot, mean)
    if pop.numerosity[slot] == 0 or mean == 0.0:  # neither is any of the operator's business
        return 0.0
    work.others[0] = slot
    _votes_by_user(work.plugs, work.others[:1], mean, work.values)
    return work.values[0]


@kernel
def refresh_votes(pop: Classifiers, plugs: Plugs, wheel: Array, mean: float, members: Array, votes: Array) -> None:
    if rarely(plugs.vote):
        refresh_user_votes(plugs, wheel, mean, members, votes)
        return
    stored = wheel[stored_votes(wheel) :]
    slot_bits = 0
    for slot in members:
        stored[slot] = vote(pop, slot, mean)
        slot_bits |= signed(slot)
    resum_members(wheel, members, slot_bits)


@routine
def refresh_user_votes(plugs: Plugs, wheel: Array, mean: float, members: Array, votes: Array) -> None:
    if mean > 0.0:  # otherwise the wheel will be built before its first use
        _votes_by_user(plugs, members, mean, votes)
        set_votes(wheel, members, votes)


@routine
def check_user_votes(work: Workspace, wheel: Array, mean: float, living: Array) -> None:
    _votes_by_user(work.plugs, living, mean, work.values)
    for position in range(len(living)):
        if work.values[position] != wheel[stored_votes(wheel) + signed(living[position])]:
            work.plugs.running = VOTE
            raise ValueError(_STALE_VOTE)


@kernel
def refresh_vote(pop: Classifiers, work: Workspace, wheel: Array, mean: float, slot: int) -> None:
    set_vote(wheel, slot, _vote_of(pop, work, slot, mean))


@routine
def rebuild_wheel(pop: Classifiers, work: Workspace, wheel: Array, end: int, mean: float) -> None:
    base = stored_votes(wheel)
    for slot in range(end):
        wheel[base + slot] = _vote_of(pop, work, slot, mean)
    resum_range(wheel, base, base + end - 1)


@kernel
def draw_victim(state: MichiganState, work: Workspace, mean: float, taken: int) -> int:
    """`taken` has lost its last copy to an earlier draw from the same votes, or is -1."""
    wheel = state.wheel
    plugs = work.plugs
    rejections = 0
    while True:
        slot = spin_wheel(state.random, wheel)
        if rarely(slot < 0):
            plugs.running = VOTE
            raise ValueError("all votes are 0, so no classifier can be deleted")
        stored = wheel[stored_votes(wheel) + slot]
        actual = _vote_of(state.classifiers, work, slot, mean)
        if rarely(plugs.vote) and actual > stored * (1 + 1e-9):
            plugs.running = VOTE
            raise ValueError(_FALLING_VOTE)
        if random_uniform(state.random) * stored <= actual:
            return slot
        rejections += 1
        if rarely(rejections % _MOST_REJECTIONS == 0):
            state.counters.wheel_mean = mean
            rebuild_wheel(state.classifiers, work, wheel, state.slots.bounds.end, mean)
            if taken >= 0:
                set_vote(wheel, taken, 0.0)


@kernel
def remove_copy(state: MichiganState, slot: int) -> None:
    """Take one copy from a slot. The caller brings the wheel up to date."""
    pop = state.classifiers
    counters = state.counters
    counters.copies -= 1
    if delete_copy(state.slots, pop.numerosity, slot):
        index_remove(state.index, slot)
        counters.departures += 1
        pop.vacated[slot] = counters.departures
        pop.experience[slot] = 0  # so that a stale set cannot offer it as a subsumer
        counters.macroclassifiers -= 1
        counters.fitness_sum -= pop.fitness[slot]
    else:
        follow_numerosity(pop, counters, slot, -1)


@kernel
def follow_numerosity(pop: Classifiers, counters: Counters, slot: int, change: int) -> None:
    """Without fitness sharing, a copy that has come or gone takes its own fitness along."""
    if not pop.params.fitness_sharing:
        difference = change * pop.fitness[slot] / (pop.numerosity[slot] - change)
        pop.fitness[slot] += difference
        counters.fitness_sum += difference


@kernel
def make_room(state: MichiganState, work: Workspace, newcomers: int) -> int:
    """Delete copies until one or two newcomers fit. Both draws see the same votes. Returns the last slot, or -1."""
    pop = state.classifiers
    counters = state.counters
    excess = counters.copies + newcomers - pop.params.population_size
    if excess <= 0:
        return -1
    mean = max(counters.fitness_sum, 1e-300) / counters.copies
    if rarely(not mean <= counters.wheel_mean <= mean * HEADROOM * HEADROOM):
        counters.wheel_mean = mean * HEADROOM
        rebuild_wheel(pop, work, state.wheel, state.slots.bounds.end, counters.wheel_mean)
    first = last = taken = -1
    for draw in range(excess):
        last = draw_victim(state, work, mean, taken)
        if draw == 0:
            first = last
        if pop.numerosity[last] == 1:
            set_vote(state.wheel, last, 0.0)
            taken = last
    for draw in range(excess):
        slot = first if draw == 0 else last
        remove_copy(state, slot)
        if pop.numerosity[slot] > 0 or first == last:
            refresh_vote(pop, work, state.wheel, counters.wheel_mean, slot)
    return last
