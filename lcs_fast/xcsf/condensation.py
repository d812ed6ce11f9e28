"""The one-time changes with which condensation begins."""

import dataclasses

import numpy as np

from lcs_fast._base.arrays import Array, copy_record
from lcs_fast._compiler.handles import Handle, opened
from lcs_fast._compiler.templates import entry_template
from lcs_fast.kernels.index import index_remove
from lcs_fast.michigan import stability
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.matching import match
from lcs_fast.xcsf.params import XCSFParams


def condensing(core: Core, params: XCSFParams) -> Core:
    """Return a condensing core. It shares only the arrays that stay the same, so an interruption changes nothing."""
    gains = core.classifiers.gains + stability.initial_gains(core.classifiers.params, core.classifiers.gains.shape[1])
    pop = core.classifiers._replace(gains=gains, numerosity=core.classifiers.numerosity.copy())
    counters = copy_record(core.counters)
    if params.compaction:
        living = np.flatnonzero(pop.numerosity)
        order = living[np.lexsort((pop.error[living], pop.experience[living] < params.theta_sub))]
        dataclasses.replace(core, classifiers=pop).run(_compact, order)
        counters.macroclassifiers = np.count_nonzero(pop.numerosity)
        counters.fitness_sum = pop.fitness[pop.numerosity > 0].sum()
    counters.condensing = 1
    return dataclasses.replace(core, classifiers=pop, counters=counters)


@entry_template()
def _compact(core: Handle, order: Array) -> None:
    """Each survivor, most accurate first, absorbs the later ones that match its centre. This empties the index."""
    state, work = opened(core)
    numerosity = state.classifiers.numerosity
    for survivor in order:
        if numerosity[survivor]:
            index_remove(state.index, survivor)
            for slot in work.members[: match(state, work, state.classifiers.conditions.centres[survivor])]:
                numerosity[survivor] += numerosity[slot]
                numerosity[slot] = 0
                index_remove(state.index, slot)
