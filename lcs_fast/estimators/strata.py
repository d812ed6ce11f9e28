"""Chooses the number of strata from the ILAS success and cost models."""

from dataclasses import dataclass

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.theory import CostModel, safe_strata

# Fixed rather than timed, so that a seed gives the same model on every machine. It says that evolving costs as
# much as scoring 20,000 rows. Timings give about 5,000 for nominal tables and up to 35,000 for numeric ones.
_TYPICAL_COST = CostModel(c=20_000.0, d=0.0)
_RULES_PER_CLASS = 8  # a guess at how finely each class is divided, before any rule is known
_NEGLIGIBLE_SHARE = 0.002  # rarer classes would force one stratum for the sake of hardly any accuracy


@dataclass(frozen=True)
class StrataAdvice:
    safe: int  # eq. 3 gives at least 0.95 up to here
    useful: int  # beyond this, evolving costs more than scoring, so strata save less than half

    @property
    def recommended(self) -> int:
        return min(self.safe, self.useful)


def advise_strata(labels: Array, coverages: Array | None = None) -> StrataAdvice:
    """`coverages` are the rules' shares of the rows; without them, each class is taken to need eight equal rules."""
    if coverages is None:
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        coverages = np.repeat(
            shares[shares >= min(_NEGLIGIBLE_SHARE, shares.max())] / _RULES_PER_CLASS, _RULES_PER_CLASS
        )
    return StrataAdvice(safe_strata(coverages, len(labels)), int(np.ceil(1 / _TYPICAL_COST.overhead(len(labels)))))
