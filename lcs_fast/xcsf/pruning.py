"""Condensation by pruning: instead of running the GA, keep removing the classifier that the mixture misses least."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.templates import separate_routine
from lcs_fast.kernels.mixing import weighted_sum
from lcs_fast.michigan.deletion import remove_copy
from lcs_fast.michigan.state import SPARE_SLOTS, MichiganState, Record
from lcs_fast.xcsf.params import XCSFParams

# Benefits fade by e^-5 while N classifiers go, since each removal changes what the neighbours are worth.
_FORGETTING = 5.0


@dataclass
class Progress(Record):
    fading: float = 1.0  # by how much all benefits have faded
    ranked: int = 0  # how many classifiers the tree holds


class Pruning(NamedTuple):
    benefit: Array  # what each classifier has lately saved in system error, over `progress.fading`
    winners: Array  # a tournament tree: each node's slot of least benefit, or -1. The second half has the slots
    progress: Progress


def new_pruning(params: XCSFParams, fading: float) -> Pruning:
    rows = params.population_size + SPARE_SLOTS
    winners = np.zeros(2 << rows.bit_length() if params.pruned_share else 0, np.int32)
    return Pruning(np.zeros(rows), winners, Progress.new(fading=fading))


@kernel
def _credit(pruning: Pruning, members: Array, weights: Array, residuals: Array, target_error: float) -> None:
    """Add to each member's benefit how much larger the system error would have been without it."""
    benefit = pruning.benefit
    boost = 1.0 / pruning.progress.fading
    if len(members) == 1:
        benefit[members[0]] += boost * min(target_error, 1e100)  # about what a neighbour's prediction would add
        return
    for output in range(residuals.shape[1]):
        mixed, total = weighted_sum(weights, residuals, output)
        for position in range(len(members)):
            weight = weights[position]
            without = (mixed - weight * residuals[position, output]) / max(total - weight, 1e-9 * total)
            benefit[members[position]] += boost * (abs(without) - abs(mixed / total))


@kernel
def _winner(winners: Array, benefit: Array, node: int) -> int:
    """The lower slot wins a tie."""
    left = signed(winners[2 * node])
    right = signed(winners[2 * node + 1])
    return right if left < 0 or (right >= 0 and benefit[right] < benefit[left]) else left


@kernel
def _rank_all(winners: Array, benefit: Array, numerosity: Array) -> None:
    leaves = len(winners) // 2
    for slot in range(leaves):
        winners[leaves + slot] = slot if slot < len(numerosity) and numerosity[slot] > 0 else -1
    for node in range(leaves - 1, 0, -1):
        winners[node] = _winner(winners, benefit, node)


@kernel
def _rank_again(winners: Array, benefit: Array, slot: int) -> None:
    """Most slots lose within a level or two, and nothing above that changes."""
    node = (len(winners) // 2 + slot) >> 1
    while node:
        before = winners[node]
        winners[node] = _winner(winners, benefit, node)
        node = 0 if winners[node] == before != slot else node >> 1


@separate_routine
def prune(
    state: MichiganState, pruning: Pruning, members: Array, weights: Array, residuals: Array, replayed: int
) -> None:
    """Remove classifiers at the steady rate at which all N would be gone after `pruning_iterations`.

    A replayed sample earns the members credit, but removes none.
    """
    pop = state.classifiers
    counters = state.counters
    span = pop.params.pruning_iterations
    benefit, winners, progress = pruning
    _credit(pruning, members, weights, residuals, pop.params.target_error)
    size = pop.params.population_size
    now = counters.iteration % span
    spare = counters.macroclassifiers - max(int(pop.params.pruned_share * size), 1)
    if spare <= 0:
        return
    if progress.ranked != counters.macroclassifiers:
        _rank_all(winners, benefit, pop.numerosity)
    for slot in members:
        _rank_again(winners, benefit, signed(slot))
    due = 0 if replayed else size * (now + 1) // span - size * now // span
    for _ in range(min(due, spare)):
        victim = signed(winners[1])
        while pop.numerosity[victim] > 0:
            remove_copy(state, victim)  # its vote stays on the wheel, which is never spun again
        winners[len(winners) // 2 + victim] = -1
        _rank_again(winners, benefit, victim)
        progress.fading *= math.exp(-_FORGETTING / size)
    progress.ranked = counters.macroclassifiers
