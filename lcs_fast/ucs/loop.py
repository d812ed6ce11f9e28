"""UCS's iteration (Bernadó-Mansilla and Garrell 2003), with what ExSTraCS added (Urbanowicz and Moore 2015)."""

from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import larger, rarely
from lcs_fast._compiler.simd.memory import prefetch
from lcs_fast._compiler.templates import entry_template
from lcs_fast.kernels.fitness import SMALLEST_ACCURACY
from lcs_fast.kernels.random import random_below, random_uniform
from lcs_fast.kernels.sets import form_action_set, ga_is_due, sum_time_stamps
from lcs_fast.michigan.curve import CURVE_WINDOW, close_window
from lcs_fast.michigan.deletion import refresh_votes
from lcs_fast.michigan.ga import prepare_cover, run_ga
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.representations.attribute_lists import AttributeLists
from lcs_fast.michigan.representations.attribute_variation import FEEDBACK
from lcs_fast.michigan.sockets import ACCURACY
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace
from lcs_fast.michigan.statistics import shares_by_user
from lcs_fast.ucs.voting import elect

_LINE_BYTES = 64
_LARGEST_WHOLE_POWER = 64  # beyond it, `pow` is as fast as repeated squaring


class UCSState(NamedTuple):
    """What the loop needs beside the core."""

    class_counts: Array  # of the rows that it has learned from
    correct_set: Array  # room for its slots
    label: Array  # (1,): the current class, as covering gets it


@entry_template(announce="UCS")
def learn_rows(
    core: Handle, prepared: Handle, table: Array, labels: Array, rows: Array, tracking: Array, right: Array
) -> int:
    """Run one iteration for each of `rows`, and write in `right` whether its class had the most votes before.

    `table` has the levels. `tracking` has its shape, or is empty.
    """
    state, work = opened(core)
    _, recording, own = opened(prepared)
    pop = state.classifiers
    counters = state.counters
    x = pop.input
    for step in range(len(rows)):
        row = rows[step]
        label = labels[row]
        levels = table[row]
        if rarely(work.plugs.accuracy | work.plugs.vote | work.plugs.mix):
            _set_input(x, levels)
        counters.iteration += 1
        _prefetch_row(table, rows[min(step + 1, len(rows) - 1)])
        _prefetch_row(tracking, row)

        count = representation.match(pop.conditions, state.index, work, levels)
        right[step] = elect(pop, work, work.members[:count], x, own.class_counts, work.answers[0]) == label
        n_correct = form_action_set(work.members[:count], pop.action, label, own.correct_set)
        if rarely(n_correct == 0):
            _set_input(x, levels)
            count = _add_cover(state, work, own, count, label)
            n_correct = 1
        correct_set = own.correct_set[:n_correct]

        copies, stamps = sum_time_stamps(correct_set, pop.numerosity, pop.time_stamp)
        update_match_set(state, work, work.members[:count], correct_set, copies)
        if len(tracking):
            track(pop, correct_set, tracking[row])
        if ga_is_due(copies, stamps, counters.iteration, pop.params.theta_ga):
            if pop.params.feedback and len(tracking):
                _draw_feedback(pop.conditions, tracking, counters.iteration / pop.params.n_iterations, state.random)
            _set_input(x, levels)
            run_ga(state, work, correct_set)
            pop.conditions.feedback_scale[0] = 0.0

        own.class_counts[label] += 1
        recording.window.error += not right[step]
        recording.window.match_set += count
        if rarely(counters.iteration % CURVE_WINDOW == 0):
            _set_input(x, levels)
            close_window(state, work, recording, x)
    return len(rows)


@routine
def _set_input(x: Array, levels: Array) -> None:
    """Only operators read the input, so most iterations are spared this pass over all attributes."""
    for attribute in range(len(x)):
        x[attribute] = levels[attribute]


