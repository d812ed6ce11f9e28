"""Stratification for incremental learning with alternating strata."""

import numpy as np

from lcs_fast._base.arrays import Array


def stratify(labels: Array, n_strata: int, random: np.random.Generator) -> Array:
    """Each row's stratum. Strata differ in size by at most one row, and so do each class's shares of them."""
    shuffled = random.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    strata = np.empty(len(labels), np.int64)
    strata[by_class] = np.arange(len(labels)) % n_strata
    return strata
