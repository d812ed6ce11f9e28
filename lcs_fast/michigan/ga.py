"""Covering, and the steps of the steady-state genetic algorithm.

`run_ga` calls `breed`, then `make_room`, and then `insert_offspring` for each child. A learner that looks for subsumers
in another way calls these steps itself.
"""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast.kernels.random import random_uniform
from lcs_fast.kernels.selection import select_roulette, select_tournament_pair
from lcs_fast.michigan.deletion import follow_numerosity, make_room, refresh_user_votes, refresh_vote
from lcs_fast.michigan.matching import matches, subsumes
from lcs_fast.michigan.population import add_classifier, copy_classifier, find_identical
from lcs_fast.michigan.sockets import COVER, DISTANCE, SELECT, call_select
from lcs_fast.michigan.state import Classifiers, MichiganState, Plugs, Workspace
from lcs_fast.michigan.variation import vary_offspring, write_cover


@kernel
def prepare_cover(state: MichiganState, work: Workspace, x: Array, y: Array) -> int:
    """Make a classifier for a sample in the first spare slot, and room for it in the population.

    Returns the slot that lost a copy, or -1.
    """
    pop = state.classifiers
    spare = pop.params.population_size
    write_cover(pop, work, state.random, spare, x, y)
    if rarely(work.plugs.cover | work.plugs.distance) and not matches(pop, work, spare, x):
        work.plugs.running = COVER | DISTANCE
        raise ValueError("the new classifier does not match the sample that it was to cover")
    pop.fitness[spare] = pop.params.initial_fitness
    pop.error[spare] = pop.params.initial_error
    pop.set_size[spare] = 1.0
    pop.time_stamp[spare] = state.counters.iteration
    state.counters.covers += 1
    return make_room(state, work, 1)


@kernel
def run_ga(state: MichiganState, work: Workspace, members: Array) -> None:
    """Breed two offspring of a set and insert them. Only a parent subsumes one."""
    pop = state.classifiers
    spare = pop.params.population_size
    parents = breed(state, work, members, False)
    make_room(state, work, 2)
    for child in range(spare, spare + 2):
        subsumer = -1
        for parent in parents:
            suits = pop.params.subsumption & (pop.action[parent] == pop.action[child])
            if suits and subsumes(pop, work.plugs, parent, child):
                subsumer = parent
                break
        insert_offspring(state, work, child, subsumer)


@kernel
def breed(state: MichiganState, work: Workspace, members: Array, always_blend: bool) -> tuple[int, int]:
    """Make two offspring of the members in the spare slots, and return their parents.

    Offspring take their parents' mean fitness, error and weights if they are crossed, or else with `always_blend`.
    """
    pop = state.classifiers
    counters = state.counters
    first = pop.params.population_size
    second = first + 1
    counters.ga_runs += 1
    for slot in members:
        pop.time_stamp[slot] = counters.iteration

    mother, father = _choose_parents(pop, work.plugs, members, state.random)
    for child in range(first, second + 1):
        parent = mother if child == first else father
        copy_classifier(pop, parent, child)
        pop.fitness[child] = max(pop.params.offspring_fitness * pop.fitness[parent] / pop.numerosity[parent], 1e-250)
        pop.error[child] *= pop.params.offspring_error
    if not counters.condensing:
        crossing = random_uniform(state.random) < pop.params.crossover_rate
        if crossing or always_blend:
            _blend(pop, first, second)
        vary_offspring(pop, work.plugs, state.random, first, second, crossing)
    if rarely(work.plugs.vote):  # unlike the built-in one, it may read time stamps and fields
        refresh_user_votes(work.plugs, state.wheel, counters.wheel_mean, members, work.values)
    return mother, father


@kernel
def insert_offspring(state: MichiganState, work: Workspace, child: int, subsumer: int) -> None:
    """Add a copy to `subsumer`, or if that is -1 to an identical classifier, or else add the child itself."""
    pop = state.classifiers
    counters = state.counters
    counters.subsumptions += subsumer >= 0
    slot = subsumer if subsumer >= 0 else find_identical(state, work, child)
    if slot < 0:
        add_classifier(state, work, child)
    else:
        pop.numerosity[slot] += 1
        counters.copies += 1
        follow_numerosity(pop, counters, slot, 1)
        refresh_vote(pop, work, state.wheel, counters.wheel_mean, slot)


@kernel
def select(population: Classifiers, members: Array, random: Array) -> tuple[int, int]:
    """Two tournaments by fitness per copy, or with a `tournament_fraction` of 0, two spins of a roulette."""
    fitness = population.fitness
    fraction = population.params.tournament_fraction
    if fraction > 0.0:
        return select_tournament_pair(random, members, fitness, population.numerosity, fraction, population.scratch)
    return signed(select_roulette(random, members, fitness)), signed(select_roulette(random, members, fitness))


@kernel
def _choose_parents(pop: Classifiers, plugs: Plugs, members: Array, random: Array) -> tuple[int, int]:
    if not rarely(plugs.select):
        return select(pop, members, random)
    plugs.running = SELECT
    parents = call_select(plugs.select, members, random)
    for parent in parents:
        found = False
        for slot in members:
            found |= signed(slot) == parent
        if not found:
            raise ValueError("it must return slots that are among the members, as members[i], not positions")
    plugs.running = 0
    return parents


@kernel
def _blend(pop: Classifiers, first: int, second: int) -> None:
    pop.fitness[first] = pop.fitness[second] = 0.5 * (pop.fitness[first] + pop.fitness[second])
    pop.error[first] = pop.error[second] = 0.5 * (pop.error[first] + pop.error[second])
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            mean = 0.5 * (pop.weights[first, output, i] + pop.weights[second, output, i])
            pop.weights[first, output, i] = pop.weights[second, output, i] = mean
