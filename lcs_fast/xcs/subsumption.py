"""Subsumption by a parent, and within an action set."""

import math
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast._compiler.simd.bits import popcount, signed
from lcs_fast._compiler.switch import extends
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.roulette import set_vote
from lcs_fast.michigan.conditions.dispatch import is_holder
from lcs_fast.michigan.deletion import refresh_vote, remove_copy
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.michigan.subsumption import find_subsumer, is_reliable
from lcs_fast.xcs.state import BitSettings, BoxSettings


@extends(find_subsumer, BitSettings, BoxSettings)
def _subsuming_parent(
    pop: Any,
    index: MatchIndex,
    work: Workspace,
    random: Array,
    members: Array,
    parents: tuple[int, int],
    child: int,
    x: Array,
) -> int:
    for parent in parents:
        fit = pop.params.subsumption & is_reliable(pop, parent) & (pop.action[parent] == pop.action[child])
        if fit and is_holder(pop, work.plugs, parent, child):
            return parent
    return -1


@kernel
def _generality(pop: Any, slot: int) -> float:
    """It rises with the condition's volume."""
    generality = 0.0
    for word in range(pop.tested.shape[1]):
        generality -= popcount(pop.tested[slot, word])
    for axis in range(pop.stretches.shape[1]):
        generality += math.log(pop.stretches[slot, axis])
    return generality


@routine
def absorb_in_set(state: MichiganState, work: Workspace, members: Array) -> int:
    """The most general reliable member absorbs those that it holds. Keeps the others, and returns their number."""
    pop, counters, general, widest = state.classifiers, state.counters, -1, -math.inf
    for slot in members:
        if is_reliable(pop, slot) and _generality(pop, slot) > widest:
            general, widest = signed(slot), _generality(pop, slot)
    if general < 0:
        return len(members)
    count = 0
    for slot in members:
        if signed(slot) != general and is_holder(pop, work.plugs, general, slot):
            pop.numerosity[general] += pop.numerosity[slot]
            pop.numerosity[slot] = 1
            counters.copies += 1  # the last one moves, and is not lost
            counters.subsumptions += 1
            remove_copy(state, slot)
            set_vote(state.wheel, slot, 0.0)
        else:
            members[count] = slot
            count += 1
    refresh_vote(pop, work, state.wheel, counters.wheel_mean, general)
    return count
