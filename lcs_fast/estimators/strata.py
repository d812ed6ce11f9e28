"""Chooses the number of strata from the ILAS success and cost models."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.theory import safe_strata

# Evolving is taken to cost as much as scoring so many rows. It is fixed rather than timed, so that a seed gives the
# same model on every machine. Timings give about 5,000 for nominal tables and up to 35,000 for numeric ones.
_ROWS_PER_STRATUM = 20_000
_RULES_PER_CLASS = 8  # This is a guess at how finely each class is divided, before any rule is known.
_NEGLIGIBLE_SHARE = 0.002  # Rarer classes would force one stratum for the sake of hardly any accuracy.


def automatic_strata(labels: Array) -> int:
    """Return as many strata as eq. 3 finds safe, but not so many that evolving would cost more than scoring."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    shares = shares[shares >= min(_NEGLIGIBLE_SHARE, shares.max())]
    coverages = np.repeat(shares / _RULES_PER_CLASS, _RULES_PER_CLASS)
    return min(safe_strata(coverages, len(labels)), math.ceil(len(labels) / _ROWS_PER_STRATUM))
