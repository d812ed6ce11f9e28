"""Condensation by pruning: instead of running the GA, keep removing the classifier that the mixture misses least."""

import math
from typing import NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel, routine
from lcs_fast.kernels.mixing import weighted_sum
from lcs_fast.michigan.deletion import remove_copy
from lcs_fast.michigan.state import MichiganState

# Benefits fade by e^-5 while N classifiers go, since each removal changes what the neighbours are worth.
_FORGETTING = 5.0


class Pruning(NamedTuple):
    share: float  # of N, down to which it prunes; 0 for never
    iterations: int
    benefit: Array  # what each classifier has lately saved in system error


@kernel
def _credit(benefit: Array, members: Array, weights: Array, residuals: Array, target_error: float) -> None:
    """Add to each member's benefit how much larger the system error would have been without it."""
    if len(members) == 1:
        benefit[members[0]] += min(target_error, 1e100)  # about what a neighbour's prediction would add
        return
    for output in range(residuals.shape[1]):
        mixed, total = weighted_sum(weights, residuals, output)
        for position in range(len(members)):
            weight = weights[position]
            without = (mixed - weight * residuals[position, output]) / max(total - weight, 1e-9 * total)
            benefit[members[position]] += abs(without) - abs(mixed / total)


@routine
def prune(state: MichiganState, pruning: Pruning, members: Array, weights: Array, residuals: Array) -> None:
    """Remove classifiers at the steady rate at which all N would be gone after `pruning.iterations`."""
    pop, benefit, span = state.classifiers, pruning.benefit, pruning.iterations
    _credit(benefit, members, weights, residuals, pop.params.target_error)
    size, now = pop.params.population_size, state.counters.iteration % span
    for _ in range(size * (now + 1) // span - size * now // span):
        if state.counters.macroclassifiers <= max(pruning.share * size, 1.0):
            return
        victim, least, fading = 0, math.inf, math.exp(-_FORGETTING / size)
        for slot in range(state.slots.bounds.end):
            benefit[slot] *= fading
            if pop.numerosity[slot] > 0 and benefit[slot] < least:
                victim, least = slot, benefit[slot]
        while pop.numerosity[victim] > 0:
            remove_copy(state, victim)  # its vote stays on the wheel, which is never spun again
