"""Adding classifiers, with the slots, the index and the wheel kept in step."""

from lcs_fast._compiler.jit import entry, kernel
from lcs_fast.kernels.geometry import set_rotation
from lcs_fast.kernels.index import MatchIndex, index_insert
from lcs_fast.kernels.sieve import Sieve, sieve_insert
from lcs_fast.kernels.slots import condition_hash, find_identical, insert_condition, take_slot
from lcs_fast.michigan.deletion import rebuild_wheel, refresh_vote
from lcs_fast.michigan.predictors.kind import reset_gains
from lcs_fast.michigan.state import Classifiers, MichiganState, Workspace


@kernel
def copy_heritage(pop: Classifiers, source: int, target: int) -> None:
    """Copy all that offspring inherit but the condition and the fitness."""
    for output in range(pop.weights.shape[1]):
        for i in range(pop.weights.shape[2]):
            pop.weights[target, output, i] = pop.weights[source, output, i]
    for field in range(len(pop.fields)):
        pop.fields[field, target] = pop.fields[field, source]
    pop.set_size[target], pop.time_stamp[target] = pop.set_size[source], pop.time_stamp[source]


@kernel
def find_twin(state: MichiganState, work: Workspace, spare: int) -> int:
    """A classifier with the condition of `spare`, or -1. The user's own shape may depend on the user's fields."""
    pop, twin = state.classifiers, -1
    while True:
        twin, same = find_identical(state.slots, pop.centres, pop.stretches, pop.angles, spare, twin), True
        for field in range(len(pop.fields) if twin >= 0 and work.plugs.distance else 0):
            same &= pop.fields[field, twin] == pop.fields[field, spare]
        if same:
            return twin


@kernel
def _make_findable(pop: Classifiers, index: MatchIndex, sieve: Sieve, slot: int) -> None:
    index_insert(index, pop.params.shape, pop.centres, pop.stretches, pop.rotations, slot)
    if len(sieve.rows):
        sieve_insert(sieve, pop.centres, pop.stretches, pop.rotations, slot)


@kernel
def add_classifier(state: MichiganState, work: Workspace, spare: int) -> int:
    """Move a new classifier from a spare slot into the population, and return its slot there."""
    pop, counters = state.classifiers, state.counters
    slot = insert_condition(state.slots, pop.centres, pop.stretches, pop.angles, pop.rotations, pop.numerosity, spare)
    _make_findable(pop, state.index, state.sieve, slot)
    copy_heritage(pop, spare, slot)
    reset_gains(pop.gains, slot, pop.params.offset_gain, pop.params.rls_scale)
    pop.fitness[slot], pop.error[slot], pop.experience[slot] = pop.fitness[spare], pop.error[spare], 0
    counters.copies += 1
    counters.macroclassifiers += 1
    counters.fitness_sum += pop.fitness[slot]
    refresh_vote(pop, work, state.wheel, counters.wheel_mean, slot)
    return slot


@entry()
def fill_lookups(state: MichiganState, work: Workspace) -> None:
    """Fill the empty slots, index and wheel of a state from its classifiers."""
    pop = state.classifiers
    for slot in range(pop.params.population_size):
        if pop.numerosity[slot] > 0:
            set_rotation(pop.angles, pop.rotations, slot)
            take_slot(state.slots, slot, condition_hash(pop.centres, pop.stretches, pop.angles, slot))
            _make_findable(pop, state.index, state.sieve, slot)
    rebuild_wheel(pop, work, state.wheel, state.slots.bounds.end, state.counters.wheel_mean)
