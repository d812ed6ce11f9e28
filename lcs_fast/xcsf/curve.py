"""XCSF's learning curve."""

from dataclasses import dataclass

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import routine
from lcs_fast.michigan.curve import Curve


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorCurve(Curve):
    """XCSF's `Curve`, whose `error` is the mean system error.

    `match_set` and the counts are NaN for the windows that a model learned before it was saved in format 1.

    Attributes
    ----------
    volume
        The conditions' mean volume over all copies at the window's end, not clipped.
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
