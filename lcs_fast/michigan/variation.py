"""Covering, crossover and mutation of the classifiers in the spare slots, built in or the user's."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.geometry import set_rotation
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.variation import (
    LARGEST_STRETCH,
    SMALLEST_STRETCH,
    cover_condition,
    cross_conditions,
    mutate_condition,
)
from lcs_fast.michigan.predictors.dispatch import start_model
from lcs_fast.michigan.sockets import CALL, RUNNING, WRITING_FIELDS
from lcs_fast.michigan.state import Classifiers, Workspace

_call_cover, _call_crossover, _call_mutate = CALL["cover"], CALL["crossover"], CALL["mutate"]
_COVER, _CROSSOVER, _MUTATE = RUNNING["cover"], RUNNING["crossover"], RUNNING["mutate"]
_WRITING_FIELDS = sum(RUNNING[role] for role in WRITING_FIELDS)


@kernel
def cover(population: Any, slot: int, x: Array, y: Array, random: Array) -> None:
    """A condition centred on x, with random stretches and angles, and a local model that predicts y."""
    pop, params = population, population.params
    cover_condition(
        random, pop.centres, pop.stretches, pop.angles, pop.rotations, slot, x, params.min_stretch, params.cover_stretch
    )
    start_model(pop, slot, y)


@kernel
def crossover(population: Any, first: int, second: int, random: Array) -> None:
    """Uniform crossover of the centres, stretches and angles."""
    pop = population
    cross_conditions(random, pop.centres, pop.stretches, pop.angles, pop.rotations, first, second)


@kernel
def mutate(population: Any, slot: int, random: Array) -> None:
    """Changes each centre, stretch and angle with probability `params.mutation_rate`."""
    pop = population
    mutate_condition(random, pop.centres, pop.stretches, pop.angles, pop.rotations, slot, pop.params.mutation_rate)


@kernel
def check_fields(fields: Array, plugs: Any, slot: int) -> None:
    for field in range(len(fields)):
        if not abs(fields[field, slot]) < math.inf:
            plugs.running = _WRITING_FIELDS
            raise ValueError("it left NaN or infinity in a field")


@kernel
def _settle(pop: Classifiers, plugs: Any, slot: int) -> None:
    """Check what an operator left in a slot, and bring it within the limits that the built-in ones keep."""
    _settle_genes(pop.centres, pop.stretches, pop.angles, pop.rotations, pop.weights, slot)
    check_fields(pop.fields, plugs, slot)


@routine
def _settle_genes(centres: Array, stretches: Array, angles: Array, rotations: Array, weights: Array, slot: int) -> None:
    positive, zero = True, 0.0
    for axis in range(centres.shape[1]):
        positive &= stretches[slot, axis] > 0.0
        zero += 0.0 * centres[slot, axis] + 0.0 * stretches[slot, axis]  # NaN unless both are finite
        centres[slot, axis] = min(max(centres[slot, axis], 0.0), 1.0)
        stretches[slot, axis] = min(max(stretches[slot, axis], SMALLEST_STRETCH), LARGEST_STRETCH)
    for pair in range(angles.shape[1]):
        zero += 0.0 * angles[slot, pair]
    for output in range(weights.shape[1]):
        for i in range(weights.shape[2]):
            zero += 0.0 * weights[slot, output, i]
    if math.isnan(zero):
        raise ValueError("it left NaN or infinity in a classifier")
    if not positive:
        raise ValueError("it left a stretch that is not above 0")
    set_rotation(angles, rotations, slot)


@kernel
def prepare_cover(pop: Classifiers, work: Workspace, random: Array, slot: int, x: Array, y: Array) -> None:
    for field in range(len(pop.fields)):
        pop.fields[field, slot] = work.initial_fields[field]
    if not rarely(work.plugs.cover):
        cover(pop, slot, x, y, random)
        return
    for axis in range(len(x)):  # what the operator leaves alone must not be a former offspring's
        pop.centres[slot, axis], pop.stretches[slot, axis] = x[axis], 0.0
    for pair in range(pop.angles.shape[1]):
        pop.angles[slot, pair] = 0.0
    set_rotation(pop.angles, pop.rotations, slot)
    start_model(pop, slot, y)
    work.plugs.running = _COVER
    _call_cover(work.plugs.cover, slot, x, y, random)
    _settle(pop, work.plugs, slot)
    work.plugs.running = 0


@kernel
def vary_offspring(pop: Classifiers, plugs: Any, random: Array, first: int, second: int) -> None:
    if random_uniform(random) < pop.params.crossover_rate:
        if rarely(plugs.crossover):
            plugs.running = _CROSSOVER
            _call_crossover(plugs.crossover, first, second, random)
            for child in range(first, second + 1):
                _settle(pop, plugs, child)
        else:
            crossover(pop, first, second, random)
    for child in range(first, second + 1):
        if rarely(plugs.mutate):
            plugs.running = _MUTATE
            _call_mutate(plugs.mutate, child, random)
            _settle(pop, plugs, child)
        else:
            mutate(pop, child, random)
    plugs.running = 0
