"""A population of ternary rules, with its slots, its index and its deletion wheel kept in step.

These kernels compose the ones that XCS runs, for a learner that needs none of the engine's predictors or operators.
"""

from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.checks import real_number, whole_number
from lcs_fast._compiler.checked import public, require
from lcs_fast._compiler.jit import kernel
from lcs_fast.kernels.index import MatchIndex, index_remove
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.roulette import (
    HEADROOM,
    deletion_vote,
    new_wheel,
    resum_members,
    set_vote,
    spin_wheel,
    stored_votes,
)
from lcs_fast.kernels.slots import Slots, delete_copy, lowest_free, new_slots, next_with_digest, take_slot
from lcs_fast.kernels.ternary import new_ternary_index, same_ternary, ternary_hash, ternary_holds, ternary_insert

_SPARE_ROWS = 3  # one for covering, and two for offspring
_FIELDS = "tested,bits,action,numerosity,experience,time_stamp,prediction,error,fitness,set_size"


class TernaryPopulation(NamedTuple):
    """`new_population` describes `rules` and `index`. The other fields are private."""

    rules: Any
    index: MatchIndex  # type: ignore[assignment]  # hides tuple.index, which nothing needs
    slots: Slots
    wheel: Array
    totals: Any  # a record: the copies, their fitness, the mean that the wheel's votes assume, and eq. 7's parameters


