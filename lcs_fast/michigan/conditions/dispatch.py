"""The table of conditions, and matching for whichever is in use."""

import importlib
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import rarely
from lcs_fast._compiler.switch import extensible, switch
from lcs_fast.kernels import geometry
from lcs_fast.kernels.index import MatchIndex, list_candidates, screen_candidates, screen_holders
from lcs_fast.kernels.matching import keep_below, keep_closest, match_rectangles
from lcs_fast.kernels.measuring import measure_slots
from lcs_fast.kernels.sieve import Sieve, can_accept, list_accepted, sift_candidates
from lcs_fast.michigan.conditions.kind import ConditionKind, shapes_distance
from lcs_fast.michigan.sockets import CALL, RUNNING
from lcs_fast.michigan.state import Classifiers, Workspace

# Each is a file of this package.
NAMES = ("rectangle", "ellipsoid", "rotating_rectangle", "rotating_ellipsoid")
KINDS: dict[str, ConditionKind] = {name: importlib.import_module(f"{__package__}.{name}").KIND for name in NAMES}

_distance, _holds = (switch([getattr(kind, part) for kind in KINDS.values()]) for part in ("distance", "holds"))
_IS_KERNEL_SHAPE = sum(1 << place for place, kind in enumerate(KINDS.values()) if kind.distance is shapes_distance)
_call_distance, _call_holds, _DISTANCE, _HOLDS = CALL["distance"], CALL["holds"], RUNNING["distance"], RUNNING["holds"]


@kernel
def distance(population: Any, slot: int, x: Array) -> float:
    """max|u_i| for rectangles, Σu_i² for ellipsoids, and the failed tests of a ternary one. Below 1 is a match."""
    return condition_distance(population, slot, x)


@kernel
def holds(population: Any, general: int, specific: int) -> bool:
    """The subsumption test of `params.condition`."""
    return condition_holds(population, general, specific)


@extensible
def condition_distance(pop: Any, slot: int, x: Array) -> float:
    return _distance(pop.params.condition, pop, slot, x)


@extensible
def condition_holds(pop: Any, general: int, specific: int) -> bool:
    return _holds(pop.params.condition, pop, general, specific)


@kernel
def _is_kernel_shape(condition: int, plugs: Any) -> bool:
    """Such a shape is matched by the kernels alone. Others get their candidates from the index."""
    return not rarely(~_IS_KERNEL_SHAPE >> condition & 1 | plugs.distance)


@extensible
def measure(pop: Classifiers, work: Workspace, slots: Array, x: Array) -> None:
    """Fill `work.values` with the slots' distances."""
    if _is_kernel_shape(pop.params.condition, work.plugs):
        conditions = pop.params.shape, pop.centres, pop.stretches, pop.rotations
        measure_slots(conditions, slots, x, work.values, work.squares)
    else:
        measure_singly(pop, work, slots, x)


@kernel
def measure_singly(pop: Classifiers, work: Workspace, slots: Array, x: Array) -> None:
    if rarely(work.plugs.distance):
        _measure_as_told(work.plugs, slots, x, work.values)
    else:
        _measure_each(pop, slots, x, work.values)


@routine
def _measure_each(pop: Classifiers, slots: Array, x: Array, distances: Array) -> None:
    for position in range(len(slots)):
        distances[position] = distance(pop, slots[position], x)


@routine
def _measure_as_told(plugs: Any, slots: Array, x: Array, distances: Array) -> None:
    plugs.running, sound = _DISTANCE, True
    _call_distance(plugs.distance, slots, distances, x)
    for position in range(len(slots)):
        sound &= distances[position] >= 0.0
    if not sound:
        raise ValueError("it returned NaN or a negative distance")
    plugs.running = 0