@kernel
def _prefetch_row(table: Array, row: int) -> None:
    """The rows of a wide table come in random order, and outgrow the cache."""
    for column in range(0, table.shape[1], _LINE_BYTES // table.itemsize):
        prefetch(table, row, column)


@routine
def _add_cover(state: MichiganState, work: Workspace, own: UCSState, count: int, label: int) -> int:
    """Add a rule for the row to the population and to both sets, and return the match set's new size."""
    pop = state.classifiers
    spare = pop.params.population_size
    own.label[0] = label
    pop.action[spare] = label
    prepare_cover(state, work, pop.input, own.label)
    kept = 0
    for slot in work.members[:count]:  # One of them may have made room.
        work.members[kept] = slot
        kept += pop.numerosity[slot] > 0
    own.correct_set[0] = work.members[kept] = add_classifier(state, work, spare)
    return kept + 1


@kernel
def _power(base: float, exponent: float) -> float:
    if exponent == 1.0:
        return base
    whole = int(min(exponent, _LARGEST_WHOLE_POWER))
    if rarely(whole != exponent):
        return base**exponent
    result = 1.0
    while whole:
        if whole & 1:
            result *= base
        base *= base
        whole >>= 1
    return result


@kernel
def accuracy(population: Classifiers, slot: int) -> float:
    """UCS's κ. It is a copy's claim on its correct set's fitness, or without sharing a copy's fitness itself."""
    params = population.params
    hit_rate = 1.0 - population.error[slot]
    if not params.fitness_sharing:
        return larger(_power(hit_rate, params.nu), SMALLEST_ACCURACY)
    enough = 1.0 - params.target_error
    if hit_rate > enough:
        return 1.0
    return larger(params.alpha * _power(hit_rate / enough, params.nu), SMALLEST_ACCURACY)


@kernel
def update_match_set(state: MichiganState, work: Workspace, members: Array, correct_set: Array, copies: int) -> None:
    """Count a match for each member and a hit for the correct ones, and renew their fitness and deletion votes.

    `copies` is the size of the correct set.
    """
    pop = state.classifiers
    params = pop.params
    label = pop.action[correct_set[0]]
    set_copies = sum_time_stamps(members, pop.numerosity, pop.time_stamp)[0] if params.match_set_niche else copies
    old_fitness = 0.0
    for slot in members:
        pop.experience[slot] += 1
        step = 1.0 / pop.experience[slot]
        pop.error[slot] += step * ((pop.action[slot] != label) - pop.error[slot])
        if params.match_set_niche:
            pop.set_size[slot] += larger(step, params.beta) * (set_copies - pop.set_size[slot])
        old_fitness += pop.fitness[slot]
    if not params.match_set_niche:
        for slot in correct_set:
            hits = larger(pop.experience[slot] * (1.0 - pop.error[slot]), 1.0)
            pop.set_size[slot] += larger(1.0 / hits, params.beta) * (copies - pop.set_size[slot])

    claims = work.values
    if params.fitness_sharing:
        gain = params.beta / _write_claims(pop, work, correct_set, claims)
        for slot in members:
            pop.fitness[slot] *= 1.0 - params.beta
        for position in range(len(correct_set)):
            pop.fitness[correct_set[position]] += gain * claims[position]
        state.counters.fitness_sum += params.beta * (1.0 - old_fitness)
    else:
        state.counters.fitness_sum += _write_claims(pop, work, members, claims) - old_fitness
        for position in range(len(members)):
            pop.fitness[members[position]] = claims[position]
    refresh_votes(pop, work.plugs, state.wheel, state.counters.wheel_mean, members, work.values)


@kernel
def _write_claims(pop: Classifiers, work: Workspace, slots: Array, claims: Array) -> float:
    """Write each slot's κ·num, and return their sum."""
    if rarely(work.plugs.accuracy):
        total = shares_by_user(work.plugs, slots, pop.numerosity, claims)
        for position in range(len(slots)):
            if claims[position] > pop.numerosity[slots[position]] and not pop.params.fitness_sharing:
                work.plugs.running = ACCURACY
                raise ValueError("without fitness sharing it must not exceed 1")
        return total
    total = 0.0
    for position in range(len(slots)):
        claims[position] = accuracy(pop, slots[position]) * pop.numerosity[slots[position]]
        total += claims[position]
    return total


@kernel
def track(pop: Classifiers, correct_set: Array, tracked: Array) -> None:
    """Add each rule's accuracy to a row's cells for the attributes that it tests."""
    lists = pop.conditions
    for slot in correct_set:
        hit_rate = np.float32(1.0 - pop.error[slot])
        for place in range(lists.n_tests[slot]):
            tracked[lists.attributes[slot, place]] += hit_rate


@kernel
def _draw_feedback(lists: AttributeLists, tracking: Array, chance: float, random: Array) -> None:
    """With this chance, let a random row of the tracking table guide the next offspring."""
    if random_uniform(random) >= chance:
        return
    tracked = tracking[random_below(random, len(tracking))]
    total = largest = 0.0
    for attribute in range(len(tracked)):
        total += tracked[attribute]
        largest = larger(tracked[attribute], largest)
        lists.odds[FEEDBACK, attribute + 1] = total
    lists.feedback_scale[0] = largest