def new_population(capacity: int, n_inputs: int, *, theta_del: float = 20.0, delta: float = 0.1) -> TernaryPopulation:
    """Return an empty population for `capacity` copies of ternary rules. Python only.

    Its `index` is for `match_ternary`. Its `rules` are a record array with a row for each slot, and three spare rows
    from `capacity` on, in which to prepare new rules. The fields are `tested` and `bits`; the integers `action`,
    `numerosity`, `experience` and `time_stamp`; and the reals `prediction`, `error`, `fitness` and `set_size`.
    Each row starts with a fitness of 0.01, a set size of 1, and otherwise 0.

    Leave the numerosities to `insert_rule`, and change neither the condition nor the action of a slot in use.
    `theta_del` and `delta` are those of `deletion_vote`.

    Examples
    --------
    >>> new_population(capacity=1, n_inputs=6).rules.fitness.tolist()
    [0.01, 0.01, 0.01, 0.01]
    """
    capacity = whole_number("capacity", capacity, 1)
    index = new_ternary_index(capacity, n_inputs)
    words = -(-int(n_inputs) // 64)
    formats = f"({words},)u8,({words},)u8,i8,i8,i8,i8,f8,f8,f8,f8"
    rules = np.rec.array(None, shape=capacity + _SPARE_ROWS, formats=formats, names=_FIELDS)
    rules[:] = 0, 0, 0, 0, 0, 0, 0.0, 0.0, 0.01, 1.0
    totals = new_record(
        copies=0,
        fitness=0.0,
        wheel_mean=0.0,
        theta_del=real_number("theta_del", theta_del, "[0, inf]"),
        delta=real_number("delta", delta, "[0.001, 1]"),  # a deletion can take 1/δ draws
    )
    return TernaryPopulation(rules, index, new_slots(capacity), new_wheel(capacity), totals)


def _check_population(population: TernaryPopulation, row: int = 0, members: Any = (), **_: Any) -> None:
    require(isinstance(population, TernaryPopulation), "population must come from new_population")
    require(0 <= row < len(population.rules), "row must be a row of population.rules")
    copies = population.rules.numerosity[:-_SPARE_ROWS]
    require(all(0 <= slot < len(copies) for slot in members), "members must be slots of the population")
    require(copies.sum() == population.totals.copies, "numerosities must change only through insert_rule")


@kernel
def _vote(population: TernaryPopulation, slot: int, mean: float) -> float:
    rule = population.rules[slot]
    totals = population.totals
    return deletion_vote(
        rule.set_size, rule.numerosity, rule.fitness, rule.experience, mean, totals.theta_del, totals.delta
    )


@kernel
def _refresh_vote(population: TernaryPopulation, slot: int) -> None:
    set_vote(population.wheel, slot, _vote(population, slot, population.totals.wheel_mean))


@public(_check_population, members="int[m]")
def update_votes(population: TernaryPopulation, members: Array, fitness_change: float) -> None:
    """Bring the deletion votes of `members`, integer (m,), up to date. Call it whenever you have updated a set.

    `fitness_change` is the change in their total fitness, which `update_fitness` returns. Changes `population`.

    Examples
    --------
    >>> population, state = new_population(2, 6), random_state(1)
    >>> population.rules.action[2:] = 0, 1, 2
    >>> insert_rule(state, population, 2), insert_rule(state, population, 3)
    (0, 1)
    >>> population.rules.set_size[1] = 1e9
    >>> update_votes(population, np.array([1]), 0.0)
    >>> insert_rule(state, population, 4)  # the crowded rule makes room
    1
    """
    wheel = population.wheel
    population.totals.fitness += fitness_change
    for slot in members:
        wheel[stored_votes(wheel) + slot] = _vote(population, slot, population.totals.wheel_mean)
    resum_members(wheel, members, population.slots.bounds.end - 1)


@kernel
def _try_deletion(state: Array, population: TernaryPopulation) -> None:
    """Draw a slot, and delete a copy unless the draw is rejected, as `michigan.deletion` explains."""
    rules, index, slots, wheel, totals = population
    mean = max(totals.fitness, 1e-300) / totals.copies
    if not mean <= totals.wheel_mean <= mean * HEADROOM * HEADROOM:
        totals.wheel_mean = mean * HEADROOM
        for slot in range(slots.bounds.end):
            _refresh_vote(population, slot)
    slot = spin_wheel(state, wheel)
    if slot < 0:
        raise ValueError("the deletion votes must have a finite sum above 0")
    if random_uniform(state) * wheel[stored_votes(wheel) + slot] <= _vote(population, slot, mean):
        totals.copies -= 1
        if delete_copy(slots, rules.numerosity, slot):
            index_remove(index, slot)
            totals.fitness -= rules.fitness[slot]
            rules.experience[slot] = 0  # so that a deleted parent cannot subsume
    _refresh_vote(population, slot)


@public(_check_population, state="uint64[4]!", row="int")
def insert_rule(state: Array, population: TernaryPopulation, row: int) -> int:
    """Add one copy of the rule in `row`, and return its slot. Changes `state` and `population`.

    A full population first loses a copy, drawn in proportion to `deletion_vote` at the present mean fitness.
    A rule with the same condition and action then takes the new copy. If there is none, the row goes to the lowest
    free slot, with a numerosity of 1 and no experience.

    Examples
    --------
    >>> population, state = new_population(9, 6), random_state(1)
    >>> insert_rule(state, population, 9), insert_rule(state, population, 9), population.rules.numerosity[0].item()
    (0, 0, 2)
    """
    rules, index, slots, _, totals = population
    while totals.copies == len(slots.chain):
        _try_deletion(state, population)
    digest = np.uint32(ternary_hash(rules.tested, rules.bits, row) ^ rules.action[row])
    slot = next_with_digest(slots, digest, -1)
    while slot >= 0 and not (
        same_ternary(rules.tested, rules.bits, slot, row) and rules.action[slot] == rules.action[row]
    ):
        slot = next_with_digest(slots, digest, slot)
    if slot < 0:
        slot = lowest_free(slots)
        rules[slot] = rules[row]
        rules.numerosity[slot] = rules.experience[slot] = 0
        take_slot(slots, slot, digest)
        ternary_insert(index, rules.tested, rules.bits, slot)
        totals.fitness += rules.fitness[slot]
    rules.numerosity[slot] += 1
    totals.copies += 1
    _refresh_vote(population, slot)
    return slot


@public(_check_population, members="int[m]", row="int")
def find_subsumer(
    population: TernaryPopulation, members: Array, row: int, theta_sub: float, target_error: float
) -> int:
    """Return the first of `members` that subsumes the rule in `row`, or else `row`. `insert_rule` takes either.

    A subsumer has the rule's action and holds its condition. Its experience exceeds `theta_sub`, and its
    error is below `target_error`. `members` is integer (m,), or in compiled code also a tuple of parents. Those that
    have been deleted meanwhile are passed over. Changes nothing.

    Examples
    --------
    >>> population = new_population(9, 6)
    >>> parents = np.array([insert_rule(random_state(1), population, 9)])
    >>> population.rules.experience[parents] = 30
    >>> find_subsumer(population, parents, 10, 20.0, 10.0), find_subsumer(population, parents, 10, 50.0, 10.0)
    (0, 10)
    """
    rules = population.rules
    for slot in members:
        rule = rules[slot]
        reliable = rule.experience > theta_sub and rule.error < target_error
        if reliable and rule.action == rules.action[row] and ternary_holds(rules.tested, rules.bits, slot, row):
            return slot
    return row
