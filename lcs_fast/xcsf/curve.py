"""XCSF's learning curve."""

from dataclasses import dataclass

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.michigan.curve import Curve


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorCurve(Curve):
    """A copy of XCSF's learning curve. Each array has one point for every window of 1,000 iterations.

    In a model that was loaded from a file of format 1, `match_set` and the three counts are NaN for the windows before
    it was saved.

    Attributes
    ----------
    iteration : array
        The iteration at which each window ended.
    error : array
        The model's mean absolute error in the window. Each sample's error is measured before the model learns from it.
    macroclassifiers : array
        The number of distinct rules at the window's end.
    volume : array
        The mean volume of the conditions at the window's end, over all copies. The input space has the volume 1, and
        the parts of a condition that lie outside it count too.
    match_set : array
        The mean number of distinct rules in a match set.
    covers, ga_runs, subsumptions : array
        How often covering, the GA and subsumption happened in the window.
    columns : dict
        The arrays that your own operator `observe` wrote, by name.
    """

    volume: Array


@routine
def total_stretch_product(stretches: Array, numerosity: Array) -> float:
    """Over all copies. A condition's volume is the product of its stretches times a constant of its shape."""
    total = 0.0
    for slot in range(len(numerosity)):
        if numerosity[slot] > 0:
            product = 1.0
            for stretch in stretches[slot]:
                product *= stretch
            total += product * numerosity[slot]
    return total