@extensible
def match(pop: Classifiers, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the match set, and return its size."""
    if pop.params.shape == geometry.RECTANGLE and _is_kernel_shape(pop.params.condition, work.plugs):
        return match_rectangles(index, pop.centres, pop.stretches, pop.rotations, x, work.members)
    if not _is_kernel_shape(pop.params.condition, work.plugs):
        return _match_within_boxes(pop, index, work, x)
    accept = can_accept(sieve)
    count = _measure_near(pop, index, sieve, work, x, 1.0, accept)
    if accept:
        return list_accepted(index, work.members, count, work.values)
    return keep_below(work.members, count, work.values, 1.0)


@kernel
def _measure_near(
    pop: Classifiers, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array, reach: float, accept: bool
) -> int:
    count = sift_candidates(index, sieve, pop.params.shape, x, reach, accept, work.members)
    conditions = pop.params.shape, pop.centres, pop.stretches, pop.rotations
    measure_slots(conditions, work.members[:count], x, work.values, work.squares)
    return count


@kernel
def _match_within_boxes(pop: Classifiers, index: MatchIndex, work: Workspace, x: Array) -> int:
    members = work.members
    count = screen_candidates(index, members[: list_candidates(index, x, members)], members)[0]
    measure(pop, work, members[:count], x)
    return keep_below(members, count, work.values, 1.0)


@kernel
def matches(pop: Classifiers, work: Workspace, slot: int, x: Array) -> bool:
    if _is_kernel_shape(pop.params.condition, work.plugs):
        return geometry.matches(pop.params.shape, pop.centres, pop.stretches, pop.rotations, slot, x)
    return is_near(pop, work, slot, x)


@kernel
def is_near(pop: Classifiers, work: Workspace, slot: int, x: Array) -> bool:
    work.others[0] = slot
    measure(pop, work, work.others[:1], x)
    return work.values[0] < 1.0


@extensible
def match_closest(pop: Classifiers, index: MatchIndex, sieve: Sieve, work: Workspace, x: Array) -> int:
    """Fill `work.members` with the closest copies' classifiers, and return their number."""
    copies, members, values = pop.params.closest_copies, work.members, work.values
    if _is_kernel_shape(pop.params.condition, work.plugs):
        reach, near = index.reach, _measure_near(pop, index, sieve, work, x, index.reach, False)
        near = keep_below(members, near, values, reach * reach if geometry.is_round(pop.params.shape) else reach)
        count, held = keep_closest(pop.numerosity, copies, members, near, values, values)
        if held >= copies:
            return count
    return scan_closest(pop, index, work, x)


@kernel
def scan_closest(pop: Classifiers, index: MatchIndex, work: Workspace, x: Array) -> int:
    copies, members, values = pop.params.closest_copies, work.members, work.values
    count = list_living(pop.numerosity[: 64 * index.used_words[0]], members)
    measure(pop, work, members[:count], x)
    return keep_closest(pop.numerosity, copies, members, count, values, values)[0]


@kernel
def list_living(numerosity: Array, slots: Array) -> int:
    count = 0
    for slot in range(len(numerosity)):
        slots[count] = slot
        count += numerosity[slot] > 0
    return count


@kernel
def screen_subsumers(pop: Classifiers, index: MatchIndex, work: Workspace, members: Array, child: int) -> int:
    """Fill `work.others` with the members that could hold `child`."""
    # Of other shapes, as of rotated ones, only the centre is sure to lie in a holder's box.
    exact = _is_kernel_shape(pop.params.condition, work.plugs) & (work.plugs.holds == 0)
    shape = pop.params.shape if exact else geometry.ROTATING_RECTANGLE
    return screen_holders(index, shape, pop.centres, pop.stretches, child, members, work.others)


@kernel
def is_holder(pop: Classifiers, plugs: Any, general: int, specific: int) -> bool:
    if not rarely(plugs.holds):
        return holds(pop, general, specific)
    plugs.running = _HOLDS
    found = _call_holds(plugs.holds, general, specific)
    plugs.running = 0
    return found
