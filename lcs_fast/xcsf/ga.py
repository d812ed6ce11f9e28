"""XCSF's covering and GA, from the shared steps."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely, signed
from lcs_fast._compiler.templates import call_routine
from lcs_fast.kernels.random import random_below
from lcs_fast.michigan.deletion import make_room
from lcs_fast.michigan.ga import breed, insert_offspring, prepare_cover
from lcs_fast.michigan.matching import matches, subsumes
from lcs_fast.michigan.population import add_classifier
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.xcsf.state import XCSFState


@routine
def add_cover(state: MichiganState, work: Workspace, x: Array, y: Array) -> int:
    """Add a classifier for a sample that nothing matches, and return its slot."""
    prepare_cover(state, work, x, y)
    return add_classifier(state, work, state.classifiers.params.population_size)


@kernel
def run_ga(state: MichiganState, work: Workspace, own: XCSFState, members: Array, x: Array) -> None:
    pop = state.classifiers
    spare = pop.params.population_size
    parents = breed(state, work, members, True)
    if rarely(own.frame.active < len(own.frame.axes)) and not state.counters.condensing:
        for child in range(spare, spare + 2):
            call_routine(own.straighten, own.frame, state.random, pop.conditions, child, pop.scratch)
    make_room(state, work, 2)
    for child in range(spare, spare + 2):
        subsumer = -1
        if pop.params.subsumption and matches(pop, work, child, x):
            subsumer = _find_subsumer(state, work, members, parents, child)
        insert_offspring(state, work, child, subsumer)


@kernel
def _find_subsumer(state: MichiganState, work: Workspace, members: Array, parents: tuple[int, int], child: int) -> int:
    """A parent that subsumes the child, else a uniformly drawn member that does, else -1."""
    pop = state.classifiers
    for parent in parents:
        if subsumes(pop, work.plugs, parent, child):
            return parent
    # Of the user's own shape, only the centre is sure to lie in a holder's box.
    whole = not (work.plugs.distance | work.plugs.holds)
    found = work.others
    count = 0
    for slot in found[: representation.screen_holders(pop.conditions, state.index, child, whole, members, found)]:
        if subsumes(pop, work.plugs, slot, child):
            found[count] = slot
            count += 1
    return signed(found[random_below(state.random, count)]) if count else -1
