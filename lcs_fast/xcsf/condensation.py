"""The one-time changes with which condensation begins."""

import numpy as np

from lcs_fast._base.arrays import Array, copy_record
from lcs_fast._compiler.jit import entry
from lcs_fast.kernels.index import MatchIndex, index_remove
from lcs_fast.michigan import stability
from lcs_fast.michigan.allocation import Core
from lcs_fast.michigan.conditions.dispatch import match
from lcs_fast.michigan.state import MichiganState, Workspace
from lcs_fast.xcsf.params import XCSFParams


def condensing(core: Core, params: XCSFParams) -> Core:
    """A core that shares the arrays that condensation leaves alone."""
    pop, counters = core.state.classifiers, copy_record(core.state.counters)
    counters.condensing = 1
    pop = pop._replace(gains=pop.gains + stability.initial_gains(params, pop.gains.shape[1]))
    if params.compaction:
        living, numerosity = np.flatnonzero(pop.numerosity), pop.numerosity.copy()
        order = living[np.lexsort((pop.error[living], pop.experience[living] < params.theta_sub))]
        core.run(_compact, core.state.index._replace(live=core.state.index.live.copy()), order, numerosity)
        pop = pop._replace(numerosity=numerosity)
        counters.macroclassifiers, counters.fitness_sum = (
            np.count_nonzero(numerosity),
            pop.fitness[numerosity > 0].sum(),
        )
    return Core.around(pop, counters, core.state.random, core.operators)


@entry()
def _compact(state: MichiganState, work: Workspace, waiting: MatchIndex, order: Array, numerosity: Array) -> None:
    """Each survivor, most accurate first, absorbs the later ones that match its centre."""
    pop = state.classifiers
    for survivor in order:
        if numerosity[survivor]:
            index_remove(waiting, survivor)
            for slot in work.members[: match(pop, waiting, state.sieve, work, pop.centres[survivor])]:
                numerosity[survivor] += numerosity[slot]
                numerosity[slot] = 0
                index_remove(waiting, slot)
