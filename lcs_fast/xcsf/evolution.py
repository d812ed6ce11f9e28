"""Covering and the steady-state genetic algorithm."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import signed
from lcs_fast.kernels.geometry import matches
from lcs_fast.kernels.index import screen_holders
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.kernels.selection import select_roulette, select_tournament_pair
from lcs_fast.xcsf.buffers import CONDENSING, COPIES, COVERS, ITERATION, Classifiers, Workspace, XCSFSettings, XCSFState
from lcs_fast.xcsf.conditions import (
    cover_condition,
    cross_conditions,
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
def ga_is_due(settings: XCSFSettings, pop: Classifiers, members: Array, copies: int, now: int) -> bool:
    waited = now * copies
    for slot in members:
        waited -= pop.time_stamp[slot] * pop.numerosity[slot]
    return waited >= settings.theta_ga * copies


@kernel
def _select_parents(settings: XCSFSettings, state: XCSFState, work: Workspace, members: Array) -> tuple[int, int]:
    pop, random, fraction = state.classifiers, state.random, settings.tournament_fraction
    if fraction > 0.0:
        return select_tournament_pair(random, members, pop.fitness, pop.numerosity, fraction, work.member_values)
    return signed(select_roulette(random, members, pop.fitness)), signed(select_roulette(random, members, pop.fitness))


@kernel
def _reproduce(settings: XCSFSettings, pop: Classifiers, parent: int, child: int) -> None:
    copy_genes(pop, parent, child)
    # The floor keeps a match set's total fitness, the divisor of eq. 6, above 0.
    pop.fitness[child] = max(settings.offspring_fitness * pop.fitness[parent] / pop.numerosity[parent], 1e-250)
    pop.error[child] = settings.offspring_error * pop.error[parent]
    pop.set_size[child], pop.time_stamp[child] = pop.set_size[parent], pop.time_stamp[parent]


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
    for slot in found[: screen_holders(state.index, settings.shape, pop.centres, pop.stretches, child, members, found)]:
        if _is_reliable(settings, pop, slot) and more_general(settings.shape, pop, slot, child):
            found[count] = slot
            count += 1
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


@kernel
def run_ga(settings: XCSFSettings, state: XCSFState, work: Workspace, members: Array, x: Array) -> None:
    pop, first, second = state.classifiers, settings.population_size, settings.population_size + 1
    for slot in members:
        pop.time_stamp[slot] = state.counts[ITERATION]
    mother, father = _select_parents(settings, state, work, members)
    for child in range(first, second + 1):
        _reproduce(settings, pop, mother if child == first else father, child)
    if not state.counts[CONDENSING]:
        _blend(pop, first, second)
        if random_uniform(state.random) < settings.crossover_rate:
            cross_conditions(pop, state.random, first, second)
        for child in range(first, second + 1):
            mutate_condition(settings, pop, state.random, child)
    make_room(settings, state, 2)
    for child in range(first, second + 1):
        _insert(settings, state, work, members, mother, father, child, x)
