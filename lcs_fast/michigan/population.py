"""Adding classifiers, with the slots, the index and the wheel kept in step."""

import numpy as np

from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.templates import entry_template
from lcs_fast.kernels.slots import lowest_free, next_with_digest, take_slot
from lcs_fast.michigan.deletion import rebuild_wheel, refresh_vote
from lcs_fast.michigan.predictors.kind import reset_gains
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace


@kernel
def copy_classifier(pop: Classifiers, source: int, target: int) -> None:
    """Copy all that offspring inherit."""
    representation.copy(pop.conditions, source, target)
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            pop.weights[target, output, i] = pop.weights[source, output, i]
    for field in range(len(pop.fields)):
        pop.fields[field, target] = pop.fields[field, source]
    pop.action[target] = pop.action[source]
    pop.fitness[target] = pop.fitness[source]
    pop.error[target] = pop.error[source]
    pop.set_size[target] = pop.set_size[source]
    pop.time_stamp[target] = pop.time_stamp[source]


@kernel
def rule_digest(pop: Classifiers, slot: int) -> np.uint32:
    """A hash of the condition and the action."""
    return np.uint32(representation.digest(pop.conditions, slot) ^ pop.action[slot])


@kernel
def find_identical(state: MichiganState, work: Workspace, spare: int) -> int:
    """A classifier with the condition and action of `spare`, or -1."""
    pop = state.classifiers
    digest = rule_digest(pop, spare)
    other = -1
    while True:
        other = next_with_digest(state.slots, digest, other)
        if other < 0:
            return other
        same = representation.same(pop.conditions, other, spare) & (pop.action[other] == pop.action[spare])
        if work.plugs.distance:  # the user's own shape may depend on the user's fields
            for field in range(len(pop.fields)):
                same &= pop.fields[field, other] == pop.fields[field, spare]
        if same:
            return other


@kernel
def _enter(state: MichiganState, slot: int) -> None:
    take_slot(state.slots, slot, rule_digest(state.classifiers, slot))
    representation.insert(state.classifiers.conditions, slot, state.index)


@kernel
def add_classifier(state: MichiganState, work: Workspace, spare: int) -> int:
    """Move a new classifier from a spare slot into the population, and return its slot there."""
    pop = state.classifiers
    counters = state.counters
    slot = lowest_free(state.slots)
    copy_classifier(pop, spare, slot)
    reset_gains(pop.gains, slot, pop.params.offset_gain, pop.params.rls_scale)
    pop.numerosity[slot] = 1
    pop.experience[slot] = 0
    _enter(state, slot)
    counters.copies += 1
    counters.macroclassifiers += 1
    counters.fitness_sum += pop.fitness[slot]
    refresh_vote(pop, work, state.wheel, counters.wheel_mean, slot)
    return slot


@entry_template()
def fill_lookups(core: Handle) -> None:
    """Fill the empty slots, index and wheel of a state from its classifiers."""
    state, work = opened(core)
    pop = state.classifiers
    for slot in range(pop.params.population_size):
        if pop.numerosity[slot] > 0:
            representation.settle(pop.conditions, slot)
            _enter(state, slot)
    rebuild_wheel(pop, work, state.wheel, state.slots.bounds.end, state.counters.wheel_mean)
