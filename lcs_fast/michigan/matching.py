"""Match sets, by the representation alone or narrowed to a shape of the user's own."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast.kernels.matching import keep_below, keep_closest, list_living
from lcs_fast.michigan.representations import interface as representation
from lcs_fast.michigan.sockets import DISTANCE, HOLDS, all_between, call_distance, call_holds
from lcs_fast.michigan.state import TARGET_ERROR, Classifiers, MichiganState, Plugs, Workspace


@kernel
def distance(population: Classifiers, slot: int, x: Array) -> float:
    """max|u_i| for rectangles, Σu_i² for ellipsoids, and the failed tests of a ternary one. Below 1 is a match."""
    return representation.distance(population.conditions, slot, x)


@kernel
def holds(population: Classifiers, general: int, specific: int) -> bool:
    """The subsumption test of `params.condition`."""
    return representation.holds(population.conditions, general, specific)


@routine
def measure_by_user(plugs: Plugs, slots: Array, x: Array, distances: Array) -> None:
    plugs.running = DISTANCE
    call_distance(plugs.distance, slots, distances, x)
    if not all_between(distances[: len(slots)], 0.0, math.inf):
        raise ValueError("it returned NaN or a negative distance")
    plugs.running = 0


@kernel
def match(state: MichiganState, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the match set, and return its size."""
    conditions = state.classifiers.conditions
    if not rarely(work.plugs.distance):
        return representation.match(conditions, state.index, work, x)
    count = representation.candidates(conditions, state.index, work, x)
    measure_by_user(work.plugs, work.members[:count], x, work.values)
    return keep_below(work.members, count, work.values, 1.0)


@kernel
def matches(pop: Classifiers, work: Workspace, slot: int, x: Array) -> bool:
    """Whether one classifier, which the index need not hold, matches `x`."""
    if not rarely(work.plugs.distance):
        return representation.distance(pop.conditions, slot, x) < 1.0
    work.others[0] = slot
    measure_by_user(work.plugs, work.others[:1], x, work.values)
    return work.values[0] < 1.0 and representation.encloses(pop.conditions, slot, x)


@kernel
def match_closest(state: MichiganState, work: Workspace, x: Array) -> int:
    """Give `scan_closest`'s answer, without the scan if enough copies lie within the index's reach."""
    pop = state.classifiers
    copies = pop.params.closest_copies
    if not rarely(work.plugs.distance):
        numerosity = pop.numerosity[: state.slots.bounds.end]
        count = representation.match_near(pop.conditions, state.index, work, numerosity, copies, x)
        if count:
            return count
    return scan_closest(state, work, x)


@kernel
def scan_closest(state: MichiganState, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the classifiers of the closest copies, and return their number."""
    pop = state.classifiers
    count = list_living(pop.numerosity[: state.slots.bounds.end], work.members)
    if rarely(work.plugs.distance):
        measure_by_user(work.plugs, work.members[:count], x, work.values)
    else:
        representation.measure(pop.conditions, work, work.members[:count], x)
    return keep_closest(pop.numerosity, pop.params.closest_copies, work.members, count, work.values, work.values)[0]


@kernel
def list_members(members: Array, row: int, numbers: Array, columns: Array, starts: Array) -> None:
    """Append a set to a sparse array as its row `row`. `numbers` has each slot's column."""
    for position in range(len(members)):
        columns[starts[row] + position] = numbers[members[position]]
    starts[row + 1] = starts[row] + len(members)


@kernel
def is_reliable(pop: Classifiers, slot: int) -> bool:
    """Whether a classifier is experienced and accurate enough to subsume others."""
    return (pop.experience[slot] > pop.params.theta_sub) & (pop.error[slot] < pop.live_params[TARGET_ERROR])


@kernel
def subsumes(pop: Classifiers, plugs: Plugs, general: int, specific: int) -> bool:
    """Whether the first classifier is reliable, and holds the second's condition."""
    if not is_reliable(pop, general):
        return False
    if not rarely(plugs.holds):
        return representation.holds(pop.conditions, general, specific)
    plugs.running = HOLDS
    found = call_holds(plugs.holds, general, specific)
    plugs.running = 0
    return found
