"""Covering and the steady-state genetic algorithm."""

import numpy as np

from lcs_fast._checks import Array
from lcs_fast._jit import kernel, routine
from lcs_fast.kernels._bits import ZERO, keep_marked
from lcs_fast.kernels.geometry import matches
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.kernels.selection import select_roulette, select_tournament
from lcs_fast.xcsf.buffers import CONDENSING, COPIES, COVERS, ITERATION, Classifiers, Workspace, XCSFSettings, XCSFState
from lcs_fast.xcsf.conditions import (
    cover_condition,
    cross_conditions,
    keep_more_general,
    more_general,
    mutate_condition,
)
from lcs_fast.xcsf.population import add_classifier, copy_genes, find_identical, make_room, refresh_vote
from lcs_fast.xcsf.predictors import cover_predictor


@routine
def cover(settings: XCSFSettings, state: XCSFState, x: Array, y: Array) -> int:
    """Add a classifier that is centred on x and predicts y."""
    pop, spare = state.classifiers, settings.population_size
    cover_condition(settings, pop, state.random, spare, x)
    cover_predictor(settings, pop, spare, y)
    pop.fitness[spare], pop.error[spare] = settings.initial_fitness, settings.initial_error
    pop.set_size[spare], pop.time_stamp[spare] = 1.0, state.counts[ITERATION]
    state.counts[COVERS] += 1
    make_room(settings, state, 1)
    return add_classifier(settings, state, spare)


@kernel
def ga_is_due(settings: XCSFSettings, pop: Classifiers, members: Array, now: int) -> bool:
    waited = copies = 0
    for slot in members:
        waited += (now - pop.time_stamp[slot]) * pop.numerosity[slot]
        copies += pop.numerosity[slot]
    return waited >= settings.theta_ga * copies


@kernel
def _reproduce(settings: XCSFSettings, state: XCSFState, work: Workspace, members: Array, child: int) -> int:
    """Select a parent, copy it to the spare slot `child`, and return it."""
    pop = state.classifiers
    if settings.tournament_fraction > 0.0:
        parent = select_tournament(
            state.random, members, pop.fitness, pop.numerosity, settings.tournament_fraction, work.member_values
        )
    else:
        parent = select_roulette(state.random, members, pop.fitness)
    copy_genes(pop, parent, child)
    # The floor keeps a match set's total fitness, the divisor of eq. 6, above 0.
    pop.fitness[child] = max(settings.offspring_fitness * pop.fitness[parent] / pop.numerosity[parent], 1e-250)
    pop.error[child] = settings.offspring_error * pop.error[parent]
    pop.set_size[child], pop.time_stamp[child] = pop.set_size[parent], pop.time_stamp[parent]
    return parent


@kernel
def _blend(pop: Classifiers, first: int, second: int) -> None:
    pop.fitness[first] = pop.fitness[second] = 0.5 * (pop.fitness[first] + pop.fitness[second])
    pop.error[first] = pop.error[second] = 0.5 * (pop.error[first] + pop.error[second])
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            mean = 0.5 * (pop.weights[first, output, i] + pop.weights[second, output, i])
            pop.weights[first, output, i] = pop.weights[second, output, i] = mean


@kernel
def _is_reliable(settings: XCSFSettings, pop: Classifiers, slot: int) -> bool:
    return (pop.experience[slot] > settings.theta_sub) & (pop.error[slot] < settings.target_error)


@kernel
def find_subsumer(
    settings: XCSFSettings, state: XCSFState, work: Workspace, members: Array, mother: int, father: int, child: int
) -> int:
    """A parent that subsumes the child, else a uniformly drawn member that does, else -1."""
    pop, found = state.classifiers, work.subsumers
    for parent in (mother, father):
        if _is_reliable(settings, pop, parent) and more_general(settings.shape, pop, parent, child):
            return parent
    count = 0
    for start in range(0, len(members), 64):
        reliable = ZERO
        for position in range(min(start + 64, len(members)) - 1, start - 1, -1):
            slot = found[np.uint32(position)] = members[np.uint32(position)]
            reliable += reliable + np.uint64(_is_reliable(settings, pop, slot))
        count = keep_marked(found, count, start, reliable)
    count = keep_more_general(settings.shape, pop, found, count, child)
    return int(found[random_below(state.random, count)]) if count else -1


@kernel
def _insert(
    settings: XCSFSettings,
    state: XCSFState,
    work: Workspace,
    members: Array,
    mother: int,
    father: int,
    child: int,
    x: Array,
) -> None:
    pop, taker = state.classifiers, -1
    if settings.subsumption and matches(settings.shape, pop.centres, pop.stretches, pop.rotations, child, x):
        taker = find_subsumer(settings, state, work, members, mother, father, child)
    if taker < 0:
        taker = find_identical(state, child)
    if taker < 0:
        add_classifier(settings, state, child)
    else:
        pop.numerosity[taker] += 1
        state.counts[COPIES] += 1
        refresh_vote(settings, state, taker)


@routine
def run_ga(settings: XCSFSettings, state: XCSFState, work: Workspace, members: Array, x: Array) -> None:
    pop, first, second = state.classifiers, settings.population_size, settings.population_size + 1
    for slot in members:
        pop.time_stamp[slot] = state.counts[ITERATION]
    mother = father = 0
    for child in range(first, second + 1):
        mother, father = father, _reproduce(settings, state, work, members, child)
    if not state.counts[CONDENSING]:
        _blend(pop, first, second)
        if random_uniform(state.random) < settings.crossover_rate:
            cross_conditions(pop, state.random, first, second)
        for child in range(first, second + 1):
            mutate_condition(settings, pop, state.random, child)
    make_room(settings, state, 2)
    for child in range(first, second + 1):
        _insert(settings, state, work, members, mother, father, child, x)
