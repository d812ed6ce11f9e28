"""Covering and the steady-state genetic algorithm."""

from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast._compiler.switch import extensible
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.selection import select_by_rank, select_roulette
from lcs_fast.michigan.conditions.dispatch import is_near
from lcs_fast.michigan.deletion import make_room, refresh_told_votes, refresh_vote
from lcs_fast.michigan.genes import copy_genes
from lcs_fast.michigan.population import add_classifier, copy_heritage, find_twin
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.straightening import Frame, straighten
from lcs_fast.michigan.subsumption import find_subsumer
from lcs_fast.michigan.variation import prepare_cover, vary_offspring

_call_select, _SELECT = CALL["select"], RUNNING["select"]
_COVERING = RUNNING["cover"] | RUNNING["distance"]


@routine
def add_cover(state: MichiganState, work: Workspace, x: Array, y: Array) -> int:
    """Add a classifier for a sample that nothing matches, and return its slot."""
    ready_cover(state, work, x, y)
    return add_classifier(state, work, state.classifiers.params.population_size)


@kernel
def ready_cover(state: MichiganState, work: Workspace, x: Array, y: Array) -> int:
    """Make that classifier in the first spare slot, and room for it. Returns the slot that lost a copy, or -1."""
    pop = state.classifiers
    spare = pop.params.population_size
    prepare_cover(pop, work, state.random, spare, x, y)
    if rarely(work.plugs.cover | work.plugs.distance) and not is_near(pop, work, spare, x):
        work.plugs.running = _COVERING
        raise ValueError("the new classifier does not match the sample that it was to cover")
    pop.fitness[spare], pop.error[spare] = pop.params.initial_fitness, pop.params.initial_error
    pop.set_size[spare], pop.time_stamp[spare] = 1.0, state.counters.iteration
    state.counters.covers += 1
    return make_room(state, work, 1)


@kernel
def ga_is_due(pop: Classifiers, copies: int, stamps: int, now: int) -> bool:
    return now * copies - stamps >= pop.params.theta_ga * copies


@kernel
def run_ga(state: MichiganState, work: Workspace, frame: Frame | None, members: Array, x: Array) -> None:
    pop, counters = state.classifiers, state.counters
    first, second = pop.params.population_size, pop.params.population_size + 1
    counters.ga_runs += 1
    for slot in members:
        pop.time_stamp[slot] = counters.iteration

    mother, father = _choose_parents(pop, work.plugs, members, state.random)
    for child in range(first, second + 1):
        _reproduce(pop, mother if child == first else father, child)
    if not counters.condensing:
        crossing = random_uniform(state.random) < pop.params.crossover_rate
        if crossing or blends_copies(pop):
            _blend(pop, first, second)
        vary_offspring(pop, work.plugs, state.random, first, second, crossing)
        if frame is not None and rarely(frame.active < len(frame.axes)):
            for child in range(first, second + 1):
                straighten(frame, state.random, pop, child)
    if rarely(work.plugs.vote):  # unlike the built-in one, it may read time stamps and fields
        refresh_told_votes(work.plugs, state.wheel, counters.wheel_mean, members, work.values)
    make_room(state, work, 2)
    for child in range(first, second + 1):
        taker = find_subsumer(pop, state.index, work, state.random, members, (mother, father), child, x)
        counters.subsumptions += taker >= 0
        if taker < 0:
            taker = find_twin(state, work, child)
        if taker < 0:
            add_classifier(state, work, child)
        else:
            pop.numerosity[taker] += 1
            counters.copies += 1
            refresh_vote(pop, work, state.wheel, counters.wheel_mean, taker)


@kernel
def select(population: Any, members: Array, random: Array) -> tuple[int, int]:
    """Two tournaments by fitness per copy, or with a `tournament_fraction` of 0, two spins of a roulette."""
    pop, fraction = population, population.params.tournament_fraction
    if fraction > 0.0:
        return select_by_rank(random, members, pop.fitness, pop.numerosity, pop.params.rank_scale, pop.scratch)
    return signed(select_roulette(random, members, pop.fitness)), signed(select_roulette(random, members, pop.fitness))


@kernel
def _choose_parents(pop: Classifiers, plugs: Any, members: Array, random: Array) -> tuple[int, int]:
    if not rarely(plugs.select):
        return select(pop, members, random)
    plugs.running = _SELECT
    parents = _call_select(plugs.select, members, random)
    for parent in parents:
        found = False
        for slot in members:
            found |= signed(slot) == parent
        if not found:
            raise ValueError("it must return slots that are among the members, as members[i], not positions")
    plugs.running = 0
    return parents


@kernel
def _reproduce(pop: Classifiers, parent: int, child: int) -> None:
    copy_genes(pop, parent, child)
    copy_heritage(pop, parent, child)
    pop.fitness[child] = max(pop.params.offspring_fitness * pop.fitness[parent] / pop.numerosity[parent], 1e-250)
    pop.error[child] = pop.params.offspring_error * pop.error[parent]


@extensible
def blends_copies(pop: Classifiers) -> bool:
    """Whether offspring take their parents' means even without crossover."""
    return True


@kernel
def _blend(pop: Classifiers, first: int, second: int) -> None:
    pop.fitness[first] = pop.fitness[second] = 0.5 * (pop.fitness[first] + pop.fitness[second])
    pop.error[first] = pop.error[second] = 0.5 * (pop.error[first] + pop.error[second])
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            mean = 0.5 * (pop.weights[first, output, i] + pop.weights[second, output, i])
            pop.weights[first, output, i] = pop.weights[second, output, i] = mean
