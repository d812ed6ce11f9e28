"""Covering, crossover and mutation of the classifiers in the spare slots, built in or the user's."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.michigan.genes import blank_genes, cover_genes, cross_genes, mutate_genes, settle_genes
from lcs_fast.michigan.predictors.dispatch import start_model
from lcs_fast.michigan.sockets import CALL, RUNNING, WRITING_FIELDS
from lcs_fast.michigan.state import Classifiers, Workspace

_call_cover, _call_crossover, _call_mutate = CALL["cover"], CALL["crossover"], CALL["mutate"]
_COVER, _CROSSOVER, _MUTATE = RUNNING["cover"], RUNNING["crossover"], RUNNING["mutate"]
_WRITING_FIELDS = sum(RUNNING[role] for role in WRITING_FIELDS)


@kernel
def cover(population: Any, slot: int, x: Array, y: Array, random: Array) -> None:
    """A random condition that matches x, centred on it if it is real, and a local model that predicts y."""
    cover_genes(population, slot, x, random)
    start_model(population, slot, y)


@kernel
def crossover(population: Any, first: int, second: int, random: Array) -> None:
    """Uniform crossover of the centres, stretches and angles, or of the positions."""
    cross_genes(population, first, second, random)


@kernel
def mutate(population: Any, slot: int, random: Array) -> None:
    """Changes each centre, stretch, angle or position, and XCS's action, with probability `params.mutation_rate`."""
    mutate_genes(population, slot, random)


@kernel
def check_fields(fields: Array, plugs: Any, slot: int) -> None:
    for field in range(len(fields)):
        if not abs(fields[field, slot]) < math.inf:
            plugs.running = _WRITING_FIELDS
            raise ValueError("it left NaN or infinity in a field")


@kernel
def _settle(pop: Classifiers, plugs: Any, slot: int) -> None:
    settle_genes(pop, slot)
    check_fields(pop.fields, plugs, slot)


@kernel
def prepare_cover(pop: Classifiers, work: Workspace, random: Array, slot: int, x: Array, y: Array) -> None:
    for field in range(len(pop.fields)):
        pop.fields[field, slot] = work.initial_fields[field]
    if not rarely(work.plugs.cover):
        cover(pop, slot, x, y, random)
        return
    blank_genes(pop, slot, x)
    start_model(pop, slot, y)
    work.plugs.running = _COVER
    _call_cover(work.plugs.cover, slot, x, y, random)
    _settle(pop, work.plugs, slot)
    work.plugs.running = 0


@kernel
def vary_offspring(pop: Classifiers, plugs: Any, random: Array, first: int, second: int, crossing: bool) -> None:
    if crossing:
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
