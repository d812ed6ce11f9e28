"""Who takes an offspring in: an accurate, experienced classifier that holds it."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.switch import extensible
from lcs_fast.kernels.index import MatchIndex
from lcs_fast.kernels.random import random_below
from lcs_fast.michigan.conditions.dispatch import is_holder, matches, screen_subsumers
from lcs_fast.michigan.state import Classifiers, Workspace


@kernel
def is_reliable(pop: Classifiers, slot: int) -> bool:
    return (pop.experience[slot] > pop.params.theta_sub) & (pop.error[slot] < pop.params.target_error)


@extensible
def find_subsumer(
    pop: Classifiers,
    index: MatchIndex,
    work: Workspace,
    random: Array,
    members: Array,
    parents: tuple[int, int],
    child: int,
    x: Array,
) -> int:
    """A parent that subsumes the child, else a uniformly drawn member that does, else -1. The child must match x."""
    if not (pop.params.subsumption and matches(pop, work, child, x)):
        return -1
    for parent in parents:
        if is_reliable(pop, parent) and is_holder(pop, work.plugs, parent, child):
            return parent
    found, count = work.others, 0
    for slot in found[: screen_subsumers(pop, index, work, members, child)]:
        if is_reliable(pop, slot) and is_holder(pop, work.plugs, slot, child):
            found[count] = slot
            count += 1
    return signed(found[random_below(random, count)]) if count else -1
