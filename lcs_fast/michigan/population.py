"""Adding classifiers, with the slots, the index and the wheel kept in step."""

from lcs_fast._compiler.jit import entry, kernel
from lcs_fast.kernels.geometry import set_rotation
from lcs_fast.kernels.slots import lowest_free, next_with_digest, take_slot
from lcs_fast.michigan.deletion import rebuild_wheel, refresh_vote
from lcs_fast.michigan.genes import copy_genes, hash_genes, make_findable, same_genes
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
    """A classifier with the genes of `spare`, or -1. The user's own shape may depend on the user's fields."""
    pop = state.classifiers
    digest, twin = hash_genes(pop, spare), -1
    while True:
        twin = next_with_digest(state.slots, digest, twin)
        if twin < 0:
            return twin
        same = same_genes(pop, twin, spare)
        for field in range(len(pop.fields) if work.plugs.distance else 0):
            same &= pop.fields[field, twin] == pop.fields[field, spare]
        if same:
            return twin


@kernel
def _enter(state: MichiganState, slot: int) -> None:
    take_slot(state.slots, slot, hash_genes(state.classifiers, slot))
    make_findable(state.classifiers, state.index, state.sieve, slot)


@kernel
def add_classifier(state: MichiganState, work: Workspace, spare: int) -> int:
    """Move a new classifier from a spare slot into the population, and return its slot there."""
    pop, counters = state.classifiers, state.counters
    slot = lowest_free(state.slots)
    copy_genes(pop, spare, slot)
    pop.numerosity[slot] = 1
    _enter(state, slot)
    copy_heritage(pop, spare, slot)
    reset_gains(pop.gains, slot, pop.params.offset_gain, pop.params.rls_scale)
    pop.fitness[slot], pop.error[slot], pop.experience[slot] = pop.fitness[spare], pop.error[spare], 0
    counters.copies += 1
    counters.macroclassifiers += 1
    counters.fitness_sum += pop.fitness[slot]
    refresh_vote(pop, work, state.wheel, counters.wheel_mean, slot)
    return slot


@kernel
def enter_all(state: MichiganState, work: Workspace) -> None:
    """Fill the empty slots, index and wheel of a state from its classifiers."""
    pop = state.classifiers
    for slot in range(pop.params.population_size):
        if pop.numerosity[slot] > 0:
            set_rotation(pop.angles, pop.rotations, slot)
            _enter(state, slot)
    rebuild_wheel(pop, work, state.wheel, state.slots.bounds.end, state.counters.wheel_mean)


@entry()
def fill_lookups(state: MichiganState, work: Workspace) -> None:
    enter_all(state, work)
