"""The one-time changes with which condensation begins."""

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.xcsf import buffers, stability
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.snapshot import Population


def condensed(params: XCSFParams, arrays: dict[str, Array], population: Population) -> dict[str, Array]:
    """An exported state, changed in place to the one with which condensation begins."""
    counts = arrays["counts"]
    counts[buffers.CONDENSING] = 1
    features = np.arange(arrays["gains"].shape[1])
    arrays["gains"] += np.diag(np.where(features, params.rls_scale, stability.offset_gain(params)))
    if params.compaction:
        arrays["numerosity"] = compact_greedily(population, params.theta_sub)
        kept = arrays["numerosity"] > 0
        arrays |= {name: arrays[name][kept] for name in (*buffers.Classifiers._fields, "slots")}
        counts[buffers.MACROCLASSIFIERS] = kept.sum()
        arrays["totals"][buffers.FITNESS_SUM] = arrays["fitness"].sum()
    return arrays


def compact_greedily(population: Population, theta_sub: float) -> Array:
    """The numerosities after each survivor, most accurate first, absorbs the later ones that match its centre."""
    numerosity = population.numerosity.copy()
    waiting = np.ones(len(population), bool)
    for survivor in np.lexsort((population.error, population.experience < theta_sub)):
        if waiting[survivor]:
            waiting[survivor] = False
            absorbed = waiting & (population.distances(population.centres[survivor]) < 1)
            numerosity[survivor] += numerosity[absorbed].sum()
            numerosity[absorbed], waiting[absorbed] = 0, False
    return numerosity


def closest_reach(n_inputs: int) -> float:
    """Boxes of about five times the volume nearly always hold the closest copies, which spares the scan."""
    return 5 ** (1 / n_inputs)
