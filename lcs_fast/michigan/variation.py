"""Covering, crossover and mutation of the classifiers in the spare slots, built in or the user's."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.michigan.predictors.dispatch import start_model
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.sockets import (
    COVER,
    CROSSOVER,
    LARGEST_FLOAT,
    MUTATE,
    WRITING_FIELDS,
    all_between,
    call_cover,
    call_crossover,
    call_mutate,
)
from lcs_fast.michigan.state import Classifiers, Plugs, Workspace


@kernel
def cover(population: Classifiers, slot: int, x: Array, y: Array, random: Array) -> None:
    """A random condition that matches x, centred on it if it is real, and a local model that predicts y."""
    representation.cover(population.conditions, slot, x, population.params, random)
    start_model(population, slot, y)


@kernel
def crossover(population: Classifiers, first: int, second: int, random: Array) -> None:
    """Uniform crossover of the centres, stretches and angles, or of the positions."""
    representation.cross(population.conditions, first, second, random)


@kernel
def mutate(population: Classifiers, slot: int, random: Array) -> None:
    """Changes each centre, stretch, angle or position, and XCS's action, with probability `params.mutation_rate`."""
    rate = population.params.mutation_rate
    n_actions = population.params.n_actions
    representation.mutate(population.conditions, slot, population.input, rate, random)
    if n_actions > 0 and population.params.mutates_action and random_uniform(random) < rate and n_actions > 1:
        other = random_below(random, n_actions - 1)
        population.action[slot] = other + (other >= population.action[slot])


@routine
def check_finite(weights: Array, fields: Array, plugs: Plugs, slot: int) -> None:
    """Refuse NaN or infinity in a slot's weights or fields."""
    for output in range(weights.shape[1]):
        if not all_between(weights[slot, output], -LARGEST_FLOAT, LARGEST_FLOAT):
            raise ValueError("it left NaN or infinity in a classifier's weights")
    for field in range(len(fields)):
        if not abs(fields[field, slot]) < math.inf:
            plugs.running = WRITING_FIELDS
            raise ValueError("it left NaN or infinity in a field")


@kernel
def checked_action(pop: Classifiers, plugs: Plugs, slot: int) -> int:
    """Actions serve as indices, and an operator can write that of any slot."""
    if not 0 <= pop.action[slot] < max(pop.params.n_actions, 1):
        plugs.running = CROSSOVER | MUTATE
        raise ValueError("it left an action that is not from 0 to n_actions - 1")
    return pop.action[slot]


@kernel
def _settle(pop: Classifiers, plugs: Plugs, slot: int) -> None:
    """Check what an operator left in a slot, and bring it within the limits that the built-in ones keep."""
    representation.settle(pop.conditions, slot)
    check_finite(pop.weights, pop.fields, plugs, slot)
    checked_action(pop, plugs, slot)


@kernel
def write_cover(pop: Classifiers, work: Workspace, random: Array, slot: int, x: Array, y: Array) -> None:
    """Write the condition, the local model and the fields of a covering classifier."""
    plugs = work.plugs
    for field in range(len(pop.fields)):
        pop.fields[field, slot] = work.initial_fields[field]
    if not rarely(plugs.cover):
        cover(pop, slot, x, y, random)
        return
    representation.clear(pop.conditions, slot, x)  # nothing of a former offspring may remain
    start_model(pop, slot, y)
    plugs.running = COVER
    call_cover(plugs.cover, slot, x, y, random)
    _settle(pop, plugs, slot)
    plugs.running = 0


@kernel
def vary_offspring(pop: Classifiers, plugs: Plugs, random: Array, first: int, second: int, crossing: bool) -> None:
    if crossing:
        if rarely(plugs.crossover):
            plugs.running = CROSSOVER
            call_crossover(plugs.crossover, first, second, random)
            for child in range(first, second + 1):
                _settle(pop, plugs, child)
        else:
            crossover(pop, first, second, random)
    for child in range(first, second + 1):
        if rarely(plugs.mutate):
            plugs.running = MUTATE
            call_mutate(plugs.mutate, child, random)
            _settle(pop, plugs, child)
        else:
            mutate(pop, child, random)
    plugs.running = 0
