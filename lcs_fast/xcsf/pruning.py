"""Condensation by pruning: instead of running the GA, keep removing the classifier that the mixture misses least."""

import math

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.xcsf.buffers import COPIES, ITERATION, MACROCLASSIFIERS, Classifiers, Workspace, XCSFSettings, XCSFState
from lcs_fast.xcsf.population import release, used_slots
from lcs_fast.xcsf.predictors import mixing_weight, predict_one

# Benefits fade by e^-5 while N classifiers go, since each removal changes what the neighbours are worth.
_FORGETTING = 5.0


@routine
def credit_members(
    settings: XCSFSettings, pop: Classifiers, work: Workspace, members: Array, z: Array, y: Array
) -> None:
    """Add to each member's benefit how much larger the system error would be without it."""
    if len(members) == 1:
        pop.benefit[members[0]] += min(settings.target_error, 1e100)  # about what a neighbour's prediction would add
        return
    residuals = work.member_values
    for output in range(len(y)):
        mixed = total = 0.0
        for position in range(len(members)):
            slot = members[position]
            residuals[position] = y[output] - predict_one(settings, pop, work.features, slot, z, output)
            mixed += mixing_weight(pop, slot) * residuals[position]
            total += mixing_weight(pop, slot)
        for position in range(len(members)):
            weight = mixing_weight(pop, members[position])
            without = (mixed - weight * residuals[position]) / max(total - weight, 1e-9 * total)
            pop.benefit[members[position]] += abs(without) - abs(mixed / total)


@routine
def prune(settings: XCSFSettings, state: XCSFState) -> None:
    """Remove classifiers at the steady rate at which all N would be gone after `pruning_iterations`."""
    pop, size, span = state.classifiers, settings.population_size, settings.pruning_iterations
    now = state.counts[ITERATION] % span
    for _ in range(size * (now + 1) // span - size * now // span):
        if state.counts[MACROCLASSIFIERS] <= max(settings.pruned_share * size, 1.0):
            return
        victim, least, fading = 0, math.inf, math.exp(-_FORGETTING / size)
        for slot in range(used_slots(settings, state)):
            pop.benefit[slot] *= fading
            if pop.numerosity[slot] > 0 and pop.benefit[slot] < least:
                victim, least = slot, pop.benefit[slot]
        state.counts[COPIES] -= pop.numerosity[victim]
        pop.numerosity[victim] = 0
        release(state, victim)  # its vote stays on the wheel, which is never spun again
